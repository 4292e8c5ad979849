// The language service's answers, in the protocol's terms.

import {
  type CompletionItem,
  CompletionItemKind,
  type Hover,
  type Location,
  LSPErrorCodes,
  type Range,
  ResponseError,
  type WorkspaceEdit,
} from "vscode-languageserver";
import { Refusal, type TextEdit } from "../../compiler/edits/text.ts";
import * as service from "../../compiler/service/index.ts";
import { own } from "../../engine/values.ts";
import type { ProgramGraph } from "../../protocol/language-server.ts";
import { readLayout } from "../editor/layouts.ts";
import { distinct } from "../project/faults.ts";
import { ProjectFiles } from "../project/files.ts";
import type { Places } from "./places.ts";
import type { Home } from "./projects.ts";

/** A place in an open file. `program` is the first of those that read it. */
export interface Cursor extends Home {
  program: service.Analysis;
  offset: number;
  places: Places;
}

const KINDS = {
  nodeType: CompletionItemKind.Class,
  member: CompletionItemKind.Variable,
  port: CompletionItemKind.Field,
  type: CompletionItemKind.Struct,
  value: CompletionItemKind.Value,
};

export function complete({ program, file, offset, places }: Cursor): CompletionItem[] {
  const { start, items } = service.complete(program, file, offset);
  const { range } = places.between(file, { start, end: offset });
  return items.map(({ label, kind, detail, doc, insert = label }, index) => ({
    label,
    kind: KINDS[kind],
    detail,
    documentation: doc && { kind: "markdown", value: doc },
    sortText: String(index).padStart(6, "0"),
    textEdit: { range, newText: insert },
  }));
}

export function hover({ program, file, offset, places }: Cursor): Hover | undefined {
  const found = service.hover(program, file, offset);
  if (!found) return undefined;
  const value = ["```weft", found.code, "```", found.doc ?? ""].join("\n").trim();
  return { contents: { kind: "markdown", value }, range: places.between(file, found.at).range };
}

export function definition({ project, program, file, offset, places }: Cursor): Location | undefined {
  const meaning = service.occurrenceAt(program, file, offset)?.meaning;
  const folder = meaning?.kind === "nodeType" && own(project.custom.folders, meaning.name);
  if (folder) return places.between(`nodes/${folder}/node.ts`, { start: 0, end: 0 });
  const span = service.definition(program, file, offset);
  return span && places.between(span.file.path, span);
}

export function references({ programs, file, offset, places }: Cursor): Location[] {
  const spans = programs.flatMap((program) => service.references(program, file, offset));
  return distinct(spans.map((span) => places.between(span.file.path, span)));
}

export function renamable({ program, file, offset, places }: Cursor): Range | undefined {
  const found = service.occurrenceAt(program, file, offset);
  return found && /^(member|port|type)$/.test(found.meaning.kind) ? places.between(file, found.at).range : undefined;
}

/** A name in an included file is renamed in every program that includes it. */
export function rename({ project, program, file, offset, places }: Cursor, name: string): WorkspaceEdit {
  const edits: TextEdit[] = [];
  try {
    edits.push(...service.rename(program, file, offset, name));
    for (const other of project.programs) {
      const shared = other !== program && edits.find((edit) => service.occurrenceAt(other, edit.file, edit.start));
      if (shared) edits.push(...service.rename(other, shared.file, shared.start, name));
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new ResponseError(LSPErrorCodes.RequestFailed, `${error.message} ${error.hint}`.trim());
  }
  const placed = distinct(edits.map((edit) => ({ ...places.between(edit.file, edit), newText: edit.text })));
  const byUri = [...Map.groupBy(placed, ({ uri }) => uri)];
  return { changes: Object.fromEntries(byUri.map(([uri, all]) => [uri, all.map(({ uri, ...edit }) => edit)])) };
}

export function graph({ project, program, file, places }: Cursor): ProgramGraph {
  const { sources, options, graph: plan } = program;
  const errors = project.diagnostics.filter((each) => each.severity === "error" && Object.hasOwn(sources, each.file));
  return {
    entry: places.document(project.folder.loneFile ? file : options.entry).uri,
    plan,
    positions: readLayout(new ProjectFiles(project.folder), options.program) ?? {},
    problems: errors.toReversed().flatMap((error): ProgramGraph["problems"] => {
      const member = service.memberAt(program, error.file, places.offsetOf(error));
      return member ? [[member.id, error.message]] : [];
    }),
    errors: errors.length,
    places: plan.members.flatMap(({ id, at }): ProgramGraph["places"] => {
      if (!at || (project.folder.loneFile && at.file === options.entry && at.file !== file)) return [];
      const { uri, range } = places.of(at);
      return [[id, { uri, ...range.start }]];
    }),
  };
}
