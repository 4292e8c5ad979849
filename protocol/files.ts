import type { FileRef } from "../engine/values.ts";

export const FILE_SCOPES = ["execution", "project", "asset"] as const;
export type FileScope = (typeof FILE_SCOPES)[number];

export const LINK_SECS = { usual: 900, most: 604_800 };

/** The most that R2 takes in one piece. */
export const MAX_FILE_BYTES = 5 * 10 ** 9;

/** `execution/<run>/<id>`, `project/<id>` or `asset/<hash>`. An id cannot be guessed, so whoever holds a key may read. */
export const FILE_KEY = /^(?:execution\/[\w-]+|project|asset)\/[\da-f]{32,64}$/;

/** The start of a key: `execution/<run>`, `project` or `asset`. */
export const folderOf = (key: string): string => key.slice(0, key.lastIndexOf("/"));

export interface StoredFile {
  key: string;
  filename: string;
  mimeType: string;
  sizeBytes: number;
  createdAt: number;
  /** Set if the file is kept: how long it may be idle, 0 being for ever. */
  idleMs?: number;
  expiresAt?: number;
}

export interface FileQuery {
  /** The start of their keys. */
  prefix?: string;
  /** Part of a name, or the start of a key or of its id. */
  search?: string;
  limit: number;
  cursor?: string;
}

export type Usage = { scope: FileScope; files: number; sizeBytes: number };

/** What is known of stored files besides their bytes. Its alarm deletes the ones that have expired. */
export interface FileIndexApi {
  /** Gives the file that stands: an earlier one, if the folder has one of that identity. */
  add(file: StoredFile, identity?: string): Promise<StoredFile>;
  /** Counts as a read. */
  withIdentity(folder: string, identity: string): Promise<StoredFile | undefined>;
  find(key: string): Promise<StoredFile | undefined>;
  list(query: FileQuery): Promise<{ files: StoredFile[]; next?: string }>;
  usage(): Promise<Usage[]>;
  /** Restarts a kept file's idle time. */
  touch(key: string): Promise<void>;
  keep(key: string, idleMs: number): Promise<StoredFile | undefined>;
  remove(key: string): Promise<void>;
  /** Lets the files of a run that were not kept expire after a delay. */
  release(run: string, afterMs: number): Promise<void>;
}

export const markerOf = ({ key, filename, mimeType, sizeBytes }: StoredFile): FileRef => ({
  $file: key,
  mimeType,
  filename,
  sizeBytes,
});

/** Static assets hold at most 25 MiB each, so an `@asset` is deployed in parts. */
export const ASSET_PART_BYTES = 20 * 2 ** 20;

/** Where an `@asset`'s parts lie among the Worker's static assets. */
export function assetParts({ $file, sizeBytes }: FileRef): string[] {
  const count = Math.max(1, Math.ceil(sizeBytes / ASSET_PART_BYTES));
  return Array.from({ length: count }, (_, part) => `/${$file}.${part}`);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  const amount = bytes / 1024 ** power;
  return `${amount.toFixed(power && amount < 10 ? 1 : 0)} ${["B", "KB", "MB", "GB"][power]}`;
}

/** A signed link on this host is answered inside the run, since a Worker cannot call its own address. */
export const INTERNAL_FILES = "https://files.internal";
