import { isObject, type SecretRef, type Value, type Values } from "../engine/values.ts";
import type { WrittenSpec } from "../protocol/infra-spec.ts";
import { parseJson } from "../protocol/json.ts";
import type { FetchOptions, NodeContext } from "./context.ts";
import { NodeFailure } from "./failure.ts";

type Unit = Omit<WrittenSpec["units"][string], "env"> & { env?: Record<string, string | SecretRef> };

/** The containers of an infrastructure node. The same inputs must give the same spec. */
export type InfraSpec = Omit<WrittenSpec, "units"> & { units: Record<string, Unit> };

/** A port of a node's containers. */
export interface Endpoint {
  /** With no final slash. Any node of this deployment can fetch it, and nothing outside can. */
  readonly url: string;
  /** Gives the JSON of the answer, and fails on a status outside 2xx. `json` is sent as the body of a POST. */
  call<T = Value>(path: string, request?: FetchOptions & { json?: unknown }): Promise<T>;
  /** Posts `{action, payload}` to `/action` and gives its `result`. It fails if that has an `error`. */
  action<T = Values>(action: string, payload?: Record<string, Value | undefined>): Promise<T>;
}

/** The failure for an answer outside 2xx, in the container's own words. */
export async function refusalOf(response: Response, what: string): Promise<NodeFailure> {
  const text = await response.text();
  const { error = text } = await new Response(text).json().then(Object, () => ({}));
  const message = `${what} answered ${response.status}: ${String(error).slice(0, 500)}`;
  return NodeFailure.fromStatus(response.status, message, response.headers);
}

export function endpointAt({ fetch }: Pick<NodeContext, "fetch">, address: string, trusted = false): Endpoint {
  const url = address.trim().replace(/\/+$/, "");
  const call = async <T>(path: string, { json, ...init }: FetchOptions & { json?: unknown } = {}): Promise<T> => {
    const headers = new Headers(init.headers);
    if (json !== undefined) headers.set("content-type", "application/json");
    const sending = json === undefined ? {} : { method: "POST", body: JSON.stringify(json) };
    const response = await fetch(`${url}/${path.replace(/^\//, "")}`, { trusted, ...sending, ...init, headers });
    if (!response.ok) throw await refusalOf(response, `The container's ${path}`);
    const answer = parseJson((await response.text()) || "null");
    if (answer === undefined) throw new NodeFailure("work", `The container's ${path} did not answer with JSON.`);
    return answer as T;
  };
  const action = async <T>(action: string, payload = {}): Promise<T> => {
    const { result = null } = (await call<Values | null>("/action", { json: { action, payload } })) ?? {};
    if (isObject(result) && typeof result.error === "string") throw new NodeFailure("work", result.error);
    return result as T;
  };
  return { url, call, action };
}
