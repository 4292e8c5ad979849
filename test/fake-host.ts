import type { NodeDefinition } from "../catalog/define.ts";
import type { Host } from "../durable-objects/execution/host.ts";
import { loadProgram } from "../durable-objects/execution/program.ts";
import { RunService } from "../durable-objects/execution/service.ts";
import type { Plan } from "../engine/plan.ts";
import type { Budget } from "../protocol/budget.ts";
import type { RunReport } from "../protocol/execution.ts";
import { storageBindings } from "./fake-storage.ts";

export interface FakeOptions {
  nodes?: NodeDefinition[];
  env?: Record<string, string>;
  allowHosts?: string[];
  fetch?: typeof fetch;
  bindings?: object;
  budget?: Budget;
  /** The index's answer to a report. */
  index?(): Promise<void>;
}

const frozen = <T>(): Promise<T> => new Promise(() => {});

/** The storage, alarm and index of one run, in memory. They outlive its services, which `crash` replaces. */
export class FakeObject {
  readonly rows = new Map<string, string>();
  readonly reports: RunReport[] = [];
  readonly faults: unknown[] = [];
  alarm: number | undefined;
  /** Added to the real clock. */
  skew = 0;
  rowsWritten = 0;
  /** Stands for the line to a Socket's caller. */
  callerSocket: Pick<WebSocket, "send"> | undefined;
  service!: RunService;
  readonly bindings;
  readonly #plan: Plan;
  readonly #options: FakeOptions;
  #life = 0;

  constructor(plan: Plan, options: FakeOptions) {
    this.#plan = plan;
    this.#options = options;
    this.bindings = { ...storageBindings(), ...options.bindings };
    this.crash();
  }

  now(): number {
    return Date.now() + this.skew;
  }

  /** Loses all that is in memory. What the old service still does has no effect. */
  crash(): void {
    const life = ++this.#life;
    const alive = () => life === this.#life;
    const { nodes = [], env = {}, allowHosts = [], fetch: send = fetch } = this.#options;
    const host: Host = {
      bindings: this.bindings,
      rows: {
        get: (key) => this.rows.get(key),
        put: (key, value) => {
          if (!alive()) return;
          this.rows.set(key, value);
          this.rowsWritten++;
        },
      },
      sync: async () => {},
      clearRows: () => this.rows.clear(),
      erase: async () => {
        this.rows.clear();
        this.alarm = undefined;
      },
      reset: (error) => {
        if (!alive()) return;
        this.faults.push(error);
        this.crash();
      },
      now: () => this.now(),
      getAlarm: async () => this.alarm,
      setAlarm: (at) => {
        if (alive()) this.alarm = at;
      },
      after(ms, then) {
        const timer = setTimeout(() => alive() && then(), ms);
        return () => clearTimeout(timer);
      },
      program: () => loadProgram(this.#plan, nodes),
      budget: () => this.#options.budget,
      allowHosts: () => allowHosts,
      fetch: (...args) => (alive() ? send(...args) : frozen()),
      env: (name) => env[name],
      rootSecret: () => "a secret for tests, long enough to pass",
      hurryReport() {},
      report: async (report) => {
        if (alive()) this.reports.push(structuredClone(report));
        await this.#options.index?.();
      },
      viewers: () => [],
      callerSocket: () => this.callerSocket,
      setBusy() {},
    };
    this.service = new RunService(host);
  }

  /** Fires the alarm if it is due. */
  async fireAlarm(): Promise<boolean> {
    if (this.alarm === undefined || this.alarm > this.now()) return false;
    this.alarm = undefined;
    await this.service.alarm();
    return true;
  }
}
