import { openDatabase } from "../../db/database.ts";
import { latestHandRun } from "../../db/hand-runs.ts";
import { runIdsStartingWith } from "../../db/runs.ts";
import type { Env } from "../../durable-objects/env.ts";
import { ApiError } from "../../protocol/client.ts";
import type { Outcome } from "../../protocol/execution.ts";
import { indexersOf } from "../health.ts";
import { RUN_ID_LENGTH } from "../start.ts";

/** A run that has only just begun is not in the index yet. Together these outlast the time that it takes to get there. */
const INDEX_WAITS_MS = [25, 400, 100];

export interface RunHandle {
  env: Env;
  id: string;
  execution: ReturnType<Env["EXECUTION"]["getByName"]>;
}

export function unknownRun(id: string): ApiError {
  return new ApiError(404, `There is no run "${id.slice(0, 80)}". Its record may have expired or been deleted.`);
}

export function noRunByHand(): ApiError {
  return new ApiError(
    404,
    "No run has been started by hand yet. Start one with `weft run`, or give the id of one that `weft runs` lists.",
  );
}

/** A whole id goes straight to its object, so it works before the index has the run, and while D1 is down. */
export async function findRun(env: Env, idOrPrefix: string): Promise<RunHandle> {
  const id = idOrPrefix.length < RUN_ID_LENGTH ? await completeId(env, idOrPrefix) : idOrPrefix;
  return { env, id, execution: env.EXECUTION.getByName(id) };
}

async function completeId(env: Env, prefix: string): Promise<string> {
  const db = await openDatabase(env.DB);
  if (prefix === "latest") return (await latestHandRun(db, undefined, "all")) ?? Promise.reject(noRunByHand());
  let found = await runIdsStartingWith(db, prefix, 2);
  for (const ms of /^[\da-f]+$/.test(prefix) ? INDEX_WAITS_MS : []) {
    if (found.length > 0) break;
    await Promise.all([scheduler.wait(ms), ...indexersOf(env).map((indexer) => indexer.hurry())]);
    found = await runIdsStartingWith(db, prefix, 2);
  }
  const [id, other] = found;
  if (other) throw new ApiError(400, `"${prefix}" begins several runs, such as ${id} and ${other}. Give more of it.`);
  if (!id) throw unknownRun(prefix);
  return id;
}

const REFUSALS = { unknown: 404, conflict: 409, invalid: 400 };

export function insist(outcome: Outcome): void {
  if (!outcome.ok) throw new ApiError(REFUSALS[outcome.reason], outcome.error);
}
