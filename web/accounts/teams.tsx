import { useQuery } from "@tanstack/react-query";
import { Ellipsis, Pencil, Plus, Trash2, UserPlus, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Team } from "../../protocol/api/people.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { FormDialog, SelectField, TextField } from "../ui/form.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Choice } from "../ui/input.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Card, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { InvitationRows, InviteButton } from "./invitations.tsx";
import { MemberRow } from "./member-row.tsx";
import { useSession } from "./session.ts";

export default function Teams(): ReactNode {
  const [creating, setCreating] = useState(false);
  const create = (
    <Button icon={Plus} className="self-start" onClick={() => setCreating(true)}>
      New team
    </Button>
  );
  return (
    <>
      <Loaded query={useQuery(apiQuery("GET /teams"))}>
        {({ teams }) =>
          teams.length ? (
            <>
              {teams.map((team) => (
                <TeamSection key={team.id} team={team} />
              ))}
              {create}
            </>
          ) : (
            <EmptyState icon={Users} title="No teams yet" action={create}>
              A team shares boards and an AI teammate. Make one, or ask a team's owner for an invitation.
            </EmptyState>
          )
        }
      </Loaded>
      {creating && (
        <FormDialog
          title="New team"
          action="Create team"
          onClose={() => setCreating(false)}
          onSubmit={async (field) => {
            await api("POST /teams", { body: { name: field("name") } });
            await refresh("GET /teams");
            setCreating(false);
          }}
        >
          <TextField label="Name" name="name" maxLength={80} placeholder="Support" />
        </FormDialog>
      )}
    </>
  );
}

function TeamSection({ team }: { team: Team }): ReactNode {
  const { id, name, takesTasks, members } = team;
  const { operator, user } = useSession();
  const manages = operator || members.some((member) => member.id === user?.id && member.role === "owner");
  const [open, setOpen] = useState<"edit" | "add" | "delete">();
  const close = (): void => setOpen(undefined);
  const saved = (): Promise<void> => refresh("GET /teams").then(close);

  const actions = manages && (
    <div className="flex gap-1">
      <InviteButton team={team} />
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label={`Manage ${name}`} />}>
        <MenuItem icon={Pencil} onSelect={() => setOpen("edit")}>
          Edit team
        </MenuItem>
        {operator && (
          <MenuItem icon={UserPlus} onSelect={() => setOpen("add")}>
            Add someone with an account
          </MenuItem>
        )}
        <MenuItem danger icon={Trash2} onSelect={() => setOpen("delete")}>
          Delete team
        </MenuItem>
      </Menu>
    </div>
  );
  return (
    <Section
      title={name}
      description={takesTasks && `Tasks assigned to “${name}” go to these people.`}
      action={actions}
    >
      <Card>
        <ul className="divide-y">
          {members.map((member) => (
            <MemberRow key={member.id} team={team} member={member} manages={manages} />
          ))}
          {manages && <InvitationRows teamId={id} />}
        </ul>
      </Card>
      {open === "edit" && (
        <FormDialog
          title="Edit team"
          action="Save"
          onClose={close}
          onSubmit={(field) => {
            const body = { name: field("name"), takesTasks: operator ? !!field("takesTasks") : undefined };
            return api("PATCH /teams/{id}", { params: { id }, body }).then(saved);
          }}
        >
          <TextField label="Name" name="name" maxLength={80} defaultValue={name} />
          {operator && (
            <Choice
              type="checkbox"
              name="takesTasks"
              defaultChecked={takesTasks}
              hint="A question whose assignee is this name goes to every member."
            >
              Takes tasks
            </Choice>
          )}
        </FormDialog>
      )}
      {open === "add" && <AddMember team={team} onSaved={saved} onClose={close} />}
      {open === "delete" && (
        <ConfirmDialog
          onClose={close}
          title={`Delete ${name}?`}
          description="Its people keep their accounts."
          action="Delete team"
          onConfirm={() => api("DELETE /teams/{id}", { params: { id } }).finally(saved)}
        />
      )}
    </Section>
  );
}

function AddMember({ team, onSaved, onClose }: { team: Team; onSaved(): Promise<void>; onClose(): void }): ReactNode {
  const others = (useQuery(apiQuery("GET /users")).data?.users ?? [])
    .filter((user) => !team.members.some(({ id }) => id === user.id))
    .map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }));
  return (
    <FormDialog
      title={`Add to ${team.name}`}
      action="Add"
      onClose={onClose}
      onSubmit={(field) =>
        api("POST /teams/{id}/members", { params: { id: team.id }, body: { userId: field("user") } }).then(onSaved)
      }
    >
      <SelectField label="Person" name="user" required options={[{ value: "", label: "Choose…" }, ...others]} />
    </FormDialog>
  );
}
