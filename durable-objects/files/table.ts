import {
  FILE_SCOPES,
  type FileIndexApi,
  type FileQuery,
  folderOf,
  type StoredFile,
  type Usage,
} from "../../protocol/files.ts";
import { logError } from "../log.ts";
import { objectKey, runFolder } from "./keys.ts";

const SCHEMA = [
  `CREATE TABLE IF NOT EXISTS files_v1 (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, identity TEXT,
    filename TEXT NOT NULL, mimeType TEXT NOT NULL, sizeBytes INTEGER NOT NULL, createdAt INTEGER NOT NULL,
    idleMs INTEGER, expiresAt INTEGER)`,
  "CREATE UNIQUE INDEX IF NOT EXISTS by_identity ON files_v1 (identity) WHERE identity IS NOT NULL",
  "CREATE INDEX IF NOT EXISTS by_expiry ON files_v1 (expiresAt) WHERE expiresAt IS NOT NULL",
];
const COLUMNS = "key, filename, mimeType, sizeBytes, createdAt, idleMs, expiresAt";
/** `0` is the character after `/`. */
const IN_FOLDER = "key > ?1 || '/' AND key < ?1 || '0'";

/** The most keys that R2 deletes at once. */
const SWEEP_BATCH = 1000;
const SWEEP_AGAIN_MS = 60_000;

type Storage = Pick<DurableObjectStorage, "sql" | "getAlarm" | "setAlarm">;

/** A row for each stored file. A row outlives its bytes, never the reverse, so a crash leaves nothing unlisted. */
export class FileTable implements FileIndexApi {
  readonly #storage: Storage;
  readonly #bucket: R2Bucket;
  readonly #assetsInUse: () => Promise<string[]>;

  constructor(storage: Storage, bucket: R2Bucket, assetsInUse: () => Promise<string[]>) {
    this.#storage = storage;
    this.#bucket = bucket;
    this.#assetsInUse = assetsInUse;
    for (const statement of SCHEMA) this.#query(statement);
  }

  /** NULL columns are left out. */
  #query<Row = StoredFile>(sql: string, ...parameters: (string | number | null)[]): Row[] {
    const rows = this.#storage.sql.exec(sql, ...parameters).toArray();
    return rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as Row);
  }

  async #arm(notBefore = 0): Promise<void> {
    const due = this.#query<{ at?: number }>("SELECT min(expiresAt) AS at FROM files_v1 WHERE expiresAt IS NOT NULL")[0]
      ?.at;
    if (due === undefined) return;
    const at = Math.max(due, notBefore);
    if (at < ((await this.#storage.getAlarm()) ?? Number.POSITIVE_INFINITY)) await this.#storage.setAlarm(at);
  }

  async add(file: StoredFile, identity?: string): Promise<StoredFile> {
    const { key, filename, mimeType, sizeBytes, createdAt, idleMs = null } = file;
    const named = identity === undefined ? null : `${folderOf(key)}/${identity}`;
    const expiresAt = idleMs ? Date.now() + idleMs : null;
    this.#query(
      `INSERT OR IGNORE INTO files_v1 (identity, ${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[named, key, filename, mimeType, sizeBytes, createdAt, idleMs, expiresAt],
    );
    const [standing] = this.#query(`SELECT ${COLUMNS} FROM files_v1 WHERE key = ? OR identity = ?`, key, named);
    if (idleMs) await this.#arm();
    return standing as StoredFile;
  }

  async withIdentity(folder: string, identity: string): Promise<StoredFile | undefined> {
    const [file] = this.#query(`SELECT ${COLUMNS} FROM files_v1 WHERE identity = ?`, `${folder}/${identity}`);
    if (file) await this.touch(file.key);
    return file;
  }

  async find(key: string): Promise<StoredFile | undefined> {
    return this.#query(`SELECT ${COLUMNS} FROM files_v1 WHERE key = ?`, key)[0];
  }

  async list({ prefix = "", search, limit, cursor }: FileQuery): Promise<{ files: StoredFile[]; next?: string }> {
    // One run's files are found by key. A whole scope is walked newest first, which `+` makes SQLite choose.
    const key = /\/./.test(prefix) ? "key" : "+key";
    const rows = this.#query<StoredFile & { seq: number }>(
      `SELECT seq, ${COLUMNS} FROM files_v1 WHERE ${key} >= ?1 AND ${key} < ?1 || '~' AND seq < ?2
        AND (?3 IS NULL OR instr(lower(filename), lower(?3)) OR instr('/' || key, '/' || ?3)) ORDER BY seq DESC LIMIT ?4`,
      ...[prefix, Number(cursor) || Number.MAX_SAFE_INTEGER, search || null, limit + 1],
    );
    const files = rows.slice(0, limit).map(({ seq: _, ...file }) => file);
    return { files, next: rows.length > limit ? String(rows[limit - 1]?.seq) : undefined };
  }

  async usage(): Promise<Usage[]> {
    const totals = `SELECT ?1 AS scope, count(*) AS files, total(sizeBytes) AS sizeBytes FROM files_v1 WHERE ${IN_FOLDER}`;
    return FILE_SCOPES.flatMap((scope) => this.#query<Usage>(totals, scope));
  }

  async touch(key: string): Promise<void> {
    this.#query("UPDATE files_v1 SET expiresAt = ? + idleMs WHERE key = ? AND idleMs > 0", Date.now(), key);
  }

  async keep(key: string, idleMs: number): Promise<StoredFile | undefined> {
    const [file] = this.#query(
      `UPDATE files_v1 SET idleMs = ?, expiresAt = ? WHERE key = ? RETURNING ${COLUMNS}`,
      ...[idleMs, idleMs ? Date.now() + idleMs : null, key],
    );
    await this.#arm();
    return file;
  }

  async remove(key: string): Promise<void> {
    await this.#bucket.delete(objectKey(key));
    this.#query("DELETE FROM files_v1 WHERE key = ?", key);
  }

  async release(run: string, afterMs: number): Promise<void> {
    const expiresAt = Date.now() + afterMs;
    this.#query(`UPDATE files_v1 SET expiresAt = ?2 WHERE ${IN_FOLDER} AND idleMs IS NULL`, runFolder(run), expiresAt);
    // At once, as a command that cleans up may stop its runtime before an alarm could fire.
    await (afterMs ? this.#arm() : this.sweep());
  }

  /** Deletes what has expired. It never rejects, as the platform gives up on an alarm that keeps failing. */
  async sweep(): Promise<void> {
    const due = (): string[] =>
      this.#query("SELECT key FROM files_v1 WHERE expiresAt <= ? LIMIT ?", Date.now(), SWEEP_BATCH).map(
        ({ key }) => key,
      );
    const among = "key IN (SELECT value FROM json_each(?))";
    try {
      if (due().some((key) => folderOf(key) === "asset"))
        for (const key of await this.#assetsInUse()) await this.touch(key);
      const keys = due();
      // No longer to be found by identity, or renewed, while their bytes go.
      this.#query(`UPDATE files_v1 SET identity = NULL, idleMs = NULL WHERE ${among}`, JSON.stringify(keys));
      if (keys.length > 0) await this.#bucket.delete(keys.map(objectKey));
      this.#query(`DELETE FROM files_v1 WHERE ${among}`, JSON.stringify(keys));
      await this.#arm();
    } catch (error) {
      logError("file_sweep_failed", error);
      await this.#arm(Date.now() + SWEEP_AGAIN_MS);
    }
  }
}
