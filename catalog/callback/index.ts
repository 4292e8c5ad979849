import { DAY_SECS } from "../../protocol/time.ts";
import { defineNode, NodeFailure, t } from "../define.ts";

const YEAR_SECS = 365 * DAY_SECS;

export const callbackUrl = defineNode({
  name: "CallbackUrl",
  doc: "Makes an unguessable address at which one outside job can report back.",
  effect: "pure",
  outputs: { url: t.string.doc("Give it to the job, and wire it to WaitForCallback.") },
  async run(_, ctx) {
    return { url: await ctx.callbacks.address() };
  },
});

export const waitForCallback = defineNode({
  name: "WaitForCallback",
  doc: "Parks until a POST or PUT reaches a CallbackUrl. A call that came earlier is kept for it.",
  effect: "pure",
  inputs: {
    url: t.string.only("wire").doc("From a CallbackUrl of this run."),
    timeoutSecs: t.number
      .optional()
      .range({ min: 0, max: 100 * YEAR_SECS })
      .doc("The node fails if no call comes in this time. Without it, it waits for ever."),
  },
  outputs: { body: t.json.doc("JSON parsed, a form's fields, any other text as it is, or null.") },
  async run({ url, timeoutSecs }, ctx) {
    const key = ctx.callbacks.eventOf(url);
    if (!key) throw new NodeFailure("mistake", '"url" is not an address that a CallbackUrl of this run made.');
    const deadline = timeoutSecs === undefined ? {} : { until: ctx.now() + Math.ceil(timeoutSecs * 1000) };
    const resolution = await ctx.wait("callback", { kind: "event", key, ...deadline });
    if (resolution.kind !== "event") throw new NodeFailure("work", `No call came within ${timeoutSecs} seconds.`);
    return { body: resolution.value };
  },
});
