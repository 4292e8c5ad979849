import { admitsNull, alternatives, type Type } from "../../engine/types.ts";
import type { Span } from "../source.ts";
import type { Assignment } from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import type { Drive } from "./model.ts";
import { refuse } from "./type-names.ts";

/** `port` is in backticks. */
export function drivenTwice(ctx: Context, port: string, first: Assignment, second: Assignment, wires: boolean): void {
  ctx.report({
    code: wires ? "duplicate-input-port" : "double-driven-port",
    at: second,
    message: wires ? `Two wires drive ${port}.` : `${port} is given twice.`,
    hint: wires ? "Keep one. To take whichever has a value, join them in a node first." : "Remove one of the two.",
    related: [{ at: first, label: "first given here" }],
  });
}

export function createsNothing(ctx: Context, mark: Span, name: string): void {
  const hint = `Remove the \`?\`. A port that can be optional is marked in the signature: \`(${name}?)\`.`;
  refuse(ctx, mark, `\`?\` is only for a field that creates an input, and \`${name}\` does not.`, hint);
}

export function isNull({ source }: Drive): boolean {
  return source?.kind === "written" && source.value === null;
}

/** A written `null` that the type does not admit, whatever its variables become, counts as not written. */
export function isIgnored(drive: Drive, type: Type | undefined): boolean {
  return isNull(drive) && !!type && !admitsNull(type) && !alternatives(type).some(({ kind }) => kind === "variable");
}

export function warnOfNull(ctx: Context, port: string, { syntax }: Drive): void {
  ctx.report({
    code: "config-null-literal",
    severity: "warning",
    at: syntax.driver,
    message: `${port} does not take \`null\`, so this counts as not written.`,
    hint: "Remove it, or write a value.",
  });
}
