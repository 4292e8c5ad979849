import { zeroOf } from "./conform.ts";
import type { Inlet, LoopVertex, Outlet, SinkVertex } from "./graph.ts";
import { collectTrimmed, dropStreams, nudge, openFrame, send, streamAt } from "./pulses.ts";
import { Closure, closure, createFrame, type Frame, type LoopRun, note, type Pulse, type Run, stir } from "./run.ts";
import { closedAmong, refusal, skip, valuesOf } from "./skips.ts";
import type { Value } from "./values.ts";

/** How many iterations compute at once in a loop with no `concurrency`. It bounds memory, never meaning. */
const DEFAULT_WINDOW = 1024;

/** Starts or skips a loop that has all its pulses. */
export function decideLoop(run: Run, frame: Frame, vertex: LoopVertex): void {
  const { over, carry, concurrency, outputs } = vertex.member;
  const pulses = vertex.inlets.map((inlet) => collectTrimmed(frame, inlet));
  const essential = ({ name, optional }: Inlet): boolean => !optional && (over.includes(name) || carry.includes(name));
  const why = refusal(frame, vertex) ?? closedAmong(vertex, pulses, essential);
  if (why) {
    skip(run, frame, vertex, why, valuesOf(vertex, pulses));
    return;
  }
  const inputs = vertex.inlets.map(({ name, type }, i): Pulse => {
    const pulse = pulses[i] as Pulse;
    if (over.includes(name) && pulse instanceof Closure) return [];
    return carry.includes(name) && (pulse === null || pulse instanceof Closure) ? zeroOf(type) : pulse;
  });
  const loop: LoopRun = {
    key: vertex.member.id + frame.suffix,
    vertex,
    frame,
    inputs,
    gathered: outputs.map(() => []),
    started: 0,
    unsettled: 0,
    working: 0,
    window: concurrency ?? DEFAULT_WINDOW,
    stopped: false,
    failure: undefined,
    queued: false,
  };
  run.loops.set(loop.key, loop);
  note(run, "loop_started", { inputs: valuesOf(vertex, pulses) }, loop);
  const lengths = listsOf(loop).map((list) => list.length);
  if (vertex.member.sameLengths && new Set(lengths).size > 1) {
    fail(loop, `The lists ${over.join(", ")} differ in length (${lengths.join(", ")}), and trim_on_mismatch is false.`);
  }
  stir(run, loop);
}

function listsOf({ vertex, inputs }: LoopRun): Value[][] {
  const isList = ({ name, stream }: Inlet): boolean => !stream && vertex.member.over.includes(name);
  return inputs.filter((_, i) => isList(vertex.inlets[i] as Inlet)) as Value[][];
}

function fail(loop: LoopRun, message: string): void {
  loop.failure ??= { node: loop.vertex.member.id, message };
}

/** Starts the loop's next iteration, or ends the loop, if it is time for either. */
export function advance(run: Run, loop: LoopRun): void {
  if (run.loops.get(loop.key) !== loop) return;
  const { parallel, maxIters = Number.POSITIVE_INFINITY } = loop.vertex.member;
  if (!parallel && loop.unsettled > 0) return;
  const next = loop.stopped || loop.failure ? "none" : nextItem(loop);
  if (loop.started < maxIters && next !== "none") {
    if (next === "here" && loop.working < loop.window) iterate(run, loop);
    return;
  }
  // Only the stream's next move can tell a reader of `_capped` whether the bound cut anything off.
  if (next === "later" && loop.vertex.outlets.at(-1)?.targets.length) return;
  if (loop.unsettled === 0) finish(run, loop, next !== "none");
}

function nextItem(loop: LoopRun): "here" | "later" | "none" {
  const { inlets, member } = loop.vertex;
  for (let i = 0; i < inlets.length; i++) {
    const inlet = inlets[i] as Inlet;
    if (inlet.stream) {
      const { items, end } = streamAt(loop.frame, inlet);
      if (items.length) return "here";
      if (!end) return "later";
      if (end.cause && loop.started !== member.maxIters) {
        fail(loop, `Its stream failed in "${end.cause.node}": ${end.cause.message}`);
      }
      return "none";
    }
    if (member.over.includes(inlet.name) && loop.started >= (loop.inputs[i] as Value[]).length) return "none";
  }
  return "here";
}

function iterate(run: Run, loop: LoopRun): void {
  const { inlets, inner, inside, member } = loop.vertex;
  const index = loop.started++;
  const frame = createFrame(inner, loop, index);
  loop.unsettled++;
  run.ledger.firingCount++;
  note(run, "loop_iteration", { index }, loop);
  member.outputs.forEach(({ name }, i) => {
    if (!member.carry.includes(name)) loop.gathered[i]?.push(null);
  });
  openFrame(run, frame);
  for (let i = 0; i < inlets.length; i++) {
    const inlet = inlets[i] as Inlet;
    let pulse = loop.inputs[i] as Pulse;
    if (inlet.stream) {
      pulse = streamAt(loop.frame, inlet).items.shift() as Value;
      nudge(run, loop.frame, inlet.source?.vertex);
    } else if (member.over.includes(inlet.name)) pulse = (pulse as Value[])[index] as Value;
    send(run, frame, inside[i] as Outlet, pulse);
  }
  send(run, frame, inside[inlets.length] as Outlet, index);
  if (member.parallel) stir(run, loop);
}

/** Takes in an iteration's writes to `self`. */
export function settleIteration(run: Run, frame: Frame, sink: SinkVertex): void {
  const loop = frame.loop as LoopRun;
  const { outputs, carry, over, maxIters } = sink.member;
  for (let i = 0; i < outputs.length; i++) {
    const inlet = sink.inlets[i] as Inlet;
    const pulse = collectTrimmed(frame, inlet);
    if (!(pulse instanceof Closure)) {
      if (carry.includes(inlet.name)) loop.inputs[seedIndex(loop, inlet.name)] = pulse;
      else (loop.gathered[i] as Value[])[frame.indexes.at(-1) as number] = pulse;
    } else if (pulse.cause && carry.includes(inlet.name)) {
      fail(loop, `It cannot carry "${inlet.name}" on, as "${pulse.cause.node}" failed: ${pulse.cause.message}`);
    }
  }
  const done = collectTrimmed(frame, sink.inlets[outputs.length] as Inlet);
  if (done === true) loop.stopped = true;
  else if (done instanceof Closure && done.cause && !over.length && maxIters === undefined) {
    fail(loop, `It cannot tell when to stop, as "${done.cause.node}" failed: ${done.cause.message}`);
  }
  loop.unsettled--;
  stir(run, loop);
}

function seedIndex(loop: LoopRun, name: string): number {
  return loop.vertex.inlets.findIndex((inlet) => inlet.name === name);
}

function finish(run: Run, loop: LoopRun, capped: boolean): void {
  const { vertex, frame, failure } = loop;
  run.loops.delete(loop.key);
  run.ledger.failure ??= failure;
  vertex.outlets.forEach((outlet, i) => {
    const port = outlet.name;
    if (failure || (port === "_capped" && !capped)) {
      send(run, frame, outlet, closure(failure));
      return;
    }
    const carried = vertex.member.carry.includes(port);
    const value = (carried ? loop.inputs[seedIndex(loop, port)] : (loop.gathered[i] ?? true)) as Value;
    note(run, "port_emitted", { port, value }, loop);
    send(run, frame, outlet, value);
  });
  note(run, "loop_ended", { iterations: loop.started, ...(failure && { error: failure.message }) }, loop);
  dropStreams(run, frame, vertex);
  // Body work that feeds no port may outlive the loop, and keeps this object alive.
  loop.inputs = [];
  loop.gathered = [];
}

/** Lets loops that only the default window holds back go further, for when everything they started is waiting. */
export function widenWindows(run: Run): void {
  for (const loop of run.loops.values()) {
    if (loop.vertex.member.concurrency !== undefined || loop.working < loop.window) continue;
    loop.window = loop.working * 2;
    stir(run, loop);
  }
}
