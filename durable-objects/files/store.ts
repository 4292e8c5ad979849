import { hash } from "node:crypto";
import { parseAddress, WEB_ADDRESS } from "../../catalog/address.ts";
import type { NodeContext } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import type { Content, OpenFile, PutOptions, Storage } from "../../catalog/storage.ts";
import { LIMITS } from "../../engine/limits.ts";
import { type FileRef, isObject, type Value } from "../../engine/values.ts";
import { cleanName, mimeTypeOf } from "../../protocol/file-types.ts";
import { folderOf, formatBytes, markerOf, type StoredFile } from "../../protocol/files.ts";
import { DAY_MS } from "../../protocol/time.ts";
import type { Env } from "../env.ts";
import { fileIndexOf, objectKey } from "./keys.ts";
import { linkPath } from "./links.ts";
import { markerFor, readObject } from "./read.ts";
import { decodeInline, lastSegment, sourceOf } from "./sources.ts";
import { upload } from "./upload.ts";

const KEEP_DAYS = 30;
const MOST_DAYS = 36_500;

function idleMsOf(ttlDays: number): number {
  if (ttlDays >= 0 && ttlDays <= MOST_DAYS) return Math.ceil(ttlDays * DAY_MS);
  throw new NodeFailure("work", `A file is kept for 0 (for ever) to ${MOST_DAYS} days, not ${ttlDays}.`);
}

function gone({ filename }: FileRef): NodeFailure {
  const why = "It was deleted, or expired, or went with the record of the run that made it (KeepFile prevents that).";
  return new NodeFailure("work", `The file "${filename}" is not stored. ${why}`);
}

/** Stores bytes under a key and lists them. It gives an earlier file instead if that has the same identity. */
export async function writeFile(env: Env, key: string, content: Content, options: PutOptions): Promise<FileRef> {
  const idleMs = options.ttlDays === undefined ? undefined : idleMsOf(options.ttlDays);
  const source = sourceOf(content);
  const name = options.filename || source.filename || lastSegment(options.source ?? "");
  const file: StoredFile = { key, filename: "", mimeType: "", sizeBytes: 0, createdAt: Date.now(), idleMs };
  file.sizeBytes = await upload(
    env.FILES,
    objectKey(key),
    source.stream,
    options.sizeBytes ?? source.sizeBytes,
    (head) => {
      file.mimeType = mimeTypeOf(head, options.mimeType ?? source.mimeType, name);
      file.filename = cleanName(name, file.mimeType);
      return { httpMetadata: { contentType: file.mimeType }, customMetadata: { filename: file.filename } };
    },
  );
  let standing: StoredFile | undefined;
  try {
    standing = await fileIndexOf(env).add(file, identityOf(options));
    return markerOf(standing);
  } finally {
    if (standing?.key !== key && folderOf(key) !== "asset") await env.FILES.delete(objectKey(key));
  }
}

/** Hashed, as it may be a long address with a token in it. */
const identityOf = ({ identity }: PutOptions): string | undefined => (identity ? hash("sha256", identity) : undefined);

export interface FileSurroundings {
  /** Absent where nothing may be downloaded. */
  fetch?: NodeContext["fetch"];
  /** The deployment's public address. */
  origin(): Promise<string>;
}

/** The files of one folder: a run's, or the project's. */
export class FileStore implements Storage {
  readonly #env: Env;
  readonly #folder: string;
  readonly #around: FileSurroundings;

  constructor(env: Env, folder: string, around: FileSurroundings) {
    this.#env = env;
    this.#folder = folder;
    this.#around = around;
  }

  async put(content: Content | (() => Promise<Content>), options: PutOptions = {}): Promise<FileRef> {
    const identity = identityOf(options);
    const known = identity && (await fileIndexOf(this.#env).withIdentity(this.#folder, identity));
    if (known) {
      // Whoever asks for it may have it kept longer, but not shorter than an earlier run was promised.
      const life = (idleMs: number | undefined): number =>
        idleMs === 0 || (idleMs === undefined && this.#folder === "project") ? Number.POSITIVE_INFINITY : (idleMs ?? 0);
      const asked = options.ttlDays === undefined ? undefined : idleMsOf(options.ttlDays);
      if (life(asked) > life(known.idleMs)) await fileIndexOf(this.#env).keep(known.key, asked ?? 0);
      return markerOf(known);
    }
    const key = `${this.#folder}/${crypto.randomUUID().replaceAll("-", "")}`;
    return writeFile(this.#env, key, typeof content === "function" ? await content() : content, options);
  }

  putFromUrl(...[url, { request, ...options } = {}]: Parameters<Storage["putFromUrl"]>): Promise<FileRef> {
    const download = async (): Promise<Response> => {
      const { fetch } = this.#around;
      if (!fetch) throw new NodeFailure("work", "A file must be given as base64 or a data: URL, not as an address.");
      const response = await fetch(url, { headers: { "user-agent": "weft-edge" }, ...request });
      if (response.ok) return response;
      await response.body?.cancel();
      // Paths and queries often hold keys, so only the host is named.
      throw NodeFailure.fromStatus(
        response.status,
        `${parseAddress(url).host} answered ${response.status}.`,
        response.headers,
      );
    };
    return this.put(download, { ...options, source: url });
  }

  async get(file: FileRef, range?: { offset: number; length?: number }): Promise<OpenFile> {
    const object = await readObject(this.#env, file.$file, range);
    if (!object) throw gone(file);
    return { file: markerFor(file.$file, object), body: object.body };
  }

  async bytes(marker: FileRef, maxBytes = LIMITS.valueBytes): Promise<Uint8Array> {
    const { file, body } = await this.get(marker);
    if (file.sizeBytes <= maxBytes) return new Response(body).bytes();
    await body.cancel();
    throw new NodeFailure(
      "work",
      `"${file.filename}" is ${formatBytes(file.sizeBytes)}, and at most ${formatBytes(maxBytes)} can be read here.`,
    );
  }

  async list({ limit = 100, cursor }: { limit?: number; cursor?: string } = {}): ReturnType<Storage["list"]> {
    const query = { prefix: `${this.#folder}/`, limit: Math.min(Math.max(1, limit), 1000), cursor };
    const { files, next } = await fileIndexOf(this.#env).list(query);
    return { files: files.map(markerOf), next };
  }

  copy(marker: FileRef, options: PutOptions = {}): Promise<FileRef> {
    const read = async (): Promise<Response> => {
      const { file, body } = await this.get(marker);
      return new Response(body, {
        headers: { "content-type": file.mimeType, "content-length": String(file.sizeBytes) },
      });
    };
    return this.put(read, { ...options, filename: options.filename ?? marker.filename });
  }

  async keep(file: FileRef, ttlDays = KEEP_DAYS): Promise<void> {
    // A run that was seeded from another holds that one's files, and may keep them too.
    this.#mustLieIn(this.#folder.replace(/\/.*/, ""), file);
    if (!(await fileIndexOf(this.#env).keep(file.$file, idleMsOf(ttlDays)))) throw gone(file);
  }

  async delete(file: FileRef): Promise<void> {
    this.#mustLieIn(this.#folder, file);
    await fileIndexOf(this.#env).remove(file.$file);
  }

  #mustLieIn(folder: string, { $file, filename }: FileRef): void {
    if ($file.startsWith(`${folder}/`)) return;
    throw new NodeFailure(
      "work",
      `"${filename}" lies in ${folderOf($file)}, so ${this.#folder} storage cannot change it.`,
    );
  }

  async link(file: FileRef, ttlSecs?: number): Promise<string> {
    return (await this.#around.origin()) + linkPath(this.#env, file, ttlSecs);
  }

  async externalize(value: Value, ttlSecs?: number): Promise<Value> {
    let origin: Promise<string> | undefined;
    const linked: { url: string }[] = [];
    const copy = (part: Value): Value => {
      if (Array.isArray(part)) return part.map(copy);
      if (!isObject(part)) return part;
      if (typeof part.$file !== "string" || typeof part.filename !== "string") {
        return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, copy(item)]));
      }
      const { mimeType, filename, sizeBytes } = part as FileRef;
      const external = { url: linkPath(this.#env, part as FileRef, ttlSecs), mimeType, filename, sizeBytes };
      origin ??= this.#around.origin();
      linked.push(external);
      return external;
    };
    const result = copy(value);
    for (const external of linked) external.url = (await origin) + external.url;
    return result;
  }

  async internalize(source: string, options: PutOptions = {}): Promise<FileRef> {
    if (WEB_ADDRESS.test(source)) return this.putFromUrl(source, options);
    const { bytes, mimeType } = decodeInline(source);
    return this.put(bytes, { ...options, mimeType: options.mimeType ?? mimeType });
  }
}
