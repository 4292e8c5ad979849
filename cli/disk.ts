import { dirname } from "node:path";
import { CommandError } from "./errors.ts";

// Every command starts here, and `import` would load all of the streams and watchers in node:fs too.
const {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} = process.getBuiltinModule("node:fs");

export const OWNER_ONLY = 0o600;

/** A text that changes whenever the file is written, replaced, created or removed. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : "";
  } catch {
    return "";
  }
}

/** Writes a file so that a reader sees the old content or the new, never a part. */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content, { mode });
  renameSync(draft, path);
}

/** The same for a file of the user's own, which stays a link if it is one, and keeps its permissions. */
export function rewriteFile(path: string, text: string): void {
  const real = existsSync(path) ? realpathSync(path) : undefined;
  if (real) accessSync(real, constants.W_OK);
  const mode = real ? statSync(real).mode : undefined;
  replaceFile(real ?? path, text, mode);
  // The umask applies to a new file.
  if (mode) chmodSync(path, mode);
}

/** Reads a JSON file that a tool wrote, or gives undefined if there is none. */
export function readJson<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error instanceof SyntaxError ? new CommandError(`${path} is damaged. Delete it and try again.`) : error;
  }
}
