import type { Context } from "hono";
import type { Env } from "../../durable-objects/env.ts";
import { passOn } from "../../durable-objects/indexer/passing-on.ts";
import { logError } from "../../durable-objects/log.ts";
import { retrying } from "../../durable-objects/retry.ts";
import { type FileRef, isObject } from "../../engine/values.ts";
import type { CallOutcome, Launch } from "../../protocol/execution.ts";
import { enterGate } from "./rate.ts";
import { failureResponse, fileResponse, outcomeResponse, tooLargeForRun } from "./responses.ts";
import type { ServedRoute } from "./table.ts";

export type RouteContext = Context<{ Bindings: Env }>;

/** A deploy or a crash resets the object under a call. Calling again joins the run if it was stored. */
function outcomeOf(env: Env, { answers, settings }: ServedRoute, launch: Launch): Promise<CallOutcome> {
  const deadline = settings.maxSessionSecs && Date.now() + settings.maxSessionSecs * 1000;
  return retrying(() => {
    const maxSessionMs = deadline ? Math.max(1, deadline - Date.now()) : undefined;
    return env.EXECUTION.getByName(launch.start.id).call(launch, { awaitAnswer: answers, maxSessionMs });
  });
}

/** Starts or joins the run, and gives its answer. */
export async function callRun(c: RouteContext, route: ServedRoute, launch: Launch): Promise<Response> {
  const { id } = launch.start;
  const slot = await enterGate(c.env, route);
  const cancel = (): void => c.executionCtx.waitUntil(c.env.EXECUTION.getByName(id).cancel("The caller left."));
  const signal = route.settings.outlivesCaller || !route.answers ? undefined : c.req.raw.signal;
  signal?.addEventListener("abort", cancel);
  let isStreaming = false;
  try {
    const outcome = await outcomeOf(c.env, route, launch);
    if (outcome.report) passOn(c.env, c.executionCtx, outcome.report);
    isStreaming = outcome.kind === "response" && outcome.stream !== undefined;
    const file = outcome.kind === "response" && isObject(outcome.response.body) && outcome.response.body;
    if (!file) return outcomeResponse(route, id, outcome);
    const { serveFile } = await import("../../durable-objects/files/read.ts");
    return fileResponse(outcome.response, id, await serveFile(c.env, file as FileRef, c.req.raw));
  } catch (error) {
    // The platform limits a call's size in its own encoding, where a number or a wide character takes more room.
    if (/Serialized RPC arguments.*limited/.test(String(error))) throw tooLargeForRun();
    logError("call_failed", error, { run: id, route: route.path });
    return failureResponse(500, id);
  } finally {
    // A streamed answer lasts until the request ends, which frees the slot by itself.
    if (!isStreaming) {
      signal?.removeEventListener("abort", cancel);
      slot?.[Symbol.dispose]();
    }
  }
}
