import { DAY_MS, HOUR_MS, MINUTE_MS } from "./time.ts";

const UNIT_MS = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };

/** Reads how long runs are kept, such as `12h` or `30d`. Null is `forever`; undefined is text that is neither. */
export function parseKeepFor(text: string): number | null | undefined {
  const spelled = text.trim().toLowerCase();
  if (spelled === "forever") return null;
  const [, amount, unit] = /^(\d{1,6}(?:\.\d+)?) ?([smhdw])$/.exec(spelled) ?? [];
  return unit ? Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]) : undefined;
}
