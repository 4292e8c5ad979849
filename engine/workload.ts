import { type Firing, type Frame, type Run, stir } from "./run.ts";

type State = Firing["state"] | undefined;

/**
 * Keeps count of which iterations of loops are at work, as a firing moves between states (undefined is not
 * existing). Under a `concurrency` that the program set, sleeping counts as work, so that a pause paces the loop.
 */
export function changeState(run: Run, firing: Firing, from: State, to: State): void {
  if (to) firing.state = to;
  for (let frame: Frame = firing.frame; frame.loop; frame = frame.loop.frame) {
    const { loop } = frame;
    const { parallel, concurrency } = loop.vertex.member;
    const wasWorking = frame.load > 0;
    frame.load += weight(to, concurrency) - weight(from, concurrency);
    if (frame.load > 0 === wasWorking) continue;
    loop.working += wasWorking ? -1 : 1;
    if (wasWorking && (parallel || loop.working + 1 >= loop.window)) stir(run, loop);
  }
}

function weight(state: State, concurrency: number | undefined): number {
  return state === "running" || (state === "sleeping" && concurrency !== undefined) ? 1 : 0;
}
