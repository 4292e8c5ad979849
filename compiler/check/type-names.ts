import { FILE_KINDS, type Field, isFileKind, sameType, type Type, union } from "../../engine/types.ts";
import type { Hint } from "../diagnostic.ts";
import { SOURCE_LIMITS } from "../limits.ts";
import type { Span } from "../source.ts";
import { closest } from "../suggest.ts";
import type { Statement, Token, TypeDeclaration, TypeSyntax } from "../syntax/tree.ts";
import type { Context } from "./context.ts";
import * as tools from "./type-tools.ts";

export interface TypeScope {
  parent: TypeScope | undefined;
  names: Map<string, NamedEntry>;
}

interface NamedEntry {
  syntax: TypeDeclaration;
  scope: TypeScope;
  state: "declared" | "resolving" | "resolved";
  type: Type | undefined;
}

const { STRING, NUMBER, BOOLEAN, NULL, JSON_TYPE, JSON_DICT, EMPTY, quoted } = tools;
const FILES: Type[] = FILE_KINDS.map((kind) => ({ kind }));
const OTHERS: Type[] = [{ kind: "Bus" }, { kind: "Access" }, { kind: "MustOverride" }];
const SIMPLE = new Map<string, Type>([
  ...[STRING, NUMBER, BOOLEAN, NULL, JSON_TYPE, JSON_DICT, EMPTY, ...FILES, ...OTHERS].map((t) => [t.kind, t] as const),
  ["Media", union(FILES.filter(({ kind }) => isFileKind(kind) && kind !== "Blob"))],
  ["File", union(FILES)],
]);
const CONTAINERS = new Map([
  ["List", "List[String]"],
  ["Dict", "Dict[String, Number]"],
  ["Generator", "Generator[String]"],
  ["Secret", "Secret[String]"],
]);
const FOREIGN: [RegExp, string][] = [
  [/^(int|integer|float|double|decimal|long|num)$/i, "Number"],
  [/^(str|text|char|date|datetime)$/i, "String"],
  [/^bool$/i, "Boolean"],
  [/^(any|unknown)$/i, "Json"],
  [/^(object|record)$/i, "JsonDict"],
  [/^(array|vec|set)$/i, "List"],
  [/^(map|hashmap)$/i, "Dict"],
  [/^(none|nil|void|undefined)$/i, "Null"],
  [/^(stream|iterator)$/i, "Generator"],
];

export function isVariableName(name: string): boolean {
  return /^T\d*$/.test(name);
}

/** The scope that some statements' `type` declarations make. Every body is checked, used or not. */
export function declareTypes(ctx: Context, statements: readonly Statement[], parent: TypeScope): TypeScope {
  const scope: TypeScope = { parent, names: new Map() };
  for (const syntax of statements) {
    if (syntax.kind !== "type" || !isFree(ctx, syntax.name, scope)) continue;
    scope.names.set(syntax.name.text, { syntax, scope, state: "declared", type: undefined });
  }
  for (const entry of scope.names.values()) resolveNamed(ctx, entry, entry.syntax.name, 0);
  return scope.names.size ? scope : parent;
}

function isFree(ctx: Context, name: Token, scope: TypeScope): boolean {
  const { text } = name;
  const earlier = lookUp(scope, text)?.syntax.name;
  const builtIn = SIMPLE.has(text) || CONTAINERS.has(text) || ctx.catalog.types.has(text);
  if (!earlier && !builtIn && !isVariableName(text)) return true;
  const what = earlier ? "already declared" : builtIn ? "a built-in type" : "a type variable";
  ctx.report({
    code: "named-type-conflict",
    at: name,
    message: `\`${text}\` is ${what}.`,
    hint: earlier ? "Remove one of the two, or rename it." : "Choose another name for this type.",
    related: earlier && [{ at: earlier, label: "declared here" }],
  });
  return false;
}

function lookUp(scope: TypeScope | undefined, name: string): NamedEntry | undefined {
  return scope && (scope.names.get(name) ?? lookUp(scope.parent, name));
}

function resolveNamed(ctx: Context, entry: NamedEntry, use: Span, depth: number): Type | undefined {
  const { name, type: syntax } = entry.syntax;
  if (entry.state === "resolving") {
    const hint = "Types cannot be recursive. Use `JsonDict` or `Json` for the part that nests.";
    return refuse(ctx, use, `The type \`${name.text}\` refers to itself.`, hint);
  }
  if (entry.state === "resolved" || !syntax) return entry.type;
  entry.state = "resolving";
  const body = inner(ctx, syntax, entry.scope, depth);
  entry.state = "resolved";
  if (!body) return undefined;
  if (tools.measure(body).generic) {
    return refuse(ctx, syntax, "A named type cannot hold a type variable.", "Put a concrete type in its place.");
  }
  const first = ctx.namedTypes.get(name.text) ?? { type: { kind: "named", name: name.text, body }, at: name };
  ctx.namedTypes.set(name.text, first);
  if (sameType(first.type.body, body)) entry.type = tools.withinLimits(first.type, name);
  else {
    ctx.report({
      code: "named-type-conflict",
      at: name,
      label: `${quoted(body)} here`,
      message: `The type \`${name.text}\` has two different bodies.`,
      hint: "A name means one type in the whole program. Make the two agree, or rename one.",
      related: [{ at: first.at, label: `${quoted(first.type.body)} here` }],
    });
  }
  return entry.type;
}

export function resolveType(ctx: Context, syntax: TypeSyntax, scope: TypeScope, depth = 0): Type | undefined {
  if (depth > SOURCE_LIMITS.typeDepth) throw tools.typeTooLarge(syntax);
  const type = build(ctx, syntax, scope, depth);
  return type && tools.withinLimits(type, syntax);
}

function build(ctx: Context, syntax: TypeSyntax, scope: TypeScope, depth: number): Type | undefined {
  if (syntax.kind === "name") return applied(ctx, syntax, scope, depth);
  if (syntax.kind === "union") {
    if (syntax.members.length > SOURCE_LIMITS.typeParts) throw tools.typeTooLarge(syntax);
    const members = syntax.members.map((member) => inner(ctx, member, scope, depth));
    return members.includes(undefined) ? undefined : union(members as Type[]);
  }
  const fields = new Map<string, Field>();
  for (const { name, optional, type: written } of syntax.fields) {
    const type = inner(ctx, written, scope, depth);
    if (fields.has(name.text)) refuse(ctx, name, `The field \`${name.text}\` is listed twice.`, "Remove one of them.");
    else if (type) fields.set(name.text, { name: name.text, type, ...(optional && { optional }) });
  }
  if (fields.size < syntax.fields.length) return undefined;
  return { kind: "record", fields: [...fields.values()], ...(syntax.open && { open: true }) };
}

/** A type inside another. */
function inner(ctx: Context, syntax: TypeSyntax, scope: TypeScope, depth: number): Type | undefined {
  const type = resolveType(ctx, syntax, scope, depth + 1);
  if (type?.kind !== "Generator") return type;
  return ctx.report({
    code: "generator-in-container",
    at: syntax,
    message: "A stream cannot be part of another type.",
    hint: "`Generator[...]` must be a port's whole type. To hold its items, gather them into a list with a loop.",
  });
}

function applied(
  ctx: Context,
  syntax: TypeSyntax & { kind: "name" },
  scope: TypeScope,
  depth: number,
): Type | undefined {
  const name = syntax.name.text;
  const [first, second] = syntax.arguments;
  const example = CONTAINERS.get(name);
  if (example) {
    const count = name === "Dict" ? 2 : 1;
    if (!first || syntax.arguments.length !== count) {
      const message = `\`${name}\` takes ${count === 1 ? "one type" : "two types"} in square brackets.`;
      return refuse(ctx, syntax, message, `For example, \`${example}\`.`);
    }
    const key = second ? inner(ctx, first, scope, depth) : STRING;
    const of = inner(ctx, second ?? first, scope, depth);
    if (key && key !== STRING)
      return refuse(ctx, first, "The keys of a `Dict` are strings.", "Write `Dict[String, ...]`.");
    return key && of && { kind: name as "List", of };
  }
  if (name === "Access" && first) {
    if (!second && first.kind === "name" && !first.arguments.length)
      return { kind: "Access", service: first.name.text };
    return refuse(ctx, syntax, "`Access` takes the name of one service.", "For example, `Access[slack]`.");
  }
  const entry = lookUp(scope, name);
  const type = entry ? resolveNamed(ctx, entry, syntax, depth) : builtIn(ctx, name);
  if (!entry && !type) return refuse(ctx, syntax.name, `There is no type \`${name}\`.`, () => advice(ctx, name, scope));
  return first ? refuse(ctx, syntax, `\`${name}\` takes no square brackets.`, `Write \`${name}\` alone.`) : type;
}

function builtIn(ctx: Context, name: string): Type | undefined {
  return SIMPLE.get(name) ?? (isVariableName(name) ? { kind: "variable", name } : ctx.catalog.types.get(name));
}

function advice(ctx: Context, name: string, scope: TypeScope): string {
  if (ctx.namedTypes.has(name)) return "It is declared in a scope that cannot be seen from here. Move it further out.";
  const names = [...SIMPLE.keys(), ...CONTAINERS.keys(), ...ctx.catalog.types.keys()];
  let visible: Iterable<string> = names;
  for (let s: TypeScope | undefined = scope; s; s = s.parent) visible = [...s.names.keys(), ...visible];
  const guess = FOREIGN.find(([pattern]) => pattern.test(name))?.[1] ?? closest(name, visible);
  if (guess) return `Did you mean \`${guess}\`?`;
  return name.length === 1
    ? "Type variables are named `T`, `T1`, `T2` and so on."
    : `Declare it: \`type ${name} = ...\`.`;
}

export function refuse(ctx: Context, at: Span, message: string, hint: Hint): undefined {
  return ctx.report({ code: "enrich", at, message, hint });
}
