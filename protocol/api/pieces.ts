import * as z from "zod";
import { isObject, type Values } from "../../engine/values.ts";
import { value, values } from "./endpoint.ts";
import { workflowRequest } from "./workspaces.ts";

const names = z.array(z.string()).optional();

export const valuesByNode = z
  .custom<Record<string, Values>>(
    (given) => isObject(given) && Object.values(given).every(isObject),
    'expected values by node and port, such as {"charge": {"id": "ch_1"}}',
  )
  .meta({ type: "object" });

/** A name is the full id of a node, group or loop outside loops. */
export const runParams = z.strictObject({
  target: names.describe("Run these and their ancestors."),
  before: names.describe("Run only the ancestors of these."),
  from: valuesByNode.optional().describe("Run these and their descendants, with these inputs."),
  emit: valuesByNode.optional().describe("Take these as the nodes' outputs, and run their descendants."),
  group: z.strictObject({ node: z.string(), inputs: values }).optional().describe("Run one group or loop alone."),
  fire: z.strictObject({ node: z.string(), event: value }).optional().describe("Give one trigger this event."),
});

export const runRequest = z.strictObject({
  program: z.string().optional().describe("Needed when the project has several."),
  ...runParams.shape,
  ...workflowRequest,
  contents: values.optional().describe('What each `{"$written": key}` in the values above stands for, by key.'),
  seed: z
    .union([z.boolean(), z.string().min(1)])
    .optional()
    .describe("Reuse what is unchanged from this ended run. `true` is the latest that was started by hand."),
  seedUntil: names.describe("Reuse only these and their ancestors."),
  seedBefore: names.describe("Reuse only the ancestors of these."),
});
export type RunRequest = z.output<typeof runRequest>;

export const seedAccount = z
  .object({
    run: z.string().optional().describe("The run that was drawn on. Absent if there is none yet."),
    reused: z.array(z.string()),
    reasons: z.record(z.string(), z.string()).describe("Why each other node or loop runs."),
  })
  .meta({ id: "SeedAccount" });
export type SeedAccount = z.infer<typeof seedAccount>;

export const runCheck = z.object({
  ok: z.boolean(),
  problems: z.array(z.string()).describe("Every reason why it cannot start."),
  nodes: z.array(z.string()).describe("The nodes and loops outside loops that it would cover."),
  seed: seedAccount.optional(),
});
