import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { type ReactNode, useId, useMemo, useState } from "react";
import { BEGIN, type StateMachine, stateMachinesOf } from "../../engine/workflow.ts";
import { SESSION_NAME, SESSION_NAME_RULE } from "../../protocol/workspaces.ts";
import { api, apiQuery } from "../lib/api.ts";
import { runPath } from "../lib/paths.ts";
import { withoutTicks } from "../lib/words.ts";
import type { ProgramTabProps } from "../shell/contract.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Field, Input, Textarea } from "../ui/input.tsx";
import { Card, PageBody, Section } from "../ui/page.tsx";
import { StateChart } from "./state-chart.tsx";

export default function WorkflowTab({ program: { name, plan } }: ProgramTabProps): ReactNode {
  const machine = useMemo(() => stateMachinesOf(plan).get(BEGIN) as StateMachine, [plan]);
  return (
    <PageBody>
      <div className="grid grid-cols-1 items-start gap-8 lg:grid-cols-2">
        <div className="flex min-w-0 flex-col gap-8">
          <Section title={machine.name} description={machine.description}>
            <StartForm key={machine.message} program={name} machine={machine} />
          </Section>
          <Section title="Agents">
            <Card className="divide-y">
              {machine.agents.map(({ name, type, role, model, assignee }) => (
                <div key={name} className="flex gap-2.5 p-3">
                  <Avatar name={name} />
                  <div className="min-w-0">
                    <div className="flex min-h-6 flex-wrap items-center gap-x-2">
                      <span className="wrap-anywhere font-semibold">{name}</span>
                      <Badge>{type}</Badge>
                      <span className="wrap-anywhere text-muted text-xs">{type === "human" ? assignee : model}</span>
                    </div>
                    {role && <p className="wrap-anywhere text-muted">{role}</p>}
                  </div>
                </div>
              ))}
            </Card>
          </Section>
        </div>
        <Card className="bg-sunken px-3 py-6">
          <StateChart machine={machine} />
        </Card>
      </div>
    </PageBody>
  );
}

function StartForm({ program, machine }: { program: string; machine: StateMachine }): ReactNode {
  const navigate = useNavigate();
  const listId = useId();
  const [message, setMessage] = useState(machine.message);
  const [typed, setSession] = useState("");
  const session = typed.trim() || undefined;
  const error = session && !SESSION_NAME.test(session) ? withoutTicks(SESSION_NAME_RULE) : undefined;
  const known = useQuery(apiQuery("GET /sessions")).data?.sessions ?? [];
  const start = useMutation({
    mutationFn: () => api("POST /runs", { body: { program, message, session } }),
    onSuccess: ({ id }) => navigate({ to: runPath(id) }),
  });
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!error && !start.isPending) start.mutate();
      }}
    >
      <Field label="Task">
        {(control) => <Textarea {...control} value={message} onChange={({ target }) => setMessage(target.value)} />}
      </Field>
      <Field
        label="Session"
        hint="Optional. Runs in one session keep their files, and the agents remember."
        error={error}
      >
        {(control) => (
          <Input {...control} list={listId} value={typed} onChange={({ target }) => setSession(target.value)} />
        )}
      </Field>
      <datalist id={listId}>
        {known.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Button type="submit" variant="primary" icon={Play} busy={start.isPending} className="self-start">
        Start with this task
      </Button>
    </form>
  );
}
