import { NodeFailure } from "../../catalog/failure.ts";
import type { AccessRef } from "../../engine/values.ts";
import type { Resealed } from "../../protocol/backup.ts";
import {
  type ConnectionInfo,
  type ConnectionsApi,
  type Pick,
  type Place,
  type Renewal,
  refTo,
  type StoredConnection,
} from "../../protocol/connections.ts";
import { seal, unseal } from "../../protocol/sealing.ts";
import type { Resealer } from "../maintenance/reseal.ts";

type Row = { format: 1; info: ConnectionInfo; sealed: string };
type Note = { until: number; sealed: string };
type Secrets = { WEFT_SECRET: string; WEFT_SECRET_PREVIOUS?: string };

const NOTE_MS = 600_000;

const rowKey = (id: string): string => `connection/${id}`;
const picksOf = (program: string): string => `pick/${program}/`;

/** Connections, sealed, and the nodes that they are picked for. */
export class ConnectionStore implements ConnectionsApi {
  readonly #kv: SyncKvStorage;
  readonly #secrets: Secrets;
  readonly #send: typeof fetch;
  readonly #renewing = new Map<string, ReturnType<ConnectionsApi["renew"]>>();

  constructor(kv: SyncKvStorage, secrets: Secrets, send: typeof fetch) {
    this.#send = send;
    this.#kv = kv;
    this.#secrets = secrets;
  }

  #all<T>(prefix: string): [string, T][] {
    return [...this.#kv.list<T>({ prefix })];
  }

  #unseal(key: string, sealed: string): string {
    return unseal(this.#secrets.WEFT_SECRET, key, sealed, this.#secrets.WEFT_SECRET_PREVIOUS);
  }

  /** One that cannot be unsealed has a `problem`, and so is shown and refused like one that was revoked. */
  #open({ info, sealed }: Row): StoredConnection {
    try {
      return { info, credential: JSON.parse(this.#unseal(rowKey(info.id), sealed)) };
    } catch (error) {
      return { info: { ...info, problem: (error as Error).message }, credential: { fields: {} } };
    }
  }

  #read(id: string): StoredConnection | undefined {
    const row = this.#kv.get<Row>(rowKey(id));
    return row && this.#open(row);
  }

  #write({ info, credential }: StoredConnection): void {
    const key = rowKey(info.id);
    const sealed = seal(this.#secrets.WEFT_SECRET, key, JSON.stringify(credential));
    this.#kv.put<Row>(key, { format: 1, info, sealed });
  }

  async list(): Promise<{ connections: ConnectionInfo[]; picks: Pick[] }> {
    const connections = this.#all<Row>(rowKey("")).map(([, row]) => this.#open(row).info);
    return {
      connections: connections.sort((a, b) => a.createdAt - b.createdAt),
      picks: this.#all<Pick>("pick/").map(([, pick]) => pick),
    };
  }

  async picked(program: string): Promise<Record<string, AccessRef>> {
    const picks = this.#all<Pick>(picksOf(program));
    return Object.fromEntries(
      picks.map(([, { node, connection }]) => [node, refTo((this.#kv.get<Row>(rowKey(connection)) as Row).info)]),
    );
  }

  async pick({ program, node }: Place, connection: string | null): Promise<boolean> {
    const key = picksOf(program) + node;
    if (connection === null) this.#kv.delete(key);
    else if (this.#kv.get(rowKey(connection))) this.#kv.put<Pick>(key, { program, node, connection });
    else return false;
    return true;
  }

  async read(id: string): Promise<StoredConnection | undefined> {
    return this.#read(id);
  }

  async save(connection: StoredConnection): Promise<void> {
    this.#write(connection);
  }

  async rename(id: string, label: string): Promise<ConnectionInfo | undefined> {
    const row = this.#kv.get<Row>(rowKey(id));
    if (!row) return undefined;
    const info = { ...row.info, label };
    this.#kv.put<Row>(rowKey(id), { ...row, info });
    return info;
  }

  async forget(id: string): Promise<ConnectionInfo | undefined> {
    const row = this.#kv.get<Row>(rowKey(id));
    this.#kv.delete(rowKey(id));
    for (const [key, pick] of this.#all<Pick>("pick/")) if (pick.connection === id) this.#kv.delete(key);
    return row?.info;
  }

  renew(id: string, renewal: Renewal): ReturnType<ConnectionsApi["renew"]> {
    const renewing = this.#renewing.get(id) ?? this.#renew(id, renewal).finally(() => this.#renewing.delete(id));
    this.#renewing.set(id, renewing);
    return renewing;
  }

  async #renew(id: string, renewal: Renewal): ReturnType<ConnectionsApi["renew"]> {
    const before = this.#read(id);
    if (!before || before.info.problem || before.credential.fields.token !== renewal.stale) return before;
    const { obtainToken } = await import("./tokens.ts");
    const outcome = await obtainToken(this.#send, renewal, before.credential, before.info.permissions).catch(
      (error: Error) => error,
    );

    // It may have been replaced, renamed or forgotten while the service was answering.
    const now = this.#read(id);
    if (!now || now.info.updatedAt !== before.info.updatedAt) return now;
    if (!(outcome instanceof Error)) now.credential = outcome.credential;
    else if (outcome instanceof NodeFailure && outcome.kind === "work") now.info.problem = outcome.message;
    else return { passing: outcome.message };
    this.#write(now);
    return now;
  }

  async markRevoked({ id, updatedAt }: ConnectionInfo, problem: string): Promise<StoredConnection | undefined> {
    const row = this.#kv.get<Row>(rowKey(id));
    if (row?.info.updatedAt === updatedAt) this.#kv.put<Row>(rowKey(id), { ...row, info: { ...row.info, problem } });
    return this.#read(id);
  }

  async hold(name: string, note: string): Promise<void> {
    for (const [key, { until }] of this.#all<Note>("note/")) if (until <= Date.now()) this.#kv.delete(key);
    const key = `note/${name}`;
    this.#kv.put<Note>(key, { until: Date.now() + NOTE_MS, sealed: seal(this.#secrets.WEFT_SECRET, key, note) });
  }

  async held(name: string, take: boolean): Promise<string | undefined> {
    const key = `note/${name}`;
    const note = this.#kv.get<Note>(key);
    if (take) this.#kv.delete(key);
    return note && note.until > Date.now() ? this.#unseal(key, note.sealed) : undefined;
  }

  reseal(resealer: Resealer): Resealed {
    for (const [key, row] of [...this.#all<Row>(rowKey("")), ...this.#all<Note>("note/")]) {
      const sealed = resealer.renewed(key, row.sealed);
      if (sealed) this.#kv.put(key, { ...row, sealed });
    }
    return resealer.counts;
  }
}
