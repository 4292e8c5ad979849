import { type ReactNode, useState } from "react";
import type { Door, TriggerStatus } from "../../protocol/triggers.ts";
import { api, refresh } from "../lib/api.ts";
import { FormDialog, SelectField } from "../ui/form.tsx";

interface Choices {
  door: Door;
  held: "keep" | "drop";
  running: "wait" | "cancel";
}

const QUESTIONS: [keyof Choices, string, Record<string, string>][] = [
  [
    "door",
    "Events that arrive",
    { take: "Hold them for later", hide: "Hold them, and hide open tasks", refuse: "Drop them" },
  ],
  ["held", "Held events and waiting runs", { keep: "Keep them", drop: "Drop and cancel them" }],
  ["running", "Runs at work", { wait: "Let them finish", cancel: "Cancel them" }],
];

export function TurnOffDialog({
  trigger: { program, node, source },
  onClose,
}: {
  trigger: TriggerStatus;
  onClose(): void;
}): ReactNode {
  const [choices, setChoices] = useState<Choices>({ door: "take", held: "keep", running: "wait" });
  async function turnOff(): Promise<void> {
    await api("POST /triggers/deactivate", { body: { program, node, ...choices } });
    await refresh("GET /triggers", "GET /forms");
    onClose();
  }
  const loses = choices.door === "refuse" || choices.held === "drop" || choices.running === "cancel";
  const callers = source === "route" ? " Callers who wait for an answer get 503." : "";
  return (
    <FormDialog
      title={`Turn off ${node}?`}
      description={`It stays off through deploys, until someone turns it on.${callers}`}
      action="Turn off"
      variant={loses ? "danger" : "primary"}
      onSubmit={turnOff}
      onClose={onClose}
    >
      {QUESTIONS.map(([key, label, options]) => (
        <SelectField
          key={key}
          label={label}
          options={Object.entries(options).map(([value, label]) => ({ value, label }))}
          value={choices[key]}
          onChange={(value) => setChoices({ ...choices, [key]: value })}
        />
      ))}
    </FormDialog>
  );
}
