// A busy Worker's stock of run ids that an Indexer's shared alarm already watches. See `SharedAlarm`.
import { canRelyOn, INDEXERS, type IndexerApi } from "../../protocol/execution.ts";
import { randomId } from "../../protocol/random-id.ts";
import type { Env } from "../env.ts";
import { logWarning } from "../log.ts";

/** An id that goes unused costs a request, so a quiet Worker takes none. */
const BUSY_RUNS_A_SECOND = 16;
const BATCH = 64;
const LOW_STOCK = 48;
const ASK_AGAIN_MS = 1000;

export interface WatchedId {
  id: string;
  wokenAt: number;
}

let stock: WatchedId[] = [];
let counted = { since: 0, runs: 0 };
/** A time, not a flag: the request that asked may be cut off, and its promise never settle. */
let askedAt = 0;

export const indexerOf = (env: Env, runId: string): IndexerApi =>
  env.INDEXER.getByName(String(Number.parseInt(runId.slice(-1), 36) % INDEXERS));

/** An id for a new run, if there is one to hand. It never waits: more are fetched in the background. */
export function takeWatchedId(env: Env, background: Pick<ExecutionContext, "waitUntil">): WatchedId | undefined {
  const now = Date.now();
  if (now - counted.since > 1000) counted = { since: now, runs: 0 };
  const isBusy = ++counted.runs >= BUSY_RUNS_A_SECOND;
  if (stock[0] && !canRelyOn(stock[0].wokenAt, now)) stock = stock.filter(({ wokenAt }) => canRelyOn(wokenAt, now));
  if (isBusy && stock.length <= LOW_STOCK && now - askedAt > ASK_AGAIN_MS) {
    askedAt = now;
    background.waitUntil(restock(env).catch((error) => logWarning("index_failed", error)));
  }
  return stock.shift();
}

async function restock(env: Env): Promise<void> {
  const lastDigit = randomId().slice(-1);
  const ids = Array.from({ length: BATCH }, () => randomId().slice(0, -1) + lastDigit);
  const wokenAt = await indexerOf(env, lastDigit).watch(ids);
  stock.push(...ids.map((id) => ({ id, wokenAt })));
  askedAt = 0;
}
