import { createParser } from "eventsource-parser";
import type { Reading, Service } from "../../engine/service.ts";
import type { Cost } from "../../engine/trace.ts";
import type { Value } from "../../engine/values.ts";
import { parseJson } from "../../protocol/json.ts";

/** Past this much of an answer, its cost is left unknown rather than the answer held. */
const MOST_READ_CHARS = 16 * 2 ** 20;

/** How to read a request's cost. Undefined if it has none. */
export function readingFor({ meter }: Service, method: string, path: string): Reading | undefined {
  if (!meter) return undefined;
  const matches = (route: string): boolean => {
    const [wanted, pattern] = route.split(" ");
    return wanted === method && new URLPattern({ pathname: pattern }).test({ pathname: path });
  };
  const reading = Object.entries(meter).find(([route]) => matches(route))?.[1] ?? ((): undefined => undefined);
  return reading === "free" ? undefined : reading;
}

/** Makes a request, and records its cost once: when its answer ends, or as soon as it is cut short. */
export async function metered(
  { service, reading, body }: { service: string; reading: Reading; body: RequestInit["body"] },
  { signal, meter }: { signal: AbortSignal; meter(cost: Cost): void },
  send: () => Promise<Response>,
): Promise<Response> {
  let cost: Cost | undefined = { service, usage: null, usd: null };
  const record = (): void => {
    signal.removeEventListener("abort", record);
    if (cost) meter(cost);
    cost = undefined;
  };
  signal.addEventListener("abort", record);
  const response = await send().catch((error) => {
    record();
    throw error;
  });
  if (!response.ok) cost = undefined;

  const request = typeof body === "string" ? parseJson(body) : undefined;
  const read = (answer: Value | undefined): void => {
    try {
      cost &&= { ...cost, ...reading({ request, headers: response.headers, answer }) };
    } catch {
      // A fault in a meter leaves the cost unknown, and must not fail a call that has been paid for.
    }
  };
  const type = (cost && response.body && response.headers.get("content-type")) || "";
  if (type.startsWith("text/event-stream")) {
    const parser = createParser({ onEvent: ({ data }) => read(parseJson(data)) });
    return tapped(response, parser.feed, record);
  }
  try {
    if (!/[/+]json\b/.test(type)) read(undefined);
    else {
      // Read before it is handed on, as a node may never look at the answer.
      const text = await textWithin(response.clone());
      if (text !== undefined) read(parseJson(text));
    }
    return response;
  } finally {
    record();
  }
}

async function textWithin(response: Response): Promise<string | undefined> {
  const decoder = new TextDecoder();
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  let text = "";
  while (text.length <= MOST_READ_CHARS) {
    const { done, value } = await reader.read().catch(() => ({ done: true, value: undefined }));
    if (done) return text;
    text += decoder.decode(value, { stream: true });
  }
  // Not awaited: one branch of a clone is cancelled only once the other has ended.
  reader.cancel().catch(() => {});
  return undefined;
}

function tapped(response: Response, onText: (text: string) => void, onEnd: () => void): Response {
  const decoder = new TextDecoder();
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await reader.read().catch((error) => {
        onEnd();
        throw error;
      });
      if (done) {
        onEnd();
        controller.close();
      } else {
        onText(decoder.decode(value, { stream: true }));
        controller.enqueue(value);
      }
    },
    cancel(reason) {
      onEnd();
      return reader.cancel(reason);
    },
  });
  return new Response(body, response);
}
