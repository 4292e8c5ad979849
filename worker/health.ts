import type { Env } from "../durable-objects/env.ts";
import { triggersOf } from "../durable-objects/triggers/publish.ts";
import type { ApiResponse } from "../protocol/client.ts";
import { INDEXERS } from "../protocol/execution.ts";
import { restoreStanding } from "./maintenance/restore.ts";

type Health = Required<ApiResponse<"GET /health">>;

const MOST_LAG_MS = 30_000;
/** Anyone may ask, so an isolate troubles the objects only this often for them. */
const FRESH_MS = 5000;

let last: { at: number; health: Health } | undefined;

export const indexersOf = (env: Env): ReturnType<Env["INDEXER"]["getByName"]>[] =>
  Array.from({ length: INDEXERS }, (_, name) => env.INDEXER.getByName(String(name)));

export async function measureHealth(env: Env): Promise<Health> {
  const [triggers, { phase }, lags] = await Promise.all([
    triggersOf(env).status({}),
    restoreStanding(env),
    Promise.all(indexersOf(env).map((indexer) => indexer.lag())),
  ]);
  const off = triggers
    .filter(({ state }) => state === "off")
    .map(({ program, node, reason = "", faulty = false }) => ({ program, node, reason, faulty }));
  const indexLagMs = Math.max(...lags);
  const paused = phase !== undefined;
  const ok = !paused && indexLagMs < MOST_LAG_MS && !off.some(({ faulty }) => faulty);
  last = { at: Date.now(), health: { ok, indexLagMs, triggersOff: off.length, paused, off } };
  return last.health;
}

/** Numbers only: nothing that names a program or says what is wrong. */
export async function publicHealth(env: Env): Promise<Omit<Health, "off">> {
  const { off: _, ...numbers } = last && Date.now() - last.at < FRESH_MS ? last.health : await measureHealth(env);
  return numbers;
}
