import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { PlanNode } from "../../engine/plan.ts";
import { holds } from "../../engine/types.ts";

/** What a node can be relied on to do, and not to do. */
export interface Conduct {
  /** `checked`: every request goes through `ctx.fetch`, which applies `allow_hosts`. */
  network: "none" | "checked" | "unknown";
  /** `counted`: `models.ts` can tell which it asks, and how often. */
  models: "none" | "counted" | "unknown";
  /** Its outputs hold nothing but what its inputs held. */
  passesData: boolean;
}

/** The catalog's packages whose code has been read for this. Any other, like a project's own node, may do anything. */
const PACKAGES = new Map<string | undefined, Partial<Conduct>>([
  ["basic", { passesData: true }],
  ["logic", { passesData: true }],
  ["llm", { network: "checked", models: "counted", passesData: true }],
  ["store", { passesData: true }],
  ["api", {}],
  ["board", {}],
  ["callback", {}],
  ["human", {}],
  ["python", {}],
  ["workspace", {}],
  ["http", { network: "checked" }],
  ["script", { network: "checked" }],
  ["storage", { network: "checked" }],
  // SMTP and IMAP do not go through `ctx.fetch`.
  ["email", { network: "unknown" }],
  ["github", { network: "checked" }],
  ["google", { network: "checked" }],
  ["rss", { network: "checked" }],
  ["s3", { network: "checked" }],
  ["slack", { network: "checked" }],
  ["telegram", { network: "checked" }],
  ["triggers", { network: "checked" }],
  ["postgres", { network: "unknown" }],
  ["bailey", { network: "unknown" }],
  ["workflow", {}],
  ["mcp", { network: "checked" }],
  ["elevenlabs", { network: "checked", models: "unknown" }],
  ["web", { network: "checked" }],
  ["fal", { network: "checked", models: "unknown" }],
]);

/** The nodes that differ from the rest of their package. */
const NODES = new Map<string, Partial<Conduct>>([
  ["Cron", {}],
  ["OnProblem", {}],
  ["OnTask", {}],
  ["BoardAsk", { models: "unknown" }],
  ["WorkflowTurn", { network: "checked", models: "counted" }],
]);

const UNKNOWN: Conduct = { network: "unknown", models: "unknown", passesData: false };
const LOCAL: Conduct = { network: "none", models: "none", passesData: false };

/** In a package that passes data, only the pure nodes do, and they do nothing else. */
export function conductOf(node: PlanNode, declaration: NodeDeclaration | undefined): Conduct {
  const known = PACKAGES.has(node.package) && (NODES.get(node.type) ?? PACKAGES.get(node.package));
  if (!known || !declaration || node.role === "infra") return UNKNOWN;
  const isPure = declaration.effect === "pure" && !node.role;
  // Whoever holds a bus can send on it, and a stream can end with any node's error: no wire shows either.
  const readsLive = node.inputs.some(({ type }) => holds(type, ({ kind }) => kind === "Bus" || kind === "Generator"));
  if (known.passesData && isPure) return { ...LOCAL, passesData: !readsLive };
  return { ...LOCAL, ...known, passesData: false };
}

/** Whether this is the catalog's node of that name, and not a project's own. */
export function isCatalog(node: PlanNode, ...types: string[]): boolean {
  return node.package !== undefined && types.includes(node.type);
}
