import { type ReactNode, useState } from "react";
import { api, refresh } from "../lib/api.ts";
import { FormDialog, SelectField, TextField } from "../ui/form.tsx";
import { Choice } from "../ui/input.tsx";
import { SecretDialog } from "../ui/secret-dialog.tsx";

const LIFETIMES = [
  { value: "7", label: "In 7 days" },
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "", label: "Never" },
];

export function LifetimeField(): ReactNode {
  return <SelectField label="Expires" name="days" options={LIFETIMES} defaultValue="90" />;
}

export function lifetimeIn(field: (name: string) => string): number | undefined {
  return Number(field("days")) * 86_400 || undefined;
}

export function TokenSecret({ token, onClose }: { token: string; onClose(): void }): ReactNode {
  return (
    <SecretDialog noun="token" text={token} onClose={onClose}>
      Send it as “Authorization: Bearer” followed by the token.
    </SecretDialog>
  );
}

function listIn(text: string): string[] {
  return text
    .split(/[,;]/)
    .map((item) => item.trim())
    .filter(Boolean);
}

export function NewTokenDialog({ onClose }: { onClose(): void }): ReactNode {
  const [operator, setOperator] = useState(false);
  const [token, setToken] = useState<string>();
  if (token) return <TokenSecret token={token} onClose={onClose} />;
  return (
    <FormDialog
      title="New token"
      action="Create token"
      onClose={onClose}
      onSubmit={async (field) => {
        const scope = { operator, tags: listIn(field("tags")), assignees: listIn(field("assignees")) };
        const made = await api("POST /tokens", {
          body: { name: field("name"), ...scope, expiresInSecs: lifetimeIn(field) },
        });
        setToken(made.token);
        void refresh("GET /tokens");
      }}
    >
      <TextField
        label="Name"
        hint="Shown as the author of what the token does."
        name="name"
        maxLength={254}
        placeholder="Support desk"
      />
      <fieldset className="grid gap-2">
        <legend className="mb-1.5 font-medium">Access</legend>
        <Choice
          type="radio"
          name="access"
          checked={!operator}
          onChange={() => setOperator(false)}
          hint="Sees and answers tasks, and nothing else."
        >
          Tasks only
        </Choice>
        <Choice
          type="radio"
          name="access"
          checked={operator}
          onChange={() => setOperator(true)}
          hint="Does everything that an operator can."
        >
          Full access
        </Choice>
      </fieldset>
      <TextField
        label="Answers for"
        hint="Optional. Emails or team names, with commas between."
        name="assignees"
        required={false}
      />
      {!operator && (
        <TextField
          label="Only tasks tagged"
          hint="Optional. With both left empty, it sees every unassigned task."
          name="tags"
          required={false}
        />
      )}
      <LifetimeField />
    </FormDialog>
  );
}
