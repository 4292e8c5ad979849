import type { RunReport } from "../../protocol/execution.ts";
import type { Env } from "../env.ts";
import { logWarning } from "../log.ts";
import { indexerOf } from "./watched-ids.ts";

const GATHER_MS = 50;
/** The request that was to send them may be cut off. */
const GIVEN_UP_AFTER_MS = 1000;

const gathered: RunReport[] = [];
let gatheringSince = 0;

/** Sends a report that a run left to its caller, along with the others of the next moment. */
export function passOn(env: Env, background: Pick<ExecutionContext, "waitUntil">, report: RunReport): void {
  gathered.push(report);
  if (Date.now() - gatheringSince < GIVEN_UP_AFTER_MS) return;
  gatheringSince = Date.now();
  background.waitUntil(send(env).catch((error) => logWarning("index_failed", error)));
}

async function send(env: Env): Promise<void> {
  await scheduler.wait(GATHER_MS);
  gatheringSince = 0;
  const byLastDigit = Map.groupBy(gathered.splice(0), ({ id }) => id.slice(-1));
  await Promise.all(Array.from(byLastDigit, ([digit, reports]) => indexerOf(env, digit).passOn(reports)));
}
