import { HOUR_MS } from "../protocol/time.ts";
import type { Cleanup, NodeContext } from "./context.ts";
import { NodeFailure } from "./failure.ts";

const POLL = { usualMs: 5000, usualTimes: 120, laterMs: 30_000 };
const MOST_HOURS = 6;

export interface OutsideJob<Result> {
  /** As a sentence would begin: "The crawl". */
  title: string;
  /** Starts it, and gives its id. */
  submit(): Promise<string>;
  callOff(id: string): Cleanup;
  /** Its result, or undefined while it is at work. It must only read. */
  look(id: string): Promise<Result | undefined>;
}

/** For an `effect` node: submits a job once, parks between looks at it, and calls it off unless the node completes. */
export async function runOutsideJob<Result>(ctx: NodeContext, job: OutsideJob<Result>): Promise<Result> {
  const { id, since } = await ctx.step("submit", async () => ({ id: await job.submit(), since: ctx.now() }));
  ctx.afterNode({ ...job.callOff(id), unlessCompleted: true });
  for (let polls = 0; ; polls++) {
    const pauseMs = polls < POLL.usualTimes ? POLL.usualMs : POLL.laterMs;
    const { at } = await ctx.wait("poll", { kind: "timer", until: ctx.now() + pauseMs });
    // The body starts again at each waking, and only the newest wait is owed a look.
    if (ctx.now() - at >= pauseMs) continue;
    const isLast = at - since > MOST_HOURS * HOUR_MS;
    try {
      const result = await job.look(id);
      if (result !== undefined) return result;
    } catch (error) {
      // The job is paid for, so an outage must not lose it.
      if (isLast || !(error instanceof NodeFailure) || error.kind !== "passing") throw error;
      ctx.log(error.message, "warn");
    }
    if (isLast) throw new NodeFailure("work", `${job.title} ${id} did not finish in ${MOST_HOURS} hours.`);
  }
}
