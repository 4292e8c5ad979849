import { isUtf8 } from "node:buffer";
import { MIMEType } from "node:util";
import { Misfit } from "../../engine/conform.ts";
import { isObject, own, type Value } from "../../engine/values.ts";
import { Refusal } from "./responses.ts";

/** Below the limit on any value, so that a program can still wrap a body in others. */
export const MAX_BODY_DEPTH = 128;

/** Lists, objects and keys together. Parsed, each takes many times the memory of its text. */
const MAX_PARTS = 1_250_000;
/** Text shorter than this is cheap to parse whatever its shape. */
const HARMLESS_CHARS = 100_000;

export const OTHER_CHARSET = /charset(?!="?utf-8)/i;
const MARKER_KEYS = ["$file", "$secret", "$access", "$bus"];
const NO_BYTES = Buffer.alloc(0);

/** The body as it was sent. Reading stops as soon as it passes the limit. */
export async function readBytes(request: Request, maxMb: number): Promise<Buffer> {
  const limit = maxMb * 2 ** 20;
  const tooLarge = (): Refusal => new Refusal(413, `The body is larger than ${maxMb} MB.`);
  const declared = request.headers.get("content-length");
  if (declared !== null) {
    if (Number(declared) > limit) throw tooLarge();
    // The runtime reads no further than the declared length.
    return Buffer.from(await request.arrayBuffer());
  }
  if (!request.body) return NO_BYTES;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body) {
    size += chunk.byteLength;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

export function formKind(headers: Headers): "urlencoded" | "multipart" | undefined {
  const type = headers.get("content-type")?.toLowerCase();
  if (type?.startsWith("multipart/form-data")) return "multipart";
  return type?.startsWith("application/x-www-form-urlencoded") ? "urlencoded" : undefined;
}

export function decodeText(bytes: Buffer, headers: Headers): string {
  const type = headers.get("content-type") ?? "";
  if (bytes.length > HARMLESS_CHARS && !OTHER_CHARSET.test(type) && isUtf8(bytes)) {
    // Faster than a `TextDecoder`, once there is enough to decode.
    return bytes.toString().replace(/^\uFEFF/, "");
  }
  try {
    const charset = /charset/i.test(type) ? new MIMEType(type).params.get("charset") : null;
    return new TextDecoder(charset ?? "utf-8", { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    if (headers.has("content-encoding")) throw new Refusal(400, "The body is compressed. Send it uncompressed.");
    throw new Refusal(400, "The body is not text in UTF-8, or in the charset that its content type names.");
  }
}

function occurrences(text: string, char: string): number {
  let count = 0;
  for (let at = text.indexOf(char); at >= 0 && count <= MAX_PARTS; at = text.indexOf(char, at + 1)) count++;
  return count;
}

/** Refuses JSON that parsing would blow up into more memory than the Worker has. */
export function limitJson(text: string): void {
  if (text.length < HARMLESS_CHARS || !/^\s*[{[]/.test(text)) return;
  // A search is many times faster than the walk below, and with so few parts `screen` can judge the depth.
  if (occurrences(text, "{") + occurrences(text, "[") + occurrences(text, ":") <= MAX_PARTS) return;
  let depth = 0;
  let parts = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') inString = !inString;
    else if (char === "\\") at++;
    else if (inString) continue;
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{" || char === ":") {
      if (char !== ":" && ++depth > MAX_BODY_DEPTH) throw tooDeep();
      if (++parts > MAX_PARTS) throw new Refusal(413, `The body has over ${MAX_PARTS} lists, objects and keys.`);
    }
  }
}

export function parseJson(text: string): Value | undefined {
  limitJson(text);
  try {
    return text.trim() ? JSON.parse(text) : undefined;
  } catch (error) {
    throw new Refusal(400, `The body is not valid JSON: ${(error as Error).message}`);
  }
}

/** Follows a dotted path of keys. */
export function valueAt(body: Value | undefined, path: string): Value | undefined {
  return path.split(".").reduce((value, key) => (isObject(value) ? own(value, key) : undefined), body);
}

/** Refuses data that a run could not store, or could mistake for one of its own files, secrets or connections. Counts its numbers. */
export function screen(value: Value, root: string): number {
  const seen = { numbers: 0 };
  const misfit = findUnfit(value, 1, seen);
  if (misfit) throw new Refusal(400, misfit.describe(root));
  return seen.numbers;
}

function findUnfit(value: Value, depth: number, seen: { numbers: number }): Misfit | undefined {
  if (typeof value === "number") seen.numbers++;
  if (typeof value === "number" && !Number.isFinite(value)) return new Misfit("is too large a number");
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MAX_BODY_DEPTH) throw tooDeep();
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const misfit = findUnfit(value[index] as Value, depth + 1, seen);
      if (misfit) return misfit.within(index);
    }
    return undefined;
  }
  for (const key in value) {
    const item = value[key] as Value;
    const isMarker = key[0] === "$" && typeof item === "string" && MARKER_KEYS.includes(key);
    const misfit = isMarker ? new Misfit("is a reserved key") : findUnfit(item, depth + 1, seen);
    if (misfit) return misfit.within(key);
  }
  return undefined;
}

export function tooDeep(): Refusal {
  return new Refusal(400, `The body is nested more than ${MAX_BODY_DEPTH} levels deep.`);
}
