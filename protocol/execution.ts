import type { Start } from "../engine/facts.ts";
import type { Form, Resolution } from "../engine/signals.ts";
import type { CallerResponse, RunStatus, TraceEvent } from "../engine/trace.ts";
import type { Value, Values } from "../engine/values.ts";
import type { RunView } from "../engine/view.ts";

export interface Launch {
  start: Start;
  /** The values behind the secret markers in `start`, by marker id. They are sealed apart from the journal. */
  secrets?: Values;
  /** Only for `call`: when an Indexer will wake the run, which until then needs no alarm of its own. */
  wokenAt?: number;
  /** A large `body` of the trigger's event, as the JSON that was sent, so that only the run holds it parsed. */
  bodyJson?: Uint8Array;
}

/** How long after it is asked to watch a run an Indexer wakes it. Sooner than it would forget, when idle, who may sleep. */
export const SHARED_ALARM_MS = 8000;

/** Whether that alarm is surely still to come, though the Indexer's clock may be ahead. */
export const canRelyOn = (wokenAt: number, now: number): boolean => wokenAt - now > 3000;

export interface CallOptions {
  /** False when the run holds no node that answers, so the caller only needs to know that it is stored. */
  awaitAnswer: boolean;
  maxSessionMs?: number;
}

/** With a `report`, a watched run leaves it to its caller to pass on. If that fails, the run is woken and reports itself. */
export type CallOutcome = Answer & { report?: RunReport };

type Answer =
  /** `stream` is the body of a streamed response. On a failure midway it ends with the error in its own format. */
  | { kind: "response"; response: CallerResponse; stream?: ReadableStream<Uint8Array> }
  /** Stored, with no answer to wait for: nothing answers, or the run parked on a person or an outside event first. */
  | { kind: "accepted" }
  | { kind: "unanswered"; status: RunStatus }
  | { kind: "timeout" }
  /** The run exists, and began with another `meta.fingerprint`. */
  | { kind: "conflict" };

export interface EventQuery {
  /** Only events with a higher `seq`. */
  after?: number;
  limit?: number;
  node?: string;
  /** Kinds, or families such as `node`. */
  kinds?: string[];
  iteration?: number[];
  /** Unless set, long values are cut to a preview: `{ $cut: <size in characters>, preview }`. */
  full?: boolean;
}

export interface EventPage {
  events: TraceEvent[];
  /** Pass as `after` for the next page. Absent on the last. */
  next?: number;
}

/** What a viewer's socket receives, in order, starting after its `?after=`. It closes with 1000 when the run ends. */
export interface LiveMessage {
  events: TraceEvent[];
  /** The names of all who are watching. Sent whenever someone comes or goes. */
  watchers?: string[];
}

export interface OpenTask {
  /** With the run's id, it makes the task's id: `<run>.<wait>`. */
  wait: number;
  node: string;
  iteration: number[];
  form: Form;
  openedAt: number;
  expiresAt?: number;
}

/** `resolution` is absent when the task was withdrawn with its run. */
export type TaskState = (OpenTask & { open: true }) | (OpenTask & { open: false; resolution?: Resolution });

/** A run as the index should show it. A lower `seq` never overwrites a higher. */
export interface RunReport {
  id: string;
  seq: number;
  program: string;
  version: string;
  status: RunStatus;
  trigger?: string;
  startedAt: number;
  endedAt?: number;
  /** The first unhandled failure, as soon as it happens, or why the run is stuck or cancelled. */
  error?: string;
  failure?: { node: string; message: string };
  tags: string[];
  usd: number;
  unpricedCalls: number;
  meta?: Values;
  /** The store's queues in which it may have a place. */
  queues?: string[];
  /** The `wait` of every open task. Absent if the run never had one. */
  openWaits?: number[];
  /** The open tasks that the index may not have yet. */
  newTasks?: OpenTask[];
  /** From a run that relies on the Indexer's alarm: it need not be woken before this, or with null at all. */
  sleepsUntil?: number | null;
  /** The record is being erased: remove the run and its tasks. */
  erased?: true;
  /** The record is being erased, but the run stays in the index for its costs. */
  onlyCostsKept?: true;
}

/** The Indexer objects are named by the numbers below this. */
export const INDEXERS = 4;

export interface IndexerApi {
  /** Resolves once D1 holds the report, and rejects if it could not be written. `urgent` skips the batching delay. */
  report(report: RunReport, urgent: boolean): Promise<void>;
  /** Takes the reports that runs left to their caller. One that comes too late to matter is dropped. */
  passOn(reports: RunReport[]): Promise<void>;
  /** Promises to wake these runs, begun or not, at the time that it gives. */
  watch(runs: string[]): Promise<number>;
  /** Makes the reports that are waiting urgent. */
  hurry(): Promise<void>;
  /** How long it has had a report that is not written, in milliseconds. */
  lag(): Promise<number>;
}

/** A refusal names its cause, in words fit to show. */
export type Outcome = { ok: true } | { ok: false; reason: "unknown" | "conflict" | "invalid"; error: string };

/**
 * The Execution object, addressed by `env.EXECUTION.getByName(runId)`. Reads give undefined for a run that does not
 * exist, and store nothing. Its `fetch` upgrades to a viewer's socket, taking `after`, `full` and `name` from the query,
 * or at `/caller`, before the run starts, to the socket on which its `SocketFrame`s leave.
 */
export interface ExecutionApi {
  /** Resolves once the run is stored. Starting a run that exists changes nothing. */
  start(launch: Launch): Promise<void>;
  /** Starts a run for a caller, or joins the one with that id, and gives its answer. */
  call(launch: Launch, options: CallOptions): Promise<CallOutcome>;
  /** Resolves once the run has ended or parked and the index shows it, or when `timeoutMs` has passed. */
  settled(timeoutMs: number): Promise<void>;
  /** What the run started from, with the secrets that it or `also` names. */
  launch(also?: Value): Promise<Launch | undefined>;
  view(): Promise<RunView | undefined>;
  events(query: EventQuery): Promise<EventPage | undefined>;
  task(wait: number): Promise<TaskState | undefined>;
  /** `answers` must have been checked against the form; null skips. Resolves once the index shows the task closed. */
  answer(wait: number, answers: Values | null, by: string): Promise<Outcome>;
  /** Stores an outside event for a wait on `key`, begun or not. With `keepOne`, none queues behind another. */
  deliver(key: string, value: Value, options?: { keepOne: true }): Promise<Outcome>;
  /** Ends the timer waits of a node early. */
  wake(node: string): Promise<Outcome>;
  cancel(reason: string): Promise<Outcome>;
  /** Continues a failed run. `emit` gives failed firings their outputs, by firing key, instead of running them again. */
  resume(by: string, emit: Record<string, Values>): Promise<Outcome>;
  /** Does what its alarm does, for the Indexer that watches it. */
  ring(): Promise<void>;
  /** After a restore: makes the index show the run as it is stored. False if there is no such run. */
  reindex(): Promise<boolean>;
  /** Deletes an ended run's record, and its place in the index. */
  erase(): Promise<Outcome>;
}
