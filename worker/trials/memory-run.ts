import type { FetchOptions } from "../../catalog/context.ts";
import type { Env } from "../../durable-objects/env.ts";
import { Replay } from "../../durable-objects/execution/history.ts";
import type { Host } from "../../durable-objects/execution/host.ts";
import type { LoadedProgram } from "../../durable-objects/execution/program.ts";
import { Runner } from "../../durable-objects/execution/runner.ts";
import { Journal } from "../../engine/journal.ts";
import { createRun, type Wait } from "../../engine/run.ts";
import type { Resolution } from "../../engine/signals.ts";
import type { TraceEvent } from "../../engine/trace.ts";
import type { Launch } from "../../protocol/execution.ts";

/** How long a run may work without parking or ending. */
const PATIENCE_MS = 30_000;
const ANSWER = Symbol("answer");

/** A request for `ctx.fetch` that takes the runner's whole way to the network, and is answered by `answer` there. */
export function answeredBy(
  init: FetchOptions | undefined,
  answer: (url: string, init: RequestInit) => Promise<Response>,
): FetchOptions {
  return { ...init, trusted: true, [ANSWER]: answer } as FetchOptions;
}

export interface World {
  /** Those of a runtime for tests, whose storage is thrown away. */
  bindings: Env;
  program: LoadedProgram;
  startedAt: number;
  env?(name: string): string | undefined;
  /** How a wait ends. Without an answer, a timer comes due and any other wait stays open. */
  resolve(wait: Wait, now: number): Resolution | undefined | Promise<Resolution | undefined>;
}

/** The rows of one commit. */
export type Commit = [key: string, value: string][];

/** A run on the real runner and journal, with its storage in memory and a clock that jumps over waits. */
export class MemoryRun {
  readonly commits: Commit[];
  readonly #world: World;
  readonly #rows: Map<string, string>;
  #runner: Runner | undefined;
  #skew: number;
  #life = 0;
  #rested = Promise.withResolvers<void>();

  /** With `commits`, it is a run that died just after making those. */
  constructor(world: World, commits: Commit[] = []) {
    this.#world = world;
    this.commits = commits;
    this.#rows = new Map(commits.flat());
    this.#skew = world.startedAt - Date.now();
  }

  /** Loses all that was not committed. `finish` then revives the run. */
  crash(): void {
    this.#life++;
    this.#runner = undefined;
    this.#rested.resolve();
  }

  /** Takes the run as far as it goes, and gives all its events. */
  async finish(launch: Launch): Promise<TraceEvent[]> {
    let runner: Runner;
    do {
      this.#rested = Promise.withResolvers();
      runner = this.#runner ??= await this.#load(launch);
      runner.pumpSoon();
      const timer = setTimeout(() => this.#rested.reject(tooSlow(runner)), PATIENCE_MS);
      await this.#rested.promise.finally(() => clearTimeout(timer));
    } while (!this.#runner || !runner.run.ledger.resting || (await this.#endWaits(runner)));

    const events: TraceEvent[] = [];
    new Replay(runner.host.rows, runner.run, (event) => events.push(event)).finish();
    return events;
  }

  async #load({ start, secrets = {} }: Launch): Promise<Runner> {
    const { program } = this.#world;
    const host = this.#host();
    const journal = new Journal(host.rows);
    const stored = journal.open();
    const runner = new Runner(
      host,
      program,
      journal,
      stored?.load(program.graph) ?? createRun(program.graph, start),
      undefined,
    );
    if (stored) await runner.recover();
    else {
      for (const [id, value] of Object.entries(secrets)) runner.vault.keep(value, id);
      runner.record({ kind: "start", start });
    }
    return runner;
  }

  async #endWaits(runner: Runner): Promise<boolean> {
    const ends: [number, Resolution][] = [];
    for (const wait of [...runner.run.waits.values()]) {
      const { signal } = wait;
      const given = wait.name === null ? undefined : await this.#world.resolve(wait, runner.host.now());
      if (given) ends.push([wait.id, given]);
      else if (signal.kind === "timer") ends.push([wait.id, { kind: "time", at: signal.until }]);
    }
    for (const [wait, resolution] of ends.sort(([, a], [, b]) => a.at - b.at)) {
      this.#skew += Math.max(0, resolution.at - runner.host.now());
      runner.record({ kind: "resolve", wait, resolution });
    }
    return ends.length > 0;
  }

  #host(): Host {
    const life = this.#life;
    const isAlive = (): boolean => life === this.#life;
    const { bindings, program, env } = this.#world;
    return {
      bindings,
      rows: {
        get: (key) => this.#rows.get(key),
        put: (key, value) => {
          if (!isAlive()) return;
          this.#rows.set(key, value);
          // A journal record begins a commit. Any other row is harmless in the one before.
          const record = /^r(\d+)/.exec(key)?.[1];
          if (record !== undefined) this.commits[Number(record)] ??= [];
          if (!this.commits.length) this.commits.push([]);
          this.commits.at(-1)?.push([key, value]);
        },
      },
      sync: async () => {},
      clearRows() {},
      erase: async () => {},
      reset: (error) => isAlive() && this.#rested.reject(error),
      now: () => Date.now() + this.#skew,
      getAlarm: async () => undefined,
      setAlarm() {},
      after(ms, then) {
        const timer = setTimeout(() => isAlive() && then(), Math.min(ms, PATIENCE_MS));
        return () => clearTimeout(timer);
      },
      program: async () => program,
      allowHosts: () => [],
      fetch: (url, init) => (isAlive() ? (Reflect.get(init ?? {}, ANSWER) ?? fetch)(url, init) : new Promise(() => {})),
      env: (name) => env?.(name),
      rootSecret: () => bindings.WEFT_SECRET,
      report: async () => {},
      hurryReport() {},
      viewers: () => [],
      setBusy: (isBusy) => {
        if (isAlive() && !isBusy) this.#rested.resolve();
      },
    };
  }
}

function tooSlow({ run }: Runner): Error {
  return new Error(`Still at work after ${PATIENCE_MS / 1000} s: ${[...run.firings.keys()].slice(0, 5).join(", ")}.`);
}
