import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, own, type Value, type Values } from "../../engine/values.ts";
import { rewriteFile } from "../disk.ts";
import { note } from "../terminal/output.ts";
import { ASSISTANTS, type Assistant, CHECK } from "./kinds.ts";
import { guideAt, skillFiles } from "./texts.ts";

const BEGIN = "<!-- weft:begin. `weft assistant update` replaces what is between these marks. -->";
const END = "<!-- weft:end -->";
/** From the last opening mark, so that a stray one never takes the user's text with it. */
const MARKED = /<!-- weft:begin(?:(?!<!-- weft:begin)[\s\S])*?<!-- weft:end -->/;

const textAt = (root: string, path: string): string =>
  existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : "";

/** The assistants whose files a project has. */
export function assistantsIn(root: string): string[] {
  const has = ({ guide, skills }: Assistant): boolean =>
    skills ? existsSync(join(root, skills, "weft-language")) : MARKED.test(textAt(root, guide));
  return Object.entries(ASSISTANTS).flatMap(([name, assistant]) => (has(assistant) ? name : []));
}

function withGuide(before: string, guide: string): string {
  const part = `${BEGIN}\n\n${guide}\n${END}`;
  return MARKED.test(before) ? before.replace(MARKED, () => part) : `${before}${before && "\n"}${part}\n`;
}

/** Adds what is missing. Whatever the user has set stays, an edited hook of ours too. */
function merged(theirs: Value | undefined, ours: Value): Value {
  if (isObject(theirs) && isObject(ours)) {
    const entries = Object.entries(ours).map(([key, value]) => [key, merged(own(theirs, key), value)]);
    return { ...theirs, ...Object.fromEntries(entries) };
  }
  const hasHook = (value: Value): boolean => JSON.stringify(value).includes(CHECK);
  if (Array.isArray(theirs) && Array.isArray(ours) && hasHook(ours) && !hasHook(theirs)) return [...theirs, ...ours];
  return theirs ?? ours;
}

function withSettings(before: string, path: string, ours: Values): string {
  try {
    const theirs = JSON.parse(before.trim() || "{}");
    const after = merged(theirs, ours);
    return JSON.stringify(after) === JSON.stringify(theirs) ? before : `${JSON.stringify(after, null, 2)}\n`;
  } catch {
    note(`warning: ${path} is not plain JSON, so it is left alone. It should hold: ${JSON.stringify(ours)}`);
    return before;
  }
}

/** Writes the guide for these assistants, and gives the paths that changed. */
export function writeGuides(root: string, names: string[]): string[] {
  const changed: string[] = [];
  const write = (path: string, edit: (before: string) => string): void => {
    const before = textAt(root, path);
    const after = edit(before);
    if (after === before) return;
    rewriteFile(join(root, path), after);
    changed.push(path);
  };
  for (const { guide, head, skills, settings = {}, files } of names.flatMap((name) => ASSISTANTS[name] ?? [])) {
    write(guide, (before) => withGuide(before || (head ?? ""), guideAt(guide)));
    for (const [path, text] of Object.entries({ ...files, ...(skills && skillFiles(skills)) })) write(path, () => text);
    for (const [path, ours] of Object.entries(settings)) write(path, (before) => withSettings(before, path, ours));
  }
  return changed;
}
