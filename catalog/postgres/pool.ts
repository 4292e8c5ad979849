import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { howToMend } from "../../protocol/connections.ts";
import { isInfraAddress } from "../../protocol/infra-address.ts";
import type { Connection } from "../connection.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import { Tunnel } from "./tunnel.ts";

/** The platform lets a run wait on six connections at once. */
const CONNECTIONS_PER_RUN = 5;
/** Long enough for the next node to take it over, and short enough that ended runs hold none of the server's. */
const IDLE_MS = 100;
const CONNECT_MS = 15_000;
const CROWDED_MS = 30_000;
/** The server has no free connection, or is still starting. */
const CROWDED = ["53300", "57P03"];
const SSL_MODES = ["require", "verify-ca", "verify-full", "disable"];

type Around = Pick<NodeContext, "fetch" | "signal">;

async function settingsOf(account: Connection, ctx: Around): Promise<pg.ClientConfig> {
  const [host = "", port, database, user, password, sslmode = "require"] = [
    ...["host", "port", "database", "user", "password"].map(account.value),
    account.value("sslmode")?.toLowerCase(),
  ];
  const settings = { database, user, password, application_name: "weft", connectionTimeoutMillis: CONNECT_MS };
  if (isInfraAddress(host)) {
    const { webSocket } = await ctx.fetch(host, { headers: { upgrade: "websocket" } });
    if (!webSocket) throw new NodeFailure("passing", "The container host did not open a line to the database.");
    return { ...settings, ssl: false, stream: () => new Tunnel(webSocket) };
  }
  const fix = howToMend(account.ref.$access);
  if (/[/@\s]|^[^:]*:\d+$/.test(host)) throw new NodeFailure("work", `The host must be a name alone. ${fix}`);
  if (!/^\d{1,5}$/.test(port ?? "5432")) throw new NodeFailure("work", `The port must be a number. ${fix}`);
  if (!SSL_MODES.includes(sslmode))
    throw new NodeFailure("work", `The sslmode must be one of ${SSL_MODES.join(", ")}. ${fix}`);
  return { ...settings, host, port: Number(port ?? 5432), ssl: sslmode !== "disable" };
}

/** Opens a connection, waiting its turn while the server is full. */
export async function connect(account: Connection, ctx: Around): Promise<pg.Client> {
  const giveUpAt = Date.now() + CROWDED_MS;
  for (let pause = 50; ; pause = Math.min(pause * 2, 1000)) {
    const client = new pg.Client(await settingsOf(account, ctx));
    // A query that is under way is rejected with the same error.
    client.on("error", () => {});
    try {
      await client.connect();
      return client;
    } catch (error) {
      hangUp(client);
      const { code = "", message } = error as pg.DatabaseError;
      const isCrowded = CROWDED.includes(code);
      if (!isCrowded || Date.now() > giveUpAt) {
        const isRefusal = error instanceof pg.DatabaseError && !isCrowded;
        const cause = `Could not connect to the database "${account.ref.label}": ${message.replace(/\.$/, "")}.`;
        const words = `${cause} ${adviceFor(account, code, message)}`.trim();
        throw new NodeFailure(isRefusal ? "work" : "passing", words);
      }
    }
    await sleep(pause * (0.5 + Math.random()), undefined, { signal: ctx.signal });
  }
}

function adviceFor(account: Connection, code: string, message: string): string {
  const id = account.ref.$access;
  if (isInfraAddress(account.value("host") ?? "")) return "";
  if (code.startsWith("28")) return howToMend(id);
  if (message.includes("does not support SSL")) return `It has no TLS. ${howToMend(id, "sslmode=disable")}`;
  // The runtime words a certificate that it refuses like any other fault.
  if (!message.includes("internal error") || account.value("sslmode")?.toLowerCase() === "disable") return "";
  return "Its certificate must name this host and be from a public authority. On a network that you trust, set sslmode=disable.";
}

export async function signIn(account: Connection, signal: AbortSignal): Promise<void> {
  const fetch = (): never => {
    throw new NodeFailure("work", "This database is infrastructure, which `weft infra status` checks.");
  };
  await (await connect(account, { fetch, signal })).end();
}

export function hangUp(client: pg.Client): void {
  client.end().catch(() => {});
}

/**
 * One run's connections to one database. Each is opened by the firing that first needs it, with that firing's `ctx`,
 * which is why this is not `pg.Pool`.
 */
export class Pool {
  readonly #idle = new Map<pg.Client, () => void>();
  readonly #queue: (() => void)[] = [];
  #taken = 0;

  async take(open: () => Promise<pg.Client>): Promise<pg.Client> {
    if (this.#taken < CONNECTIONS_PER_RUN) this.#taken++;
    else await new Promise<void>((resolve) => this.#queue.push(resolve));
    for (const [client, wake] of this.#idle) {
      wake();
      return client;
    }
    return open().catch((error) => {
      this.#pass();
      throw error;
    });
  }

  giveBack(client: pg.Client, isClean: boolean): void {
    if (isClean) this.#rest(client);
    else hangUp(client);
    this.#pass();
  }

  #rest(client: pg.Client): void {
    const wake = (): void => {
      clearTimeout(timer);
      client.off("error", drop);
      this.#idle.delete(client);
    };
    const drop = (): void => {
      wake();
      hangUp(client);
    };
    const timer = setTimeout(drop, IDLE_MS);
    client.on("error", drop);
    this.#idle.set(client, wake);
  }

  #pass(): void {
    const next = this.#queue.shift();
    if (next) next();
    else this.#taken--;
  }
}

const pools = new WeakMap<object, Map<string, Pool>>();

export function poolOf(run: object, { ref }: Connection): Pool {
  const ofRun = pools.get(run) ?? new Map<string, Pool>();
  const pool = ofRun.get(ref.$access) ?? new Pool();
  pools.set(run, ofRun.set(ref.$access, pool));
  return pool;
}
