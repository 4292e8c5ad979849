import { stripVTControlCharacters } from "node:util";
import type { NodeStatus, RunStatus } from "../../engine/trace.ts";
import type { Value, Values } from "../../engine/values.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../protocol/time.ts";
import { oneLine, paint } from "./output.ts";

const LOOKS = {
  pending: ["·", "dim"],
  running: ["▸", "cyan"],
  waiting: ["…", "yellow"],
  completed: ["✓", "green"],
  failed: ["✗", "red"],
  stuck: ["✗", "red"],
  skipped: ["–", "dim"],
  cancelled: ["■", "yellow"],
} as const;

export function mark(status: RunStatus | NodeStatus): string {
  return paint(LOOKS[status][1], LOOKS[status][0]);
}

export function showStatus(status: RunStatus): string {
  return paint(LOOKS[status][1], status);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function showDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < MINUTE_MS) return `${(ms / 1000).toFixed(1)} s`;
  if (ms < HOUR_MS) return `${Math.round(ms / MINUTE_MS)} min`;
  return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}

/** Local time, as `2027-01-31 09:00:00`. */
export function showTime(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 19).replace("T", " ");
}

/** A value on one line. The API sends a long one as `{$cut, preview}`. */
export function showValue(value: Value, width = 100): string {
  const { $cut, preview } = (value ?? {}) as Values;
  return oneLine($cut !== undefined && typeof preview === "string" ? `${preview}…` : JSON.stringify(value), width);
}

export function showFiring({ node = "", iteration }: { node?: string; iteration?: number[] }): string {
  return iteration?.length ? `${node}@${iteration.join(".")}` : node;
}

/** Lines up cells in columns. They must already be safe to print. */
export function table(rows: string[][], head?: string[]): string {
  const all = head ? [head.map((title) => paint("dim", title)), ...rows] : rows;
  const widthOf = (cell = ""): number => stripVTControlCharacters(cell).length;
  const widths = (all[0] ?? []).map((_, column) => Math.max(...all.map((row) => widthOf(row[column]))));
  const pad = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - widthOf(cell));
  return all.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
