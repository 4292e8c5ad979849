import type { Fact } from "../../engine/facts.ts";
import type { Journal } from "../../engine/journal.ts";
import { LIMITS } from "../../engine/limits.ts";
import type { Command, Firing, Run } from "../../engine/run.ts";
import { step } from "../../engine/scheduler.ts";
import { hasEnded } from "../../engine/trace.ts";
import { Attempt, INTERRUPTED } from "./attempt.ts";
import { BusReaders } from "./bus.ts";
import { CallerLine } from "./caller.ts";
import { Cleanups } from "./cleanups.ts";
import { ConnectionLine } from "./connection-line.ts";
import type { Host } from "./host.ts";
import { Keeper } from "./keeper.ts";
import type { LoadedProgram } from "./program.ts";
import { Vault } from "./vault.ts";
import { Viewers } from "./viewers.ts";

/** How much is done before other runs, and this run's own cancellation, get a turn. */
const SLICE_COMMANDS = 8192;
const SLICE_MS = 50;
/** How much may gather in memory with nothing to be seen outside. */
const MOST_PENDING_FACTS = 10_000;
const MOST_PENDING_SIZE = 1_000_000;
/** Streamed text and viewers' events are committed and sent at most this often. */
const PACE_MS = 100;

/** Runs node bodies for the scheduler, and commits the journal before anything can be seen outside. */
export class Runner {
  readonly host: Host;
  readonly program: LoadedProgram;
  readonly journal: Journal;
  readonly run: Run;
  readonly vault: Vault;
  readonly cleanups: Cleanups;
  readonly keeper: Keeper;
  readonly caller: CallerLine;
  readonly viewers: Viewers;
  readonly line = new ConnectionLine();
  readonly buses = new BusReaders();
  /** Attempts whose body has not returned yet. */
  readonly attempts = new Map<Firing, Attempt>();
  /** How many of them can get on without the help of another node. */
  active = 0;
  /** After a restore it takes facts, but performs nothing. `recover` then finds what they called for. */
  isPaused = false;

  #commands: Command[] = [];
  #next = 0;
  /** Attempts that reach outside, held until the next commit so that they share it. */
  #held: Attempt[] = [];
  #awaitingCommit: (() => void)[] = [];
  #mustCommit = false;
  #pumpDue = false;
  #sliceLeft = SLICE_COMMANDS;
  #committedAt = 0;
  #cancelPacedCommit: (() => void) | undefined;

  constructor(host: Host, program: LoadedProgram, journal: Journal, run: Run, alarm: number | undefined) {
    this.host = host;
    this.program = program;
    this.journal = journal;
    this.run = run;
    this.vault = new Vault(host, run.ledger.start.id);
    this.cleanups = new Cleanups(this, journal.records === 0);
    this.keeper = new Keeper(this, alarm);
    this.caller = new CallerLine(this);
    this.viewers = new Viewers(host, run);
  }

  get ended(): boolean {
    return hasEnded(this.run.ledger.status);
  }

  /** Takes a fact into the run. It is stored by the next commit. `size` is roughly that of the values it holds. */
  record(fact: Fact, size = 0): void {
    // While the run can still record the cost of the calls that this cuts short.
    if (fact.kind === "cancel") for (const attempt of this.attempts.values()) attempt.hangUp();
    const at = this.host.now();
    const commands = step(this.run, fact, at);
    this.journal.append(fact, at, size);
    for (const command of commands) this.#commands.push(command);
    if (this.run.buses.size && fact.kind !== "bus_send") this.buses.sweep(this.run.buses);
    this.pumpSoon();
  }

  /** Picks up a run that was loaded from its journal. */
  async recover(): Promise<void> {
    if (this.isPaused) return;
    if (!this.run.ledger.resting) {
      // Whatever killed the process may do so again, so the count of revivals must be safe before anything runs.
      this.record({ kind: "revive" });
      this.commit();
      this.active++;
      await this.host.sync();
      this.active--;
    }
    for (const firing of [...this.run.firings.values()]) {
      if (firing.state !== "running") continue;
      if (!firing.touched) this.#commands.push({ kind: "start", firing });
      else {
        this.record({ kind: "fail", firing: firing.key, error: INTERRUPTED, cause: "interrupted", attempts: 1 });
        this.commitSoon();
      }
    }
    this.keeper.ensureAlarm();
    this.pumpSoon();
  }

  /** Commits along with whatever follows at once from the facts so far. */
  commitSoon(): void {
    this.#mustCommit = true;
    this.pumpSoon();
  }

  committed(): Promise<void> {
    this.commitSoon();
    return new Promise((resolve) => this.#awaitingCommit.push(resolve));
  }

  /** Commits soon, or a little later if the last commit was only just made. */
  commitPaced(): void {
    const early = this.#committedAt + PACE_MS - this.host.now();
    if (early <= 0 || !this.journal.pendingFacts) this.commitSoon();
    else this.#cancelPacedCommit ??= this.host.after(early, () => this.commitSoon());
  }

  commit(): void {
    this.#mustCommit = false;
    this.#cancelPacedCommit?.();
    this.#cancelPacedCommit = undefined;
    this.cleanups.save();
    if (this.journal.pendingFacts) {
      try {
        this.vault.save();
        this.journal.commit(this.run);
      } catch (error) {
        this.host.reset(error);
        throw error;
      }
      this.#committedAt = this.host.now();
      this.keeper.committed();
      this.viewers.flush();
    }
    if (!this.isPaused) this.cleanups.send();
    this.caller.flush();
    for (const resolve of this.#awaitingCommit.splice(0)) resolve();
  }

  pumpSoon(): void {
    if (this.#pumpDue) return;
    this.#pumpDue = true;
    Promise.resolve().then(this.#pump);
  }

  readonly #pump = (): void => {
    try {
      const finished = this.#work();
      this.#pumpDue = !finished;
      if (!finished) this.host.after(0, this.#pump);
    } catch (error) {
      this.host.reset(error);
    }
  };

  /** Does all that can be done now. Returns false if its slice of time ran out first. */
  #work(): boolean {
    const { journal, run } = this;
    for (;;) {
      const exhausted = !this.#performCommands();
      if (journal.size + journal.pendingSize > LIMITS.journalBytes && !this.ended) {
        this.record({
          kind: "abort",
          error: `The run's record passed its limit of ${LIMITS.journalBytes / 2 ** 20} MB.`,
        });
      }
      if (!exhausted && !this.#held.length && this.active === 0 && !run.ledger.resting && !this.isPaused) {
        this.record({ kind: "idle" });
        continue;
      }
      const held = this.#held.splice(0).filter((attempt) => attempt.announce());
      if (held.length || this.#mustCommit || run.ledger.resting || this.#isFull()) this.commit();
      for (const attempt of held) attempt.start();
      if (exhausted) return false;
      if (!held.length && this.#next === this.#commands.length) break;
    }
    if (this.viewers.waiting) this.commitPaced();
    if (this.#mustCommit) this.commit();
    this.keeper.paused();
    return true;
  }

  #isFull(): boolean {
    return this.journal.pendingFacts >= MOST_PENDING_FACTS || this.journal.pendingSize >= MOST_PENDING_SIZE;
  }

  #performCommands(): boolean {
    const sliceEnd = this.host.now() + SLICE_MS;
    while (this.#next < this.#commands.length) {
      if (--this.#sliceLeft < 0 || this.run.now > sliceEnd) {
        this.#sliceLeft = SLICE_COMMANDS;
        this.#commands.splice(0, this.#next);
        this.#next = 0;
        this.keeper.paused();
        if (this.viewers.waiting) this.commitPaced();
        return false;
      }
      this.#perform(this.#commands[this.#next++] as Command);
      if (this.#isFull()) this.commit();
    }
    this.#commands.length = 0;
    this.#next = 0;
    return true;
  }

  #perform(command: Command): void {
    if (command.kind === "wake") {
      this.keeper.wakeAt(command.at);
      return;
    }
    if (this.isPaused) return;
    const { kind, firing } = command;
    if (kind === "abort") this.attempts.get(firing)?.abort();
    else if (kind === "nudge") this.attempts.get(firing)?.nudge();
    else if (this.run.firings.get(firing.key) === firing) {
      const attempt = new Attempt(this, firing);
      if (attempt.effect === "pure") attempt.start();
      else this.#held.push(attempt);
    }
  }
}
