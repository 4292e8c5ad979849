import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, isAbsolute, join, relative, sep } from "node:path";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import { LIMITS } from "../../engine/limits.ts";
import { stampOf } from "../disk.ts";

const UTF8 = new TextDecoder("utf-8", { fatal: true });
const SECRET_FILES = /^(\.env|\.dev\.vars)(\.|$)/i;

/** An error in a file as a whole. */
export function fileFault(file: string, code: string, message: string, hint = ""): Diagnostic {
  return { code, severity: "error", message, hint, file, line: 1, column: 1 };
}

/** One reading of a project's files. It remembers all that it looked at, so it can tell when any of that changes. */
export class ProjectFiles {
  /** Why a file that exists was not read, by path. */
  readonly refusals = new Map<string, string>();
  readonly root: string;
  readonly #stateDir: string;
  readonly #stamps = new Map<string, string>();

  constructor({ root, stateDir }: { root: string; stateDir: string }) {
    this.root = root;
    this.#stateDir = stateDir;
  }

  exists(path: string): boolean {
    return this.#look(path) !== "";
  }

  list(folder: string): string[] {
    return this.#attempt(folder, (file) => (statSync(file).isDirectory() ? readdirSync(file).sort() : [])) ?? [];
  }

  /** The text of a file that may become part of a program, and so of a deployment. */
  source(path: string): string | undefined {
    return this.locate(path) && this.text(path);
  }

  /** Where such a file really lies. */
  locate(path: string): string | undefined {
    const real = this.#attempt(path, (file) => realpathSync(file));
    if (real === undefined) return undefined;
    if (!isWithin(this.root, real)) return this.#refuse(path, "leads outside the project. Copy the file into it.");
    const isState = isWithin(this.#stateDir, real) && !isWithin(this.#stateDir, this.root);
    if (isState || SECRET_FILES.test(basename(real))) {
      return this.#refuse(path, "holds secrets or local state, which must not become part of a program.");
    }
    return real;
  }

  text(path: string): string | undefined {
    return this.#attempt(path, (file) => {
      const stats = statSync(file);
      if (!stats.isFile()) return this.#refuse(path, "is not a file.");
      if (stats.size > LIMITS.valueBytes) return this.#refuse(path, `is over ${LIMITS.valueBytes >> 20} MB.`);
      return UTF8.decode(readFileSync(file));
    });
  }

  /** Empty while all that was looked at is as it was. Otherwise it differs with each further change. */
  changes(): string {
    let changes = "";
    for (const [path, then] of this.#stamps) {
      const now = stampOf(join(this.root, path));
      if (now !== then) changes += `${path} ${now}\n`;
    }
    return changes;
  }

  /** An editor may take a file away at any moment, and that must not end `weft dev`. */
  #attempt<T>(path: string, read: (file: string) => T): T | undefined {
    if (!this.exists(path)) return undefined;
    try {
      return read(join(this.root, path));
    } catch (error) {
      if (error instanceof TypeError) return this.#refuse(path, "is not UTF-8. Save it as UTF-8.");
      return this.#refuse(path, `is unreadable (${(error as NodeJS.ErrnoException).code}).`);
    }
  }

  #look(path: string): string {
    const stamp = stampOf(join(this.root, path));
    if (!this.#stamps.has(path)) this.#stamps.set(path, stamp);
    return stamp;
  }

  #refuse(path: string, reason: string): undefined {
    this.refusals.set(path, `\`${path}\` ${reason}`);
  }
}

function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
