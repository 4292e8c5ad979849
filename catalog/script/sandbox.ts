import type { Value } from "../../engine/values.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import type { Image } from "./image.ts";
import { megabytes, SCRIPT_LIMITS } from "./limits.ts";
import { Machine, Outgrown } from "./machine.ts";
import { Operations } from "./operations.ts";
import { jspi } from "./quickjs.ts";
import { Quota, sleep } from "./quota.ts";
import { lineIn, type Script } from "./script.ts";
import { asFailure, type Outcome, onSharedMachine, SliceSpent, Turn } from "./turn.ts";

/** How long a turn may hold up the isolate before it is taken again on a machine that can pause. */
const SHORT_TURN_MS = 50;
const SLICE_MS = 20;

/**
 * What short turns have computed while the clock stood still, as a deployed Worker's does. The runner cannot tell that
 * a loop of them is keeping out other events, and with those the renewal of its CPU time.
 */
const unbroken = { at: 0, ms: 0 };
const MOST_UNBROKEN_MS = 200;

const longTurns = /* @__PURE__ */ new Quota(SCRIPT_LIMITS.longTurns, 5000);
const waitingImages = /* @__PURE__ */ new Quota(SCRIPT_LIMITS.waitingBytes / 2, 120_000);

export type ScriptHost = Pick<NodeContext, "runId" | "fetch" | "log" | "signal">;

/**
 * Calls a script with one value for each parameter. Gives what it returned, unchecked: at once, unless it waited for
 * a timer or a request, or computed for long. Then it gives a promise.
 */
export function runScript(
  script: Script,
  values: readonly Value[],
  host: ScriptHost,
  computeSecs: number = SCRIPT_LIMITS.computeSecs,
): unknown {
  const firing = new Firing(script, host, computeSecs * 1000);
  const now = Date.now();
  if (unbroken.at !== now) Object.assign(unbroken, { at: now, ms: 0 });
  if (unbroken.ms < MOST_UNBROKEN_MS) return firing.start([0, values]);
  return sleep(0).then(() => {
    unbroken.ms = 0;
    host.signal.throwIfAborted();
    return firing.start([0, values]);
  });
}

interface Taken {
  turn: Turn;
  /** The script's memory, unless it has ended. */
  image: Image | undefined;
}

class Firing {
  readonly #script: Script;
  readonly #host: ScriptHost;
  #allowedMs: number;
  /** The latest turn. No variable of a waiting function holds it, so that dropping it here frees its image. */
  #last: Taken | undefined;

  constructor(script: Script, host: ScriptHost, allowedMs: number) {
    this.#script = script;
    this.#host = host;
    this.#allowedMs = allowedMs;
  }

  start(message: unknown[]): unknown {
    this.#last = this.#shortTurn(this.#script.image, message);
    const turn = this.#last?.turn;
    if (!turn?.outcome || turn.orders.length > 0) return this.#carryOn(message);
    this.#log(turn);
    return this.#conclude(turn.outcome);
  }

  async #carryOn(first: unknown[]): Promise<unknown> {
    const { signal } = this.#host;
    const holder = Symbol();
    const operations = new Operations(this.#host);
    try {
      this.#last ??= await this.#longTurn(this.#script.image, first);
      const bytes = this.#last.image?.bytes;
      if (bytes && !waitingImages.tryTake(holder, bytes)) {
        // Nothing has left the script yet, so it can wait for room without a memory and then begin again.
        this.#last = undefined;
        await waitingImages.take(holder, bytes, signal);
        this.#last = await this.#turn(this.#script.image, first);
      }
      for (;;) {
        signal.throwIfAborted();
        const { turn, image } = this.#last;
        this.#log(turn);
        if (turn.outcome?.kind === "throw") return this.#conclude(turn.outcome, operations);
        if (image) this.#hold(holder, image);
        operations.carryOut(turn.orders);
        if (!image) {
          // A request that the script did not await is still sent.
          await operations.requestsAnswered();
          return this.#conclude(turn.outcome as Outcome);
        }
        this.#last = await this.#turn(image, await operations.next());
      }
    } finally {
      waitingImages.release(holder);
      operations.close();
    }
  }

  #turn(image: Image, message: unknown[]): Taken | Promise<Taken> {
    return this.#shortTurn(image, message) ?? this.#longTurn(image, message);
  }

  /** Gives nothing if the turn proves to be a long one. */
  #shortTurn(image: Image, message: unknown[]): Taken | undefined {
    const script = this.#script;
    if (script.slowIn === this.#host.runId) return undefined;
    const turn = new Turn(this.#allowedMs, jspi.Suspending ? SHORT_TURN_MS : Infinity);
    try {
      return onSharedMachine(image, turn, (machine) => {
        machine.deliver(script.receiver, message);
        return this.#taken(turn, machine);
      });
    } catch (error) {
      if (error instanceof SliceSpent) script.slowIn = this.#host.runId;
      if (error instanceof SliceSpent || error instanceof Outgrown) return undefined;
      this.#log(turn);
      throw error;
    } finally {
      unbroken.ms += turn.spentMs;
    }
  }

  async #longTurn(image: Image, message: unknown[], places = 1): Promise<Taken> {
    const { signal } = this.#host;
    const holder = Symbol();
    await longTurns.take(holder, places, signal);
    const turn = new Turn(this.#allowedMs, jspi.Suspending ? SLICE_MS : Infinity, async () => {
      this.#log(turn);
      longTurns.hold(holder, places);
      await sleep(0);
      signal.throwIfAborted();
    });
    const mayGrowTo = (bytes: number): boolean => {
      places = Math.max(places, Math.ceil((bytes / SCRIPT_LIMITS.memoryBytes) * SCRIPT_LIMITS.longTurns));
      return longTurns.tryTake(holder, places);
    };
    try {
      const machine = new Machine({ pausable: true, mayGrowTo });
      machine.load(image, turn);
      if (jspi.Suspending) await machine.deliverWithPauses(this.#script.receiver, message);
      else machine.deliver(this.#script.receiver, message);
      if (turn.spentMs < SLICE_MS) this.#script.slowIn = undefined;
      return this.#taken(turn, machine);
    } catch (error) {
      if (error instanceof Outgrown) return this.#longTurn(image, message, places);
      this.#log(turn);
      throw asFailure(error);
    } finally {
      longTurns.release(holder);
    }
  }

  #taken(turn: Turn, machine: Machine): Taken {
    if (turn.outcome) return { turn, image: undefined };
    const image = machine.save(this.#script.image.base);
    this.#allowedMs -= turn.spentMs;
    return { turn, image };
  }

  #hold(holder: symbol, { bytes }: Image): void {
    const { waitingBytes } = SCRIPT_LIMITS;
    if (waitingImages.hold(holder, bytes) <= waitingBytes) return;
    throw new NodeFailure(
      bytes > waitingBytes ? "work" : "passing",
      `The script ran out of memory: scripts that are waiting may hold ${megabytes(waitingBytes)} between them.`,
    );
  }

  #log({ logs }: Turn): void {
    for (const [line, level] of logs.splice(0)) this.#host.log(line, level);
  }

  #conclude(outcome: Outcome, operations?: Operations): unknown {
    if (outcome.kind === "return") return outcome.value;
    const cause = operations?.failure(outcome.operation);
    const message = (cause ?? outcome).message + lineIn(outcome.stack, this.#script.body);
    throw new NodeFailure(cause?.kind ?? "work", message, cause?.retryAfterMs);
  }
}
