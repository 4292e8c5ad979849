import type {
  Driver,
  PlanGroup,
  PlanInput,
  PlanLoop,
  Member as PlanMember,
  PlanNode,
  PlanOutput,
  ScopeOutput,
  Wire,
} from "../../engine/plan.ts";
import type { Type } from "../../engine/types.ts";
import type { NodeSyntax } from "../syntax/tree.ts";
import { type Input, type Member, type Output, wireOf, writtenOf } from "./model.ts";
import { IMPLICIT_OUTPUTS } from "./wires.ts";

/** Stands for a type that a fault hides. It never appears in a Plan that compiled. */
const UNKNOWN_TYPE: Type = { kind: "variable", name: "?" };

/** A member as the Plan holds it. Faulty drivers are left out, so every wire leads to a port that exists. */
export function emitMember(member: Member): PlanMember {
  const { file, start } = member.at;
  const { line, column } = file.locate(start);
  const result = member.kind === "node" ? emitNode(member) : emitScope(member);
  if (member.scope.owner) result.parent = member.scope.owner.id;
  Object.assign(result, member.settings);
  const driver = member.gate && driverOf(member.gate);
  if (driver) result.gate = member.gate?.name === "_should_not_flow" ? { negated: true, driver } : { driver };
  result.at = { file: file.path, line, column };
  return result;
}

function emitNode(member: Member): PlanNode {
  const { id, nodeType, oneOf } = member;
  const type = (member.syntax as NodeSyntax).type.text;
  const node: PlanNode = {
    kind: "node",
    id,
    type,
    inputs: emitInputs(member),
    outputs: listedOutputs(member).map(emitPort),
  };
  if (nodeType?.package) node.package = nodeType.package;
  if (nodeType?.role) node.role = nodeType.role;
  if (oneOf.length > 0) node.requireOneOf = oneOf.map(({ names }) => names);
  return node;
}

function emitScope(member: Member): PlanGroup | PlanLoop {
  const { id, inside } = member;
  const outputs = listedOutputs(member).map((output): ScopeOutput => {
    const driver = emitWire(inside?.writable.get(output.name));
    return driver ? { ...emitPort(output), driver } : emitPort(output);
  });
  const body = inside?.scope.body;
  const common = {
    id,
    inputs: emitInputs(member),
    outputs,
    ...(body?.description && { description: body.description }),
  };
  if (!inside?.loop) {
    const isIncluded = body && member.declaration?.value.kind === "include";
    return { kind: "group", ...common, ...(isIncluded && { include: body.file.path }) };
  }
  const { inDoubt: _, ...settings } = inside.loop;
  const done = emitWire(inside.writable.get("done"));
  return { kind: "loop", ...common, ...settings, ...(done && { done }) };
}

function listedOutputs({ kind, outputs }: Member): Output[] {
  return [...outputs.values()].filter(({ name }) => name !== IMPLICIT_OUTPUTS[kind]?.name);
}

function emitPort({ name, type = UNKNOWN_TYPE, added }: Input | Output): PlanOutput {
  return added ? { name, type, added } : { name, type };
}

function emitInputs({ inputs }: Member): PlanInput[] {
  return [...inputs.values()].map((input) => {
    const port: PlanInput = emitPort(input);
    const fallback = input.drive ? undefined : input.declaration?.default;
    const driver = fallback === undefined ? driverOf(input) : { value: fallback, default: true as const };
    if (driver) port.driver = driver;
    if (input.optional) port.optional = true;
    if (input.optional && wireOf(input) && input.declaration?.default !== undefined) {
      port.fallback = input.declaration.default;
    }
    return port;
  });
}

function driverOf(input: Input): Driver | undefined {
  const written = writtenOf(input);
  return written ? { value: written.value } : emitWire(input);
}

function emitWire(input: Input | undefined): Wire | undefined {
  const wire = wireOf(input);
  if (!wire?.member || !wire.port) return undefined;
  const result: Wire = { from: wire.member.id, port: wire.port.name };
  if (wire.self) result.self = true;
  if (wire.path) result.path = wire.path;
  return result;
}
