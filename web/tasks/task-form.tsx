import { useMutation } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { FormField } from "../../engine/signals.ts";
import { own, type Values } from "../../engine/values.ts";
import { checkAnswers, kindOf } from "../../protocol/forms.ts";
import { messageOf } from "../lib/api.ts";
import { dropDraft, useDraft } from "../lib/draft.ts";
import { Button } from "../ui/button.tsx";
import { FieldError } from "../ui/input.tsx";
import { decisionLabel, FieldControl } from "./fields.tsx";

export interface TaskFormProps {
  /** Names what is typed but not yet sent, such as the task's id. Give it as the `key` too. */
  draftKey: string;
  fields: FormField[];
  /** Gets answers that fit the form. If it rejects, the form shows why and keeps them. */
  onSubmit(answers: Values): Promise<unknown>;
  submitLabel?: string;
  /** For someone who may look but not answer. */
  readOnly?: boolean;
}

/** A form of any field kinds. It knows nothing of where its answers go. */
export function TaskForm({ draftKey, fields, onSubmit, submitLabel = "Submit", readOnly }: TaskFormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [answers, setAnswers] = useDraft(draftKey);
  const [tried, setTried] = useState(false);
  const send = useMutation({
    mutationFn: (checked: Values) => onSubmit(checked),
    onSuccess: () => dropDraft(draftKey),
    // The form shows the error.
    onError: undefined,
  });

  // A form that ends in its only decision is sent by making it.
  const decisions = fields.filter((field) => kindOf(field).asks === "decision");
  const verdict = decisions.length === 1 && decisions[0] === fields.at(-1) && !readOnly ? decisions[0] : undefined;
  const checked = checkAnswers(fields, answers);
  const problemWith = (field: FormField): string | undefined => {
    if (!tried || checked.ok || !own(checked.problems, field.key)) return undefined;
    return own(answers, field.key) === undefined ? "Choose one to go on." : `This ${checked.problems[field.key]}.`;
  };

  function submit(given: Values): void {
    if (send.isPending) return;
    const result = checkAnswers(fields, given);
    flushSync(() => setTried(!result.ok));
    if (result.ok) send.mutate(result.answers);
    else form.current?.querySelector<HTMLElement>("[data-invalid] input, [aria-invalid]")?.focus();
  }

  const decide = (field: FormField, approved: boolean): ReactNode => (
    <Button
      size="lg"
      variant={approved ? "primary" : "secondary"}
      icon={approved ? Check : X}
      busy={send.isPending && send.variables[field.key] === approved}
      className="min-w-0 flex-1"
      onClick={() => submit({ ...answers, [field.key]: approved })}
    >
      <span className="truncate">{decisionLabel(field, approved)}</span>
    </Button>
  );

  return (
    <form
      ref={form}
      className="grid grid-cols-1 gap-5"
      onSubmit={(event) => {
        event.preventDefault();
        // Enter in a text box must never decide.
        if (!verdict && !readOnly) submit(answers);
      }}
    >
      {fields.map(
        (field) =>
          field !== verdict && (
            <FieldControl
              key={field.key}
              field={field}
              answer={own(answers, field.key)}
              error={problemWith(field)}
              disabled={readOnly}
              onChange={(answer) => setAnswers({ ...answers, [field.key]: answer })}
            />
          ),
      )}
      {send.error && <FieldError>{messageOf(send.error)}</FieldError>}
      {verdict ? (
        <fieldset className="flex min-w-0 gap-2">
          <legend className="wrap-anywhere mb-1.5 font-medium">{verdict.label}</legend>
          {decide(verdict, false)}
          {decide(verdict, true)}
        </fieldset>
      ) : (
        !readOnly && (
          <Button type="submit" size="lg" variant="primary" busy={send.isPending}>
            {submitLabel}
          </Button>
        )
      )}
    </form>
  );
}
