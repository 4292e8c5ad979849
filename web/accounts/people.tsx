import { useMutation, useQuery } from "@tanstack/react-query";
import { BadgeCheck, KeyRound, Shield, ShieldOff, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { User } from "../../protocol/api/people.ts";
import { api, apiQuery, queryClient } from "../lib/api.ts";
import { Badge } from "../ui/badge.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Choice } from "../ui/input.tsx";
import { MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { Card, Section } from "../ui/page.tsx";
import { SecretDialog } from "../ui/secret-dialog.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { InvitationRows, InviteButton } from "./invitations.tsx";
import { PersonRow } from "./person-row.tsx";

export default function People(): ReactNode {
  return (
    <>
      <Section
        title="People"
        description="Operators run this deployment. Members see their teams' boards and their own tasks."
        action={<InviteButton />}
      >
        <Card>
          <Loaded query={useQuery(apiQuery("GET /users"))} skeleton={<SkeletonRows rows={4} />}>
            {({ users }) => (
              <ul className="divide-y">
                {users.map((user) => (
                  <UserRow key={user.id} user={user} />
                ))}
                <InvitationRows />
                {users.length === 0 && <li className="p-4 text-muted">Nobody has an account yet.</li>}
              </ul>
            )}
          </Loaded>
        </Card>
      </Section>
      <SignUp />
    </>
  );
}

function SignUp(): ReactNode {
  const { data, refetch } = useQuery(apiQuery("GET /auth/options"));
  const set = useMutation({
    mutationFn: (openSignUp: boolean) => api("PUT /auth/options", { body: { openSignUp } }),
    onSettled: () => refetch(),
  });
  return (
    <Section title="Sign-up">
      <Card className="p-4">
        <Choice
          type="checkbox"
          disabled={!data}
          checked={set.isPending ? set.variables : !!data?.openSignUp}
          onChange={({ target }) => set.mutate(target.checked)}
          hint="They become members, and can make teams whose agent uses your model key."
        >
          Let anyone make an account, without an invitation
        </Choice>
      </Card>
    </Section>
  );
}

function UserRow({ user: { id, name, email, operator, confirmed } }: { user: User }): ReactNode {
  const params = { id };
  const [asking, setAsking] = useState<"demote" | "remove">();
  const close = (): void => setAsking(undefined);
  // It may be the caller's own standing that changed.
  const saved = (): Promise<void> => queryClient.invalidateQueries();
  const change = (body: { operator?: boolean; confirmed?: boolean }): Promise<unknown> =>
    api("PATCH /users/{id}", { params, body }).finally(saved);
  const grant = useMutation({ mutationFn: change });
  const reset = useMutation({ mutationFn: () => api("POST /users/{id}/reset-link", { params }), gcTime: 0 });
  const badges = (
    <>
      {operator && <Badge tone="accent">Operator</Badge>}
      {!confirmed && <Badge tone="warning">Email not confirmed</Badge>}
    </>
  );
  const actions = (
    <>
      {operator ? (
        <MenuItem icon={ShieldOff} onSelect={() => setAsking("demote")}>
          Make a member
        </MenuItem>
      ) : (
        <MenuItem icon={Shield} onSelect={() => grant.mutate({ operator: true })}>
          Make an operator
        </MenuItem>
      )}
      {!confirmed && (
        <MenuItem icon={BadgeCheck} onSelect={() => grant.mutate({ confirmed: true })}>
          Confirm email, so they get its tasks
        </MenuItem>
      )}
      <MenuItem icon={KeyRound} onSelect={() => reset.mutate()}>
        Make a password reset link
      </MenuItem>
      <MenuSeparator />
      <MenuItem danger icon={Trash2} onSelect={() => setAsking("remove")}>
        Remove account
      </MenuItem>
    </>
  );
  return (
    <PersonRow name={name} detail={email} badges={badges} actions={actions}>
      {asking === "demote" && (
        <ConfirmDialog
          onClose={close}
          title={`Make ${name} a member?`}
          description="The API tokens and invitations that they made stop working."
          action="Make a member"
          onConfirm={() => change({ operator: false })}
        />
      )}
      {asking === "remove" && (
        <ConfirmDialog
          onClose={close}
          title={`Remove ${name}?`}
          description="They are signed out at once, and the tokens and invitations that they made stop working. Their cards and comments stay."
          action="Remove account"
          onConfirm={() => api("DELETE /users/{id}", { params }).finally(saved)}
        />
      )}
      {reset.data && (
        <SecretDialog noun="link" text={reset.data.url} onClose={reset.reset}>
          Send it to {name}. It sets their password once, within a day.
        </SecretDialog>
      )}
    </PersonRow>
  );
}
