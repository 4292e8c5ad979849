import type { Value } from "../../engine/values.ts";
import type { Span } from "../source.ts";
import { closest, listed } from "../suggest.ts";
import type { FieldSyntax, LiteralSyntax } from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import { createsNothing, drivenTwice } from "./drivers.ts";
import type { Inside, Member } from "./model.ts";

interface Rule {
  code: string;
  wanted: string;
  example: string;
  accepts(value: Value): boolean;
}

const names: Rule = {
  code: "parse",
  wanted: "a list of port names in quotes",
  example: '["items"]',
  accepts: (value) => Array.isArray(value) && value.every((item) => typeof item === "string"),
};
const flag = (code: string): Rule => ({
  code,
  wanted: "`true` or `false`",
  example: "true",
  accepts: (value) => typeof value === "boolean",
});
const count = (code: string, least: number): Rule => ({
  code,
  wanted: `a whole number, ${least} or more`,
  example: "10",
  accepts: (value) => Number.isInteger(value) && (value as number) >= least,
});

const RULES = new Map([
  ["over", names],
  ["carry", names],
  ["parallel", flag("loop-parallel-not-boolean")],
  ["concurrency", count("parse", 1)],
  ["max_iters", count("loop-max-iters-not-integer", 0)],
  ["trim_on_mismatch", flag("loop-trim-not-boolean")],
]);

export const LOOP_SETTINGS: readonly string[] = [...RULES.keys()];

export function isLoopSetting(name: string): boolean {
  return RULES.has(name);
}

/** A loop's settings by name. One that is faulty or misspelt is present, but undefined. */
export function readSettings(ctx: Context, member: Member, inside: Inside): Map<string, LiteralSyntax | undefined> {
  const settings = new Map<string, LiteralSyntax | undefined>();
  const fields = new Map<string, FieldSyntax>();
  const { body } = inside.scope;
  for (const name of body.unread ?? []) settings.set(name, undefined);
  for (const field of body.fields) {
    const { key, driver } = field;
    if (key.text[0] === "_") continue;
    const rule = RULES.get(key.text);
    const earlier = fields.get(key.text);
    fields.set(key.text, field);
    if (!rule) {
      const guess = unknownSetting(ctx, member, key.text, key);
      if (guess && !settings.has(guess)) settings.set(guess, undefined);
    } else if (earlier) drivenTwice(ctx, `\`${key.text}\``, earlier, field, false);
    else {
      if (field.optional) createsNothing(ctx, field.optional, key.text);
      const literal = driver.kind === "literal" && rule.accepts(driver.value) ? driver : undefined;
      settings.set(key.text, literal);
      if (literal || driver.kind === "invalid") continue;
      const message = `\`${key.text}\` takes ${rule.wanted}${driver.kind === "literal" ? "" : ", written in place"}.`;
      ctx.report({ code: rule.code, at: driver, message, hint: `For example, \`${key.text}: ${rule.example}\`.` });
    }
  }
  return settings;
}

function unknownSetting(ctx: Context, member: Member, name: string, at: Span): string | undefined {
  const portHint = fieldHint(member, name);
  member.damaged ||= portHint !== undefined;
  const guess = portHint ? undefined : closest(name.replace(/^max.*/i, "max_iters "), RULES.keys());
  ctx.report({
    code: "loop-unknown-config-field",
    at,
    message: `A loop has no setting \`${name}\`.`,
    hint: portHint ?? (guess ? `Did you mean \`${guess}\`?` : `The settings are ${listed([...RULES.keys()])}.`),
  });
  return guess;
}

/** For a field in a group's or loop's body that names one of its ports. */
export function fieldHint(member: Member, name: string): string | undefined {
  if (member.inputs.has(name)) return `Drive the input from outside the braces: \`${member.name}.${name} = ...\`.`;
  return member.outputs.has(name) ? `Write the output with a wire: \`self.${name} = node.output\`.` : undefined;
}
