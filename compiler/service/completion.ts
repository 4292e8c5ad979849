import type { Member, PlanOutput } from "../../engine/plan.ts";
import { own } from "../../engine/values.ts";
import { LOOP_SETTINGS } from "../check/loop-settings.ts";
import { RESERVED_KEYS } from "../check/reserved.ts";
import type { Span } from "../source.ts";
import type { Token } from "../syntax/tree.ts";
import { type Analysis, nodeTypeOf } from "./analysis.ts";
import { RESERVED_DOCS } from "./navigation.ts";
import { fieldsOf, idIn, kindOf, localName, readablePorts, typeAlong, typeText, writablePorts } from "./ports.ts";
import { indexOf } from "./symbols.ts";

export interface Completion {
  label: string;
  kind: "nodeType" | "member" | "port" | "type" | "value";
  /** Its type, in a few words. */
  detail?: string;
  doc?: string;
  /** The text to put in, if that is not the label. */
  insert?: string;
}

/** The items replace the text from `start` up to the offset. The editor filters them by that text. */
export interface Completions {
  start: number;
  items: Completion[];
}

const BUILT_IN_TYPES = [
  ...["String", "Number", "Boolean", "Null", "Json", "JsonDict", "List", "Dict", "Image", "Video", "Audio", "Blob"],
  ...["Media", "File", "Access", "Secret", "Generator", "Bus"],
];
const MARKERS = ['@file("")', '@asset("")'];

/** What could be typed at an offset. It reads tokens, because the statement being typed seldom parses. */
export function complete(analysis: Analysis, file: string, offset: number): Completions {
  const all = analysis.trees.get(file)?.tokens ?? [];
  const current = all.find(({ start, end }) => start < offset && offset <= end);
  const isWord = current?.kind === "name" || current?.kind === "marker";
  const inString = current?.kind === "string" && (offset < current.end || current.flaw !== undefined);
  const start = isWord ? current.start : inString ? current.start + 1 : offset;
  const before = all.filter(({ kind, end }) => kind !== "comment" && kind !== "end" && end <= start);
  const place = { analysis, before, ...surroundings(analysis, file, offset) };
  if (inString) return { start, items: optionsOf(place).map((label) => ({ label, kind: "value" })) };
  if (!isWord && current && /^(comment|string|block|json|number)$/.test(current.kind)) return { start, items: [] };
  return { start, items: itemsAt(place) };
}

interface Place {
  analysis: Analysis;
  before: Token[];
  /** The innermost group or loop, and the node whose braces hold the offset. */
  scope: Member | undefined;
  node: Member | undefined;
}

function surroundings(analysis: Analysis, file: string, offset: number): Pick<Place, "scope" | "node"> {
  const holds = (body: Span | undefined): boolean =>
    body?.file.path === file && body.start < offset && (offset < body.end || body.file.text[body.end - 1] !== "}");
  const around = analysis.graph.members
    .map((member) => ({ member, body: analysis.originOf(member.id)?.syntax?.body }))
    .filter(({ body }) => holds(body) && !/\n\S/.test(body?.file.text.slice(body.end, offset) ?? ""))
    .sort((a, b) => (a.body as Span).start - (b.body as Span).start)
    .map(({ member }) => member);
  const last = around.at(-1);
  return { scope: around.findLast(({ kind }) => kind !== "node"), node: last?.kind === "node" ? last : undefined };
}

function itemsAt(place: Place): Completion[] {
  const { analysis, before, scope, node } = place;
  const kindAt = (back: number): string | undefined => before.at(-back)?.kind;
  if (expectsType(before)) return types(analysis);
  if (kindAt(1) === ".") return afterDot(place);
  if (kindAt(1) === "=" && kindAt(3) !== ".") {
    const scopes = ["Group", "Loop", '@include("")'].map((label): Completion => ({ label, kind: "nodeType" }));
    return [...nodeTypes(analysis), ...scopes];
  }
  if (kindAt(1) === ":" || kindAt(1) === "=") {
    const values = [...optionsOf(place).map((option) => JSON.stringify(option)), "true", "false", "null", ...MARKERS];
    const written = values.map((label): Completion => ({ label, kind: "value" }));
    return [...members(place), ...written, ...nodeTypes(analysis)];
  }
  if (openParenthesis(before)) return [];
  const field = (item: Completion): Completion => ({ ...item, insert: `${item.label}: ` });
  if (node) return freeInputs(analysis, node).map(field);
  const settings = scope?.kind === "loop" ? LOOP_SETTINGS : [];
  return [...members(place), ...settings.map((label) => field({ label, kind: "port" }))];
}

/** Whether the tokens end inside a signature. One never spans a statement's `=`. */
function openParenthesis(before: Token[]): boolean {
  return before.findLast(({ kind }) => kind === "(" || kind === ")" || kind === "=")?.kind === "(";
}

function expectsType(before: Token[]): boolean {
  const last = before.at(-1)?.kind;
  if (last === "|" || last === "[") return true;
  const inDeclaration = before[before.findLastIndex(({ kind }) => kind === "=") - 2]?.text === "type";
  if (last === ",") return before.findLast(({ kind }) => "[]{(".includes(kind))?.kind === "[";
  return (last === "=" && inDeclaration) || (last === ":" && (inDeclaration || openParenthesis(before)));
}

function types(analysis: Analysis): Completion[] {
  const used = indexOf(analysis).occurrences.flatMap(({ meaning, declares }) =>
    meaning.kind === "type" && declares ? meaning.name : [],
  );
  return [...new Set([...used, ...BUILT_IN_TYPES])].map((label) => ({ label, kind: "type" }));
}

function nodeTypes({ options }: Analysis): Completion[] {
  return options.nodes.map(({ name, doc, package: detail }) => ({ label: name, kind: "nodeType", detail, doc }));
}

function members({ analysis, scope, node }: Place): Completion[] {
  const named = analysis.graph.members.filter(
    (member) => member.parent === scope?.id && member !== node && !localName(member.id).includes("__"),
  );
  const items = named.map((each): Completion => ({ label: localName(each.id), kind: "member", detail: kindOf(each) }));
  return scope ? [{ label: "self", kind: "member", detail: kindOf(scope) }, ...items] : items;
}

function portItem({ name, type }: PlanOutput, docs: Record<string, { doc?: string }> = {}): Completion {
  return { label: name, kind: "port", detail: typeText(type), doc: own(docs, name)?.doc ?? own(RESERVED_DOCS, name) };
}

function freeInputs(analysis: Analysis, member: Member): Completion[] {
  const taken = new Set(analysis.originOf(member.id)?.assignments.map(({ key }) => key.text));
  return [
    ...member.inputs.map((input) => portItem(input, nodeTypeOf(analysis, member)?.inputs)),
    ...RESERVED_KEYS.map((label): Completion => ({ label, kind: "port", doc: RESERVED_DOCS[label] })),
  ].filter(({ label }) => !taken.has(label));
}

function memberNamed({ analysis, scope }: Place, name: string | undefined): Member | undefined {
  return name === "self" ? scope : analysis.members.get(idIn(scope?.id, name ?? ""));
}

function afterDot(place: Place): Completion[] {
  const { analysis, before } = place;
  const names: string[] = [];
  let at = before.length - 1;
  for (; before[at]?.kind === "." && before[at - 1]?.kind === "name"; at -= 2) {
    names.unshift((before[at - 1] as Token).text);
  }
  const [first, port, ...keys] = names;
  const member = memberNamed(place, first);
  if (!member) return [];
  const self = first === "self";
  if (before[at]?.kind !== ":" && before[at]?.kind !== "=") {
    if (port !== undefined) return [];
    return self ? writablePorts(member, true).map((each) => portItem(each)) : freeInputs(analysis, member);
  }
  const ports = readablePorts(member, self);
  if (port === undefined) return ports.map((each) => portItem(each, nodeTypeOf(analysis, member)?.outputs));
  return fieldsOf(typeAlong(ports.find(({ name }) => name === port)?.type, keys)).map((field) => portItem(field));
}

/** The listed values of the input whose `key:` or `node.key =` the tokens end with. */
function optionsOf(place: Place): readonly string[] {
  const { analysis, before, node } = place;
  const member = before.at(-1)?.kind === ":" ? node : memberNamed(place, before.at(-4)?.text);
  return (member && own(nodeTypeOf(analysis, member)?.inputs ?? {}, before.at(-2)?.text ?? "")?.options) ?? [];
}
