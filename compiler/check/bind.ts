import { listed, suggest } from "../suggest.ts";
import type { Context } from "./context.ts";
import { createsNothing, drivenTwice, isIgnored, isNull, warnOfNull } from "./drivers.ts";
import { isLoopSetting } from "./loop-settings.ts";
import { type Drive, type Input, type Inside, type Member, nameOf, newInput } from "./model.ts";
import { nodePorts, readOneOf } from "./node-ports.ts";
import { bindReserved, RESERVED_KEYS, unknownKey } from "./reserved.ts";
import { scopePorts } from "./scope-ports.ts";
import { readBounds } from "./signature.ts";
import { refuse } from "./type-names.ts";
import { ownVariable } from "./type-tools.ts";

/** The second pass: works out a member's ports, and gives each input its driver. */
export function bindMember(ctx: Context, member: Member): void {
  const { nodeType, inside, drives } = member;
  drives.sort((a, b) => a.syntax.start - b.syntax.start);
  readBounds(ctx, member);
  if (nodeType) nodePorts(ctx, member, nodeType);
  else if (inside) scopePorts(ctx, member, inside);
  let reserved: Map<string, Drive> | undefined;
  for (const drive of drives) {
    if (drive.name[0] !== "_" || drive.name === "_error") bindInput(ctx, member, drive);
    else {
      reserved ??= new Map();
      bindReserved(ctx, member, drive, reserved);
    }
  }
  if (nodeType) readOneOf(ctx, member, nodeType);
  if (nodeType?.addedInputs?.atLeastOne && !member.damaged && !member.inputs.values().some(({ added }) => added)) {
    const hint = "Name each one in the body: `{ a: first.output, b: second.output }`.";
    ctx.report({
      code: "rule-structural",
      at: member.at,
      message: `${nameOf(member)} needs at least one input.`,
      hint,
    });
    member.damaged = true;
  }
  if (inside) for (const drive of inside.drives) bindSelf(ctx, member, inside, drive);
}

function bindInput(ctx: Context, member: Member, drive: Drive): void {
  const { name, syntax } = drive;
  const input = member.inputs.get(name);
  if (!input) {
    const created = createInput(ctx, member, drive);
    if (created) member.inputs.set(name, created);
    return;
  }
  if (syntax.kind === "field" && syntax.optional && !(input.added && !input.syntax))
    createsNothing(ctx, syntax.optional, name);
  if (isIgnored(drive, input.declared)) warnOfNull(ctx, nameOf(member, name), drive);
  else attach(ctx, nameOf(member, name), input, drive);
}

function attach(ctx: Context, port: string, input: Input, drive: Drive): void {
  const earlier = input.drive;
  if (!earlier) input.drive = drive;
  else {
    const wires = [earlier, drive].every(({ syntax }) => syntax.driver.kind === "source");
    drivenTwice(ctx, port, earlier.syntax, drive.syntax, wires);
  }
}

function createInput(ctx: Context, member: Member, drive: Drive): Input | undefined {
  const { name, syntax } = drive;
  const added = name === "_error" ? undefined : member.nodeType?.addedInputs;
  const output = member.outputs.get(name);
  // An output that is derived from an added input shares its name by design.
  const derived = added && output && !output.added && !Object.hasOwn(member.nodeType?.outputs ?? {}, name);
  const onOutput = isWritten(drive) && (name === "_error" ? member.kind === "node" : output && !derived);
  const input = newInput(name, undefined);
  input.added = true;
  input.drive = drive;
  input.optional = added?.optional === true || (syntax.kind === "field" && syntax.optional !== undefined);
  if (member.openPorts && name !== "_error") return input;
  if (onOutput) return valueOnOutput(ctx, member, drive, added !== undefined);
  if (!added) return unknownInput(ctx, member, drive);
  if (isNull(drive)) {
    const hint = `State its type in the signature: \`(${name}: String | Null)\`.`;
    drive.source = refuse(ctx, syntax.driver, `\`null\` does not say what type the new input \`${name}\` has.`, hint);
  }
  input.declared = added.type
    ? member.restated
      ? member.restated.apply(added.type)
      : added.type
    : ownVariable("in", name);
  return input;
}

function isWritten({ syntax }: Drive): boolean {
  return syntax.driver.kind !== "source" && syntax.driver.kind !== "invalid";
}

function valueOnOutput(ctx: Context, member: Member, { name, syntax }: Drive, takesAdded: boolean): undefined {
  const inputs = listed([...member.inputs.keys()]) || "none";
  member.damaged ||= takesAdded;
  return ctx.report({
    code: "value-on-output",
    at: syntax.key,
    message: `${nameOf(member, name)} is an output, so no value can be written to it.`,
    hint: takesAdded
      ? `For an input of the same name, state it in the signature: \`(${name})\`.`
      : `Its inputs: ${inputs}.`,
  });
}

function unknownInput(ctx: Context, member: Member, drive: Drive): undefined {
  const { name, syntax } = drive;
  if (syntax.driver.kind === "invalid") return undefined;
  const otherwise = (all: string): string => {
    if (member.kind === "loop" && isLoopSetting(name)) return `A setting goes in the loop's body: \`${name}: ...\`.`;
    if (RESERVED_KEYS.includes(`_${name}`)) return `Did you mean \`_${name}\`?`;
    if (member.outputs.has(name))
      return `\`${name}\` is an output. A wire is written target first: \`node.input = ${member.name}.${name}\`.`;
    return all ? `Its inputs are ${all}.` : "It has no inputs.";
  };
  return ctx.report({
    code: isWritten(drive) ? "undeclared-port-no-custom" : "unknown-target-port",
    at: syntax.key,
    message: `${nameOf(member)} has no input \`${name}\`.`,
    hint: suggest(name, member.inputs.keys(), otherwise),
  });
}

function bindSelf(ctx: Context, member: Member, inside: Inside, drive: Drive): void {
  const { name, syntax } = drive;
  const port = inside.writable.get(name);
  if (isWritten(drive) && (port || inside.readable.has(name))) {
    drive.source = ctx.report({
      code: "value-on-output",
      at: syntax.driver,
      message: `\`self.${name}\` cannot be given a written value.`,
      hint: port
        ? "Wire it from a node's output, or from an input of `self`."
        : `Drive the input from outside: \`${member.name}.${name} = ...\`.`,
    });
  }
  if (port) attach(ctx, `\`self.${name}\``, port, drive);
  else if (name[0] === "_" && name !== "_error" && !RESERVED_KEYS.includes(name)) unknownKey(ctx, drive);
  else if (drive.source && !member.header.damaged) {
    const otherwise = (): string => {
      if (RESERVED_KEYS.includes(name)) return `Write it as a field of the body: \`${name}: ...\`.`;
      if (inside.readable.has(name)) return `\`self.${name}\` is an input, which can only be read in here.`;
      return `Add it to the signature: \`-> (${name}: Type)\`.`;
    };
    ctx.report({
      code: "unknown-target-port",
      at: syntax.key,
      message: `${nameOf(member)} has no output \`${name}\` for \`self\` to write.`,
      hint: suggest(name, inside.writable.keys(), otherwise),
    });
  }
}
