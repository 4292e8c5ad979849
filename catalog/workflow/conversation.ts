import type { Values } from "../../engine/values.ts";
import { type Agent, CALLS_PER_TURN, SHARED, type State, type StateMachine } from "../../engine/workflow.ts";
import { type Message, type Turn, WORKSPACE_LIMITS } from "../../protocol/workspaces.ts";
import { cutBlocks } from "../workspace/blocks.ts";
import { type Draft, describeFailures, type Edit, type Placing } from "../workspace/draft.ts";
import { type Control, findControl } from "./control.ts";
import { CONTROL_FORMAT, decisionsWanted } from "./prompts.ts";

export type Answer =
  | { text: string; tokens: number | null; usd: number | null; by?: string; cutOff?: boolean; decisions?: Values }
  | { error: string };

/** Answers a turn's messages so far: its prompt, then each reply and the request to repair it. */
export type Speaker = (messages: Message[]) => Promise<Answer>;

export type Outcome = Pick<Turn, "content" | "decisions" | "failed" | "calls" | "tokens" | "usd" | "by">;

export interface Sitting {
  machine: StateMachine;
  state: State;
  agent: Agent;
  draft: Draft;
  warn(warning: string): void;
}

/** Asks, applies the reply's edits, and asks for repairs until nothing is wrong or the calls are used up. */
export async function converse(
  sitting: Sitting,
  prompt: string,
  speak: Speaker,
): Promise<{ outcome: Outcome; messages: Message[] }> {
  const { machine, state, agent, draft, warn } = sitting;
  const messages: Message[] = [{ role: "user", content: prompt }];
  const outcome: Outcome = { content: "", decisions: {}, failed: false, calls: 0, tokens: 0, usd: 0 };
  const fail = (content: string) => ({ outcome: { ...outcome, content, failed: true }, messages });
  const sum = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);
  let control: Control | undefined;
  let prose = "";

  for (;;) {
    const answer = await speak(messages);
    outcome.calls++;
    if ("error" in answer) return fail(answer.error);
    outcome.tokens = sum(outcome.tokens, answer.tokens);
    outcome.usd = sum(outcome.usd, answer.usd);
    outcome.by = answer.by ?? outcome.by;
    const reply = answer.text.replaceAll("\r\n", "\n").replace(/^\s*<think>[\s\S]*?<\/think>\s*/, "");
    if (Buffer.byteLength(reply) > WORKSPACE_LIMITS.messageBytes) {
      return fail(`The reply is larger than ${WORKSPACE_LIMITS.messageBytes / 1024} KB.`);
    }
    // Some services refuse a message with no text.
    messages.push({ role: "assistant", content: reply.trim() ? reply : "(no text)" });

    const { blocks, rest } = cutBlocks(reply);
    const isReader = agent.type === "ask";
    if (isReader && blocks.length > 0) warn(`${agent.name} only reads, so its edits were dropped.`);
    const edits = isReader ? [] : await draft.apply(blocks, placing(sitting));
    const found = findControl(rest);
    control = found.control ?? control;
    if (answer.decisions)
      control = { content: control?.content, decisions: { ...control?.decisions, ...answer.decisions } };
    prose = found.rest.trim() || prose;

    const failures = describeFailures(edits.map((edit) => withAdvice(edit, draft)));
    const lacksControl = !control && state.transitions.length > 0;
    if (!failures && !lacksControl) {
      return {
        outcome: { ...outcome, content: control?.content ?? prose, decisions: control?.decisions ?? {} },
        messages,
      };
    }
    if (outcome.calls === CALLS_PER_TURN) {
      const left = edits.flatMap(({ path, block, fault }) =>
        fault ? `${path ?? block.path ?? "an edit"}: ${fault.split(/(?<=\.) /)[0]}` : [],
      );
      const problems = [...left.slice(0, 5), ...(lacksControl ? ["It gave no control block."] : [])];
      return fail(`${agent.name}'s reply was still faulty after ${CALLS_PER_TURN - 1} repairs. ${problems.join(" ")}`);
    }
    const wanted = decisionsWanted(machine, state);
    const problems = [
      answer.cutOff && "Your reply was cut off at the token limit, so send less at a time.",
      failures && `${failures}\n\nSend the failed edits again, corrected.`,
      lacksControl && `Your reply has no control block that can be read. ${CONTROL_FORMAT}`,
      lacksControl && wanted.length > 0 && `The decisions to give: ${wanted.join(", ")}.`,
    ];
    messages.push({ role: "user", content: problems.filter(Boolean).join("\n\n") });
  }
}

/** `collab/x` is shared, and any other path lies in the agent's own folder. */
function placing({ machine, agent }: Sitting): Placing {
  return (path) => {
    const [first, ...rest] = path.split("/");
    const isFolder = first === SHARED || machine.agents.some(({ name }) => name === first);
    if (!isFolder) return { path: `${agent.name}/${path}` };
    if (first !== SHARED && first !== agent.name) return { fault: `${first}/ is another agent's private folder.` };
    return rest.length > 0 ? { path } : { fault: "The path names no file." };
  };
}

function withAdvice(edit: Edit, draft: Draft): Edit {
  const shared = edit.path?.replace(/^[^/]*/, SHARED);
  const isMeant = edit.fault && edit.path && shared && !draft.has(edit.path) && draft.has(shared);
  return isMeant ? { ...edit, fault: `The file does not exist. Did you mean ${shared}?` } : edit;
}
