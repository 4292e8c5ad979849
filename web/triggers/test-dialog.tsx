import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import type { Value } from "../../engine/values.ts";
import type { TriggerStatus } from "../../protocol/triggers.ts";
import { api } from "../lib/api.ts";
import { readJson, showJson } from "../lib/json.ts";
import { runPath } from "../lib/paths.ts";
import { sampleOf } from "../lib/sample.ts";
import { TaskForm } from "../tasks/task-form.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CodeField, FormDialog } from "../ui/form.tsx";

function sampleEvent({ source, firesWith }: TriggerStatus): Value {
  const now = new Date().toISOString();
  if (source === "timer") return { scheduledTime: now, actualTime: now };
  return firesWith ? sampleOf(firesWith) : {};
}

export function TestDialog({ trigger, onClose }: { trigger: TriggerStatus; onClose(): void }): ReactNode {
  const { program, node, form } = trigger;
  const navigate = useNavigate();

  const [sample] = useState(() => showJson(sampleEvent(trigger)));
  async function fire(event: Value): Promise<void> {
    const { runId } = await api("POST /triggers/{program}/{node}/test", { params: { program, node }, body: { event } });
    await navigate({ to: runPath(runId) });
  }
  const about = { title: `Test ${node}`, description: "It starts a real run, with all its effects.", onClose };
  return form ? (
    <Dialog {...about}>
      <TaskForm
        draftKey={`test ${program}/${node}`}
        fields={form.fields}
        submitLabel="Fire"
        onSubmit={(answers) => fire({ answers, by: "" })}
      />
    </Dialog>
  ) : (
    <FormDialog {...about} action="Fire" onSubmit={async (field) => fire(readJson(field("event")))}>
      <CodeField label="Event, as JSON" name="event" defaultValue={sample} />
    </FormDialog>
  );
}
