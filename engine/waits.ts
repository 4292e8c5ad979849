import { type Firing, note, progressOf, type Run, type Wait } from "./run.ts";
import type { Resolution, Signal } from "./signals.ts";
import type { Value } from "./values.ts";
import { changeState } from "./workload.ts";

/** Parks a firing on what its body asked for. */
export function park(run: Run, firing: Firing, name: string, signal: Signal): void {
  const wait = register(run, firing, name, signal);
  if (signal.kind === "form") run.ledger.hadTasks = true;
  note(run, "wait_registered", { wait: wait.id, name, signal }, firing);
  note(run, "node_suspended", {}, firing);
  const early = signal.kind === "event" ? run.mail.get(signal.key) : undefined;
  if (early?.length) resolve(run, wait, { kind: "event", at: run.now, value: early.shift() as Value });
}

/** Holds a firing between two attempts. */
export function sleep(run: Run, firing: Firing, until: number): void {
  register(run, firing, null, { kind: "timer", until });
}

export function isRetry(wait: Wait): boolean {
  return wait.name === null;
}

function register(run: Run, firing: Firing, name: string | null, signal: Signal): Wait {
  const wait = { id: ++run.ledger.waitCount, firing: firing.key, name, signal, since: run.now };
  run.waits.set(wait.id, wait);
  firing.touched = false;
  changeState(run, firing, firing.state, signal.kind === "timer" ? "sleeping" : "parked");
  if (signal.until !== undefined) run.commands.push({ kind: "wake", at: signal.until });
  return wait;
}

export function resolve(run: Run, wait: Wait, resolution: Resolution): void {
  const firing = run.firings.get(wait.firing) as Firing;
  run.waits.delete(wait.id);
  if (wait.name !== null) {
    progressOf(firing).resolutions[wait.name] = resolution;
    note(run, "wait_resolved", { wait: wait.id, resolution }, firing);
  }
  note(run, "node_resumed", {}, firing);
  changeState(run, firing, firing.state, "running");
  run.commands.push({ kind: "start", firing });
}

/** Hands an outside event to the oldest wait for it, or keeps it for the next. */
export function receive(run: Run, key: string, value: Value): void {
  for (const wait of run.waits.values()) {
    if (wait.signal.kind !== "event" || wait.signal.key !== key) continue;
    resolve(run, wait, { kind: "event", at: run.now, value });
    return;
  }
  const kept = run.mail.get(key) ?? [];
  kept.push(value);
  run.mail.set(key, kept);
}
