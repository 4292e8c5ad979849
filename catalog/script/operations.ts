import { Buffer, isAscii } from "node:buffer";
import { LIMITS } from "../../engine/limits.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import { isShort } from "../short-body.ts";
import { megabytes, SCRIPT_LIMITS } from "./limits.ts";
import { describeError } from "./services.ts";

interface OutgoingRequest {
  url: string;
  method: string;
  headers: [string, string][];
  body: string | Uint8Array | undefined;
  /** The body's content type, unless the headers give one. */
  type?: string;
  redirect: string | undefined;
}

/** Something that a script asks for and does not get at once. The script numbers them. */
export type Order =
  | { kind: "timer"; id: number; ms: number }
  | { kind: "request"; id: number; request: OutgoingRequest }
  | { kind: "body"; id: number; of: number; as: "text" | "bytes" }
  | { kind: "cancel"; id: number };

/** Roughly the memory that an order takes. */
export function sizeOf(order: Order): number {
  if (order.kind !== "request") return 100;
  const { url, headers, body } = order.request;
  return 100 + url.length + headers.join().length + (body?.length ?? 0);
}

type Reply = [id: number, value: unknown, error?: unknown];

/** The timers and requests of one firing. */
export class Operations {
  readonly #host: Pick<NodeContext, "fetch" | "signal">;
  readonly #pending = new Set<number>();
  readonly #timers = new Map<number, ReturnType<typeof setTimeout>>();
  /** Requests whose body has not been read to its end. */
  readonly #requests = new Map<number, { abort: AbortController; response: Promise<Response> }>();
  readonly #failures = new Map<number | undefined, NodeFailure>();
  readonly #replies: Reply[] = [];
  #receivingBytes = 0;
  #wake = (): void => {};
  readonly #onAbort = (): void => this.#wake();

  constructor(host: Pick<NodeContext, "fetch" | "signal">) {
    this.#host = host;
    host.signal.addEventListener("abort", this.#onAbort);
  }

  carryOut(orders: readonly Order[]): void {
    for (const { kind, id } of orders) {
      if (kind === "cancel") this.#pending.delete(id);
      else this.#pending.add(id);
    }
    if (this.#pending.size > SCRIPT_LIMITS.operations) {
      throw new NodeFailure("work", `The script has over ${SCRIPT_LIMITS.operations} timers and requests under way.`);
    }
    for (const order of orders) {
      if (order.kind === "cancel") this.#cancel(order.id);
      else if (this.#pending.has(order.id)) this.#begin(order);
    }
  }

  /** The next message for the script. */
  async next(): Promise<Reply> {
    while (this.#replies.length === 0) {
      if (this.#pending.size === 0) {
        throw new NodeFailure("work", "The script awaits a promise that nothing is left to settle.");
      }
      await this.#change();
    }
    return this.#replies.shift() as Reply;
  }

  async requestsAnswered(): Promise<void> {
    for (const id of this.#requests.keys()) {
      while (this.#pending.has(id)) await this.#change();
    }
  }

  failure(id: number | undefined): NodeFailure | undefined {
    return this.#failures.get(id);
  }

  close(): void {
    this.#host.signal.removeEventListener("abort", this.#onAbort);
    for (const id of [...this.#timers.keys(), ...this.#requests.keys()]) this.#cancel(id);
  }

  async #change(): Promise<void> {
    this.#host.signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
    });
    this.#host.signal.throwIfAborted();
  }

  #begin(order: Exclude<Order, { kind: "cancel" }>): void {
    const { id } = order;
    if (order.kind === "timer") {
      const ring = (): void => {
        this.#timers.delete(id);
        this.#reply([id, undefined]);
      };
      this.#timers.set(id, setTimeout(ring, order.ms));
      return;
    }
    const work = order.kind === "request" ? this.#send(id, order.request) : this.#read(order.of, order.as);
    work.then(
      (value) => this.#reply([id, value]),
      (error) => {
        if (error instanceof NodeFailure) this.#failures.set(id, error);
        this.#reply([id, undefined, describeError(error)]);
      },
    );
  }

  #reply(reply: Reply): void {
    if (!this.#pending.delete(reply[0])) return;
    this.#replies.push(reply);
    this.#wake();
  }

  #cancel(id: number): void {
    clearTimeout(this.#timers.get(id));
    this.#timers.delete(id);
    this.#requests.get(id)?.abort.abort();
    this.#requests.delete(id);
  }

  async #send(id: number, { url, method, headers, body, type, redirect }: OutgoingRequest): Promise<unknown> {
    const abort = new AbortController();
    // The options are named one by one, so that a script cannot claim that its address is trusted.
    const options = { method, headers: new Headers(headers), body, redirect, signal: abort.signal };
    if (type && !options.headers.has("content-type")) options.headers.set("content-type", type);
    const response = this.#host.fetch(url, options);
    this.#requests.set(id, { abort, response });
    const answer = await response;
    const { status, statusText, redirected } = answer;
    const head = {
      status,
      statusText,
      redirected,
      url: answer.url || url,
      headers: JSON.stringify([...answer.headers]),
    };
    if (!isShort(answer)) return head;
    // The body goes with the head, which saves the script a turn. A failure to read it waits until the script asks.
    const bytes = answer.arrayBuffer();
    try {
      const body = Buffer.from(await bytes);
      this.#requests.delete(id);
      return { ...head, body: isAscii(body) ? body.toString() : body };
    } catch {
      this.#requests.set(id, { abort, response: bytes as Promise<never> });
      return head;
    }
  }

  async #read(id: number, as: "text" | "bytes"): Promise<string | Uint8Array> {
    const response = await this.#requests.get(id)?.response;
    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      for await (const chunk of response?.body ?? []) {
        size += chunk.length;
        this.#receivingBytes += chunk.length;
        if (size > LIMITS.valueBytes) throw tooLarge("The response is", LIMITS.valueBytes);
        if (this.#receivingBytes > SCRIPT_LIMITS.transferBytes) {
          throw tooLarge("The responses being read at once are", SCRIPT_LIMITS.transferBytes);
        }
        chunks.push(chunk);
      }
    } finally {
      this.#receivingBytes -= size;
    }
    this.#requests.delete(id);
    const bytes = Buffer.concat(chunks);
    return as === "text" ? new TextDecoder().decode(bytes) : bytes;
  }
}

function tooLarge(subject: string, limit: number): NodeFailure {
  return new NodeFailure("work", `${subject} larger than ${megabytes(limit)}.`);
}
