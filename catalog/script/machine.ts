import { Buffer } from "node:buffer";
import { NodeFailure } from "../failure.ts";
import { decode, encode } from "./codec.ts";
import { HEAP_START, type Image, loadImage, STACK_BYTES, saveImage } from "./image.ts";
import { megabytes, SCRIPT_LIMITS } from "./limits.ts";
import {
  BUFFER_BYTES_AT,
  EXCEPTION_TAG,
  FULL_COUNTDOWN,
  HEAP_END_AT,
  instantiate,
  jspi,
  MIN_PAGES,
  OBJECT_DATA_AT,
  PAGE_BYTES,
  POLL_COUNTDOWN_AT,
  type Pointer,
  type QuickJs,
  RANDOM_STATE_AT,
} from "./quickjs.ts";

/** Branches and calls between polls. Fewer than QuickJS's own, since any of them may be a slow built-in. */
const POLL_STEPS = 1000;

/** The code outside, as the running script meets it. Either method may throw, which abandons the computation. */
export interface Supervisor {
  answer(message: unknown[]): unknown;
  /** Told how many steps have run since the last call. On a pausable machine it may return a promise to wait for. */
  poll(steps: number): Promise<void> | undefined;
}

/** Thrown through a computation that needs more memory than its machine may take just now. */
export class Outgrown extends Error {}

/** Addresses that are the same in every image made from one boot. */
export interface Realm {
  runtime: Pointer;
  context: Pointer;
  /** Room for a call's arguments. */
  slots: Pointer;
}

/** An instance of QuickJS. It keeps nothing between uses: each begins by loading an image over its memory. */
export class Machine {
  readonly #memory = new WebAssembly.Memory({ initial: MIN_PAGES, maximum: SCRIPT_LIMITS.memoryBytes / PAGE_BYTES });
  readonly #js: QuickJs;
  readonly #mayGrowTo: (bytes: number) => boolean;
  #bytes = Buffer.from(this.#memory.buffer);
  #words = new Int32Array(this.#memory.buffer);
  #realm: Realm = { runtime: 0, context: 0, slots: 0 };
  #supervisor: Supervisor | undefined;

  /** Memory cannot shrink, so a machine keeps its first size unless `mayGrowTo` agrees. */
  constructor({ pausable = false, mayGrowTo = (_bytes: number): boolean => false } = {}) {
    this.#mayGrowTo = mayGrowTo;
    const poll = (): unknown => this.#poll();
    this.#js = instantiate(this.#memory, {
      grow: (bytes) => this.#grow(bytes),
      callHost: (argument) => this.#callHost(argument),
      poll: pausable && jspi.Suspending ? new jspi.Suspending(poll) : poll,
    });
  }

  /** Starts QuickJS on a new machine, and gives the guest's function for calling the host. */
  boot(): Pointer {
    const js = this.#js;
    js.setStackPointer(HEAP_START);
    this.#words[HEAP_END_AT / 4] = HEAP_START;
    js.initialize();
    const runtime = js.newRuntime();
    js.setMaxStackSize(runtime, STACK_BYTES - 32_768);
    js.enableInterrupts(runtime);
    this.#realm = { runtime, context: js.newContext(runtime, 0), slots: js.malloc(8) };
    return js.newFunction(this.#realm.context, this.#text("host"), 1, 0, 1);
  }

  load(image: Image, supervisor: Supervisor): void {
    if (image.end > this.#bytes.length) this.#grow(image.end);
    loadImage(image, this.#words);
    this.#realm = image.realm;
    this.#supervisor = supervisor;
    this.#js.setStackPointer(HEAP_START);
    const { context } = image.realm;
    this.#words[(context + RANDOM_STATE_AT) / 4] = Math.random() * 2 ** 32;
    this.#words[(context + RANDOM_STATE_AT) / 4 + 1] = Math.random() * 2 ** 32;
    this.#words[(context + POLL_COUNTDOWN_AT) / 4] = POLL_STEPS;
  }

  /** Lets go of the supervisor, and so of the run behind it. */
  unload(): void {
    this.#supervisor = undefined;
  }

  /** The memory as it is now, stored as its differences from `base` if one is given. */
  save(base?: Image): Image {
    return saveImage(this.#words, this.#realm, base);
  }

  /** Gives the value of the source's last expression, or throws a `SyntaxError` whose cause is the guest's stack. */
  evaluate(source: string, file: string): Pointer {
    const js = this.#js;
    const { context } = this.#realm;
    const value = js.evaluate(context, this.#text(source), Buffer.byteLength(source), this.#text(file), 0, 0);
    const error = js.resolveException(context, value);
    if (!error) return value;
    const start = js.dump(context, error);
    const dumped = this.#bytes.toString("utf8", start, this.#bytes.indexOf(0, start));
    const { message, stack } = JSON.parse(dumped);
    throw new SyntaxError(message, { cause: stack });
  }

  call(callee: Pointer, argument: Pointer): Pointer {
    return this.#call(this.#js.call, callee, argument);
  }

  /** Hands a guest function a message, then runs every promise job that follows from it. */
  deliver(receiver: Pointer, message: unknown): void {
    const argument = this.#write(message);
    this.#call(this.#js.call, receiver, argument);
    this.#runJobs(this.#js.runJobs, argument);
  }

  /** The same, on a pausable machine. */
  async deliverWithPauses(receiver: Pointer, message: unknown): Promise<void> {
    const argument = this.#write(message);
    await this.#call(jspi.promising(this.#js.call), receiver, argument);
    await this.#runJobs(jspi.promising(this.#js.runJobs), argument);
  }

  #call<T>(call: (...args: number[]) => T, callee: Pointer, argument: Pointer): T {
    const { context, slots } = this.#realm;
    this.#words[slots / 4] = argument;
    return call(context, callee, this.#js.getUndefined(), 1, slots);
  }

  #runJobs<T>(runJobs: (...args: number[]) => T, spent: Pointer): T {
    const { runtime, context, slots } = this.#realm;
    this.#js.freeValue(context, spent);
    return runJobs(runtime, -1, slots);
  }

  #callHost(argument: Pointer): Pointer {
    const js = this.#js;
    const { context } = this.#realm;
    const encoded = js.encode(context, argument);
    // Returning the exception throws it in the guest. A value's second word is its tag.
    if (this.#words[encoded / 4 + 1] === EXCEPTION_TAG) return encoded;
    const message = decode(this.#bytes, this.#contents(encoded)) as unknown[];
    js.freeValue(context, encoded);
    const answer = this.#supervisor?.answer(message);
    return answer === undefined ? 0 : this.#write(answer);
  }

  /** The address of an ArrayBuffer's bytes. QuickJS's accessor would copy them. */
  #contents(buffer: Pointer): Pointer {
    const follow = (address: Pointer): Pointer => this.#words[address / 4] as Pointer;
    return follow(follow(follow(buffer) + OBJECT_DATA_AT) + BUFFER_BYTES_AT);
  }

  #poll(): unknown {
    const at = (this.#realm.context + POLL_COUNTDOWN_AT) / 4;
    // Regular expressions keep a countdown of their own.
    const steps = this.#words[at] === FULL_COUNTDOWN ? POLL_STEPS : FULL_COUNTDOWN;
    this.#words[at] = POLL_STEPS;
    return this.#supervisor?.poll(steps);
  }

  #write(value: unknown): Pointer {
    const js = this.#js;
    const { context } = this.#realm;
    const [head, body] = encode(value);
    const length = head.length + body.length;
    const start = js.malloc(length);
    this.#bytes.set(head, start);
    this.#bytes.set(body, start + head.length);
    const buffer = js.newArrayBuffer(context, start, length);
    const decoded = js.decode(context, buffer);
    js.freeValue(context, buffer);
    return decoded;
  }

  #text(text: string): Pointer {
    const start = this.#js.malloc(Buffer.byteLength(text) + 1);
    this.#bytes.write(`${text}\0`, start);
    return start;
  }

  #grow(bytes: number): void {
    const { memoryBytes } = SCRIPT_LIMITS;
    if (bytes > memoryBytes) {
      throw new NodeFailure("work", `The script ran out of memory: it may use ${megabytes(memoryBytes)}.`);
    }
    const wanted = Math.min(Math.max(bytes, this.#bytes.length * 1.2), memoryBytes);
    if (!this.#mayGrowTo(wanted)) throw new Outgrown();
    this.#memory.grow(Math.ceil((wanted - this.#bytes.length) / PAGE_BYTES));
    this.#bytes = Buffer.from(this.#memory.buffer);
    this.#words = new Int32Array(this.#memory.buffer);
  }
}
