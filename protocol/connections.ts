import type { Acquisition } from "../engine/service.ts";
import type { AccessRef } from "../engine/values.ts";

export type Fields = Record<string, string>;

/** All that may be shown of a connection. */
export interface ConnectionInfo {
  id: string;
  service: string;
  kind: Acquisition["kind"];
  label: string;
  /** The account's name, as the service gave it. */
  identity?: string;
  /** Absent when unknown. */
  permissions?: string[];
  /** Why the service no longer accepts it. */
  problem?: string;
  createdAt: number;
  updatedAt: number;
}

/** What is sealed. */
export interface Credential {
  fields: Fields;
  /** When `fields.token` runs out. */
  expiresAt?: number;
  refreshToken?: string;
}

export interface StoredConnection {
  info: ConnectionInfo;
  credential: Credential;
}

/** What renewing a token takes. The object that does it knows no services. */
export interface Renewal {
  acquisition: Acquisition;
  /** Replaces the token endpoint's origin. */
  origin?: string;
  /** The token that ran out or was refused. If it has been replaced meanwhile, nothing more is done. */
  stale: string | undefined;
}

/** A node that takes a connection. */
export type Place = { program: string; node: string };

export type Pick = Place & { connection: string };

export interface ConnectionsApi {
  list(): Promise<{ connections: ConnectionInfo[]; picks: Pick[] }>;
  /** The connections picked in a program, by node id. */
  picked(program: string): Promise<Record<string, AccessRef>>;
  /** Null takes the pick away. False if there is no such connection. */
  pick(place: Place, connection: string | null): Promise<boolean>;
  read(id: string): Promise<StoredConnection | undefined>;
  /** Adds a connection, or replaces the one with that id. */
  save(connection: StoredConnection): Promise<void>;
  rename(id: string, label: string): Promise<ConnectionInfo | undefined>;
  /** Its picks go with it. */
  forget(id: string): Promise<ConnectionInfo | undefined>;
  /** Renews a token once, however many ask. A refusal for good is left in the connection's `problem`. */
  renew(id: string, renewal: Renewal): Promise<StoredConnection | { passing: string } | undefined>;
  /** Notes that the service has revoked a key, unless it has been replaced since `info` was read. */
  markRevoked(info: ConnectionInfo, problem: string): Promise<StoredConnection | undefined>;
  /** Keeps a sealed note for ten minutes, while a person is away at a service's consent page. */
  hold(key: string, note: string): Promise<void>;
  held(key: string, take: boolean): Promise<string | undefined>;
}

export const refTo = ({ id, service, label }: ConnectionInfo): AccessRef => ({ $access: id, service, label });

/** The command that picks a connection for a node. */
export const connectCommand = ({ program, node }: Place): string =>
  `weft connect ${node}${program === "main" ? "" : ` --program ${program}`}`;

/** `change` is a `field=value`. A connection has no id while it is tested before being stored. */
export function howToMend(id: string, change?: string): string {
  if (!id) return change ? `Try ${change}.` : "";
  return `Mend it with \`weft connect --replace ${id}${change ? ` --set ${change}` : ""}\`.`;
}

export const howToReconnect = (id: string): string =>
  `Reconnect it with \`weft connect --replace ${id}\`, or on the Connections page.`;
