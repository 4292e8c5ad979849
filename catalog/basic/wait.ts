import type { Value } from "../../engine/values.ts";
import { DAY_SECS } from "../../protocol/time.ts";
import type { NodeContext } from "../context.ts";
import { defineNode, NodeFailure, t } from "../define.ts";

const HUNDRED_YEARS_IN_SECONDS = 100 * 365 * DAY_SECS;
const ISO_TIME = /^(\d{4}-\d\d-(\d\d))[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|([+-]\d\d)(?::?(\d\d))?)$/i;
const TIME_HINT = "Write a time with Z or an offset, such as 2030-01-31T09:00:00+01:00.";

const passed = t.variable().only("wire").optional().doc("A value to pass on after the wait.");
const outputs = {
  value: t.variable().doc("The value that came in. It closes if none did."),
  wokeAt: t.string.doc("When the wait ended, in ISO 8601."),
};

async function park(
  ctx: NodeContext,
  until: number,
  value: Value | undefined,
): Promise<{ value?: Value; wokeAt: string }> {
  const { at } = await ctx.wait("timer", { kind: "timer", until });
  return { value, wokeAt: new Date(at).toISOString() };
}

/** Epoch milliseconds, or NaN. `Date.parse` alone would guess a missing zone and turn February 30 into March. */
function parseTime(text: string): number {
  const [, date, day, time, hours = "+00", minutes = "00"] = ISO_TIME.exec(text.trim()) ?? [];
  const exists = new Date(`${date}T00:00Z`).getUTCDate() === Number(day);
  return exists ? Date.parse(`${date}T${time}${hours}:${minutes}`) : Number.NaN;
}

const notAboveZero = (seconds: number): string => `"seconds" must be above 0, but is ${seconds}.`;
const notATime = (text: string): string => `${JSON.stringify(text)} is not an ISO 8601 time with a zone.`;

export const wait = defineNode({
  name: "Wait",
  doc: "Parks this branch for a while, then passes a value on. The wait survives restarts.",
  effect: "pure",
  inputs: {
    seconds: t.number.range({ max: HUNDRED_YEARS_IN_SECONDS }).doc("How long to wait. Above 0, and may be fractional."),
    value: passed,
  },
  outputs,
  check(node, report) {
    const seconds = node.written("seconds");
    if (typeof seconds !== "number" || seconds > 0) return;
    const hint = "Write a longer wait, or remove the node.";
    report({ code: "literal-out-of-range", message: notAboveZero(seconds), hint, input: "seconds" });
  },
  run({ seconds, value }, ctx) {
    if (seconds <= 0) throw new NodeFailure("work", notAboveZero(seconds));
    return park(ctx, ctx.now() + Math.ceil(seconds * 1000), value);
  },
});

export const waitUntil = defineNode({
  name: "WaitUntil",
  doc: "Parks this branch until a given time, then passes a value on. The wait survives restarts.",
  effect: "pure",
  inputs: { when: t.string.doc("A future time in ISO 8601, with `Z` or an offset."), value: passed },
  outputs,
  check(node, report) {
    const when = node.written("when");
    if (typeof when !== "string" || !Number.isNaN(parseTime(when))) return;
    report({ message: notATime(when), hint: TIME_HINT, input: "when" });
  },
  async run({ when, value }, ctx) {
    const until = parseTime(when);
    if (Number.isNaN(until)) throw new NodeFailure("work", `${notATime(when)} ${TIME_HINT}`);
    // The body starts again after the wait, when the time is no longer ahead.
    const startedAt = await ctx.step("clock", () => ctx.now());
    if (until <= startedAt) throw new NodeFailure("work", `${when} is not in the future.`);
    return park(ctx, until, value);
  },
});
