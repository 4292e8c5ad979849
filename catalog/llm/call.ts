import type OpenAI from "openai";
import { isObject, toText, type Value } from "../../engine/values.ts";
import { NodeFailure } from "../failure.ts";
import type { Endpoint, ModelContext } from "./endpoint.ts";
import type { Spend } from "./usage.ts";
import { SHORTEST_REAL_KEY } from "./without-key.ts";

/** One request to a model service, as the code that makes it sees it. */
export interface Call {
  /** The options that both SDKs' clients take. */
  readonly client: { apiKey: string; baseURL: string; maxRetries: 0; logLevel: "off"; fetch: typeof fetch };
  readonly signal: AbortSignal;
  /** Set as soon as the service reports it, so that a call which then fails is still metered. */
  spend: Spend;
  /** Says that a streamed reply is still coming. */
  heard(): void;
}

/** An answer outside 2xx, which costs nothing. */
export class Refusal extends NodeFailure {
  status = 0;
}

const SILENCE_MINUTES = 10;

/** Runs one request: sends it through the run, meters it once, and turns whatever goes wrong into a `NodeFailure`. */
export async function withCall<T>(
  endpoint: Endpoint,
  model: string,
  ctx: ModelContext,
  work: (call: Call) => Promise<T>,
): Promise<T> {
  const { service, key } = endpoint;
  if (key && key.length >= SHORTEST_REAL_KEY) ctx.conceal(key);
  const stop = new AbortController();
  const signal = AbortSignal.any([ctx.signal, stop.signal]);
  let quietMinutes = 0;
  let mayBeBilled = false;
  let unanswered: unknown;
  const clock = setInterval(() => {
    if (++quietMinutes < SILENCE_MINUTES) return;
    stop.abort(new NodeFailure("passing", `${service} sent nothing for ${SILENCE_MINUTES} minutes.`));
  }, 60_000);

  // The SDKs add headers from the process's environment, which may hold another service's secrets, so theirs are
  // replaced.
  const send = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const request = { method: "POST", body: init?.body, headers: headersFor(endpoint), signal };
    mayBeBilled = true;
    try {
      const response = await (endpoint.binding
        ? endpoint.binding(model, { ...JSON.parse(String(request.body)), model: undefined })
        : ctx.fetch(url, { ...request, trusted: endpoint.trusted }));
      mayBeBilled &&= response.ok;
      return response;
    } catch (error) {
      unanswered = error;
      if (error instanceof NodeFailure && error.kind === "work") mayBeBilled = false;
      throw error;
    }
  };
  const call: Call = {
    client: {
      apiKey: "unused",
      baseURL: endpoint.baseUrl,
      maxRetries: 0,
      logLevel: "off",
      fetch: send as typeof fetch,
    },
    signal,
    spend: { usage: null, usd: null },
    heard() {
      quietMinutes = 0;
    },
  };

  const meter = (): void => {
    if (mayBeBilled) ctx.meter({ service, model, ...call.spend });
    mayBeBilled = false;
  };
  // A call that runs out of time is still billed, and its attempt is over before the call's promise settles.
  ctx.signal.addEventListener("abort", meter);

  try {
    const result = await work(call);
    signal.throwIfAborted();
    return result;
  } catch (error) {
    if (key) ctx.conceal(key);
    const failure = signal.aborted ? signal.reason : (unanswered ?? explain(error, endpoint));
    // Hangs up on a reply that is no longer wanted.
    stop.abort();
    if (failure instanceof Refusal && failure.status === 401) await endpoint.doubtKey?.();
    throw failure;
  } finally {
    clearInterval(clock);
    ctx.signal.removeEventListener("abort", meter);
    meter();
  }
}

export async function openAiClient(call: Call): Promise<OpenAI> {
  const { OpenAI } = await import("openai");
  return new OpenAI(call.client);
}

function headersFor({ kind, key }: Endpoint): Record<string, string> {
  const common = { "content-type": "application/json", "user-agent": "weft-edge" };
  if (!key) return common;
  if (kind === "anthropic") return { ...common, "x-api-key": key, "anthropic-version": "2023-06-01" };
  return { ...common, authorization: `Bearer ${key}` };
}

/** The error that a service put inside a successful response. */
export function errorInReply(service: string, error: Value): NodeFailure {
  return new NodeFailure("passing", `${service} failed while replying: ${wordsOf(error)}`);
}

/** Both SDKs throw errors of this shape. */
type SdkError = Error & { status?: number; headers?: Headers; error?: Value; code?: unknown };

function explain(thrown: unknown, { service, keyAdvice, baseUrl }: Endpoint): NodeFailure {
  if (thrown instanceof NodeFailure) return thrown;
  const { status, headers, error, code, message } = thrown as SdkError;
  if (status === undefined) {
    return error
      ? errorInReply(service, error)
      : new NodeFailure("passing", `${service}'s reply broke off or is unreadable: ${message}`);
  }
  const words = error ? wordsOf(error) : message.replace(/^\d+ /, "").slice(0, 500);
  const isAddressInDoubt = status === 404 && !/model|endpoints/i.test(words);
  const addressAdvice = `Check the address, ${baseUrl}. An OpenAI-compatible one usually ends in /v1.`;
  const advice = status === 401 ? keyAdvice : isAddressInDoubt && addressAdvice;
  const text = `${service} answered ${status}: ${words}${advice ? ` (${advice})` : ""}`;
  const { kind, retryAfterMs } = NodeFailure.fromStatus(status, text, headers);
  // OpenAI reports an empty account as 429, but waiting does not cure it.
  return Object.assign(new Refusal(code === "insufficient_quota" ? "work" : kind, text, retryAfterMs), { status });
}

function wordsOf(error: Value): string {
  if (!isObject(error)) return toText(error);
  if (error.error) return wordsOf(error.error);
  // OpenRouter's own message says only that the host behind it failed.
  const fromHost = isObject(error.metadata) && error.metadata.raw;
  return toText(error.message ?? error) + (fromHost ? `: ${toText(fromHost)}` : "");
}
