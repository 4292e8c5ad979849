import { DurableObject, RpcTarget } from "cloudflare:workers";
import type { Admission, ExactLimits, GateApi } from "../../protocol/routes.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import type { Env } from "../env.ts";

/** The platform disposes it when the Worker's request ends, however that happens, so a slot cannot leak. */
class Slot extends RpcTarget {
  readonly #release: () => void;

  constructor(release: () => void) {
    super();
    this.#release = release;
  }

  [Symbol.dispose](): void {
    this.#release();
  }
}

/** Counts one route's calls exactly. */
export class Gate extends DurableObject<Env> implements GateApi {
  #inFlight = 0;

  async enter({ perMinute, atOnce }: ExactLimits): Promise<Admission> {
    if (atOnce && this.#inFlight >= atOnce) return { retryAfterSecs: 1 };
    const waitMs = perMinute ? this.#count(perMinute, Date.now()) : 0;
    if (waitMs > 0) return { retryAfterSecs: Math.ceil(waitMs / 1000) };
    this.#inFlight++;
    return { slot: new Slot(() => this.#inFlight--) };
  }

  /** Records a call, or says how long until one fits: the call `limit` places back must be a minute old. */
  #count(limit: number, now: number): number {
    const { sql } = this.ctx.storage;
    sql.exec("CREATE TABLE IF NOT EXISTS calls_v1 (n INTEGER PRIMARY KEY, at INTEGER NOT NULL)");
    const [blocking] = sql.exec<{ at: number }>(
      "SELECT at FROM calls_v1 WHERE n = (SELECT max(n) FROM calls_v1) + 1 - ?",
      limit,
    );
    if (blocking && blocking.at + MINUTE_MS > now) return blocking.at + MINUTE_MS - now;
    sql.exec("INSERT INTO calls_v1 (at) VALUES (?)", now);
    sql.exec("DELETE FROM calls_v1 WHERE n <= last_insert_rowid() - ?", limit);
    return 0;
  }
}
