import { setTimeout as sleep } from "node:timers/promises";
import { boundedBytes } from "../../catalog/bounded-bytes.ts";
import type { Connection, Paging, ServiceRequest } from "../../catalog/connection.ts";
import type { NodeContext } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import { LIMITS } from "../../engine/limits.ts";
import type { Refusal, Service } from "../../engine/service.ts";
import { type AccessRef, own, type Value } from "../../engine/values.ts";
import { howToReconnect, refTo, type StoredConnection } from "../../protocol/connections.ts";
import { parseJson } from "../../protocol/json.ts";
import { Concealer } from "../execution/concealer.ts";
import { guardedFetch } from "../execution/network.ts";
import { Reach } from "./address.ts";
import { refusalWords, secretsOf } from "./fields.ts";
import { metered, readingFor } from "./meter.ts";
import { sign } from "./sign.ts";

/** What a connection needs of the run, or of whatever else, that uses it. */
export interface Surroundings extends Pick<NodeContext, "fetch" | "env" | "conceal" | "meter" | "signal"> {
  allowHosts: readonly string[];
  /** Whether the node may safely be run again after this kind of request. */
  mayRepeat(method: string): boolean;
}

/** Gives a connection that is fit to use. `refused` says that the service turned this one's credential down. */
export type Refresh = (current: StoredConnection, refused: boolean) => Promise<StoredConnection>;

const RATE_LIMIT = { retries: 2, usualMs: 1000, longestMs: 30_000 };
const MOST_PAGES = 1000;

const methodOf = ({ method, json, form, body }: ServiceRequest): string =>
  method?.toUpperCase() ?? ((json ?? form ?? body ?? null) === null ? "GET" : "POST");

const canResend = ({ body }: ServiceRequest): boolean => !(body instanceof ReadableStream);

function pairs(values: ServiceRequest["query"] = {}): URLSearchParams {
  const all = Object.entries(values).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => [name, String(item)]),
  );
  return new URLSearchParams(all as [string, string][]);
}

class Unauthorized extends NodeFailure {}

export class ServiceClient implements Connection {
  readonly service: Service;
  readonly #around: Surroundings;
  /** Absent while a connection is being tested, before it is stored. */
  readonly #refresh: Refresh | undefined;
  readonly #concealer = new Concealer();
  #stored!: StoredConnection;
  #reach!: Reach;

  constructor(service: Service, stored: StoredConnection, around: Surroundings, refresh?: Refresh) {
    this.service = service;
    this.#around = around;
    this.#refresh = refresh;
    this.#use(stored);
  }

  #use(stored: StoredConnection): void {
    if (stored === this.#stored) return;
    const { credential, info } = stored;
    const acquisition = this.service.acquisition.find(({ kind }) => kind === info.kind);
    for (const secret of secretsOf(credential, acquisition)) this.#conceal(secret);
    this.#stored = stored;
    this.#reach = new Reach(this.service, credential.fields, this.#around.env);
  }

  readonly #conceal = (secret: string): void => {
    this.#concealer.add(secret);
    this.#around.conceal(secret);
  };

  get ref(): AccessRef {
    return refTo(this.#stored.info);
  }

  get baseUrl(): string {
    return this.#reach.baseUrl;
  }

  readonly value = (name: string): string | undefined => own(this.#stored.credential.fields, name);

  readonly fetch = async (address: string | URL, request: ServiceRequest = {}): Promise<Response> => {
    if (!this.#refresh) return this.#call(address, request);
    this.#use(await this.#refresh(this.#stored, false));
    const response = await this.#call(address, request);
    if (response.status !== 401 || !canResend(request)) return response;
    const sent = JSON.stringify(this.#stored.credential.fields);
    this.#use(await this.#refresh(this.#stored, true));
    if (JSON.stringify(this.#stored.credential.fields) === sent) return response;
    await response.body?.cancel();
    return this.#call(address, request);
  };

  async #call(address: string | URL, request: ServiceRequest): Promise<Response> {
    const { query, json, form, ...init } = request;
    const url = this.#reach.resolve(address, this.service.title);
    const added = pairs(query).toString();
    if (added) url.search += url.search ? `&${added}` : added;
    const method = methodOf(request);
    const headers = new Headers(init.headers);
    if (!headers.has("user-agent")) headers.set("user-agent", "weft-edge");
    const body = json !== undefined ? JSON.stringify(json) : form ? pairs(form).toString() : init.body;
    if (body !== init.body && !headers.has("content-type")) {
      headers.set("content-type", form ? "application/x-www-form-urlencoded" : "application/json; charset=utf-8");
    }

    const send = (): Promise<Response> =>
      guardedFetch(url, { ...init, method, headers, body, trusted: true }, this.#around.allowHosts, this.#hops());
    const reading = readingFor(this.service, method, this.#reach.pathOf(url));
    try {
      return await (reading ? metered({ service: this.service.name, reading, body }, this.#around, send) : send());
    } catch (error) {
      const { kind, message, retryAfterMs } = error as NodeFailure;
      throw new NodeFailure(kind ?? "work", this.#concealer.text(message), retryAfterMs);
    }
  }

  /** Sends each hop of one request. Once a redirect has left the service's hosts, nothing more is signed. */
  #hops(): typeof fetch {
    let hasLeft = false;
    const hop = async (address: string, init: RequestInit): Promise<Response> => {
      const own = hasLeft ? undefined : this.#reach.own(new URL(address));
      hasLeft = !own;
      if (own) {
        const { auth: steps = [] } = this.service;
        const { fields } = this.#stored.credential;
        const { url, headers } = await sign(own, init, { steps, fields, reach: this.#reach, conceal: this.#conceal });
        return this.#around.fetch(url, { ...init, headers, trusted: true });
      }
      if (this.#concealer.text(address) === address) return this.#around.fetch(address, { ...init, trusted: true });
      const { host } = new URL(address);
      throw new NodeFailure("work", `Refused a redirect to ${host}, as its address holds the connection's credential.`);
    };
    return hop as typeof fetch;
  }

  readonly send = async (address: string | URL, request: ServiceRequest = {}): Promise<Response> => {
    for (let retries = 0; ; retries++) {
      const response = await this.fetch(address, request);
      if (response.ok) return response;
      const text = this.#concealer.text(await this.#text(response, "GET").catch(() => ""));
      const stated = this.#stated(parseJson(text) ?? null, response, text);
      const failure = this.#refused(stated ?? { status: response.status, message: refusalWords(text) }, response);
      // A request that met a rate limit was not carried out, so even an effect may be sent again.
      const delay = failure.retryAfterMs ?? RATE_LIMIT.usualMs;
      const isLimited = (stated?.status ?? response.status) === 429 && delay <= RATE_LIMIT.longestMs;
      if (!isLimited || retries === RATE_LIMIT.retries || !canResend(request)) throw failure;
      await sleep(delay, undefined, { signal: this.#around.signal });
    }
  };

  #stated(body: Value, { status, headers }: Response, text: string): Refusal | undefined {
    return this.service.refusal?.(body, { status, headers, text });
  }

  #refused({ status, message: words, retryAfterMs }: Refusal, response: Response): NodeFailure {
    const { id, label } = this.#stored.info;
    const advice =
      status === 401 && this.#refresh ? ` (It refuses the connection "${label}". ${howToReconnect(id)})` : "";
    const message = `${this.service.title} answered ${response.status}${words ? `: ${words}` : "."}${advice}`;
    const failure = NodeFailure.fromStatus(status, this.#concealer.text(message), response.headers);
    if (status === 401) return new Unauthorized(failure.kind, failure.message);
    return new NodeFailure(failure.kind, failure.message, failure.retryAfterMs ?? retryAfterMs);
  }

  async #text(response: Response, method: string): Promise<string> {
    const ifBroken = this.#around.mayRepeat(method) ? "passing" : "interrupted";
    const what = `${this.service.title}'s answer`;
    return new TextDecoder().decode(await boundedBytes(response, LIMITS.valueBytes, what, ifBroken));
  }

  /** `json`, with the answer's headers. */
  async exchange(address: string | URL, request: ServiceRequest): Promise<{ body: Value; headers: Headers }> {
    const headers = new Headers(request.headers);
    if (!headers.has("accept")) headers.set("accept", "application/json");
    const response = await this.send(address, { ...request, headers });
    const text = await this.#text(response, methodOf(request));
    const body = text.trim() ? parseJson(text) : null;
    if (body === undefined)
      throw this.#refused(
        { status: 400, message: `not JSON, but ${refusalWords(this.#concealer.text(text))}` },
        response,
      );
    const stated = this.#stated(body, response, text);
    // Some services turn a credential down with a 200.
    if (stated?.status === 401) await this.#refresh?.(this.#stored, true);
    if (stated) throw this.#refused(stated, response);
    return { body, headers: response.headers };
  }

  /** The service's words, if its test call turns the credential down. Any other trouble says nothing of that. */
  async refusalOfKey(): Promise<string | undefined> {
    if (!this.service.test) return undefined;
    const { path, method } = this.service.test;
    const error = await this.exchange(path, { method }).catch((error: unknown) => error);
    return error instanceof Unauthorized ? error.message : undefined;
  }

  readonly json = async <T = Value>(address: string | URL, request: ServiceRequest = {}): Promise<T> =>
    (await this.exchange(address, request)).body as T;

  readonly list = async <Page, Item>(
    first: string | URL,
    { items, next, limit = Number.POSITIVE_INFINITY, ...request }: ServiceRequest & Paging<Page, Item>,
  ): Promise<Item[]> => {
    const all: Item[] = [];
    let address: string | URL | undefined = first;
    let { query } = request;
    for (let pages = 0; address && all.length < limit; pages++) {
      if (pages === MOST_PAGES) throw new NodeFailure("work", `${this.service.title} sent over ${MOST_PAGES} pages.`);
      const { body, headers } = await this.exchange(address, { ...request, query });
      for (const item of items(body as Page) ?? []) all.push(item);
      if (next) {
        const more = next(body as Page);
        if (!more || Object.values(more).some((value) => (value ?? "") === "")) break;
        query = { ...request.query, ...(more as ServiceRequest["query"]) };
      } else {
        const link = /<([^>]*)>[^<]*?;\s*rel="?next\b/.exec(headers.get("link") ?? "")?.[1];
        address = link && new URL(link, this.#reach.resolve(address, this.service.title));
        query = undefined;
      }
    }
    return all.slice(0, limit);
  };
}
