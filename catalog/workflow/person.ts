import type { FormField } from "../../engine/signals.ts";
import { shortened } from "../../engine/text.ts";
import { isObject, own, type Value, type Values } from "../../engine/values.ts";
import { type Agent, type Expression, partsOf, type State, type StateMachine } from "../../engine/workflow.ts";
import { type Files, finalContent } from "../../protocol/workspaces.ts";
import type { NodeContext } from "../context.ts";
import type { Speaker } from "./conversation.ts";
import { decisionsWanted } from "./prompts.ts";

const SHOWN_CHARS = 50_000;
const OTHER = "something else";

/** A person takes the turn as a task. The form has a field for each decision that the state's transitions read. */
export function personSpeaker(
  machine: StateMachine,
  state: State,
  agent: Agent,
  files: Files,
  ctx: NodeContext,
): Speaker {
  const asked = decisionFields(machine, state);
  const unused = (key: string): string => (asked.some((field) => field.key === key) ? unused(`_${key}`) : key);
  const reply = unused("reply");
  const shared = finalContent(files);
  const shown = shortened(shared, SHOWN_CHARS, "\n[…]");
  const fields: FormField[] = [
    ...(shown ? [{ kind: "display", key: unused("files"), label: "Shared files", value: shown }] : []),
    { kind: "textarea", key: reply, label: "Your reply", placeholder: "The next agent reads this." },
    ...asked,
  ];

  return async (messages) => {
    const form = {
      title: `${machine.name}: ${state.name}`,
      description: messages.at(-1)?.content ?? "",
      fields,
      ...(agent.assignee && { assignee: agent.assignee }),
    };
    const resolution = await ctx.wait("reply", { kind: "form", form });
    if (resolution.kind !== "answer")
      return { error: `${"by" in resolution ? resolution.by : "Nobody"} skipped the turn.` };
    const { answers, by } = resolution;
    const decisions = asked.reduce((all, { key }) => withKey(all, key.split("."), own(answers, key) ?? null), {});
    return { text: answers[reply] as string, decisions, by, tokens: 0, usd: 0 };
  };
}

function withKey(object: Value | undefined, [key = "", ...deeper]: string[], value: Value): Values {
  const base = isObject(object) ? object : {};
  return { ...base, [key]: deeper.length > 0 ? withKey(own(base, key), deeper, value) : value };
}

/** A name that is compared with texts is a choice among them, one compared otherwise is typed, and the rest are yes or no. */
function decisionFields(machine: StateMachine, state: State): FormField[] {
  const wanted = decisionsWanted(machine, state);
  const faced = new Map<string, Expression[]>();
  const note = (part: Expression, other?: Expression): void => {
    if (part.kind !== "name" || !wanted.includes(part.name)) return;
    const key = [part.name, ...part.keys].join(".");
    faced.set(key, [...(faced.get(key) ?? []), ...(other ? [other] : [])]);
  };
  for (const part of state.transitions.flatMap(({ test }) => partsOf(test))) {
    note(part);
    if (part.kind === "compare") for (const [a, b] of [part.of, part.of.toReversed()]) note(a as Expression, b);
  }
  const hasFallback = state.transitions.some(
    ({ test }) =>
      test.kind === "value" ||
      partsOf(test).some((part) => part.kind === "not" || ("how" in part && part.how === "!=")),
  );
  return Array.from(faced, ([key, others]): FormField => {
    const label = key.replace(/[_.]/g, " ").replace(/^./, (first) => first.toUpperCase());
    const values = others.map((other) => (other.kind === "value" ? other.value : 0));
    if (values.every((value) => typeof value === "boolean"))
      return { kind: "approve_reject", key, label, approveLabel: "Yes", rejectLabel: "No" };
    if (!values.every((value): value is string => typeof value === "string" && value !== ""))
      return { kind: "text_input", key, label };
    return { kind: "select", key, label, options: [...new Set([...values, ...(hasFallback ? [OTHER] : [])])] };
  });
}
