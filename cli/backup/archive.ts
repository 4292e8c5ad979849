import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { BACKUP_FORMAT, type BackupHeader, type BackupRecord } from "../../protocol/backup.ts";
import { OWNER_ONLY } from "../disk.ts";
import { CommandError } from "../errors.ts";
import { streamToFile } from "../transfer.ts";

type Line = BackupHeader | BackupRecord | { kind: "end" };

/** It holds password hashes, so only its owner may read it. */
export async function writeArchive(path: string, content: AsyncIterable<BackupHeader | BackupRecord>): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for await (const line of content) yield `${JSON.stringify(line)}\n`;
    yield '{"kind":"end"}\n';
  }
  await streamToFile(path, (file) => pipeline(lines, createGzip({ level: 1, chunkSize: 2 ** 20 }), file), OWNER_ONLY);
}

/** Not `readline`, which also ends a line at U+2028. */
async function* linesOf(path: string): AsyncGenerator<string> {
  let rest = "";
  const text = createGunzip({ chunkSize: 2 ** 20 }).setEncoding("utf8");
  // Either stream's error ends the loop below.
  pipeline(createReadStream(path), text).catch(() => {});
  for await (const chunk of text) {
    const [first, ...others] = (chunk as string).split("\n");
    rest += first;
    for (const next of others) {
      yield rest;
      rest = next;
    }
  }
}

/** Each record, with its length. */
export async function* recordsIn(path: string): AsyncGenerator<[BackupRecord, number]> {
  for await (const text of linesOf(path)) {
    const line: Line = JSON.parse(text);
    if (line.kind !== "weft-backup" && line.kind !== "end") yield [line, text.length];
  }
}

/** Reads the whole file, so that a damaged one is refused before anything is changed. */
export async function checkArchive(path: string): Promise<{ header: BackupHeader; chars: number }> {
  const refuse = (why: string): CommandError => new CommandError(`${path} ${why}. Nothing was changed.`);
  let header: BackupHeader | undefined;
  let last: Line | undefined;
  let chars = 0;
  try {
    for await (const text of linesOf(path)) {
      last = JSON.parse(text);
      chars += text.length;
      header ??= last as BackupHeader;
      if (header.kind !== "weft-backup" || header.format !== BACKUP_FORMAT) break;
    }
  } catch (error) {
    const { syscall, code, message } = error as NodeJS.ErrnoException;
    if (syscall) throw refuse(code === "ENOENT" ? "does not exist" : `cannot be read (${code})`);
    if (header || code === "Z_BUF_ERROR") throw refuse(`is damaged or cut short (${message})`);
  }
  if (header?.kind !== "weft-backup") throw refuse("is not a backup as `weft backup` writes it");
  if (header.format !== BACKUP_FORMAT) throw refuse("was made by a later version of weft-edge");
  if (last?.kind !== "end") throw refuse("is cut short");
  return { header, chars };
}
