import type { Type } from "../../engine/types.ts";
import type { Span } from "../source.ts";
import type { PortSyntax } from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import { type Member, nameOf } from "./model.ts";
import { isVariableName, refuse, resolveType } from "./type-names.ts";
import { ownVariable } from "./type-tools.ts";

export type Side = "input" | "output";

/** One side of a member's signature, without repeats. */
export function statedPorts(ctx: Context, member: Member, side: Side): PortSyntax[] {
  const ports = side === "input" ? member.header.inputs : member.header.outputs;
  if (ports.length === 0) return ports;
  const seen = new Map<string, PortSyntax>();
  for (const port of ports) {
    const { name } = port;
    const earlier = seen.get(name.text);
    if (earlier) {
      ctx.report({
        code: "duplicate-port",
        at: name,
        message: `${nameOf(member)} has two ${side}s named \`${name.text}\`.`,
        hint: "Remove one, or rename it.",
        related: [{ at: earlier.name, label: "the first" }],
      });
    } else if (isPortName(ctx, name.text, name)) seen.set(name.text, port);
    else member.openPorts = member.damaged = true;
  }
  return [...seen.values()];
}

export function isPortName(ctx: Context, name: string, at: Span): boolean {
  if (name[0] !== "_") return true;
  refuse(ctx, at, `A port cannot be named \`${name}\`.`, "Names that start with `_` are reserved. Leave the `_` out.");
  return false;
}

/** The type of a new port. */
export function statedType(ctx: Context, member: Member, port: PortSyntax, side: Side): Type | undefined {
  return port.type
    ? resolveType(ctx, port.type, member.types)
    : ownVariable(side === "input" ? "in" : "out", port.name.text);
}

export function readBounds(ctx: Context, member: Member): void {
  for (const { name, type: syntax } of member.header.bounds) {
    const type = resolveType(ctx, syntax, member.types);
    if (!isVariableName(name.text)) {
      refuse(
        ctx,
        name,
        `\`${name.text}\` is not a type variable.`,
        "Type variables are named `T`, `T1`, `T2` and so on.",
      );
    } else if (type) member.bounds.push({ name: name.text, type, at: syntax });
  }
}
