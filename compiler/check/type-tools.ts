import { fits } from "../../engine/fit.ts";
import { shortened } from "../../engine/text.ts";
import { alternatives, childTypes, showType, type Type, union, unnamed } from "../../engine/types.ts";
import type { Value } from "../../engine/values.ts";
import { LimitReached } from "../diagnostic.ts";
import { SOURCE_LIMITS } from "../limits.ts";
import type { Span } from "../source.ts";

export const STRING: Type = { kind: "String" };
export const NUMBER: Type = { kind: "Number" };
export const BOOLEAN: Type = { kind: "Boolean" };
export const NULL: Type = { kind: "Null" };
export const JSON_TYPE: Type = { kind: "Json" };
export const JSON_DICT: Type = { kind: "JsonDict" };
export const EMPTY: Type = { kind: "Empty" };

export interface Measure {
  /** With every name written out. Types share their parts, so this can be vast for a short source. */
  parts: number;
  depth: number;
  /** It holds a type variable. */
  generic: boolean;
  /** It holds `MustOverride`. */
  placeholder: boolean;
}

const ATOM: Measure = { parts: 1, depth: 1, generic: false, placeholder: false };
const VARIABLE: Measure = { ...ATOM, generic: true };
const PLACEHOLDER: Measure = { ...ATOM, placeholder: true };
const measures = new WeakMap<Type, Measure>();

export function measure(type: Type): Measure {
  if (type.kind === "variable") return VARIABLE;
  if (type.kind === "MustOverride") return PLACEHOLDER;
  const children = childTypes(type);
  if (children.length === 0) return ATOM;
  const known = measures.get(type);
  if (known) return known;
  const total = { ...ATOM };
  for (const child of children) {
    const { parts, depth, generic, placeholder } = measure(child);
    total.parts += parts;
    total.depth = Math.max(total.depth, depth + 1);
    total.generic ||= generic;
    total.placeholder ||= placeholder;
  }
  measures.set(type, total);
  return total;
}

export function typeTooLarge(at: Span): LimitReached {
  const { typeParts, typeDepth } = SOURCE_LIMITS;
  const message = `Written out in full, this type has more than ${typeParts} parts or ${typeDepth} levels.`;
  return new LimitReached(at, message, "Use `JsonDict` or `Json` for the parts that no wire reads into.");
}

export function withinLimits(type: Type, at: Span): Type {
  const { parts, depth } = measure(type);
  if (parts > SOURCE_LIMITS.typeParts || depth > SOURCE_LIMITS.typeDepth) throw typeTooLarge(at);
  return type;
}

const verdicts = new WeakMap<Type, WeakMap<Type, boolean>>();

/** `fits`, remembered for large types, which many wires tend to share. */
export function flows(source: Type, target: Type): boolean {
  if (source === target || measure(source).parts < 64) return fits(source, target);
  const known = verdicts.get(source) ?? new WeakMap<Type, boolean>();
  const verdict = known.get(target) ?? fits(source, target);
  verdicts.set(source, known.set(target, verdict));
  return verdict;
}

/** A copy in which `change` has replaced the parts it gives a type for. */
export function mapType(type: Type, change: (part: Type) => Type | undefined): Type {
  const changed = change(type);
  if (changed) return changed;
  if ("of" in type) return { ...type, of: mapType(type.of, change) };
  if (type.kind === "union") return union(type.members.map((member) => mapType(member, change)));
  if (type.kind === "named") return { ...type, body: mapType(type.body, change) };
  if (type.kind !== "record") return type;
  return { ...type, fields: type.fields.map((field) => ({ ...field, type: mapType(field.type, change) })) };
}

export function literalType(value: Value, at: Span): Type {
  if (Array.isArray(value)) {
    const items = distinct(value.map((item) => literalType(item, at)));
    if (items.length > SOURCE_LIMITS.typeParts) throw typeTooLarge(at);
    return { kind: "List", of: union(items) };
  }
  if (typeof value === "object") return value === null ? NULL : JSON_DICT;
  if (typeof value === "string") return STRING;
  return typeof value === "number" ? NUMBER : BOOLEAN;
}

export function distinct(types: Type[]): Type[] {
  return types.length < 3 ? types : [...new Map([...new Set(types)].map((type) => [showType(type), type])).values()];
}

/** The item type of a list or stream. */
export function itemOf(type: Type | undefined): Type | undefined {
  const body = type && unnamed(type);
  return body?.kind === "List" || body?.kind === "Generator" ? body.of : undefined;
}

export function isStream(type: Type | undefined): boolean {
  return type !== undefined && unnamed(type).kind === "Generator";
}

export function withoutNull(type: Type): Type {
  if (!alternatives(type).some(({ kind }) => kind === "Null")) return type;
  const body = unnamed(type);
  return body.kind === "union" ? union(body.members.map(withoutNull)) : EMPTY;
}

/** The variable of a port that states no type. Programs cannot spell its name. */
export function ownVariable(side: "in" | "out", port: string): Type {
  return { kind: "variable", name: `T_${side}_${port}` };
}

/** A type as messages quote it. */
export function quoted(type: Type): string {
  const text = showType(type).replace(/\bT_(in|out)_\w+/g, "T");
  return `\`${shortened(text, 100)}\``;
}
