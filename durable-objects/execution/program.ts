import type { NodeDefinition } from "../../catalog/define.ts";
import { loadPackage } from "../../catalog/index.ts";
import type { InputDeclaration } from "../../engine/declaration.ts";
import { type Graph, link, type NodeVertex } from "../../engine/graph.ts";
import { isWire, type Plan, type PlanNode } from "../../engine/plan.ts";
import { holds, type Type } from "../../engine/types.ts";
import { own, type Value, type Values } from "../../engine/values.ts";
import { settingsOf } from "../../protocol/build.ts";

/** A node of a Plan, joined to the deployed code of its type. */
export interface Binding {
  definition: NodeDefinition;
  /** Its calls are metered, and so count against a budget. */
  isCostly: boolean;
  /** Defaults of inputs that the type has gained since the Plan was compiled. */
  newDefaults: Values | undefined;
  /** Wired inputs with limits, which the compiler could not check. */
  limited: [string, InputDeclaration][];
}

export interface LoadedProgram {
  graph: Graph;
  /** A string says why the node cannot run on this deployment. */
  bindings: Map<NodeVertex, Binding | string>;
  isWritten(text: string): boolean;
  /** The variables that its `Setting` and `Secret` nodes read. */
  settings: string[];
}

export async function loadProgram(plan: Plan, customNodes: readonly NodeDefinition[]): Promise<LoadedProgram> {
  const graph = link(plan);
  const vertices = [...graph.byId.values()].filter((vertex) => vertex.kind === "node");
  const packages = new Map<string | undefined, readonly NodeDefinition[]>([[undefined, customNodes]]);
  const definitions = new Map<NodeVertex, NodeDefinition | undefined>();
  for (const vertex of vertices) {
    const { package: name, type } = vertex.member;
    if (name && !packages.has(name)) packages.set(name, await loadPackage(name));
    definitions.set(
      vertex,
      packages.get(name)?.find((candidate) => candidate.name === type),
    );
  }
  const used = [...new Set(definitions.values())].filter((definition) => definition !== undefined);
  await Promise.all(used.map((definition) => definition.prepare?.()));
  const metered = used.flatMap(({ connection }) => (connection?.service.meter ? connection.service.name : []));
  const bindings = new Map(
    Array.from(definitions, ([vertex, definition]) => [vertex, bind(vertex.member, definition, metered)]),
  );

  let written: Set<string> | undefined;
  return {
    graph,
    bindings,
    settings: settingsOf(plan),
    isWritten(text) {
      written ??= writtenTexts(plan);
      return written.has(text);
    },
  };
}

function bind(node: PlanNode, definition: NodeDefinition | undefined, metered: string[]): Binding | string {
  const advice = "Start a new run with --seed to keep what this one has finished.";
  if (!definition) return `The node type ${node.type} is no longer deployed. ${advice}`;
  const declared = Object.entries(definition.inputs);
  const gained = declared.filter(([name]) => !node.inputs.some((input) => input.name === name));
  const lost = definition.derive
    ? []
    : [
        ...node.inputs.filter(({ name, added, driver }) => !added && driver && !own(definition.inputs, name)),
        ...node.outputs.filter(({ name, added }) => !added && !own(definition.outputs, name)),
      ];
  const unmet = gained.filter(([, input]) => !input.optional && input.default === undefined);
  const changed = [...lost.map(({ name }) => name), ...unmet.map(([name]) => name)];
  if (changed.length)
    return `The ports of ${node.type} have changed since this run began (${changed.join(", ")}). ${advice}`;

  const defaults = gained.flatMap(([name, input]) => (input.default === undefined ? [] : [[name, input.default]]));
  return {
    definition,
    isCostly: isCostly(node, definition, metered),
    newDefaults: defaults.length ? Object.fromEntries(defaults) : undefined,
    limited: declared.filter(
      ([name, { options, min, max }]) =>
        (options ?? min ?? max) !== undefined && isWire(node.inputs.find((input) => input.name === name)?.driver),
    ),
  };
}

function isCostly({ inputs }: PlanNode, { effect, metered }: NodeDefinition, services: string[]): boolean {
  const isMetered = (type: Type): boolean =>
    (type.kind === "named" && type.name === "LlmProvider") ||
    (type.kind === "Access" && services.some((service) => (type.service ?? service) === service));
  return effect !== "pure" && (metered === true || inputs.some(({ driver, type }) => driver && holds(type, isMetered)));
}

/** What is wrong with a wired value, given its input's limits. */
export function breach(
  name: string,
  { options, min, max }: InputDeclaration,
  value: Value | undefined,
): string | undefined {
  if (typeof value === "string" && options && !options.includes(value)) {
    return `The input "${name}" must be one of ${options.join(", ")}, but is ${JSON.stringify(value.slice(0, 80))}.`;
  }
  if (typeof value !== "number") return undefined;
  if (min !== undefined && value < min) return `The input "${name}" must be at least ${min}, but is ${value}.`;
  if (max !== undefined && value > max) return `The input "${name}" must be at most ${max}, but is ${value}.`;
  return undefined;
}

function writtenTexts(plan: Plan): Set<string> {
  const texts = new Set<string>();
  const add = (value: Value): void => {
    if (typeof value === "string") texts.add(value);
    else if (typeof value === "object" && value) Object.values(value).forEach(add);
  };
  for (const { driver } of plan.members.flatMap(({ inputs }) => inputs)) {
    if (driver && !isWire(driver)) add(driver.value);
  }
  return texts;
}
