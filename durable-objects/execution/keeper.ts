import type { Run, Wait } from "../../engine/run.ts";
import { canRelyOn, type OpenTask, type RunReport } from "../../protocol/execution.ts";
import { listedForm } from "../../protocol/forms.ts";
import { logWarning } from "../log.ts";
import type { Runner } from "./runner.ts";

/** How soon a run that died at work is found, and a report that was not acknowledged is sent again. */
export const WATCHDOG_MS = 10_000;
/** A run that ends sooner than this is indexed once, at its end. */
const REPORT_RUNNING_AFTER_MS = 400;

/** Derives the run's one alarm, and keeps the index up to date with it. */
export class Keeper {
  readonly #runner: Runner;
  #alarm: number | undefined;
  /** Whether that alarm is the Indexer's, and may still be put off by a report. */
  #isAlarmShared = false;
  /** No wait is due before this. */
  #due: number | undefined;
  /** The run as last committed, and as the index last acknowledged it. */
  #committed: string | undefined;
  #acknowledged: string | undefined;
  #acknowledgedWaits = 0;
  #reporting: Promise<void> | undefined;
  #leftReport: RunReport | undefined;
  #cancelLateReport: (() => void) | undefined;
  #onRest: (() => void)[] = [];

  constructor(runner: Runner, alarm: number | undefined) {
    this.#runner = runner;
    this.#alarm = alarm;
    this.#due = earliest(runner.run);
  }

  /** For a new run that an Indexer watches. */
  shareAlarm(at: number): void {
    if (!canRelyOn(at, this.#runner.host.now())) return;
    this.#alarm = at;
    this.#isAlarmShared = true;
  }

  wakeAt(at: number): void {
    if (this.#due !== undefined && this.#due <= at) return;
    this.#due = at;
    // The commit that holds the wait may have been made already.
    if (!this.#runner.journal.pendingFacts) this.ensureAlarm();
  }

  /** When an ended run's record is to be erased. */
  get expiry(): number | undefined {
    const { start, status, endedAt } = this.#runner.run.ledger;
    if (endedAt === undefined || this.#runner.cleanups.areOwed) return undefined;
    if (start.unrecorded && status === "completed") return endedAt;
    return start.keepForMs === null ? undefined : endedAt + start.keepForMs;
  }

  get #isReported(): boolean {
    return this.#acknowledged === this.#committed;
  }

  get #isAtWork(): boolean {
    const { run, isPaused, cleanups } = this.#runner;
    return (!run.ledger.resting && !isPaused) || cleanups.areUnderWay;
  }

  get #needsOnlyErasing(): boolean {
    const { run, ended, cleanups } = this.#runner;
    return run.ledger.resting && !cleanups.areOwed && (ended || this.#due === undefined);
  }

  #wantedAlarm(): number | undefined {
    const { run, host, ended, cleanups } = this.#runner;
    const next = ended ? this.expiry : this.#due;
    if (run.ledger.resting && this.#isReported && !cleanups.areOwed) return next;
    return Math.min(next ?? Number.POSITIVE_INFINITY, host.now() + WATCHDOG_MS);
  }

  /** Each change of the alarm is a row written, so one that is merely early is left alone. */
  ensureAlarm(): void {
    const wanted = this.#wantedAlarm();
    if (wanted !== undefined && (this.#alarm === undefined || wanted < this.#alarm)) this.#setAlarm(wanted);
  }

  /** Takes the watchdog off a run that has nothing left to do or to report. */
  #relaxAlarm(): void {
    if (!this.#runner.run.ledger.resting || !this.#isReported || this.#runner.journal.pendingFacts) return;
    const wanted = this.#wantedAlarm();
    if (wanted !== this.#alarm) this.#setAlarm(wanted);
  }

  #setAlarm(at: number | undefined): void {
    this.#alarm = at;
    this.#isAlarmShared = false;
    this.#runner.host.setAlarm(at);
  }

  /** Ends the waits that are due. Whatever the alarm was for, the index may have missed the last report. */
  alarmFired(): void {
    const runner = this.#runner;
    const now = runner.host.now();
    this.#alarm = undefined;
    this.#isAlarmShared = false;
    this.#committed ??= summary(runner.run);
    const due = [...runner.run.waits.values()].filter(
      ({ signal }) => (signal.until ?? Number.POSITIVE_INFINITY) <= now,
    );
    for (const { id } of due) runner.record({ kind: "resolve", wait: id, resolution: { kind: "time", at: now } });
    this.#due = earliest(runner.run);
  }

  /** Called within each commit, so that the alarm is stored with the rows. */
  committed(): void {
    const { ledger } = this.#runner.run;
    this.#committed = summary(this.#runner.run);
    if (ledger.resting && this.#isReported) this.#relaxAlarm();
    else this.ensureAlarm();
    if (!ledger.resting && !ledger.failure && ledger.waitCount === this.#acknowledgedWaits) return;
    if (this.#mayLeaveReport) this.#leftReport = this.#withSleep(this.#describe());
    else if (ledger.resting || ledger.hadTasks || ledger.failure) this.report(false);
  }

  /** A watched run has a caller. If it ends in its first commit, it saves a request by sending its report with its answer. */
  get #mayLeaveReport(): boolean {
    const { ended, journal } = this.#runner;
    return this.#isAlarmShared && ended && journal.records === 1 && this.#needsOnlyErasing;
  }

  /** It does not count as acknowledged. */
  takeLeftReport(): RunReport | undefined {
    const report = this.#leftReport;
    this.#leftReport = undefined;
    return report;
  }

  /** Called whenever the runner has done all that it can for now. */
  paused(): void {
    const runner = this.#runner;
    const { resting } = runner.run.ledger;
    runner.host.setBusy(this.#isAtWork || this.#reporting !== undefined);
    if (resting) {
      this.#cancelLateReport?.();
      this.#cancelLateReport = undefined;
      if (runner.run.ledger.status !== "running") for (const resolve of this.#onRest.splice(0)) resolve();
    } else if (!this.#cancelLateReport && summary(runner.run) !== this.#acknowledged) {
      this.#cancelLateReport = runner.host.after(REPORT_RUNNING_AFTER_MS, async () => {
        this.#cancelLateReport = undefined;
        await runner.committed();
        await this.report(false);
      });
    }
  }

  /** Resolves when the run next parks or ends, or at once if it has. */
  rested(): Promise<void> {
    this.#runner.pumpSoon();
    return new Promise((resolve) => this.#onRest.push(resolve));
  }

  /** Brings the index up to date. It never rejects: if the index cannot be reached, the alarm tries again. */
  async report(urgent: boolean): Promise<void> {
    if (urgent && this.#reporting) this.#runner.host.hurryReport(this.#runner.run.ledger.start.id);
    while (this.#reporting) await this.#reporting;
    // A report tells only of what is committed.
    if (this.#runner.journal.pendingFacts) this.#runner.commit();
    while (this.#reporting) await this.#reporting;
    this.#committed ??= summary(this.#runner.run);
    if (this.#isReported) return;
    this.#reporting = this.#send(urgent).finally(() => {
      this.#reporting = undefined;
      this.#runner.host.setBusy(this.#isAtWork);
    });
    await this.#reporting;
  }

  /** Puts off a shared alarm. That is believed from now on, as the Indexer may take it even if its answer is lost. */
  #withSleep(report: RunReport): RunReport {
    if (!this.#isAlarmShared || !this.#needsOnlyErasing) return report;
    this.#alarm = this.expiry;
    this.#isAlarmShared = false;
    return { ...report, sleepsUntil: this.#alarm ?? null };
  }

  async #send(urgent: boolean): Promise<void> {
    const sent = this.#committed;
    const { waitCount } = this.#runner.run.ledger;
    const report = this.#withSleep(this.#describe());
    try {
      await this.#runner.host.report(report, urgent || !!report.newTasks?.length);
    } catch (error) {
      logWarning("index_failed", error, { run: report.id });
      this.ensureAlarm();
      return;
    }
    this.#acknowledged = sent;
    this.#acknowledgedWaits = waitCount;
    this.#relaxAlarm();
  }

  /** Takes an ended run out of the index. Its costs stay there if only `unrecorded` is the reason. */
  async withdraw(keepCosts: boolean): Promise<void> {
    if (keepCosts) await this.report(true);
    // A report that arrived later would put the run back.
    while (this.#reporting) await this.#reporting;
    const report = this.#describe();
    const hasCosts = report.usd > 0 || report.unpricedCalls > 0;
    await this.#runner.host.report(
      keepCosts && hasCosts ? { ...report, onlyCostsKept: true } : { ...report, seq: report.seq + 1, erased: true },
      false,
    );
  }

  #describe(): RunReport {
    const { run, journal } = this.#runner;
    const { start, status, startedAt, endedAt, tags, usd, unpricedCalls, hadTasks } = run.ledger;
    const { id, program, version, meta } = start;
    const report: RunReport = {
      id,
      seq: journal.records,
      program,
      version,
      status,
      startedAt,
      tags,
      usd,
      unpricedCalls,
    };
    Object.assign(report, {
      trigger: start.trigger?.node,
      endedAt,
      error: problem(run),
      failure: run.ledger.failure,
      meta,
      queues: run.ledger.queues,
    });
    if (!hadTasks) return report;
    const open = [...run.waits.values()].filter(({ signal }) => signal.kind === "form");
    const newTasks = open
      .filter((wait) => wait.id > this.#acknowledgedWaits)
      .map((wait) => openTask(run, wait) as OpenTask)
      .map((task) => ({ ...task, form: listedForm(task.form) }));
    return { ...report, openWaits: open.map((wait) => wait.id), newTasks };
  }
}

export function openTask(run: Run, { id, firing: key, signal, since }: Wait): OpenTask | undefined {
  const firing = run.firings.get(key);
  if (!firing || signal.kind !== "form") return undefined;
  const place = { node: firing.vertex.member.id, iteration: firing.frame.indexes };
  return { wait: id, ...place, form: signal.form, openedAt: since, expiresAt: signal.until };
}

function problem({ ledger: { error, failure } }: Run): string | undefined {
  return error ?? (failure && `${failure.node}: ${failure.message}`);
}

/** Changes whenever the index should. */
function summary(run: Run): string {
  const { status, endedAt, tags, usd, unpricedCalls, hadTasks, waitCount, failure } = run.ledger;
  return `${status} ${endedAt} ${!!failure} ${tags.length} ${usd} ${unpricedCalls} ${hadTasks && [waitCount, run.waits.size]}`;
}

function earliest(run: Run): number | undefined {
  let due: number | undefined;
  for (const { signal } of run.waits.values()) {
    if (signal.until !== undefined && (due === undefined || signal.until < due)) due = signal.until;
  }
  return due;
}
