import { closeBus } from "./buses.ts";
import { divide, isTrigger, isUnit, type Unit } from "./cover.ts";
import type { FiringKey, Recalled } from "./facts.ts";
import { fire } from "./firings.ts";
import type { NodeVertex } from "./graph.ts";
import { LIMITS } from "./limits.ts";
import { collect, deliver, feed, openFrame, streamAt } from "./pulses.ts";
import { createFrame, FIRED, type Frame, note, PLAIN, type Run } from "./run.ts";
import { closeAll, skip, valuesOf } from "./skips.ts";
import type { RunStatus } from "./trace.ts";
import type { Value } from "./values.ts";
import { isRetry } from "./waits.ts";

export function begin(run: Run): void {
  const { program, version, trigger, recall } = run.ledger.start;
  run.ledger.startedAt = run.now;
  const { covered, outside } = divide(run.graph, run.ledger.start);
  const nodes = covered.map(({ member }) => member.id);
  note(run, "run_started", { program, version, ...(trigger && { trigger: trigger.node }), nodes });
  openRoot(run, covered, outside, recall ?? {});
}

/** Goes through the graph again, taking what finished before from `recall`. */
export function resume(run: Run, by: string, recall: Record<FiringKey, Recalled>): void {
  const cleared = { endedAt: undefined, failure: undefined, error: undefined, responder: undefined };
  Object.assign(run.ledger, cleared, { status: "running", firingCount: 0, revivals: 0 });
  for (const [id, bus] of run.buses) if (bus.end?.error !== undefined) run.buses.delete(id);
  note(run, "run_resumed", { by });
  const { covered, outside } = divide(run.graph, run.ledger.start);
  openRoot(run, covered, outside, recall);
}

function openRoot(run: Run, covered: Unit[], outside: Unit[], recall: Record<FiringKey, Recalled>): void {
  for (const [key, recalled] of Object.entries(recall)) run.recall.set(key, recalled);
  const frame = createFrame(run.graph.root);
  // A trigger's inputs were read when it was activated, and supplied outputs need no inputs at all.
  const bypassed = ({ member }: Unit): boolean => run.recall.has(member.id) && !run.recall.get(member.id)?.inputs;
  const immediate = covered.filter(
    (vertex) => vertex.kind === "node" && ((isTrigger(vertex) && !run.ledger.start.setup) || bypassed(vertex)),
  );
  for (const vertex of [...immediate, ...outside]) frame.missing[vertex.index] = FIRED;
  supply(run, frame);
  openFrame(run, frame);
  for (const vertex of outside) closeAll(run, frame, vertex);

  const fired = run.ledger.start.trigger;
  for (const vertex of immediate as NodeVertex[]) {
    const pulses = vertex.inlets.map((inlet) => collect(frame, inlet));
    const written = valuesOf(vertex, pulses);
    if (vertex.member.id === fired?.node) fire(run, frame, vertex, fired.inputs ?? written);
    else if (bypassed(vertex)) fire(run, frame, vertex, written);
    else skip(run, frame, vertex, { reason: "this trigger did not start the run" }, {});
  }
}

function supply(run: Run, frame: Frame): void {
  for (const [member, values] of Object.entries(run.ledger.start.supplied ?? {})) {
    for (const [name, value] of Object.entries(values)) {
      const inlet = run.graph.inlets.get(member)?.get(name);
      if (inlet?.stream) for (const pulse of [...(value as Value[]), PLAIN]) feed(run, frame, inlet, pulse);
      else if (inlet?.source) deliver(run, frame, inlet, value);
      else if (inlet) frame.pulses[inlet.slot] = value;
    }
  }
}

/** Nothing is running or ready: the run parks or ends. */
export function rest(run: Run): void {
  const { ledger } = run;
  ledger.resting = true;
  ledger.revivals = 0;
  if (run.waits.size) {
    // Between two attempts a run is still at work, as far as anyone watching can tell.
    if (run.waits.values().some(isRetry)) return;
    ledger.status = "waiting";
    note(run, "run_waiting", {});
  } else if (ledger.failure) {
    const { node, message } = ledger.failure;
    end(run, "failed", `${node}: ${message}`);
    note(run, "run_failed", { error: `${node}: ${message}`, node });
  } else if (run.firings.size) {
    const nodes = stuckNodes(run);
    const error = `Nothing can wake ${nodes.map(({ node }) => `"${node}"`).join(", ")}.`;
    end(run, "stuck", error);
    note(run, "run_stuck", { error, nodes });
  } else {
    end(run, "completed", undefined);
    note(run, "run_completed", {});
  }
}

function stuckNodes(run: Run): { node: string; missing: string[] }[] {
  const nodes = new Map<string, string[]>();
  for (const { vertex, frame } of run.firings.values()) {
    const open = vertex.inlets.filter((inlet) => inlet.stream && !streamAt(frame, inlet).end);
    const buses = vertex.inlets.filter(({ type }) => type.kind === "Bus");
    nodes.set(
      vertex.member.id,
      [...open, ...buses].map(({ name }) => name),
    );
  }
  for (const frame of new Set(run.firings.values().map(({ frame }) => frame))) {
    for (const vertex of frame.body.vertices) {
      if (frame.missing[vertex.index] === FIRED || !isUnit(vertex)) continue;
      const inlets = vertex.gate ? [...vertex.inlets, vertex.gate] : vertex.inlets;
      const missing = inlets.filter(({ source, slot }) => source && frame.pulses[slot] === undefined);
      nodes.set(
        vertex.member.id,
        missing.map(({ name }) => name),
      );
    }
  }
  return Array.from(nodes, ([node, missing]) => ({ node, missing }));
}

export function revive(run: Run): void {
  note(run, "run_revived", {});
  if (++run.ledger.revivals >= LIMITS.revivals) {
    abort(run, `The run was interrupted ${LIMITS.revivals} times in a row without getting any further.`);
    return;
  }
  for (const { state, progress, vertex } of run.firings.values()) {
    if (state !== "running") continue;
    // It starts again from the top and may say something else, so what readers saw cannot be continued.
    for (const bus of progress?.buses ?? []) {
      if (progress?.counts[bus]) closeBus(run, bus, `"${vertex.member.id}" was interrupted while sending.`);
    }
  }
}

export function abort(run: Run, error: string): void {
  end(run, "failed", error);
  note(run, "run_failed", { error });
}

export function cancel(run: Run, reason: string): void {
  end(run, "cancelled", reason);
  note(run, "run_cancelled", { reason });
}

function end(run: Run, status: RunStatus, error: string | undefined): void {
  Object.assign(run.ledger, { status, error, endedAt: run.now, resting: true });
  for (const bus of run.buses.keys()) closeBus(run, bus, error && `The run is ${status}.`);
  for (const firing of run.firings.values()) {
    note(run, "node_cancelled", {}, firing);
    run.commands.push({ kind: "abort", firing });
  }
  for (const loop of run.loops.values()) note(run, "node_cancelled", {}, loop);
  run.firings.clear();
  run.loops.clear();
  run.waits.clear();
  run.ready.length = 0;
  run.restless.length = 0;
}
