// Putting text into the syntax and taking it out, in the style of what is around it. Comments always stay.
import { type SourceFile, type Span, textOf } from "../source.ts";
import type { Body, NodeSyntax } from "../syntax/tree.ts";
import { changeBetween, type TextEdit } from "./text.ts";

const STEP = "  ";
/** A body on one line is broken up when it would grow past this. */
const WIDTH = 100;

export function lineEndOf({ text }: SourceFile): string {
  return /\r\n|\n|\r/.exec(text)?.[0] ?? "\n";
}

function lineStart({ text }: SourceFile, offset: number): number {
  let start = offset;
  while (start > 0 && !"\r\n\uFEFF".includes(text[start - 1] as string)) start--;
  return start;
}

function restOfLine({ text }: SourceFile, offset: number): string {
  const rest = /[^\r\n]*/y;
  rest.lastIndex = offset;
  return rest.exec(text)?.[0] ?? "";
}

export function indentAt(file: SourceFile, offset: number): string {
  return /^[ \t]*/.exec(restOfLine(file, lineStart(file, offset)))?.[0] ?? "";
}

/** New text, with the file's line ends and its later lines indented. */
export function fitted(text: string, file: SourceFile, indent: string): string {
  return text.replace(/\n(?=[^\n])/g, `\n${indent}`).replaceAll("\n", lineEndOf(file));
}

export function insert(file: SourceFile, offset: number, text: string): TextEdit {
  return { file: file.path, start: offset, end: offset, text };
}

export function overwrite({ file, start, end }: Span, text: string): TextEdit {
  return { file: file.path, start, end, text };
}

/** Like `overwrite`, but only where the two differ. */
export function replace(span: Span, text: string): TextEdit {
  return { file: span.file.path, ...changeBetween(textOf(span), text, span.start) };
}

/** Puts text that is already fitted on a new line after a statement, and after any comment beside that. */
export function insertAfter({ file, start, end }: Span, text: string, gap = false): TextEdit {
  const rest = restOfLine(file, end);
  const at = /^[ \t,]*(#|$)/.test(rest) ? end + rest.length : end;
  return insert(file, at, lineEndOf(file).repeat(gap ? 2 : 1) + indentAt(file, start) + text);
}

/** Adds a statement at the end of the file. */
export function appendToFile(file: SourceFile, text: string): TextEdit {
  const used = file.text.trimEnd().length;
  const breaks = file.text.slice(used).match(/\r\n|\n|\r/g)?.length ?? 0;
  const lead = "\n".repeat(used === 0 ? 0 : Math.max(0, 2 - breaks));
  return insert(file, file.text.length, fitted(`${lead}${text}\n`, file, ""));
}

/** Adds a line at the end of a pair of braces. */
function appendToBraces(braces: Span, items: readonly Span[], text: string): TextEdit {
  const { file, start, end } = braces;
  const outer = indentAt(file, start);
  const model = items.findLast(
    (item) => lineStart(file, item.start) + indentAt(file, item.start).length === item.start,
  );
  const indent = model ? indentAt(file, model.start) : outer + STEP;
  const used = start + file.text.slice(start, end - 1).trimEnd().length;
  const line = fitted(`\n${text}`, file, indent);
  const lineBreak = file.text.slice(used, end).search(/[\r\n]/);
  if (lineBreak >= 0) return insert(file, used + lineBreak, line);
  return overwrite(file.span(used, end - 1), line + lineEndOf(file) + outer);
}

export function appendToScope(body: Body, text: string): TextEdit {
  return appendToBraces(body, [...body.fields, ...body.statements], text);
}

/** Adds `key: driver` to a node. */
export function addField(node: NodeSyntax, field: string): TextEdit {
  const { file, body } = node;
  const items = [...node.fields, ...node.oneOf].sort((a, b) => a.start - b.start);
  const last = items.at(-1);
  if (body && /[\r\n]/.test(textOf(body))) {
    const comma = last && /^[ \t]*,/.test(restOfLine(file, last.end)) ? "," : "";
    return appendToBraces(body, items, field + comma);
  }
  const span = body ?? file.span(node.end, node.end);
  const lead = body ? "" : " ";
  if (field.includes("\n") || restOfLine(file, lineStart(file, span.start)).length + field.length > WIDTH) {
    const lines = [...items.map(textOf), field].join("\n").replace(/^(?=.)/gm, STEP);
    return replace(span, fitted(`${lead}{\n${lines}\n}`, file, indentAt(file, span.start)));
  }
  if (!last) return replace(span, `${lead}{ ${field} }`);
  const between = items.length > 1 ? file.text.slice((items.at(-2) as Span).end, last.start) : "";
  return insert(file, last.end, `${between || ", "}${field}`);
}

/** Takes out statements, fields or ports, each with its comma, and with its line if it had that to itself. */
export function removeAll(spans: readonly Span[]): TextEdit[] {
  return [...Map.groupBy(spans, ({ file }) => file)].flatMap(([file, own]) => {
    const runs = joined(own, (between) => /^[ \t,]*$/.test(between)).map(withSeparator);
    return joined(runs, (between) => between === "").map((run) => overwrite(withBlankLine(file, run), ""));
  });
}

function joined(spans: readonly Span[], bridges: (between: string) => boolean): Span[] {
  const runs: Span[] = [];
  for (const { file, start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (last && bridges(file.text.slice(last.end, start))) last.end = Math.max(last.end, end);
    else runs.push(file.span(start, end));
  }
  return runs;
}

function withSeparator({ file, start, end }: Span): Span {
  const head = file.text.slice(lineStart(file, start), start);
  const rest = restOfLine(file, end);
  const before = head.length - head.replace(/,?[ \t]*$/, "").length;
  const after = (/^[ \t]*,?[ \t]*/.exec(rest) as RegExpExecArray)[0].length;
  const opener = head[head.length - before - 1];
  if (opener === undefined && after === rest.length) {
    const lineEnd = /^(\r\n|\n|\r)?/.exec(file.text.slice(end + after, end + after + 2)) as RegExpExecArray;
    return file.span(start - head.length, end + after + lineEnd[0].length);
  }
  if (opener !== undefined && opener !== "{" && opener !== "(") return file.span(start - before, end);
  const emptied = opener !== undefined && (after === rest.length || "})".includes(rest[after] as string));
  return file.span(emptied ? start - before : start, end + after);
}

/** Whole lines that stood between blank ones take one of those with them. */
function withBlankLine(file: SourceFile, run: Span): Span {
  const { text } = file;
  const eol = lineEndOf(file);
  if (!text.endsWith(eol, run.end) || !(run.start === 0 || text.endsWith(eol + eol, run.start))) return run;
  if (text.startsWith(eol, run.end)) return file.span(run.start, run.end + eol.length);
  return run.end === text.length && run.start > 0 ? file.span(run.start - eol.length, run.end) : run;
}
