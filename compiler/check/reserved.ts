import type { Value } from "../../engine/values.ts";
import { suggest } from "../suggest.ts";
import type { Context } from "./context.ts";
import { createsNothing, drivenTwice } from "./drivers.ts";
import { type Drive, type Member, nameOf, newInput } from "./model.ts";

interface Setting {
  key: keyof Member["settings"];
  wanted: string;
  example: string;
  nodesOnly?: true;
  accepts(value: Value, drive: Drive): boolean;
}

const SETTINGS = new Map<string, Setting>([
  [
    "_label",
    {
      key: "label",
      wanted: "a string literal, in the body",
      example: '"Send the reply"',
      accepts: (value, { syntax }) =>
        typeof value === "string" && syntax.kind === "field" && syntax.driver.kind === "literal",
    },
  ],
  [
    "_tags",
    {
      key: "tags",
      wanted: "a JSON list of strings",
      example: '["billing"]',
      accepts: (value) => Array.isArray(value) && value.every((tag) => typeof tag === "string"),
    },
  ],
  [
    "_retry",
    {
      key: "retry",
      wanted: "a written whole number of attempts, 1 or more",
      example: "3",
      nodesOnly: true,
      accepts: (value) => Number.isInteger(value) && (value as number) >= 1,
    },
  ],
  [
    "_timeout",
    {
      key: "timeoutSecs",
      wanted: "a written number of seconds above 0",
      example: "30",
      nodesOnly: true,
      accepts: (value) => typeof value === "number" && value > 0,
    },
  ],
]);
const GATES = ["_should_flow", "_should_not_flow"];
export const RESERVED_KEYS: readonly string[] = [...GATES, ...SETTINGS.keys()];

export function unknownKey(ctx: Context, { name, syntax }: Drive): void {
  const hint = suggest(name, RESERVED_KEYS, (all) => `Names that start with \`_\` are reserved for ${all}.`);
  ctx.report({ code: "parse", at: syntax.key, message: `There is no reserved key \`${name}\`.`, hint });
}

/** A field or line whose key starts with `_`. */
export function bindReserved(ctx: Context, member: Member, drive: Drive, seen: Map<string, Drive>): void {
  const { name, syntax, source } = drive;
  if (!RESERVED_KEYS.includes(name)) {
    unknownKey(ctx, drive);
    return;
  }
  if (syntax.kind === "field" && syntax.optional) createsNothing(ctx, syntax.optional, name);
  const earlier = seen.get(name);
  seen.set(name, earlier ?? drive);
  const setting = SETTINGS.get(name);
  if (earlier) {
    drivenTwice(
      ctx,
      nameOf(member, name),
      earlier.syntax,
      syntax,
      [earlier.source, source].every((s) => s?.kind === "wire"),
    );
  } else if (!setting) bindGate(ctx, member, drive);
  else if (setting.nodesOnly && member.kind !== "node") {
    const hint = "Put it on the nodes inside that need it.";
    ctx.report({ code: "parse", at: syntax.key, message: `\`${name}\` is for nodes, not for a ${member.kind}.`, hint });
  } else if (source?.kind === "written" && setting.accepts(source.value, drive)) {
    Object.assign(member.settings, { [setting.key]: source.value });
  } else if (source) {
    const hint = `For example, \`${name}: ${setting.example}\` between the braces.`;
    ctx.report({ code: "parse", at: syntax.driver, message: `\`${name}\` takes ${setting.wanted}.`, hint });
  }
}

function bindGate(ctx: Context, member: Member, drive: Drive): void {
  const { name, syntax, source } = drive;
  if (source?.kind === "written" && typeof source.value !== "boolean") {
    const hint = "Write `true` or `false` without quotes, or wire an output to it.";
    drive.source = ctx.report({
      code: "gate-not-boolean",
      at: syntax.driver,
      message: "A written gate must be a Boolean.",
      hint,
    });
  }
  const other = member.gate?.drive;
  if (!other) {
    member.gate = { ...newInput(name, undefined), drive };
    return;
  }
  ctx.report({
    code: "two-gates",
    at: syntax.key,
    message: `${nameOf(member)} has both \`_should_flow\` and \`_should_not_flow\`.`,
    hint: "Keep one gate. Combine the two conditions in a node before it, or put the second on a group around it.",
    related: [{ at: other.syntax.key, label: "the other gate" }],
  });
}
