import type { Env } from "../env.ts";

/** All that the triggers need of the world. The object gives them the platform, and tests a clock that they can move. */
export interface TriggerHost {
  /** Writes with no `await` between them are stored together, and before anything that is sent after them. */
  rows: Pick<SyncKvStorage, "get" | "put" | "delete" | "list">;
  storedBytes(): number;
  now(): number;
  setAlarm(at: number): void;
  /** Drops all that is in memory once the rows are durable. The next call gets the newest code. */
  restart(): Promise<void>;
  fetch: typeof fetch;
  env: Env;
}

export const messageOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).slice(0, 1000);

/** Doubles with each failure in a row. */
export const backoff = (failures: number, firstMs: number, mostMs: number): number =>
  Math.min(firstMs * 2 ** (failures - 1), mostMs);
