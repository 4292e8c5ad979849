// Content that is not JSON, or too large to hold.
import { createWriteStream, existsSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ErrorBody } from "../protocol/api/endpoint.ts";
import { ApiError, type ApiKey, apiUrl } from "../protocol/client.ts";
import { CommandError } from "./errors.ts";
import type { Session } from "./session.ts";
import { oneLine } from "./terminal/output.ts";

/** Sends or fetches a file through the API, which the typed client cannot. */
export async function transfer(
  { url, token }: Session,
  key: ApiKey,
  parts: Parameters<typeof apiUrl>[2],
  body?: Uint8Array<ArrayBuffer>,
): Promise<Response> {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(apiUrl(url, key, parts), { method: key.split(" ")[0], headers, body });
  if (response.ok) return response;
  throw new ApiError(response.status, ((await response.json()) as ErrorBody).error);
}

/** The file gets its name only once it is whole, and a failure or Ctrl-C leaves nothing. */
export async function streamToFile(
  path: string,
  fill: (file: Writable) => Promise<void>,
  mode?: number,
): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  const discard = (): void => rmSync(draft, { force: true });
  process.on("exit", discard);
  try {
    // Left to itself, a stream that fails at once may make the file only after it has been discarded.
    await fill(createWriteStream(draft, { fd: openSync(draft, "w", mode), flush: true }));
    renameSync(draft, path);
  } finally {
    process.off("exit", discard);
    discard();
  }
}

/** Streams a download to disk, whole or not at all, and gives its path. With `-` it goes to the standard output. */
export async function saveDownload(
  url: string,
  filename: string,
  output: string | undefined,
): Promise<string | undefined> {
  // A stranger may have named the file, so that name never replaces a file or makes a hidden one.
  const isNamed = output !== undefined && !statSync(output, { throwIfNoEntry: false })?.isDirectory();
  const path = isNamed ? output : join(output ?? "", filename.replace(/^\./, "_"));
  if (!isNamed && existsSync(path)) throw new CommandError(`${oneLine(path)} exists. Name a place with --output.`);

  const { ok, status, body } = await fetch(url);
  if (!ok || !body) throw new CommandError(`The download was answered with ${status}.`);
  if (output === "-") return void (await pipeline(body, process.stdout, { end: false }));
  await streamToFile(path, (file) => pipeline(body, file)).catch((error: Error) => {
    throw new CommandError(`${oneLine(path)} was not saved: ${error.message}`);
  });
  return path;
}
