import type { Cost } from "./trace.ts";
import type { Value } from "./values.ts";

/** Text in which `{name}` stands for a connection's field. `{token}` is what OAuth or a minted JWT gave. */
export type Template = string;

/** An outside service, as data: how to get a credential, how to send it, and where it may go. */
export interface Service {
  /** Lower case, as in `Access[slack]`. */
  name: string;
  title: string;
  /** Where to find the credential, in a sentence. */
  help?: string;
  /** The ways to connect, at most one of each kind. The first is the default. */
  acquisition: Acquisition[];
  /** What paths are relative to. The variable `WEFT_<NAME>_BASE_URL` replaces it, and the origin of `hosts` too. */
  baseUrl?: Template;
  /** Further variables that replace `baseUrl`. */
  baseUrlVariables?: string[];
  /** Other HTTPS hosts that may see the credential. `*.example.com` is any below that name. */
  hosts?: string[];
  /** Applied in order to each request. A step that names an unset field is left out. */
  auth?: AuthStep[];
  /** What each permission (OAuth scope) is for. */
  permissions?: Record<string, string>;
  /** A free call that proves a credential. `identity` is the dotted path of the account's name in its answer. */
  test?: { path: string; method?: string; identity?: string; permissionsHeader?: string };
  /** In place of `test`, for a protocol other than HTTP: signs in and hangs up. It is given the open connection. */
  signIn?(connection: { value(name: string): string | undefined }, signal: AbortSignal): Promise<void>;
  /** Finds a refusal in an answer, for services that send one with 200 or word it their own way. */
  refusal?(body: Value, answer: Answer): Refusal | undefined;
  /** Requests by method and path pattern below `baseUrl`, as in `POST /speech/:voice`. Others count as unpriced. */
  meter?: Record<string, "free" | Reading>;
}

/** An answer as it came. `text` is its body, for those that are not JSON. */
export interface Answer {
  status: number;
  headers: { get(name: string): string | null };
  text: string;
}

export interface Refusal {
  message: string;
  /** The status that it amounts to. */
  status: number;
  /** When to try again, if the service says so otherwise than by `Retry-After`. */
  retryAfterMs?: number;
}

export interface Field {
  name: string;
  label: string;
  /** Fields are secret unless they say this. */
  public?: true;
  optional?: true;
  default?: string;
  /** `text` is several lines. A `url` is checked. */
  format?: "text" | "url";
  /** The secrets go to this host, so changing it, like changing a `url`, takes them again. */
  host?: true;
  help?: string;
}

interface TokenEndpoint {
  tokenUrl: Template;
  /** Where `clientId` and `clientSecret` go. The body, unless given. */
  clientAuth?: "basic";
  /** Scopes asked for besides the connection's permissions. */
  scope?: Template;
  /** A space, unless given. */
  scopeSeparator?: string;
  /** Further fields to take from the token's answer, each at its dotted path. */
  keep?: (Pick<Field, "name" | "public"> & { path: string })[];
}

/** The OAuth kinds need the fields `clientId` and `clientSecret`, which `OAUTH_APP` in the catalog declares. */
export type Acquisition = { fields: Field[]; title?: string } & (
  | { kind: "static" }
  | ({ kind: "oauth2"; authorizeUrl: Template; params?: Record<string, string> } & TokenEndpoint)
  | ({ kind: "client_credentials" } & TokenEndpoint)
  | {
      kind: "mint_jwt";
      algorithm: "RS256" | "ES256";
      /** A PEM private key. */
      key: Template;
      /** `{scope}` is the connection's permissions. */
      claims: Record<string, Template>;
      /** Trades the JWT for a token: as an RFC 7523 `assertion`, or as the `bearer` of a POST. */
      exchange?: { url: Template; as: "assertion" | "bearer" };
    }
);

export type AuthStep =
  /** With `path`, only for requests to that path below `baseUrl`. */
  | { kind: "header"; name: Template; value: Template; path?: string }
  | { kind: "query"; name: Template; value: Template }
  | { kind: "basic"; user: Template; password: Template }
  /** Goes between `baseUrl` and the request's path. */
  | { kind: "path_prefix"; value: Template }
  /** The connection's own address, in place of `baseUrl`. */
  | { kind: "base_url"; value: Template }
  /** AWS Signature Version 4. */
  | { kind: "sign"; service: string; region: Template; accessKeyId: Template; secretAccessKey: Template };

/**
 * Reads what a billable request used. It sees a JSON answer once, each event of an event stream, and any other answer
 * once with no `answer`. What it returns is merged over what it returned before.
 */
export type Reading = (seen: {
  /** The request's body, if that was JSON. */
  request: Value | undefined;
  headers: { get(name: string): string | null };
  answer: Value | undefined;
}) => Partial<Omit<Cost, "service">> | undefined;

/** Says that a connection is picked for each node of a type. */
export interface ConnectionSlot {
  service: Service;
  /** The node also works with none. This says what it does then. */
  without?: string;
}
