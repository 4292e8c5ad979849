import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Diagnostic } from "../compiler/diagnostic.ts";
import { type Formatted, format } from "../compiler/format/index.ts";
import { renderDiagnostic } from "../compiler/render.ts";
import { rewriteFile } from "./disk.ts";
import { CommandError } from "./errors.ts";
import { fileFault } from "./project/files.ts";
import { locateProject } from "./project/project.ts";
import { hasColor, note } from "./terminal/output.ts";

const isWeft = (path: string): boolean => /\.weft$/i.test(path);

/** The files at or under these paths, or else the project's, from the working directory. */
export function weftFiles(given: string[], project: string | undefined): string[] {
  const ofProject = (): string[] => {
    const { root, loneFile = "" } = locateProject(project);
    return [join(root, loneFile)];
  };
  const found = (given.length > 0 ? given : ofProject()).flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new CommandError(`There is no folder or file at ${path}.`);
    if (stats.isDirectory()) return filesUnder(path);
    if (!isWeft(path)) throw new CommandError(`${path} is not a .weft file.`);
    return path;
  });
  return [...new Set(found.map((path) => relative("", resolve(path))))].sort();
}

/** Links are not followed, since they may lead out of the project. */
function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path) : entry.isFile() && isWeft(path) ? path : [];
  });
}

interface Outcome {
  changed: string[];
  refused: string[];
  diagnostics: Diagnostic[];
}

/** Formats each file that parses, and shows what is wrong with the others. */
export function formatFiles(files: string[], { write }: { write: boolean }): Outcome {
  const outcome: Outcome = { changed: [], refused: [], diagnostics: [] };
  for (const file of files) {
    const bytes = readFileSync(file);
    const before = bytes.toString();
    const { text, diagnostics } = isUtf8(bytes) ? format(file, before) : notUtf8(file, before);
    for (const each of diagnostics) note(`${renderDiagnostic(each, { [file]: before }, { color: hasColor })}\n`);
    outcome.diagnostics.push(...diagnostics);
    if (diagnostics.length > 0) outcome.refused.push(file);
    if (text === before) continue;
    if (write) rewriteFile(file, text);
    outcome.changed.push(file);
  }
  return outcome;
}

function notUtf8(file: string, text: string): Formatted {
  const fault = fileFault(file, "parse", "This file is not UTF-8 text.", "Save it again with the encoding UTF-8.");
  return { text, diagnostics: [fault] };
}
