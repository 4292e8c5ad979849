import type { Rows } from "../../engine/records.ts";
import type { Budget } from "../../protocol/budget.ts";
import type { RunReport } from "../../protocol/execution.ts";
import type { Env } from "../env.ts";
import type { runInfra } from "../infra/facility.ts";
import type { LoadedProgram } from "./program.ts";

/** All that a run needs of the world. The Execution object gives it the platform, and the simulator a fake. */
export interface Host {
  /** Nothing that the run sends may leave before the rows written ahead of it are durable. */
  rows: Rows;
  /** Resolves once the rows are durable. */
  sync(): Promise<void>;
  /** Deletes every row, in one commit with what is written next. */
  clearRows(): void;
  /** Deletes every row, and the alarm, so that the object itself is gone. */
  erase(): Promise<void>;
  /** Throws away all that is in memory, after a fault that leaves it in doubt. The alarm brings the run back. */
  reset(error: unknown): void;

  now(): number;
  getAlarm(): Promise<number | undefined>;
  setAlarm(at: number | undefined): void;
  /** An in-memory timer. Returns what cancels it. */
  after(ms: number, then: () => void): () => void;

  program(version: string): Promise<LoadedProgram>;
  budget?(): Budget | undefined;
  allowHosts(): readonly string[];
  fetch: typeof fetch;
  /** The project's other objects and its storage, for `Attempt.reach`. */
  bindings: Env;
  /** Fires an infrastructure node. Without it, as in tests of a node, the body simply runs. */
  runInfra?: typeof runInfra;
  env(name: string): string | undefined;
  rootSecret(): string;
  report(report: RunReport, urgent: boolean): Promise<void>;
  /** Makes the report that is under way urgent. */
  hurryReport(run: string): void;
  viewers(): Viewer[];
  /** The line to a Socket's caller, while it is open. */
  callerSocket?(): Pick<WebSocket, "send"> | undefined;
  /** Whether the run is at work or has something to report. */
  setBusy(busy: boolean): void;
}

export interface Viewer {
  after: number;
  full: boolean;
  send(message: string): void;
  close(): void;
}
