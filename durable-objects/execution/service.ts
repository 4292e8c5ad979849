import { Journal } from "../../engine/journal.ts";
import { createRun } from "../../engine/run.ts";
import type { Resolution } from "../../engine/signals.ts";
import type { Value, Values } from "../../engine/values.ts";
import type { RunView } from "../../engine/view.ts";
import type {
  CallOptions,
  CallOutcome,
  EventPage,
  EventQuery,
  ExecutionApi,
  Launch,
  Outcome,
  TaskState,
} from "../../protocol/execution.ts";
import { releaseFiles } from "../files/facility.ts";
import { logError } from "../log.ts";
import { pauseOf } from "../maintenance/pause.ts";
import { History } from "./history.ts";
import type { Host, Viewer } from "./host.ts";
import { openTask, WATCHDOG_MS } from "./keeper.ts";
import { sizeOf } from "./measure.ts";
import { answerFrom, type Receipt, readReceipt, receiptFor, saveReceipt } from "./receipt.ts";
import { recallForResume } from "./resume.ts";
import { Runner } from "./runner.ts";
import { sendEvents } from "./viewers.ts";

/** The size of journal from which a run that has ended is not worth keeping in memory. */
const LARGE_CHARS = 500_000;
/** An Indexer wakes no other runs until this one answers. */
const RING_PATIENCE_MS = 1000;
const OK: Outcome = { ok: true };
const UNKNOWN: Outcome = { ok: false, reason: "unknown", error: "There is no such run." };
const nothing = (): void => {};
const conflict = (error: string): Outcome => ({ ok: false, reason: "conflict", error });

/** One run, as the rest of the system deals with it. It is loaded from its journal when first asked for. */
export class RunService implements ExecutionApi {
  readonly #host: Host;
  /** Objects share 128 MB and outlast their runs by ten seconds or more, so a large run that has ended may be collected. */
  #held: Runner | WeakRef<Runner> | undefined;
  readonly #histories = new WeakMap<Runner, History>();
  #ringing = false;
  /** Loading, starting and erasing take turns. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(host: Host) {
    this.#host = {
      ...host,
      setBusy: (isBusy) => {
        host.setBusy(isBusy);
        this.#hold(this.#runner, isBusy);
      },
    };
  }

  get #runner(): Runner | undefined {
    return this.#held instanceof WeakRef ? this.#held.deref() : this.#held;
  }

  #hold(runner: Runner | undefined, isBusy: boolean): void {
    this.#held = !isBusy && runner?.ended && runner.journal.size > LARGE_CHARS ? new WeakRef(runner) : runner;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.then(nothing, nothing);
    return result;
  }

  #open(launch?: Launch): Promise<Runner | undefined> {
    return this.#inTurn(async () => {
      const runner = this.#runner ?? (await this.#load(launch));
      if (runner !== this.#runner) this.#hold(runner, false);
      return runner;
    });
  }

  async #load(launch: Launch | undefined): Promise<Runner | undefined> {
    const host = this.#host;
    const journal = new Journal(host.rows);
    const stored = journal.open();
    if (stored) {
      const program = await host.program(stored.start.version);
      // An alarm that is ringing reads as none. Setting a later one would give up its retry before its work is done.
      const alarm = (await host.getAlarm()) ?? (this.#ringing ? host.now() : undefined);
      const runner = new Runner(host, program, journal, stored.load(program.graph), alarm);
      runner.isPaused = pauseOf(host.rows) !== undefined;
      await runner.recover();
      return runner;
    }
    if (!launch || (launch.start.meta?.repeatable && readReceipt(host.rows))) return undefined;
    const { start, secrets = {}, wokenAt } = launch;
    takeBody(launch);
    const program = await host.program(start.version);
    const runner = new Runner(host, program, journal, createRun(program.graph, start), undefined);
    if (wokenAt) runner.keeper.shareAlarm(wokenAt);
    for (const [id, value] of Object.entries(secrets)) runner.vault.keep(value, id);
    runner.record({ kind: "start", start });
    return runner;
  }

  /** The run's past, with all of it committed. */
  async #past(): Promise<History | undefined> {
    const runner = await this.#open();
    if (!runner) return undefined;
    runner.commit();
    const history = this.#histories.get(runner) ?? new History(runner.journal, runner.run);
    this.#histories.set(runner, history);
    return history;
  }

  async start(launch: Launch): Promise<void> {
    await (await this.#open(launch))?.committed();
  }

  async call(launch: Launch, options: CallOptions): Promise<CallOutcome> {
    const runner = await this.#open(launch);
    if (!runner) return answerFrom(readReceipt(this.#host.rows) as Receipt, launch);
    if (runner.run.ledger.start.meta?.fingerprint !== launch.start.meta?.fingerprint) return { kind: "conflict" };
    const outcome = await runner.caller.outcome(options);
    const report = runner.keeper.takeLeftReport();
    return report ? { ...outcome, report } : outcome;
  }

  async settled(timeoutMs: number): Promise<void> {
    const keeper = (await this.#open())?.keeper;
    if (!keeper) return;
    const timeout = Promise.withResolvers<void>();
    const cancel = this.#host.after(timeoutMs, timeout.resolve);
    await Promise.race([keeper.rested().then(() => keeper.report(true)), timeout.promise]);
    cancel();
  }

  async launch(also?: Value): Promise<Launch | undefined> {
    const runner = await this.#open();
    if (!runner) return undefined;
    const { start } = runner.run.ledger;
    return { start, secrets: runner.vault.behind([start, also]) };
  }

  async view(): Promise<RunView | undefined> {
    return (await this.#past())?.view();
  }

  async events(query: EventQuery): Promise<EventPage | undefined> {
    return (await this.#past())?.page(query);
  }

  /** Sends a viewer the past and then each commit. `accept` must make it one of the host's viewers. */
  async watch(accept: () => Viewer): Promise<boolean> {
    const history = await this.#past();
    const runner = this.#runner;
    if (!history || !runner) return false;
    runner.commit();
    const viewer = accept();
    for (const events of history.from(viewer.after)) sendEvents(viewer, events);
    if (runner.ended) viewer.close();
    else runner.viewers.watch();
    return true;
  }

  async task(id: number): Promise<TaskState | undefined> {
    const history = await this.#past();
    const run = this.#runner?.run;
    const wait = run?.waits.get(id);
    const task = run && wait && openTask(run, wait);
    return task ? { ...task, open: true } : history?.closedTask(id);
  }

  async answer(id: number, answers: Values | null, by: string): Promise<Outcome> {
    const runner = await this.#open();
    if (!runner) return UNKNOWN;
    const signal = runner.run.waits.get(id)?.signal;
    const at = this.#host.now();
    if (signal?.kind !== "form" || (signal.until ?? Number.POSITIVE_INFINITY) <= at) {
      return conflict("This task is no longer open.");
    }
    const resolution: Resolution = answers ? { kind: "answer", at, answers, by } : { kind: "skip", at, by };
    runner.record({ kind: "resolve", wait: id, resolution });
    await runner.committed();
    await runner.keeper.report(true);
    return OK;
  }

  async deliver(key: string, value: Value, options?: { keepOne: true }): Promise<Outcome> {
    const runner = await this.#open();
    if (!runner) return UNKNOWN;
    if (runner.ended && runner.run.ledger.status !== "failed") return hasEnded(runner);
    if (!options?.keepOne || !runner.run.mail.get(key)?.length)
      runner.record({ kind: "event", key, value }, sizeOf(value));
    await runner.committed();
    return OK;
  }

  async wake(node: string): Promise<Outcome> {
    const runner = await this.#open();
    if (!runner) return UNKNOWN;
    if (runner.ended) return hasEnded(runner);
    const waits = [...runner.run.waits.values()].filter(
      ({ firing }) => firing === node || firing.startsWith(`${node}@`),
    );
    const timers = waits.filter((wait) => wait.signal.kind === "timer");
    if (!timers.length) {
      return conflict(
        waits.length ? `"${node}" waits for a person or an event, not a timer.` : `"${node}" is not waiting.`,
      );
    }
    const resolution: Resolution = { kind: "time", at: this.#host.now() };
    for (const { id } of timers) runner.record({ kind: "resolve", wait: id, resolution });
    await runner.committed();
    return OK;
  }

  async cancel(reason: string): Promise<Outcome> {
    const runner = await this.#open();
    if (!runner) return UNKNOWN;
    if (runner.ended) return hasEnded(runner);
    runner.record({ kind: "cancel", reason });
    await runner.committed();
    await runner.keeper.report(true);
    return OK;
  }

  async resume(by: string, emit: Record<string, Values>): Promise<Outcome> {
    const runner = await this.#open();
    if (!runner) return UNKNOWN;
    const { status } = runner.run.ledger;
    if (status !== "failed") {
      const hint = runner.ended
        ? ""
        : " If a node has failed, resume it once the rest has ended. `weft tasks` lists open questions.";
      return conflict(`Only a failed run can be resumed, and this one is ${status}.${hint}`);
    }
    runner.commit();
    const recall = recallForResume(this.#host.rows, runner.run, emit, by);
    if (typeof recall === "string") return { ok: false, reason: "invalid", error: recall };
    runner.record({ kind: "resume", by, recall });
    await runner.committed();
    await runner.keeper.report(true);
    return OK;
  }

  get isLoaded(): boolean {
    return this.#runner !== undefined;
  }

  async reindex(): Promise<boolean> {
    const runner = await this.#open();
    // Its turn at a lock may have come and gone before the store was read. Woken, it asks again.
    for (const { signal } of [...(runner?.run.waits.values() ?? [])]) {
      if (signal.kind === "event" && signal.rechecks) await this.deliver(signal.key, null);
    }
    await runner?.keeper.report(true);
    return runner !== undefined;
  }

  /** A run that is not loaded goes on by its alarm. One that shared an Indexer's was restored without any. */
  unpause(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#runner && !(await this.#host.getAlarm())) this.#host.setAlarm(this.#host.now());
      if (!this.#runner?.isPaused) return;
      this.#runner.isPaused = false;
      await this.#runner.recover();
    });
  }

  erase(): Promise<Outcome> {
    return this.#erase(false);
  }

  async #erase(keepCosts: boolean): Promise<Outcome> {
    await this.#open();
    return this.#inTurn(async () => {
      const runner = this.#runner;
      if (!runner) return UNKNOWN;
      if (!runner.ended) return conflict("This run has not ended. Stop it first.");
      if (runner.cleanups.areOwed) return conflict("This run is still calling off its jobs. Try again in a minute.");
      await releaseFiles(runner);
      await runner.keeper.withdraw(keepCosts);
      const receipt = keepCosts ? receiptFor(runner.run, this.#host.now()) : undefined;
      if (receipt) {
        this.#host.clearRows();
        saveReceipt(this.#host.rows, receipt);
        this.#host.setAlarm(receipt.until);
      } else await this.#host.erase();
      this.#held = undefined;
      return OK;
    });
  }

  /** If that takes long, as when D1 hangs, the run answers early and its own alarm takes over. */
  async ring(): Promise<void> {
    const host = this.#host;
    if (pauseOf(host.rows)) return;
    const late = Promise.withResolvers<boolean>();
    const cancel = host.after(RING_PATIENCE_MS, () => late.resolve(true));
    const isLate = await Promise.race([this.alarm(), late.promise]);
    cancel();
    if (isLate && !(await host.getAlarm())) host.setAlarm(host.now() + WATCHDOG_MS);
  }

  /** Never rejects: the platform gives up on an alarm that keeps failing, and the run would be lost with it. */
  async alarm(): Promise<void> {
    const host = this.#host;
    this.#ringing = true;
    try {
      const runner = await this.#open();
      if (!runner) {
        const receipt = readReceipt(host.rows);
        if (receipt && receipt.until > host.now()) host.setAlarm(receipt.until);
        else if (receipt) await host.erase();
        return;
      }
      const { keeper, run } = runner;
      keeper.alarmFired();
      if ((keeper.expiry ?? Number.POSITIVE_INFINITY) <= host.now()) {
        await this.#erase(run.ledger.start.unrecorded === true);
        return;
      }
      await runner.committed();
      keeper.ensureAlarm();
      const reporting = keeper.report(false);
      // The next alarm cannot ring until this one returns, and the index gathers reports for longer than a short wait.
      if (runner.ended) await reporting;
    } catch (error) {
      logError("alarm_failed", error);
      host.setAlarm(host.now() + WATCHDOG_MS);
    } finally {
      this.#ringing = false;
    }
  }
}

function takeBody(launch: Launch): void {
  if (!launch.bodyJson) return;
  (launch.start.trigger?.event as Values).body = JSON.parse(new TextDecoder().decode(launch.bodyJson));
  launch.bodyJson = undefined;
}

function hasEnded(runner: Runner): Outcome {
  return conflict(`This run has already ended: it is ${runner.run.ledger.status}.`);
}
