import type { FormField } from "../../engine/signals.ts";
import type { Value } from "../../engine/values.ts";
import type { Task } from "../../protocol/api/tasks.ts";
import { kindOf, optionsOf } from "../../protocol/forms.ts";
import { assigneeName } from "../../protocol/principal.ts";
import { answer, command, type Globals, wholeNumber } from "../command.ts";
import { showFieldValue } from "../following/ask.ts";
import { withSession } from "../session.ts";
import { indented } from "../terminal/events.ts";
import { showFiring, showTime } from "../terminal/format.ts";
import { note, oneLine, paint } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell.ts";

export const tasks = command("tasks", "List the questions that wait for a person, oldest first", "tasks --run 3f9a")
  .option("--run <run>", "only this run's")
  .option("--program <name>", "only this program's")
  .option("--limit <number>", "how many", wholeNumber(1, 1000), 50)
  .action((options: Globals & { run?: string; program?: string; limit: number }) =>
    withSession(options, async ({ api }) => {
      const { run, program, limit } = options;
      const page = await api("GET /tasks", { query: { run, program, limit } });
      answer(options, page, () => page.tasks.map(showTask).join("\n\n") || "No open tasks.");
      if (page.next) note("There are more. Raise --limit, or filter them.");
    }),
  );

function showTask(task: Task): string {
  const origin = [
    task.program,
    showFiring(task),
    showTime(task.openedAt),
    task.assignee && `for ${assigneeName(task.assignee)}`,
  ];
  const samples = task.fields
    .map((field) => [field.key, sampleAnswer(field)])
    .filter(([, sample]) => sample !== undefined);
  const reply = `weft answer ${task.id} ${shellWord(JSON.stringify(Object.fromEntries(samples)))}`;
  return [
    `${paint("bold", oneLine(task.title))}  ${paint("dim", oneLine(origin.filter(Boolean).join(" · ")))}`,
    ...(task.description ? [indented(task.description)] : []),
    ...task.fields.map(showField),
    task.canAnswer
      ? paint("cyan", reply)
      : paint("dim", `Its assignee answers it in the web app: /app/tasks/${task.id}`),
  ].join("\n  ");
}

function showField(field: FormField): string {
  const label = `${oneLine(field.label)}:`;
  const { asks } = kindOf(field);
  if (asks === "decision") return `${label} ${paint("dim", "approve or reject")}`;
  if (asks === "one" || asks === "many") return `${label} ${paint("dim", oneLine(optionsOf(field).join(" | "), 400))}`;
  return `${label} ${field.value === undefined ? paint("dim", "text") : showFieldValue(field)}`;
}

/** Nothing for a field that shows something, or whose starting text stands when it is left out. */
function sampleAnswer(field: FormField): Value | undefined {
  const samples = {
    nothing: undefined,
    text: field.value === undefined ? "" : undefined,
    one: optionsOf(field)[0],
    many: [],
    decision: "approve",
  };
  return samples[kindOf(field).asks];
}
