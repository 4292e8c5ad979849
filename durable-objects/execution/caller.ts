import type { Caller } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import type { NodeVertex } from "../../engine/graph.ts";
import { writtenValue } from "../../engine/plan.ts";
import type { CallerResponse } from "../../engine/trace.ts";
import type { Values } from "../../engine/values.ts";
import type { CallOptions, CallOutcome } from "../../protocol/execution.ts";
import type { Attempt } from "./attempt.ts";
import { SocketLine } from "./caller-socket.ts";
import { Outbox } from "./outbox.ts";
import type { Runner } from "./runner.ts";

/** How near a timer must be for a caller to be kept waiting through it, with and without a person to wait for too. */
const HOLD_BESIDE_PERSON_MS = 10_000;
const HOLD_MS = 300_000;

type Waiter = { options: CallOptions; answer: (outcome: CallOutcome) => void };

/** The line to whoever started the run by calling it. They hear only what has been committed. */
export class CallerLine {
  readonly #runner: Runner;
  #waiters: Waiter[] = [];
  #outbox: Outbox | undefined;
  #socket: SocketLine | undefined;
  #cancelSession: (() => void) | undefined;

  constructor(runner: Runner) {
    this.#runner = runner;
  }

  outcome(options: CallOptions): Promise<CallOutcome> {
    const runner = this.#runner;
    if (!options.awaitAnswer || runner.run.ledger.response) runner.commitSoon();
    else runner.pumpSoon();
    return new Promise((resolve) => {
      const waiter: Waiter = { options, answer: resolve };
      this.#waiters.push(waiter);
      if (options.maxSessionMs === undefined) return;
      let streamed = false;
      const cancel = runner.host.after(options.maxSessionMs, async () => {
        await runner.committed();
        this.#waiters = this.#waiters.filter((other) => other !== waiter);
        resolve({ kind: "timeout" });
        if (streamed) this.#endStream(true);
      });
      waiter.answer = (outcome) => {
        streamed = outcome.kind === "response" && outcome.stream !== undefined;
        if (streamed) this.#cancelSession = cancel;
        else cancel();
        resolve(outcome);
      };
    });
  }

  /** Called after each commit. */
  flush(): void {
    this.#socketLine()?.flush();
    if (this.#waiters.length) {
      this.#waiters = this.#waiters.filter(({ options, answer }) => {
        const outcome = this.#outcomeFor(options);
        if (outcome) answer(outcome);
        return !outcome;
      });
    }
    if (!this.#outbox) return;
    const { ledger, firings } = this.#runner.run;
    this.#outbox.release();
    const abandoned = ledger.failure !== undefined && !firings.has(ledger.responder as string);
    if (ledger.hungUp || ledger.status === "completed") this.#endStream(false);
    else if (abandoned || this.#runner.ended) this.#endStream(true);
  }

  #socketLine(): SocketLine | undefined {
    if (this.#runner.run.ledger.start.meta?.socket) this.#socket ??= new SocketLine(this.#runner);
    return this.#socket;
  }

  #endStream(failed: boolean): void {
    const { response, start } = this.#runner.run.ledger;
    this.#outbox?.end(failed ? failureChunk(response?.headers["content-type"] ?? "", start.id) : undefined);
    this.#outbox = undefined;
    this.#cancelSession?.();
  }

  #outcomeFor({ awaitAnswer, maxSessionMs }: CallOptions): CallOutcome | undefined {
    const { run, host, ended } = this.#runner;
    const { response, status, resting } = run.ledger;
    if (!awaitAnswer) return { kind: "accepted" };
    if (response?.body !== undefined) return { kind: "response", response };
    if (response) {
      // A streamed body is not kept, so only one caller can have it.
      const stream = this.#outbox?.claim();
      return stream ? { kind: "response", response, stream } : { kind: "accepted" };
    }
    if (ended) return { kind: "unanswered", status };
    if (!resting) return undefined;
    const signals = Array.from(run.waits.values(), ({ signal }) => signal);
    if (signals.some((signal) => "holdsCaller" in signal)) return undefined;
    const outside = signals.some(({ kind }) => kind !== "timer");
    const horizon = host.now() + (outside ? HOLD_BESIDE_PERSON_MS : maxSessionMs ? Number.POSITIVE_INFINITY : HOLD_MS);
    return signals.some((signal) => signal.kind === "timer" && signal.until <= horizon)
      ? undefined
      : { kind: "accepted" };
  }

  /** `ctx.caller`. */
  for(attempt: Attempt): Caller | undefined {
    const runner = this.#runner;
    const { ledger, graph } = runner.run;
    const { trigger } = ledger.start;
    if (!trigger) return undefined;
    const { member } = graph.byId.get(trigger.node) as NodeVertex;
    const settings = trigger.inputs ?? writtenInputs(member);
    const { key } = attempt.firing;
    const outbox = (): Outbox | undefined => this.#outbox;
    let responded = false;
    return {
      trigger: member,
      settings,
      socket: this.#socketLine()?.for(attempt),
      get hasHead(): boolean {
        return responded || (ledger.responder !== undefined && ledger.responder !== key);
      },
      get isConnected(): boolean {
        return outbox()?.isOpen === true;
      },
      respond: (given) => {
        if (responded || (ledger.responder ?? key) !== key) {
          throw new NodeFailure("mistake", `The caller has had its answer from "${ledger.responder}" already.`);
        }
        responded = true;
        if (ledger.responder === key) return;
        const response = attempt.storable(given, "the response") as CallerResponse;
        attempt.record({ kind: "respond", firing: key, response });
        if (response.body === undefined) this.#outbox = new Outbox(settings.whenCallerIsSlow);
        runner.commitSoon();
      },
      write: async (chunk) => {
        const safe = typeof chunk === "string" ? (attempt.concealer?.text(chunk) ?? chunk) : chunk;
        const added = attempt.alive ? this.#outbox?.add(safe) : undefined;
        if (this.#outbox) runner.commitPaced();
        await added;
      },
      close: () => {
        if (!ledger.response || ledger.response.body !== undefined || ledger.hungUp) return;
        attempt.record({ kind: "hang_up" });
        runner.commitSoon();
      },
    };
  }
}

const settingsOf = new WeakMap<NodeVertex["member"], Values>();

function writtenInputs(node: NodeVertex["member"]): Values {
  const entries = (): [string, unknown][] => node.inputs.map(({ name }) => [name, writtenValue(node, name)]);
  const settings =
    settingsOf.get(node) ?? (Object.fromEntries(entries().filter(([, value]) => value !== undefined)) as Values);
  settingsOf.set(node, settings);
  return settings;
}

/** Tells a caller who is midway through a body that it will not be finished, in that body's own format. */
function failureChunk(contentType: string, runId: string): string {
  const error = JSON.stringify({ error: "Something went wrong", runId });
  if (contentType.startsWith("text/event-stream")) return `event: error\ndata: ${error}\n\n`;
  return contentType.startsWith("application/x-ndjson") ? `${error}\n` : `\n[error] ${error}\n`;
}
