import type { Service } from "../engine/service.ts";
import type { AccessRef, Value } from "../engine/values.ts";

/** What a node asks of the connection that it is given. */
export interface Expectation {
  /** A connection to any other service fails the node. */
  service?: string;
  /** A permission that is known to be missing fails the node before its call. */
  needs?: readonly string[];
  /** For a field that stays good when the service refuses the credential, such as a signing secret. */
  evenIfRefused?: true;
}

type Scalar = string | number | boolean;

export interface ServiceRequest extends Omit<RequestInit, "cf"> {
  /** Undefined values are left out, and a list repeats its name. */
  query?: Record<string, Scalar | Scalar[] | undefined>;
  /** A body to send as JSON. With any body, the method is POST unless given. */
  json?: unknown;
  form?: Record<string, Scalar | undefined>;
}

export interface Paging<Page, Item> {
  items(page: Page): readonly Item[] | undefined;
  /** The query parameters of the next page, which is the last if any is empty. Without it, `Link` headers are followed. */
  next?(page: Page): Record<string, Scalar | null | undefined> | undefined;
  /** Stops after this many items. */
  limit?: number;
}

/**
 * An open connection. An address is a path below the service's base URL, or a full one on the service's own hosts.
 * Whatever goes wrong is a `NodeFailure` with no secret in it.
 */
export interface Connection {
  readonly ref: AccessRef;
  readonly service: Service;
  /** With no final slash. Empty if the service is not reached by HTTP. */
  readonly baseUrl: string;
  /** A field, for protocols that `fetch` does not speak and for checking signatures. */
  value(name: string): string | undefined;
  /** Signs and meters a request, and gives its answer whatever the status. A stale token is renewed. */
  fetch(address: string | URL, request?: ServiceRequest): Promise<Response>;
  /** The same, but it waits out a short rate limit, and fails on a refusal, quoting the service. */
  send(address: string | URL, request?: ServiceRequest): Promise<Response>;
  /** `send`, with the answer parsed. An empty one is null. */
  json<T = Value>(address: string | URL, request?: ServiceRequest): Promise<T>;
  /** The items of every page of a JSON listing. */
  list<Page, Item>(address: string | URL, request: ServiceRequest & Paging<Page, Item>): Promise<Item[]>;
}
