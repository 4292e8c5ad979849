import { LIMITS } from "../../engine/limits.ts";
import type { LogLevel } from "../../engine/trace.ts";
import { NodeFailure } from "../failure.ts";
import type { Image } from "./image.ts";
import { megabytes, SCRIPT_LIMITS } from "./limits.ts";
import { Machine, type Supervisor } from "./machine.ts";
import { type Order, sizeOf } from "./operations.ts";
import { serve } from "./services.ts";

/** A deployed Worker's clock stands still while it computes, so there time is estimated from the work done. */
const MS_PER_STEP = 0.00003;
const MS_PER_SERVICE = 0.01;

export type Outcome =
  | { kind: "return"; value: unknown }
  /** `operation` is the one whose failure the script let escape. */
  | { kind: "throw"; message: string; stack: string; operation: number | undefined };

/** Thrown through a computation that has used up its slice and cannot pause. */
export class SliceSpent extends Error {}

/**
 * One stretch of a script's computing, from a message until it has nothing left to do. What it asks of the outside
 * is only noted here, so a turn can be thrown away and taken again.
 */
export class Turn implements Supervisor {
  readonly logs: [message: string, level: LogLevel][] = [];
  readonly orders: Order[] = [];
  outcome: Outcome | undefined;
  readonly #allowedMs: number;
  readonly #sliceMs: number;
  readonly #pause: (() => Promise<void>) | undefined;
  #earlierSlicesMs = 0;
  #sliceStart = Date.now();
  #estimatedMs = 0;
  /** The long outputs, which come in pieces ahead of the result. */
  #texts: Record<string, string> | undefined;
  #keptBytes = 0;

  constructor(allowedMs: number, sliceMs: number, pause?: () => Promise<void>) {
    this.#allowedMs = allowedMs;
    this.#sliceMs = sliceMs;
    this.#pause = pause;
  }

  get spentMs(): number {
    return this.#earlierSlicesMs + (Date.now() - this.#sliceStart || this.#estimatedMs);
  }

  poll(steps: number): Promise<void> | undefined {
    this.#estimatedMs += steps * MS_PER_STEP;
    const spent = this.spentMs;
    if (spent > this.#allowedMs) {
      throw new NodeFailure("work", "The script computed for too long and was stopped. `_timeout` sets the limit.");
    }
    if (spent - this.#earlierSlicesMs < this.#sliceMs) return undefined;
    if (!this.#pause) throw new SliceSpent();
    return this.#pause().then(() => {
      this.#earlierSlicesMs = spent;
      this.#sliceStart = Date.now();
      this.#estimatedMs = 0;
    });
  }

  answer(message: unknown[]): unknown {
    const [kind, first, second, third] = message;
    switch (kind) {
      case "return":
        this.outcome ??= { kind, value: this.#texts ? { ...(first as object), ...this.#texts } : first };
        return undefined;
      case "piece":
        this.#keep(String(second).length);
        this.#texts ??= Object.create(null) as Record<string, string>;
        this.#texts[first as string] = (this.#texts[first as string] ?? "") + second;
        return undefined;
      case "throw":
        this.outcome ??= { kind, message: String(first), stack: String(second), operation: third as number };
        return undefined;
      case "log":
        this.#log(String(first), second as LogLevel);
        return undefined;
      case "order":
        this.#keep(sizeOf(first as Order));
        this.orders.push(first as Order);
        return undefined;
      default:
        this.#estimatedMs += MS_PER_SERVICE;
        return serve(message);
    }
  }

  /** What is noted here lies outside the machine's memory, so it needs a limit of its own. */
  #keep(bytes: number): void {
    this.#keptBytes += bytes;
    if (this.#keptBytes <= SCRIPT_LIMITS.transferBytes) return;
    throw new NodeFailure("work", `The script sent out more than ${megabytes(SCRIPT_LIMITS.transferBytes)} at once.`);
  }

  /** Keeps a little more than the run will, so that it is the run that conceals secrets and says what was cut. */
  #log(line: string, level: LogLevel): void {
    if (this.logs.length > LIMITS.logLinesPerAttempt) return;
    const room = LIMITS.logLineChars * 1.5;
    // A slice alone would keep the whole string alive.
    this.logs.push([line.length > room ? structuredClone(line.slice(0, room)) : line, level]);
  }
}

let shared: Machine | undefined;

/** Does synchronous work on the one machine that all short turns share. */
export function onSharedMachine<T>(image: Image, turn: Turn, work: (machine: Machine) => T): T {
  shared ??= new Machine();
  const machine = shared;
  try {
    machine.load(image, turn);
    return work(machine);
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) shared = undefined;
    throw asFailure(error);
  } finally {
    machine.unload();
  }
}

/** Explains what the platform threw through a computation. */
export function asFailure(error: unknown): unknown {
  const overflowed = error instanceof RangeError && error.message.includes("call stack");
  return overflowed ? new NodeFailure("work", "The script overflowed its stack: it recursed too deeply.") : error;
}
