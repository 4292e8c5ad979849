import { Ban, CircleCheck, Redo2, TimerOff } from "lucide-react";
import type { ReactNode } from "react";
import type { FormField } from "../../engine/signals.ts";
import { own, type Value } from "../../engine/values.ts";
import type { TaskOutcome } from "../../protocol/api/tasks.ts";
import { formatMoment } from "../lib/format.ts";
import { Notice } from "../ui/states.tsx";
import { decisionLabel, Shown } from "./fields.tsx";

function inWords(field: FormField, answer: Value): Value {
  if (typeof answer === "boolean") return decisionLabel(field, answer);
  return (Array.isArray(answer) ? answer.join("\n") : answer) || "(left empty)";
}

/** A task that has closed: who decided what, and when. */
export function ClosedTask({ fields, outcome }: { fields: FormField[]; outcome: TaskOutcome }): ReactNode {
  const { kind, by, at, answers = {} } = outcome;
  const [icon, title] = (
    {
      answered: [CircleCheck, `Answered by ${by}`],
      skipped: [Redo2, `Skipped by ${by}`],
      expired: [TimerOff, "Nobody answered in time"],
      withdrawn: [Ban, "This question was withdrawn"],
    } as const
  )[kind];
  return (
    <div className="grid grid-cols-1 gap-5">
      <div role="status">
        <Notice tone={kind === "answered" ? "success" : "neutral"} icon={icon} title={title}>
          {at === undefined ? "Its run no longer waits for an answer." : formatMoment(at)}
        </Notice>
      </div>
      {fields.map((field) => {
        const answer = own(answers, field.key);
        const value = answer === undefined ? field.value : inWords(field, answer);
        return value !== undefined && <Shown key={field.key} label={field.label} value={value} />;
      })}
    </div>
  );
}
