import { NodeFailure } from "../../catalog/failure.ts";
import { conform, Misfit } from "../../engine/conform.ts";
import type { Effect } from "../../engine/declaration.ts";
import type { Fact } from "../../engine/facts.ts";
import type { Outlet } from "../../engine/graph.ts";
import { LIMITS } from "../../engine/limits.ts";
import type { Firing } from "../../engine/run.ts";
import { own, type Value, type Values } from "../../engine/values.ts";
import type { Env } from "../env.ts";
import { isPassing } from "../retry.ts";
import { runBody } from "./body.ts";
import { BUDGET_WAIT } from "./budget.ts";
import { Concealer } from "./concealer.ts";
import { Context } from "./context.ts";
import { measure, Unfit } from "./measure.ts";
import { type Binding, breach } from "./program.ts";
import type { Recorder } from "./recorder.ts";
import type { Runner } from "./runner.ts";
import { readStream } from "./streams.ts";

const UNKNOWN = "so its outcome is unknown and it was not repeated";
export const INTERRUPTED = `interrupted: the run was cut off while this node was making its effect, ${UNKNOWN}.`;
const PASSING_ATTEMPTS = 3;

/** What a body gets from an `await` that must never return, as its attempt is over. No `catch` can undo it. */
export const never = <T>(): Promise<T> => new Promise(() => {});

/** One run of a node's body. Once it is over, nothing that the body still does is recorded. */
export class Attempt {
  readonly runner: Runner;
  readonly firing: Firing;
  readonly effect: Effect;
  alive = true;
  /** Whether its result must be committed as soon as it arrives. */
  reachedOutside: boolean;
  /** A request that must not be repeated got no answer, whatever the body makes of that. */
  inDoubt = false;
  concealer: Concealer | undefined;
  recorder: Recorder | undefined;

  readonly #binding: Binding | string;
  #size = 0;
  #counted = false;
  #working = 0;
  #blocked: { until: () => boolean; resolve: () => void }[] | undefined;
  #controller: AbortController | undefined;
  #cancelTimeout: (() => void) | undefined;
  #firstRequest: "none" | "queued" | "sent" = "none";

  constructor(runner: Runner, firing: Firing) {
    this.runner = runner;
    this.firing = firing;
    const binding = runner.program.bindings.get(firing.vertex) as Binding | string;
    this.#binding = binding;
    if (typeof binding === "string") this.effect = "pure";
    else this.effect = binding.definition.repeatableWhen?.(firing.inputs) ? "repeatable" : binding.definition.effect;
    this.reachedOutside = this.effect !== "pure";
  }

  /** Records what the commit before the body must hold. False if the firing has ended meanwhile. */
  announce(): boolean {
    const { key, progress } = this.firing;
    if (this.runner.run.firings.get(key) !== this.firing) return false;
    // A body that has used a step or a wait keeps its effects inside steps.
    const used = progress ? Object.keys({ ...progress.steps, ...progress.resolutions }) : [];
    const stepwise = used.some((name) => !name.startsWith(BUDGET_WAIT));
    if (this.effect === "effect" && !stepwise) this.record({ kind: "touch", firing: key });
    return true;
  }

  start(): void {
    if (this.runner.ended) return;
    try {
      const binding = this.#binding;
      if (typeof binding === "string") throw new NodeFailure("mistake", binding);
      const context = new Context(this);
      const inputs = this.#inputs(binding);
      const result = runBody(this, binding, inputs, context);
      const ending =
        result instanceof Promise ? result.then((late) => this.#finish(late, context)) : this.#finish(result, context);
      if (ending) this.#follow(ending);
    } catch (error) {
      this.#fail(error);
    }
  }

  #inputs({ limited, newDefaults }: Binding): Record<string, unknown> {
    const { vertex, inputs } = this.firing;
    for (const [name, declaration] of limited) {
      const fault = breach(name, declaration, own(inputs, name));
      if (fault) throw new NodeFailure("work", fault);
    }
    let given: Record<string, unknown> = newDefaults ? { ...newDefaults, ...inputs } : inputs;
    if (this.isCustom) given = structuredClone(given);
    for (const inlet of vertex.inlets) if (inlet.stream) given = { ...given, [inlet.name]: readStream(this, inlet) };
    return given;
  }

  /** A project's own node gets and gives copies, so that it cannot change what other nodes see. */
  get isCustom(): boolean {
    return this.firing.vertex.member.package === undefined;
  }

  #follow(ending: Promise<void>): void {
    ending.catch((error) => this.#fail(error));
    if (!this.alive) return;
    this.runner.attempts.set(this.firing, this);
    this.#startClock();
    this.#recount();
  }

  #startClock(): void {
    const { timeoutSecs } = this.firing.vertex.member;
    this.#cancelTimeout?.();
    if (timeoutSecs !== undefined)
      this.#cancelTimeout = this.runner.host.after(timeoutSecs * 1000, () => this.#timeOut());
  }

  /** Gives what to call when a request's turn comes. If the first had to wait for that, `_timeout` counts from then. */
  requesting(): (waited: boolean) => void {
    if (this.#firstRequest !== "none") return () => {};
    this.#firstRequest = "queued";
    return (waited) => {
      this.#firstRequest = "sent";
      if (waited && this.alive) this.#startClock();
    };
  }

  #finish(result: unknown, context: Context): Promise<void> | undefined {
    if (!this.alive) return undefined;
    if (result !== undefined && (typeof result !== "object" || result === null || Array.isArray(result))) {
      throw new NodeFailure("mistake", "A node must return an object keyed by output name, or nothing.");
    }
    const outputs: Values = {};
    const streams: [string, AsyncIterable<Value>][] = [];
    for (const port in result) {
      const value = (result as Record<string, unknown>)[port];
      if (value === undefined) continue;
      const outlet = this.outlet(port);
      if (outlet.stream) streams.push([port, value as AsyncIterable<Value>]);
      else if (context.claim(port)) outputs[port] = this.admit(outlet, value);
    }
    const done: Fact = { kind: "done", firing: this.firing.key, outputs };
    if (streams.length) return this.#drain(streams, context).then(() => this.end(done));
    this.end(done);
    return undefined;
  }

  async #drain(streams: [string, AsyncIterable<Value>][], context: Context): Promise<void> {
    await Promise.all(
      streams.map(async ([port, items]) => {
        for await (const item of items) await context.yield(port, item);
      }),
    );
  }

  outlet(port: string): Outlet {
    const { outletsByName, member } = this.firing.vertex;
    const outlet = port === "_error" ? undefined : outletsByName.get(port);
    if (outlet) return outlet;
    const names = member.outputs.map(({ name }) => name).join(", ") || "none";
    throw new NodeFailure("mistake", `"${port}" is not an output of this node. Its outputs: ${names}.`);
  }

  /** A value as it may go on a wire. */
  admit(outlet: Outlet, given: unknown): Value {
    const value = conform(this.storable(given, outlet.name), outlet.type);
    if (value instanceof Misfit) throw new NodeFailure("work", `The output ${value.describe(outlet.name)}.`);
    return value;
  }

  /** A value as it may go in the journal: JSON, within the limits, with no secret in it. */
  storable(given: unknown, name: string): Value {
    try {
      const { value, size } = measure(this.isCustom ? structuredClone(given) : given);
      this.#size += size;
      return this.concealer ? this.concealer.value(value) : value;
    } catch (error) {
      throw error instanceof Unfit ? new NodeFailure("work", `The value of "${name}" ${error.message}.`) : error;
    }
  }

  conceal(secret: Value): void {
    this.concealer ??= new Concealer();
    this.concealer.add(secret);
  }

  /** Text as it may go in the journal. */
  printable(text: string, most: number): string {
    const safe = this.concealer?.text(text) ?? text;
    return safe.length > most ? `${safe.slice(0, most)}…` : safe;
  }

  record(fact: Fact): void {
    if (!this.alive || this.runner.run.firings.get(this.firing.key) !== this.firing) return;
    this.runner.record(fact, this.#size);
    this.#size = 0;
  }

  /** Records how the attempt ended. */
  end(fact: Fact): void {
    if (!this.alive) return;
    this.recorder?.save();
    if (fact.kind === "done") this.runner.cleanups.completed(fact.firing);
    this.record(fact);
    if (this.reachedOutside || fact.kind === "wait" || this.runner.cleanups.areOwed) this.runner.commitSoon();
    this.#leave();
  }

  #fail(thrown: unknown): void {
    const { key, touched, vertex } = this.firing;
    const failure = thrown instanceof NodeFailure ? thrown : undefined;
    const kind = failure?.kind ?? (isPassing(thrown) ? "passing" : "work");
    const cause = this.inDoubt && kind !== "mistake" ? "interrupted" : kind;
    let message = thrown instanceof Error ? thrown.message || thrown.name : String(thrown);
    if (cause === "interrupted" && !message.startsWith("interrupted")) message = `interrupted: ${message}`;
    const attempts =
      vertex.member.retry ?? (cause === "passing" && !touched && this.effect !== "effect" ? PASSING_ATTEMPTS : 1);
    const error = this.printable(message, LIMITS.errorChars);
    // First, so that a call which is cut short can still record its cost.
    this.#controller?.abort();
    this.end({ kind: "fail", firing: key, error, cause, attempts, retryAfterMs: failure?.retryAfterMs });
  }

  #timeOut(): void {
    if (this.#firstRequest === "queued") return;
    const message = `it timed out after ${this.firing.vertex.member.timeoutSecs} s`;
    if (this.firing.touched)
      this.#fail(new NodeFailure("interrupted", `${message} while making its effect, ${UNKNOWN}.`));
    else this.#fail(new NodeFailure("work", `The attempt failed: ${message}.`));
  }

  /** Aborts its signal, though it is not over yet. */
  hangUp(): void {
    this.#controller?.abort();
  }

  abort(): void {
    this.#leave();
    this.#controller?.abort();
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  #leave(): void {
    this.alive = false;
    this.#cancelTimeout?.();
    if (this.runner.attempts.get(this.firing) === this) this.runner.attempts.delete(this.firing);
    this.#recount();
  }

  /** Waits for something that only another node can bring about. A run in which all wait like this parks or is stuck. */
  block(until: () => boolean): Promise<void> {
    if (!this.alive) return never();
    if (until()) return Promise.resolve();
    return new Promise((resolve) => {
      this.#blocked ??= [];
      this.#blocked.push({ until, resolve });
      this.#recount();
    });
  }

  nudge(): void {
    if (!this.alive || !this.#blocked?.length) return;
    this.#blocked = this.#blocked.filter(({ until, resolve }) => {
      const met = until();
      if (met) resolve();
      return !met;
    });
    this.#recount();
  }

  /** Keeps the run awake for the length of some work, even if the body is blocked as well. */
  async during<T>(work: () => T | Promise<T>): Promise<T> {
    this.#working++;
    this.#recount();
    try {
      return await work();
    } finally {
      this.#working--;
      this.#recount();
    }
  }

  /** Calls another of the project's objects, once the journal is committed. The call must be safe to make twice. */
  reach<T>(call: (bindings: Env) => Promise<T>): Promise<T> {
    return this.during(async () => {
      const { runner } = this;
      this.reachedOutside = true;
      if (runner.journal.pendingFacts) await runner.committed();
      return this.alive && !runner.ended ? call(runner.host.bindings) : never();
    });
  }

  #recount(): void {
    const followed = this.alive && this.runner.attempts.get(this.firing) === this;
    const active = followed && (!this.#blocked?.length || this.#working > 0 || this.#cancelTimeout !== undefined);
    if (active === this.#counted) return;
    this.#counted = active;
    this.runner.active += active ? 1 : -1;
    if (!active) this.runner.pumpSoon();
  }
}
