import { isWire, type Plan } from "./plan.ts";
import type { Value } from "./values.ts";

export const END = "END";
/** The folder that all agents share. */
export const SHARED = "collab";

/** A reply, and the repairs of it. */
export const CALLS_PER_TURN = 4;

export const AGENT_TYPES = ["coder", "architect", "ask", "human"] as const;
export const PROVIDERS = ["openai", "openrouter", "anthropic"] as const;
export const EXIT_ACTIONS = ["force_end", "save_and_end"] as const;
export const ROUTER_HOOKS = ["onWorkflowStart", "onStateEnter", "onStateExit", "onWorkflowEnd"] as const;

/** What conditions know of the run, and what prompts know besides. */
export const RUN_NAMES = ["total_turns", "turn_count", "max_turns_exceeded", "error_occurred"] as const;
export const PROMPT_NAMES = [
  "initial_message",
  "last_agent_name",
  "last_agent_content",
  "last_agent_decisions",
  "turn_count",
  "total_turns",
  "COLLABORATION_GUIDE",
] as const;
export const COUNTER = "turn_count_";

export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=";

export type Expression =
  | { kind: "value"; value: Value }
  | { kind: "name"; name: string; keys: string[] }
  | { kind: "not"; of: Expression }
  | { kind: "and" | "or"; of: Expression[] }
  | { kind: "compare"; how: Comparison; of: [Expression, Expression] };

export type Condition = { text: string; test: Expression };

export type Template = (string | { insert: string; written: string } | { branches: Branch[] })[];
export type Branch = { test: Expression; body: Template };

export type Agent = {
  name: string;
  type: (typeof AGENT_TYPES)[number];
  role?: string;
  model?: string;
  provider?: (typeof PROVIDERS)[number];
  contextTokens: number;
  assignee?: string;
};

export type Transition = Condition & { to: string };
export type State = { name: string; agent: string; prompt: Template; transitions: Transition[] };
export type Exit = Condition & { action: (typeof EXIT_ACTIONS)[number] };

/** `code` is a script that leaves the module's exports in the variable `router`. */
export type Router = { code: string; conditions: string[]; hooks: string[] };

/** A checked workflow. A Plan holds it as the written input of its `WorkflowBegin` node. */
export type StateMachine = {
  format: 1;
  name: string;
  /** What sessions know it by: the name of its folder or file. */
  key: string;
  description: string;
  message: string;
  maxTurns: number;
  agents: Agent[];
  states: State[];
  start: string;
  exits: Exit[];
  router?: Router;
};

/** The id of the first node of a program that is a workflow. */
export const BEGIN = "begin";

export function isWorkflowFile(path: string): boolean {
  return /\.ya?ml$/i.test(path);
}

/** The workflows of a Plan, by the id of the node that begins each. */
export function stateMachinesOf(plan: Plan): Map<string, StateMachine> {
  const found = new Map<string, StateMachine>();
  for (const member of plan.members) {
    if (member.kind !== "node" || member.type !== "WorkflowBegin") continue;
    const driver = member.inputs.find(({ name }) => name === "stateMachine")?.driver;
    if (driver && !isWire(driver)) found.set(member.id, driver.value as StateMachine);
  }
  return found;
}

/** A condition cannot spell `-` or a space, so a counter has `_` for them. */
export function counterName(agent: string, state: string): string {
  return `${COUNTER}${agent}_${state}`.replace(/[^\p{L}\p{M}\p{N}_]/gu, "_");
}

/** An expression and all its parts, each before its own. */
export function partsOf(expression: Expression): Expression[] {
  return [expression, ...("of" in expression ? [expression.of].flat().flatMap(partsOf) : [])];
}

export function namesIn(expression: Expression): string[] {
  return partsOf(expression).flatMap((part) => (part.kind === "name" ? part.name : []));
}
