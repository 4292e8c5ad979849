import { hash } from "node:crypto";
import { accessSync, constants, existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { applyChanges, type Change } from "../../compiler/edits/text.ts";
import { ApiError } from "../../protocol/client.ts";
import { rewriteFile } from "../disk.ts";

/** A file as the editor has it: with LF line ends and no byte order mark. */
export function editorText(saved: string): { text: string; revision: string } {
  const text = saved.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  return { text, revision: hash("sha256", text).slice(0, 24) };
}

/** Applies changes to the editor's text to the file as it was saved, whose other bytes stay as they are. */
export function changeSaved(saved: string, changes: readonly Change[]): string {
  const lineEnd = /\r\n|\r|\n/.exec(saved)?.[0] ?? "\n";
  let position = saved.startsWith("\uFEFF") ? 1 : 0;
  let passed = 0;
  const seek = (offset: number): number => {
    if (offset < passed || offset > saved.length) throw new RangeError("The changes overlap, or lie outside the text.");
    for (; passed < offset; passed++) position += saved.startsWith("\r\n", position) ? 2 : 1;
    return position;
  };
  const moved = changes
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .map(({ start, end, text }) => ({ start: seek(start), end: seek(end), text: text.replace(/\r\n?|\n/g, lineEnd) }));
  return applyChanges(saved, moved);
}

function resolveLinks(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(resolveLinks(dirname(path)), basename(path));
}

/** A file that the editor may write: inside the project once links are followed, and not hidden. */
export class WritableFile {
  readonly #path: string;

  constructor(root: string, path: string) {
    this.#path = resolveLinks(join(root, path));
    const route = relative(root, this.#path);
    if (isAbsolute(route) || route.split(sep).some((part) => part.startsWith("."))) {
      throw new ApiError(403, `${path} is hidden or leads outside the project, so the editor does not write it.`);
    }
    try {
      if (this.exists) accessSync(this.#path, constants.W_OK);
    } catch {
      throw new ApiError(403, `${path} is read-only.`);
    }
  }

  get exists(): boolean {
    return existsSync(this.#path);
  }

  read(): string {
    return readFileSync(this.#path, "utf8");
  }

  write(text: string): void {
    rewriteFile(this.#path, text);
  }

  get location(): string {
    return this.#path;
  }
}
