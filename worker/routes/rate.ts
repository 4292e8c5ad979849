import type { Env } from "../../durable-objects/env.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import { Refusal } from "./responses.ts";
import type { ServedRoute } from "./table.ts";

const OPEN_ROUTE_CALLS_PER_MINUTE = 600;
const MAX_TRACKED_CALLERS = 20_000;

/** This isolate's own counts. A window is added when it opens, so the oldest comes first. */
const windows = new Map<string, { calls: number; endsAt: number }>();

function tooMany(retryAfterSecs: number): Refusal {
  return new Refusal(429, "Too many requests.", { "retry-after": String(retryAfterSecs) });
}

/** An IPv6 customer has a whole /64 to choose from, so it counts as one address. */
export function networkOf(address: string): string {
  if (!address.includes(":") || address.includes(".")) return address;
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = Array.from({ length: 8 - head.length - tail.length }, () => "0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":");
}

export const callerOf = ({ headers }: Request): string => networkOf(headers.get("cf-connecting-ip") ?? "");

/** Counts a call against the approximate limit. `identity` is who auth found the caller to be. */
export function countCaller(route: ServedRoute, request: Request, identity?: string): void {
  const limit = route.settings.callsPerMinutePerCaller ?? (route.auth ? 0 : OPEN_ROUTE_CALLS_PER_MINUTE);
  if (!limit) return;
  const now = Date.now();
  for (const [key, { endsAt }] of windows) {
    if (endsAt > now && windows.size <= MAX_TRACKED_CALLERS) break;
    windows.delete(key);
  }
  const key = `${route.key} ${identity ?? callerOf(request)}`;
  const window = windows.get(key) ?? { calls: 0, endsAt: now + MINUTE_MS };
  windows.set(key, window);
  if (++window.calls > limit) throw tooMany(Math.ceil((window.endsAt - now) / 1000));
}

/** Passes the route's exact limits, if it has any. Dispose of the result once the call is answered. */
export async function enterGate(env: Env, { key, settings }: ServedRoute): Promise<Disposable | undefined> {
  const { callsPerMinute: perMinute = 0, callsAtOnce: atOnce = 0 } = settings;
  if (!perMinute && !atOnce) return undefined;
  const admission = await env.GATE.getByName(key).enter({ perMinute, atOnce });
  if ("retryAfterSecs" in admission) throw tooMany(admission.retryAfterSecs);
  return admission.slot;
}
