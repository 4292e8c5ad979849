import type { Rows } from "../../engine/records.ts";
import type { Run } from "../../engine/run.ts";
import type { CallerResponse } from "../../engine/trace.ts";
import type { Value } from "../../engine/values.ts";
import type { CallOutcome, Launch } from "../../protocol/execution.ts";
import { DAY_MS } from "../../protocol/time.ts";

const KEY = "receipt:1";
/** Longer than webhook senders go on retrying: Stripe does for three days. */
const KEPT_MS = 4 * DAY_MS;
/** A row holds 2 MB, and a character may take two bytes. */
const MOST_CHARS = 900_000;

/** All that is left of an unrecorded run whose request may come again: enough to answer it without running it. */
export interface Receipt {
  until: number;
  fingerprint?: Value;
  response?: CallerResponse;
}

export function receiptFor({ ledger: { start, response } }: Run, now: number): Receipt | undefined {
  if (!start.unrecorded || !start.meta?.repeatable) return undefined;
  const isKept = response?.body !== undefined && JSON.stringify(response).length < MOST_CHARS;
  return { until: now + KEPT_MS, fingerprint: start.meta.fingerprint, response: isKept ? response : undefined };
}

export const saveReceipt = (rows: Rows, receipt: Receipt): void => rows.put(KEY, JSON.stringify(receipt));

export const readReceipt = (rows: Rows): Receipt | undefined => JSON.parse(rows.get(KEY) ?? "null") ?? undefined;

export function answerFrom({ fingerprint, response }: Receipt, { start }: Launch): CallOutcome {
  if (fingerprint !== start.meta?.fingerprint) return { kind: "conflict" };
  return response ? { kind: "response", response } : { kind: "accepted" };
}
