import { isUtf8 } from "node:buffer";
import type { FetchOptions } from "../../catalog/context.ts";
import { isShort } from "../../catalog/short-body.ts";
import { swapped } from "../../engine/pieces/params.ts";
import type { Exchange, Tape, TapedBody } from "../../engine/pieces/tape.ts";
import type { Value } from "../../engine/values.ts";
import type { Attempt } from "./attempt.ts";

/** How much of the bodies of one attempt is kept. */
const TAPE_BYTES = 2_000_000;
/** A shorter variable is a setting, such as a port or a flag, and replacing it would spoil ordinary text. */
const SHORTEST_SECRET = 8;
const UNKEPT_HEADER =
  /^(set-cookie|date|connection|keep-alive|(content|transfer)-encoding|content-length)$|token|key|auth/;
/** Fields of JSON, a form or a query whose names say that they hold a credential. A page's token is none. */
const TELLING_WORD = /token|password|secret|api[_-]?key/i;
const CREDENTIAL = String.raw`(?![\w-]*(?:page|next|cursor|continuation))[\w-]{0,40}(?:${TELLING_WORD.source})`;
const IN_JSON = new RegExp(String.raw`("${CREDENTIAL}"\s*:\s*)"(?:[^"\\]|\\.)*"`, "gi");
const IN_FORM = new RegExp(String.raw`((?:^|[?&])${CREDENTIAL}=)[^&\s"]*`, "gi");

export function withoutCredentials(text: string): string {
  return text.replace(IN_JSON, '$1"[secret]"').replace(IN_FORM, "$1[secret]");
}

type Keep = (chunk: Uint8Array) => void;
type Open = { exchange: Exchange; chunks?: Uint8Array[] | undefined };

export function bodyOf(bytes: Uint8Array): TapedBody {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return isUtf8(buffer) ? { text: buffer.toString() } : { base64: buffer.toString("base64") };
}

/** A request as a tape holds it. A body that is a stream or a form with files is left out. */
export function requestOf(url: string | URL, { method = "GET", body }: FetchOptions): Exchange {
  const request: Exchange = { method: method.toUpperCase(), url: String(url) };
  if (typeof body === "string" || body instanceof URLSearchParams) request.body = { text: String(body) };
  else if (body instanceof ArrayBuffer) request.body = bodyOf(new Uint8Array(body));
  else if (ArrayBuffer.isView(body))
    request.body = bodyOf(new Uint8Array(body.buffer, body.byteOffset, body.byteLength));
  return request;
}

/**
 * The recorder of an attempt, if it keeps a tape: it runs the project's own code, in a run that was started by hand or
 * under `weft dev`. A catalog node needs none, as its inputs and outputs tell all.
 */
export function recorderOf(attempt: Attempt): Recorder | undefined {
  const { run, host } = attempt.runner;
  const isOwnCode = attempt.isCustom || attempt.firing.vertex.member.package === "script";
  if (isOwnCode && (run.ledger.start.params || host.bindings.WEFT_DEV)) attempt.recorder ??= new Recorder(attempt);
  return attempt.recorder;
}

/** A facility, with its calls on the attempt's tape if it keeps one. */
export const taped = <T extends object>(attempt: Attempt, name: string, facility: T): T =>
  recorderOf(attempt)?.watch(name, facility) ?? facility;

/** A call to a facility such as `ctx.boards`, written as a request so that a tape or a rig can answer it. */
export function callOf(facility: string, method: string, args: unknown[]): Exchange {
  return { method: "POST", url: `weft://${facility}/${method}`, body: { text: JSON.stringify(args) } };
}

/** Gathers a tape, which is journaled only as the attempt ends: by then it is known what in it is secret. */
export class Recorder {
  readonly #attempt: Attempt;
  readonly #open: Open[] = [];
  readonly #variables = new Map<string, string>();
  #room = TAPE_BYTES;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  read(name: string, value: string): void {
    this.#variables.set(name, value);
  }

  async fetch(url: string | URL, init: FetchOptions, answer: Promise<Response>): Promise<Response> {
    const open: Open = { exchange: requestOf(url, init), chunks: [] };
    this.#room -= JSON.stringify(open.exchange).length;
    if (this.#room < 0) return answer;
    this.#open.push(open);
    const response = await answer;
    const headers = [...response.headers].filter(([name]) => !UNKEPT_HEADER.test(name));
    open.exchange.reply = { status: response.status, headers: Object.fromEntries(headers) };
    if ([101, 204, 205, 304].includes(response.status) || open.exchange.method === "HEAD") return response;
    const keep = (chunk: Uint8Array): void => {
      this.#room -= chunk.length;
      if (this.#room < 0) open.chunks = undefined;
      open.chunks?.push(chunk.slice());
    };
    return !this.#attempt.isCustom && isShort(response) ? overheard(response, keep) : copied(response, keep);
  }

  /** A facility whose methods take and give JSON, with its calls on the tape. A refusal is a reply with status 400. */
  watch<T extends object>(name: string, facility: T): T {
    const call = async (method: string, args: unknown[]): Promise<unknown> => {
      const keep = (status: number, text: string): void => {
        const exchange = { ...callOf(name, method, args), reply: { status, headers: {} } };
        this.#room -= JSON.stringify(exchange).length + text.length;
        if (this.#room >= 0) this.#open.push({ exchange, chunks: [Buffer.from(text)] });
      };
      try {
        const result = await Reflect.apply(Reflect.get(facility, method) as () => unknown, facility, args);
        keep(200, JSON.stringify(result ?? null));
        return result;
      } catch (error) {
        keep(400, (error as Error).message);
        throw error;
      }
    };
    return new Proxy(facility, {
      get(target, method: string) {
        const member = Reflect.get(target, method);
        return typeof member === "function" ? (...args: unknown[]) => call(method, args) : member;
      },
    });
  }

  save(): void {
    const variables = [...this.#variables].map(([name, value]) => ({ name, value, shown: standIn(name, value) }));
    variables.sort((a, b) => b.value.length - a.value.length);
    const exchanges = this.#open.map(({ exchange: { reply, ...request }, chunks }): Exchange => {
      return reply
        ? { ...request, reply: { ...reply, ...(chunks && { body: bodyOf(Buffer.concat(chunks)) }) } }
        : request;
    });
    const hide = (text: string): string =>
      withoutCredentials(
        variables.reduce(
          (rest, { value, shown }) => rest.replaceAll(value, shown).replaceAll(encodeURIComponent(value), shown),
          text,
        ),
      );
    const isHarmless = !variables.length && !TELLING_WORD.test(JSON.stringify(exchanges));
    const tape = {
      exchanges: isHarmless
        ? exchanges
        : swapped(exchanges as Value, (part) => (typeof part === "string" ? hide(part) : undefined)),
      variables: Object.fromEntries(variables.map(({ name, shown }) => [name, shown])),
    };
    const attempt = this.#attempt;
    attempt.record({ kind: "tape", firing: attempt.firing.key, tape: attempt.storable(tape, "its requests") as Tape });
  }
}

/** The same response, whose bytes `keep` sees as they are read. */
function copied(response: Response, keep: Keep): Response {
  const body = response.body?.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        keep(chunk);
        controller.enqueue(chunk);
      },
    }),
  );
  return Object.defineProperties(new Response(body, response), {
    url: { value: response.url },
    redirected: { value: response.redirected },
  });
}

/** The same at a fraction of the cost, for a reader that calls only `arrayBuffer`. */
function overheard(response: Response, keep: Keep): Response {
  const read = response.arrayBuffer.bind(response);
  response.arrayBuffer = async (): Promise<ArrayBuffer> => {
    const bytes = await read();
    keep(new Uint8Array(bytes));
    return bytes;
  };
  return response;
}

/** Any variable may be a secret, an address too. Its stand-in is an address if it was one, so that code can parse it. */
function standIn(name: string, value: string): string {
  if (value.length < SHORTEST_SECRET) return value;
  const word = name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return /^https?:\/\//.test(value) ? `https://${word}.invalid${value.endsWith("/") ? "/" : ""}` : `variable-${word}`;
}
