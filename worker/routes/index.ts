import type { MiddlewareHandler } from "hono";
import { deployment } from "../../durable-objects/deployment.ts";
import type { Env } from "../../durable-objects/env.ts";
import { takeWatchedId } from "../../durable-objects/indexer/watched-ids.ts";
import { retrying } from "../../durable-objects/retry.ts";
import { triggersOf } from "../../durable-objects/triggers/publish.ts";
import type { Start } from "../../engine/facts.ts";
import type { Launch } from "../../protocol/execution.ts";
import { parseKeepFor } from "../../protocol/retention.ts";
import { prepareStart } from "../start.ts";
import { readBytes, screen } from "./body.ts";
import { callRun, type RouteContext } from "./call.ts";
import { runBeforeRotation, sharedRun } from "./dedupe.ts";
import { doorOf, triggerOff, withSetup } from "./door.ts";
import { checkEvent, concealInBody, type Incoming, isPlainJson, readBody, toEvent, withFiles } from "./event.ts";
import { parseBody } from "./form.ts";
import { countCaller } from "./rate.ts";
import { jsonResponse, outcomeResponse, preflightResponse, Refusal, textResponse } from "./responses.ts";
import { findRoute, type Match, type ServedRoute } from "./table.ts";

/** From this size on, JSON reaches its run as it was sent. */
const LARGE_BYTES = 100_000;
/** Parsed, a number takes nine bytes of a call. With more, only a call can tell whether the run could hand them back. */
const MOST_UNPARSED_NUMBERS = 1_000_000;

/** Answers a request if a program's route claims its path. */
export const programRoutes: MiddlewareHandler<{ Bindings: Env }> = async (c, next) => {
  const request = c.req.raw;
  const url = new URL(request.url);
  const found = findRoute(await deployment().build(c.env), request.method, url.pathname);
  if (!found) return next();

  const wanted = request.method === "OPTIONS" && request.headers.get("access-control-request-method");
  if (wanted) return preflightResponse(request, wanted);
  if (Array.isArray(found)) {
    const allow = found.join(", ");
    return new Refusal(405, `This path takes ${allow}.`, { allow }).response();
  }
  try {
    return await serve(c, found, url);
  } catch (error) {
    if (error instanceof Refusal) return error.response();
    throw error;
  }
};

async function serve(c: RouteContext, match: Match, url: URL): Promise<Response> {
  const request = c.req.raw;
  const known = doorOf(c, match.route);
  const door = known instanceof Promise ? await known : known;
  if (door.shut === "gone") throw new Refusal(404, `No route answers ${request.method} ${url.pathname}.`);
  if (door.shut === "off" || (door.shut && (match.route.answers || match.route.isSocket))) throw triggerOff();
  const route = match.route.needsSetup ? withSetup(match.route, door.inputs ?? {}) : match.route;
  const { auth, settings } = route;
  if (!auth) countCaller(route, request);

  const incoming: Incoming = { ...match, route, request, url, bytes: await readBytes(request, settings.maxInboundMb) };
  const verified = auth && (await (await import("./auth/index.ts")).authenticate(c.env, auth, incoming));
  if (verified) countCaller(route, request, verified.identity);
  if (route.isSocket && request.headers.get("upgrade")?.toLowerCase() !== "websocket") {
    if (!verified) throw new Refusal(426, "This address takes a WebSocket.", { upgrade: "websocket" });
    const ticketed = (await import("./auth/ticket.ts")).ticketedUrl(c.env.WEFT_SECRET, url, verified);
    return jsonResponse(200, { url: ticketed, protocol: "websocket" }, { "cache-control": "no-store" });
  }

  let body = await readBody(incoming);
  const credential = verified?.bodyPath ?? auth?.sender?.credential;
  // What a sender says about a delivery is read from its fields, even where the program wants them as text.
  const needsFields = settings.dataType !== "json" && (auth?.sender || credential);
  let fields = needsFields ? await parseBody(incoming.bytes, request.headers).catch(() => undefined) : body;
  const challenge = auth?.sender?.handshake?.(fields);
  if (challenge !== undefined) return textResponse(200, challenge);
  if (credential) body = concealInBody(body, fields, credential);
  const numbers = screen(body ?? null, "body");
  const uploads = route.takesFiles && !route.isSocket ? new (await import("./uploads.ts")).Uploads() : undefined;
  if (uploads) {
    body = await withFiles(incoming, body, uploads);
    if (!needsFields) fields = body;
  }

  const { event, secrets } = toEvent(incoming, body, verified);
  checkEvent(incoming, event, numbers);

  const delivery = { identity: verified?.identity, body: fields, secrets };
  let shared = route.isSocket ? undefined : sharedRun(c.env.WEFT_SECRET, incoming, delivery);
  if (shared && c.env.WEFT_SECRET_PREVIOUS) shared = (await runBeforeRotation(c.env, incoming, delivery)) ?? shared;
  const more: Partial<Start> = { trigger: { node: route.node, event } };
  const watched = shared || route.isSocket || door.shut ? undefined : takeWatchedId(c.env, c.executionCtx);
  more.id = shared?.id ?? watched?.id;
  if (shared?.fingerprint) more.meta = { fingerprint: shared.fingerprint };
  if (settings.keepRunsFor) more.keepForMs = parseKeepFor(settings.keepRunsFor);
  if (!settings.recorded) more.unrecorded = true;
  if (!settings.recorded && shared) more.meta = { ...more.meta, repeatable: true };
  if (route.isSocket) more.meta = { socket: true };
  const start = await prepareStart(c.env, route.owner, more);
  const launch: Launch = { start, wokenAt: watched?.wokenAt };
  if (Object.keys(secrets).length) launch.secrets = secrets;
  if (route.isSocket) return (await import("./socket.ts")).openSocket(c, route, launch);
  if (uploads) await uploads.store(c.env, start.id);
  const isLarge = incoming.bytes.length > LARGE_BYTES && numbers <= MOST_UNPARSED_NUMBERS;
  if (isLarge && body && !door.shut && !credential && !uploads && isPlainJson(incoming)) {
    launch.bodyJson = incoming.bytes;
    event.body = null;
  }
  const answer = door.shut ? hold(c.env, route, launch) : callRun(c, route, launch);
  if (!uploads || shared) return answer;
  return answer.catch(async (error) => {
    if (error instanceof Refusal)
      await (await import("../../durable-objects/files/index.ts")).releaseRun(c.env, start.id);
    throw error;
  });
}

/** Stores a webhook for when its route is on again. Many senders never deliver twice. */
async function hold(env: Env, route: ServedRoute, { start, secrets }: Launch): Promise<Response> {
  const { id, trigger, meta, keepForMs, unrecorded } = start;
  const pending = { run: id, event: trigger?.event ?? null, more: { meta, keepForMs, unrecorded }, secrets };
  if (!(await retrying(() => triggersOf(env).take(route.triggerKey, pending)))) throw triggerOff();
  return outcomeResponse(route, id, { kind: "accepted" });
}
