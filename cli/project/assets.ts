import { createHash, hash } from "node:crypto";
import {
  closeSync,
  cpSync,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
} from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join, posix } from "node:path";
import { pipeline } from "node:stream/promises";
import type { FileRef } from "../../engine/values.ts";
import type { Build } from "../../protocol/build.ts";
import { cleanName, mimeTypeOf } from "../../protocol/file-types.ts";
import { ASSET_PART_BYTES, assetParts } from "../../protocol/files.ts";
import { replaceFile, stampOf } from "../disk.ts";
import { streamToFile } from "../transfer.ts";
import type { ProjectFiles } from "./files.ts";
import { makeIgnoredFolder, type Project } from "./project.ts";

const MAX_ASSET_BYTES = 500 * 2 ** 20;
const DOWNLOAD_MS = 120_000;

/** By path and stamp, so that saving a program does not read its videos again. */
const described = new Map<string, FileRef>();

/** What `@asset` gives the compiler. Copies lie in the state folder by content, and downloads by address. */
export class Assets {
  readonly #stateDir: string;
  readonly #files: ProjectFiles;
  readonly #wanted = new Set<string>();

  constructor({ stateDir }: Project, files: ProjectFiles) {
    this.#stateDir = stateDir;
    this.#files = files;
  }

  /** The compiler cannot wait, so it runs again once the addresses that it asked for have been fetched. */
  async withDownloads<T>(compileAll: () => T): Promise<T> {
    const first = compileAll();
    if (this.#wanted.size === 0) return first;
    await Promise.all([...this.#wanted].map((url) => this.#fetch(url).catch(() => {})));
    return compileAll();
  }

  /** The compiler's options for one program. `named` collects the files that it names. */
  optionsFor(named: FileRef[]): {
    asset(path: string): FileRef | undefined;
    download(url: string): string | undefined;
  } {
    return {
      asset: (path) => {
        const isUrl = /^https?:\/\//i.test(path);
        const file = isUrl ? this.#downloaded(path) : this.#files.locate(path);
        const stats = file === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
        if (!file || !stats?.isFile()) return undefined;
        if (stats.size > MAX_ASSET_BYTES) {
          this.#files.refusals.set(path, `\`${path}\` is over ${MAX_ASSET_BYTES / 2 ** 20} MB.`);
          return undefined;
        }
        const ref = this.#store(file, posix.basename(isUrl ? new URL(path).pathname : path));
        if (!named.some(({ $file }) => $file === ref.$file)) named.push(ref);
        return ref;
      },
      download: (url) => {
        const file = this.#downloaded(url);
        return file && readFileSync(file, "utf8");
      },
    };
  }

  #downloadPath(url: string): string {
    return join(this.#stateDir, "downloads", hash("sha256", url));
  }

  #downloaded(url: string): string | undefined {
    if (existsSync(this.#downloadPath(url))) return this.#downloadPath(url);
    this.#wanted.add(url);
    return undefined;
  }

  /** A failure is left for the compiler to report, at the address. */
  async #fetch(url: string): Promise<void> {
    makeIgnoredFolder(this.#stateDir);
    mkdirSync(join(this.#stateDir, "downloads"), { recursive: true });
    const { ok, body } = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_MS) });
    if (ok && body) await streamToFile(this.#downloadPath(url), (file) => pipeline(body, file));
    else await body?.cancel();
  }

  #store(file: string, name: string): FileRef {
    const stamp = `${file} ${name} ${stampOf(file)}`;
    const known = described.get(stamp);
    if (known && existsSync(join(this.#stateDir, assetParts(known).at(-1) as string))) return known;

    const digest = createHash("sha256");
    let mimeType: string | undefined;
    let sizeBytes = 0;
    for (const part of partsOf(file)) {
      digest.update(part);
      mimeType ??= mimeTypeOf(part, undefined, name);
      sizeBytes += part.length;
    }
    const filename = cleanName(name, mimeType as string);
    // The name is stored with the bytes, so it is part of the key.
    const ref = {
      $file: `asset/${digest.update(filename).digest("hex")}`,
      mimeType: mimeType as string,
      filename,
      sizeBytes,
    };
    const paths = assetParts(ref).map((path) => join(this.#stateDir, path));
    if (!paths.every(existsSync)) {
      makeIgnoredFolder(this.#stateDir);
      for (const part of partsOf(file)) replaceFile(paths.shift() as string, part);
    }
    described.set(stamp, ref);
    return ref;
  }
}

/** Each part is good only until the next is read. An empty file has one. */
function* partsOf(file: string): Generator<Buffer> {
  const descriptor = openSync(file, "r");
  const buffer = Buffer.allocUnsafe(ASSET_PART_BYTES);
  try {
    let size = readSync(descriptor, buffer);
    do {
      yield buffer.subarray(0, size);
      size = readSync(descriptor, buffer);
    } while (size > 0);
  } finally {
    closeSync(descriptor);
  }
}

/** Puts a build's assets among the static files that wrangler uploads. */
export function copyAssets({ stateDir }: Project, { programs }: Build, folder: string): void {
  for (const path of programs.flatMap(({ assets = [] }) => assets.flatMap(assetParts))) {
    cpSync(join(stateDir, path), join(folder, path));
  }
}

/** Answers for the local `ASSETS` binding if the request is for a part of an asset. */
export function serveAsset(stateDir: string, request: IncomingMessage, response: ServerResponse): boolean {
  const [path] = /\/asset\/[\da-f]{64}\.\d+$/.exec(request.url ?? "") ?? [];
  if (!path || !existsSync(join(stateDir, path))) return false;
  pipeline(createReadStream(join(stateDir, path)), response).catch(() => response.destroy());
  return true;
}
