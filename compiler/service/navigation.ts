import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { Member, PlanOutput } from "../../engine/plan.ts";
import { own } from "../../engine/values.ts";
import { SourceFile, type Span, textOf } from "../source.ts";
import { type Analysis, nodeTypeOf } from "./analysis.ts";
import { kindOf, localName, readablePorts, typeText, writablePorts } from "./ports.ts";
import { type Meaning, occurrenceAt, occurrencesOf } from "./symbols.ts";

export interface Hover {
  at: Span;
  /** A line or two of Weft. */
  code: string;
  doc?: string;
}

export const RESERVED_DOCS: Record<string, string> = {
  _should_flow: "A gate: run unless this is false or closed.",
  _should_not_flow: "A gate: run only if this is false or closed.",
  _label: "The name to show on the graph.",
  _tags: "A list of tags.",
  _retry: "How many attempts to make in all.",
  _timeout: "How many seconds an attempt may take.",
  _error: "The message of a failure. Wiring it handles the failure.",
  _capped: "True if `max_iters` ended the loop.",
};

function signature(inputs: (PlanOutput & { optional?: true })[], outputs: PlanOutput[]): string {
  const list = (ports: typeof inputs): string =>
    `(${ports.map(({ name, type, optional }) => `${name}${optional ? "?" : ""}: ${typeText(type)}`).join(", ")})`;
  return `${inputs.length ? list(inputs) : ""}${outputs.length ? ` -> ${list(outputs)}` : ""}`;
}

function signatureOf({ name, inputs, outputs }: NodeDeclaration): string {
  const named = <Port>(ports: Record<string, Port>) => Object.entries(ports).map(([name, port]) => ({ ...port, name }));
  return name + signature(named(inputs), named(outputs));
}

/** The type and meaning of the name at an offset. */
export function hover(analysis: Analysis, file: string, offset: number): Hover | undefined {
  const found = occurrenceAt(analysis, file, offset);
  const described = found && describe(analysis, found.meaning);
  return described && { at: found.at, ...described };
}

function describe(analysis: Analysis, meaning: Meaning): Omit<Hover, "at"> | undefined {
  switch (meaning.kind) {
    case "nodeType": {
      const node = analysis.nodeTypes.get(meaning.name);
      return node && { code: signatureOf(node), doc: node.doc };
    }
    case "member": {
      const member = analysis.members.get(meaning.id) as Member;
      const code = `${localName(member.id)} = ${kindOf(member)}${signature([], member.outputs)}`;
      return { code, doc: member.kind === "node" ? nodeTypeOf(analysis, member)?.doc : member.description };
    }
    case "port": {
      const { name, side, self } = meaning;
      const member = analysis.members.get(meaning.id) as Member;
      const ports = (side === "input") === !self ? writablePorts(member, self) : readablePorts(member, self);
      const type = ports.find((port) => port.name === name)?.type;
      const declared = nodeTypeOf(analysis, member)?.[`${side}s`] ?? {};
      const doc = own<{ doc?: string }>(declared, name)?.doc ?? own(RESERVED_DOCS, name);
      return type || doc ? { code: type ? `${name}: ${typeText(type)}` : name, doc } : undefined;
    }
    case "field":
      return meaning.type && { code: `${meaning.name}: ${typeText(meaning.type)}` };
    case "type": {
      const name = occurrencesOf(analysis, meaning).find(({ declares }) => declares)?.at;
      const statement = name && typeStatement(analysis, name);
      return statement && { code: textOf(statement) };
    }
    case "file":
      return undefined;
  }
}

function typeStatement({ trees, members, originOf }: Analysis, name: Span): Span | undefined {
  const scopes = [...members.keys()].map((id) => originOf(id)?.syntax);
  const bodies = [...trees.values(), ...scopes.flatMap((scope) => (scope && scope.kind !== "node" ? scope : []))];
  return bodies.flatMap(({ body }) => body.statements).find((each) => each.kind === "type" && each.name === name);
}

/** Where the name at an offset is declared. A port that the catalog declares leads to its node. */
export function definition(analysis: Analysis, file: string, offset: number): Span | undefined {
  const meaning = occurrenceAt(analysis, file, offset)?.meaning;
  if (!meaning) return undefined;
  if (meaning.kind === "file") {
    const text = own(analysis.sources, meaning.path);
    return text === undefined ? undefined : new SourceFile(meaning.path, text).span(0, 0);
  }
  const declared = occurrencesOf(analysis, meaning).find(({ declares }) => declares)?.at;
  if (declared || !("id" in meaning)) return declared;
  const origin = analysis.originOf(meaning.id);
  return origin?.declaration?.name ?? origin?.syntax;
}

/** Every place that names what is at an offset, its declaration included. */
export function references(analysis: Analysis, file: string, offset: number): Span[] {
  const meaning = occurrenceAt(analysis, file, offset)?.meaning;
  return meaning ? occurrencesOf(analysis, meaning).map(({ at }) => at) : [];
}
