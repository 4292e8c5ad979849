import type { NodeContext } from "../../catalog/context.ts";
import type { NodeDefinition } from "../../catalog/define.ts";
import type { Attempt } from "./attempt.ts";
import { passBudget } from "./budget.ts";
import type { Binding } from "./program.ts";

type Inputs = Record<string, unknown>;

/** Runs a node's code, within whatever its cost and its role ask for. */
export function runBody(
  attempt: Attempt,
  { definition, isCostly }: Binding,
  inputs: Inputs,
  ctx: NodeContext,
): unknown {
  const budget = isCostly && attempt.runner.host.budget?.();
  if (!budget) return inRole(attempt, definition, inputs, ctx);
  return passBudget(attempt, ctx, budget).then(() => inRole(attempt, definition, inputs, ctx));
}

function inRole(attempt: Attempt, definition: NodeDefinition, inputs: Inputs, ctx: NodeContext): unknown {
  const { host, run } = attempt.runner;
  if (definition.role === "infra" && host.runInfra) return host.runInfra(attempt, definition, inputs, ctx);
  return definition.role === "trigger" && run.ledger.start.setup ? undefined : definition.run(inputs, ctx);
}
