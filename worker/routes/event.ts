import { addedOutputs } from "../../catalog/api/request.ts";
import { Misfit } from "../../engine/conform.ts";
import { LIMITS } from "../../engine/limits.ts";
import type { Type } from "../../engine/types.ts";
import { isObject, type Value, type Values } from "../../engine/values.ts";
import type { RouteEvent } from "../../protocol/routes.ts";
import type { Verified } from "./auth/verified.ts";
import { decodeText, formKind, OTHER_CHARSET, screen, valueAt } from "./body.ts";
import { isFormBody, parseBody } from "./form.ts";
import { Refusal, tooLargeForRun } from "./responses.ts";
import type { Match } from "./table.ts";
import type { Uploads } from "./uploads.ts";

/** Headers that carry credentials whether or not the route checks them. */
const CREDENTIAL_HEADER =
  /authorization|cookie|api-?key|password|secret|jwt|[-_](token|auth)$|^(token|auth)$|^x-hub-signature$/;
const CONCEALED = "[redacted]";

/** A request that a route has claimed, with its body read. */
export interface Incoming extends Match {
  request: Request;
  url: URL;
  bytes: Buffer;
}

/** The type that the route's outputs give to a whole body. */
function bodyType({ route, params }: Match): Type {
  const fields = route.trigger.outputs.filter(({ name, added }) => added && !Object.hasOwn(params, name));
  const whole = fields.find(({ name }) => name === "body")?.type;
  if (!whole) return { kind: "record", fields, open: true };
  const keys = fields.filter(({ name }) => name !== "body");
  return keys.length && (whole.kind === "Json" || whole.kind === "JsonDict") ? { kind: "record", fields: keys } : whole;
}

export async function readBody(incoming: Incoming): Promise<Value | undefined> {
  const { route, bytes, request } = incoming;
  if (route.settings.dataType === "bytes") return undefined;
  if (route.settings.dataType === "text") return decodeText(bytes, request.headers);
  return parseBody(bytes, request.headers, bodyType(incoming));
}

/** The body with a marker for each file in it. */
export async function withFiles(
  incoming: Incoming,
  body: Value | undefined,
  uploads: Uploads,
): Promise<Value | undefined> {
  const { route, bytes, request } = incoming;
  if (route.settings.dataType !== "bytes")
    return body === undefined ? body : uploads.take(body, bodyType(incoming), "");
  // `curl --data-binary` labels any file as a form.
  const claimed = formKind(request.headers) === "urlencoded" ? null : request.headers.get("content-type");
  return bytes.length ? uploads.add(bytes, claimed ?? undefined) : undefined;
}

/** Blanks a credential that the sender put in the body. `parsed` is the body itself unless the route reads text. */
export function concealInBody(body: Value | undefined, parsed: Value | undefined, path: string): Value | undefined {
  const credential = valueAt(parsed, path);
  if (typeof credential !== "string" || !credential) return body;
  if (typeof body === "string") {
    return body.replaceAll(credential, CONCEALED).replaceAll(encodeURIComponent(credential), CONCEALED);
  }
  const dot = path.lastIndexOf(".");
  const holder = dot < 0 ? body : valueAt(body, path.slice(0, dot));
  if (isObject(holder)) holder[path.slice(dot + 1)] = CONCEALED;
  return body;
}

/** The request as data, and apart from it the values of its credentials. */
export function toEvent(
  { request, url, path, params }: Incoming,
  body: Value | undefined,
  verified: Verified | undefined,
): { event: RouteEvent; secrets: Values } {
  const headers: [string, string][] = [];
  const credentials: [string, { $secret: string }][] = [];
  const secrets: Values = {};
  for (const [name, value] of request.headers) {
    if (CREDENTIAL_HEADER.test(name) || verified?.headers?.includes(name)) {
      const id = `caller:${name}`;
      credentials.push([name, { $secret: id }]);
      secrets[id] = value;
    } else headers.push([name, value]);
  }
  const event: RouteEvent = {
    method: request.method,
    path,
    params,
    query: url.search ? Object.fromEntries(url.searchParams) : {},
    headers: Object.fromEntries(headers),
    caller: verified?.caller ?? null,
    credentials: Object.fromEntries(credentials),
  };
  if (body !== undefined) event.body = body;
  return { event, secrets };
}

/** Whether the body's bytes are its value as JSON, in UTF-8. */
export function isPlainJson({ route, request: { headers }, bytes }: Incoming): boolean {
  const isForm = isFormBody(bytes, headers);
  return route.settings.dataType === "json" && !isForm && !OTHER_CHARSET.test(headers.get("content-type") ?? "");
}

/** Refuses an event that the route's own node would fail on. */
export function checkEvent(incoming: Incoming, event: RouteEvent, numbers: number): void {
  const { bytes, route } = incoming;
  for (const part of ["query", "headers", "caller"] as const) screen(event[part] ?? null, part);
  // Measuring is slow, so first a bound. JSON in UTF-8 grows only by its numbers, as 1e20 does; any other byte sixfold.
  const most = isPlainJson(incoming) ? bytes.length + numbers * 20 : bytes.length * 6;
  if (most > LIMITS.valueBytes && Buffer.byteLength(JSON.stringify(event.body ?? null)) > LIMITS.valueBytes) {
    throw tooLargeForRun();
  }
  const outputs = addedOutputs(route.trigger.outputs, route.settings.dataType, event);
  if (outputs instanceof Misfit) throw new Refusal(400, outputs.describe(""));
}
