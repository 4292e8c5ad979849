import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { Type } from "../../engine/types.ts";
import { suggest } from "../suggest.ts";
import type { NodeSyntax, PortSyntax } from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import { derivePorts } from "./hooks.ts";
import { type Input, type Member, nameOf, newInput, newOutput, type Output } from "./model.ts";
import { isPortName, type Side, statedPorts, statedType } from "./signature.ts";
import { refuse, resolveType } from "./type-names.ts";
import { EMPTY, flows, isStream, mapType, measure, quoted } from "./type-tools.ts";
import { type Bindings, match, substitute, Variables, variablesOf } from "./variables.ts";

/** A node's ports before its drivers create any: the catalog's, the derived ones, and what its signature changes. */
export function nodePorts(ctx: Context, member: Member, nodeType: NodeDeclaration): void {
  const { inputs, outputs } = member;
  for (const [name, port] of Object.entries(nodeType.inputs)) inputs.set(name, newInput(name, port.type, port));
  for (const [name, port] of Object.entries(nodeType.outputs)) outputs.set(name, newOutput(name, port.type, port));
  if (nodeType.derive) addDerived(ctx, member, nodeType);
  const { header } = member;
  if (header.inputs.length + header.outputs.length === 0) return;

  const variables = new Variables();
  const shared: Input[] = [];
  for (const port of statedPorts(ctx, member, "input")) {
    const input = inputs.get(port.name.text);
    if (input) restateInput(ctx, member, input, port, variables);
    else if (addInput(ctx, member, nodeType, port) && nodeType.addedInputs?.type) {
      shared.push(inputs.get(port.name.text) as Input);
    }
  }
  for (const port of statedPorts(ctx, member, "output")) {
    const output = outputs.get(port.name.text);
    if (output) restate(ctx, member, output, port, variables);
    else {
      const declared = nodeType.addedOutputs
        ? statedType(ctx, member, port, "output")
        : notAdded(ctx, member, port, "output");
      outputs.set(port.name.text, { ...newOutput(port.name.text, declared), added: true, syntax: port });
    }
  }
  variables.settle(ctx, member);
  if (variables.settled.size === 0) return;
  member.restated = variables;
  for (const port of [...inputs.values(), ...outputs.values()]) {
    if (port.declaration && !port.syntax?.type) port.declared = variables.apply(port.declared);
  }
  for (const input of shared) input.declared = variables.apply(input.declared);
}

export function readOneOf(ctx: Context, member: Member, nodeType: NodeDeclaration): void {
  for (const names of nodeType.requireOneOf ?? []) member.oneOf.push({ names, at: member.at });
  for (const set of [...member.header.oneOf, ...(member.syntax as NodeSyntax).oneOf]) {
    const unknown = set.names.filter(({ text }) => !member.inputs.has(text));
    if (unknown.length === 0) member.oneOf.push({ names: set.names.map(({ text }) => text), at: set });
    for (const at of member.damaged || member.openPorts ? [] : unknown) {
      ctx.report({
        code: "require-one-of-unknown-port",
        at,
        message: `${nameOf(member)} has no input \`${at.text}\`.`,
        hint: suggest(at.text, member.inputs.keys(), () => `Add it to the signature: \`(${at.text}?: Type)\`.`),
      });
    }
  }
}

function addDerived(ctx: Context, member: Member, nodeType: NodeDeclaration): void {
  const derived = derivePorts(ctx, member, nodeType);
  const source = member.drives.find(({ name }) => member.inputs.get(name)?.declaration?.accepts === "inline");
  const at = source?.syntax.driver ?? member.at;
  const isNew = (name: string, side: Side): boolean => {
    if (!(side === "input" ? member.inputs : member.outputs).has(name)) return isPortName(ctx, name, at);
    const message = `This gives ${nameOf(member)} two ${side}s named \`${name}\`.`;
    ctx.report({ code: "duplicate-port", at, message, hint: "Give each port a name of its own." });
    return false;
  };
  for (const port of derived.inputs ?? []) {
    if (isNew(port.name, "input")) member.inputs.set(port.name, newInput(port.name, port.type, port));
  }
  for (const port of derived.outputs ?? []) {
    if (isNew(port.name, "output")) member.outputs.set(port.name, newOutput(port.name, port.type, port));
  }
}

function addInput(ctx: Context, member: Member, { addedInputs }: NodeDeclaration, port: PortSyntax): boolean {
  const name = port.name.text;
  const stated = addedInputs ? statedType(ctx, member, port, "input") : notAdded(ctx, member, port, "input");
  const input: Input = { ...newInput(name, stated), added: true, syntax: port };
  input.optional = port.optional || !addedInputs || addedInputs.optional === true;
  member.inputs.set(name, input);
  if (!addedInputs?.type || !stated) return false;
  input.declared = addedInputs.type;
  if (!port.type) return true;
  if (measure(addedInputs.type).generic && isStream(stated)) input.declared = noStream(ctx, member, port);
  else if (measure(addedInputs.type).generic) input.stated = stated;
  else if (!flows(stated, addedInputs.type)) {
    const message = `The added inputs of ${nameOf(member)} are ${quoted(addedInputs.type)}, which ${quoted(stated)} does not fit.`;
    input.declared = refuse(ctx, port.type, message, "Leave the type out.");
  }
  return true;
}

function notAdded(ctx: Context, member: Member, { name }: PortSyntax, side: Side): undefined {
  if (member.openPorts) return undefined;
  member.damaged = true;
  const names = [...(side === "input" ? member.inputs : member.outputs).values()].filter((port) => !port.added);
  const hint = suggest(
    name.text,
    names.map((port) => port.name),
    (all) => (all ? `Its ${side}s are ${all}.` : "Remove it."),
  );
  return refuse(
    ctx,
    name,
    `\`${member.nodeType?.name}\` has no ${side} \`${name.text}\`, and takes no added ones.`,
    hint,
  );
}

function restateInput(ctx: Context, member: Member, input: Input, port: PortSyntax, variables: Variables): void {
  if (port.optional && !input.optional && input.declaration?.default === undefined) {
    refuse(ctx, port, `${nameOf(member, input.name)} is required, and cannot be made optional.`, "Remove the `?`.");
  }
  input.optional = port.optional;
  restate(ctx, member, input, port, variables);
}

function restate(ctx: Context, member: Member, port: Input | Output, syntax: PortSyntax, variables: Variables): void {
  port.syntax = syntax;
  if (!syntax.type) return;
  const original = port.declared as Type;
  const wider = "readers" in port ? port.declaration?.restatable : undefined;
  let type = resolveType(ctx, syntax.type, member.types);
  if (original.kind === "variable" && isStream(type)) type = noStream(ctx, member, syntax);
  if (type && !narrows(type, original) && !(wider && narrows(type, wider))) {
    const message = `${nameOf(member, port.name)} is ${quoted(original)}, and cannot be restated as ${quoted(type)}.`;
    const hint = `A signature can only narrow a port, to a type that fits ${quoted(wider ?? original)}. To convert, use a \`Cast\`.`;
    type = refuse(ctx, syntax.type, message, hint);
  }
  port.declared = type;
  variables.offer(original, type, syntax.type);
}

function noStream(ctx: Context, member: Member, port: PortSyntax): undefined {
  const message = `${nameOf(member, port.name.text)} takes any type but a stream.`;
  return ctx.report({ code: "generator-into-generic-port", at: port, message, hint: "Read a stream with a loop." });
}

/** Whether `type` fits `original` once anything may stand for the original's variables and placeholders. */
function narrows(type: Type, original: Type): boolean {
  let count = 0;
  const pattern = mapType(original, (part) => {
    if (part.kind === "MustOverride") return { kind: "variable", name: `*${count++}` };
    return measure(part).placeholder ? undefined : part;
  });
  const found: Bindings = new Map();
  if (variablesOf(pattern).length > 0 && !match(pattern, type, found)) return false;
  return flows(
    type,
    substitute(pattern, (name) => found.get(name) ?? EMPTY),
  );
}
