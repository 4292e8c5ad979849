import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TokenInfo } from "../../protocol/api/tokens.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Card, Section } from "../ui/page.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.ts";
import { NewTokenDialog } from "./new-token.tsx";

export default function Tokens(): ReactNode {
  const query = useQuery(apiQuery("GET /tokens"));
  const [creating, setCreating] = useState(false);
  const create = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New token
    </Button>
  );
  return (
    <Section title="API tokens" description="A token lets a script or another app use this deployment." action={create}>
      <TokenList query={query} revoke={(id) => api("DELETE /tokens/{id}", { params: { id } })} />
      {creating && <NewTokenDialog onClose={() => setCreating(false)} />}
    </Section>
  );
}

type Revoke = (id: string) => Promise<unknown>;

export function TokenList({
  query,
  revoke,
}: {
  query: UseQueryResult<{ tokens: TokenInfo[] }>;
  revoke: Revoke;
}): ReactNode {
  return (
    <Card>
      <Loaded query={query} skeleton={<SkeletonRows rows={3} />}>
        {({ tokens }) =>
          tokens.length ? (
            <ul className="divide-y">
              {tokens.map((token) => (
                <TokenRow key={token.id} token={token} onRevoke={revoke} />
              ))}
            </ul>
          ) : (
            <EmptyState icon={KeyRound} title="No tokens yet">
              Make one for each thing that needs access, so that you can revoke it alone.
            </EmptyState>
          )
        }
      </Loaded>
    </Card>
  );
}

function TokenRow({ token, onRevoke }: { token: TokenInfo; onRevoke: Revoke }): ReactNode {
  const { id, name, operator, tags, assignees, createdAt, createdBy, expiresAt } = token;
  const [asking, setAsking] = useState(false);
  async function revoke(): Promise<void> {
    await onRevoke(id).finally(() => refresh("GET /tokens", "GET /me/tokens"));
    toast.success(`Revoked “${name}”`);
  }
  const expired = expiresAt !== undefined && expiresAt <= Date.now();
  return (
    <li className="flex items-center gap-3 px-4 py-3">
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="truncate font-medium">{name}</span>
          <Badge tone={operator ? "accent" : "neutral"}>
            {token.userId ? "Personal" : operator ? "Full access" : "Tasks only"}
          </Badge>
          {expired && <Badge tone="warning">Expired</Badge>}
        </div>
        <p className="wrap-anywhere mt-0.5 text-faint text-xs">
          Made by {createdBy} <Time at={createdAt} />
          {expiresAt === undefined
            ? " · Never expires"
            : !expired && (
                <>
                  {" "}
                  · Expires <Time at={expiresAt} />
                </>
              )}
          {assignees.length > 0 && ` · Answers for ${assignees.join(", ")}`}
          {tags.length > 0 && ` · Tasks tagged ${tags.join(", ")}`}
        </p>
      </div>
      <Button size="sm" aria-label={`Revoke ${name}`} onClick={() => setAsking(true)}>
        Revoke
      </Button>
      {asking && (
        <ConfirmDialog
          onClose={() => setAsking(false)}
          title={`Revoke “${name}”?`}
          description="Anything that uses this token stops working at once."
          action="Revoke token"
          onConfirm={revoke}
        />
      )}
    </li>
  );
}
