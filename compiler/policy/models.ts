import type { Inlet, LoopVertex, NodeVertex, Vertex } from "../../engine/graph.ts";
import { isObject, type Value } from "../../engine/values.ts";
import { CALLS_PER_TURN, type StateMachine } from "../../engine/workflow.ts";
import { isCatalog } from "./conduct.ts";
import { type Flow, inletOf, type Origin } from "./flow.ts";

const UNBOUNDED = Number.POSITIVE_INFINITY;

export interface ModelCalls {
  node: NodeVertex;
  /** The loops around it, outermost first, each with the most iterations that it can have. */
  loops: { loop: LoopVertex; most: number }[];
  /** The most calls of one attempt. */
  atOnce: number;
  /** The most calls that it can make in a run. Infinite if a loop has no bound. */
  most: number;
}

export function modelCalls(flow: Flow): ModelCalls[] {
  const bounds = new Map<Vertex | undefined, number>();
  for (const vertex of flow.order) if (vertex.kind === "loop") bounds.set(vertex, boundOf(flow, vertex, bounds));
  return flow.nodes
    .filter((node) => flow.conduct(node).models === "counted" && modelsOf(flow, node)?.length !== 0)
    .map((node) => {
      const loops: ModelCalls["loops"] = [];
      for (let loop = flow.loopAround(node); loop; loop = flow.loopAround(loop)) {
        loops.unshift({ loop, most: bounds.get(loop) as number });
      }
      const atOnce = isCatalog(node.member, "WorkflowTurn") ? CALLS_PER_TURN : 1;
      const factors = [atOnce, node.member.retry ?? 1, ...loops.map(({ most }) => most)];
      return { node, loops, atOnce, most: factors.includes(0) ? 0 : factors.reduce((a, b) => a * b) };
    });
}

function boundOf(flow: Flow, { member, inlets }: LoopVertex, bounds: Map<Vertex | undefined, number>): number {
  const lengthOf = (origin: Origin): number => {
    if ("value" in origin) return Array.isArray(origin.value) ? origin.value.length : UNBOUNDED;
    const { vertex } = origin.outlet;
    if (vertex?.kind !== "node") return bounds.get(vertex) ?? UNBOUNDED;
    if (isCatalog(vertex.member, "List")) return vertex.inlets.length;
    return isCatalog(vertex.member, "Range") ? lengthOfRange(flow, vertex) : UNBOUNDED;
  };
  const longest = (inlet: Inlet): number => Math.max(0, ...(flow.origins(inlet)?.map(lengthOf) ?? [UNBOUNDED]));
  return Math.min(
    member.maxIters ?? UNBOUNDED,
    ...inlets.filter(({ name }) => member.over.includes(name)).map(longest),
  );
}

function lengthOfRange(flow: Flow, range: NodeVertex): number {
  const settings = ["from", "to", "step"].map((name) => flow.writtenValues(inletOf(range, name)));
  if (settings.some((values) => values?.length !== 1)) return UNBOUNDED;
  const [from, to, step] = settings.flat() as [number, number, number];
  // Fractions may round either way.
  const slack = [from, to, step].every(Number.isSafeInteger) ? 0 : 1;
  return step === 0 ? 0 : Math.max(0, Math.ceil((to - from) / step) + slack);
}

/** The models that a node can ask. Undefined if only a run can tell. */
export function modelsOf(flow: Flow, node: NodeVertex): string[] | undefined {
  if (!isCatalog(node.member, "WorkflowTurn")) return providerSetting(flow, node, "model");
  const machines = flow.writtenValues(inletOf(node, "stateMachine")) as Partial<StateMachine>[] | undefined;
  const models = machines
    ?.flatMap(({ agents }) => agents)
    .flatMap((agent) => (agent?.type === "human" ? [] : agent?.model || undefined));
  return models?.every((model) => typeof model === "string") ? [...new Set(models)] : undefined;
}

/** The values that a model call's provider can have under a key, such as `model`. Undefined if only a run can tell. */
export function providerSetting(flow: Flow, node: NodeVertex, key: string): string[] | undefined {
  const provider = inletOf(node, "provider");
  const values = (provider && flow.origins(provider))?.flatMap((origin): (Value | undefined)[] => {
    if ("value" in origin) return [isObject(origin.value) ? origin.value[key] : undefined];
    const { vertex } = origin.outlet;
    if (vertex?.kind !== "node" || vertex.member.package !== "llm") return [undefined];
    const inlet = inletOf(vertex, key);
    // An optional setting that closes, or is empty, is taken from the environment.
    if (inlet?.optional && !inlet.written) return [undefined];
    return flow.writtenValues(inlet) ?? [undefined];
  });
  return values?.every((value) => typeof value === "string") ? [...new Set(values)] : undefined;
}
