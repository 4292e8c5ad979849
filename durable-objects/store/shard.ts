import type { Place, Spending, StoreApi, StoreChange, StoreEntry, StoreListing } from "../../protocol/store.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { logWarning } from "../log.ts";

type Storage = Pick<DurableObjectStorage, "sql" | "getAlarm" | "setAlarm" | "deleteAlarm">;
type Wake = (run: string, key: string) => Promise<unknown>;

/** A run that was cut off is revived within seconds, but one may be down for as long as its deployment is. */
const REMEMBER_MS = 7 * DAY_MS;
const WAKE_AGAIN_MS = 5000;
const PREVIEW_CHARS = 200;

const TABLES = [
  "TABLE IF NOT EXISTS entries_v1 (key TEXT PRIMARY KEY, json TEXT NOT NULL, updated_at INTEGER NOT NULL, expires_at INTEGER) WITHOUT ROWID",
  // The answers to changes, the ends of runs that left a queue, and what runs have spent.
  "TABLE IF NOT EXISTS memos_v1 (id TEXT PRIMARY KEY, json TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID",
  "TABLE IF NOT EXISTS places_v1 (n INTEGER PRIMARY KEY, queue TEXT NOT NULL, run TEXT NOT NULL, wake_key TEXT NOT NULL, at INTEGER NOT NULL)",
  "INDEX IF NOT EXISTS places_v1_queue ON places_v1 (queue, n)",
  // The queues whose first run has yet to be told that it is first.
  "TABLE IF NOT EXISTS turns_v1 (queue TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID",
];
const LIVE = "(expires_at IS NULL OR expires_at > ?)";
const NOTHING: Spending = { usd: 0, unpricedCalls: 0 };

/** Each method reads and writes without an `await` between, so it is one transaction. */
export class Shard implements StoreApi {
  readonly #storage: Storage;
  readonly #wake: Wake;
  readonly #now: () => number;

  constructor(storage: Storage, wake: Wake, now = Date.now) {
    this.#storage = storage;
    this.#wake = wake;
    this.#now = now;
    for (const table of TABLES) this.#rows(`CREATE ${table}`);
  }

  #rows<Row>(query: string, ...values: (string | number | null)[]): Row[] {
    return this.#storage.sql.exec(query, ...values).toArray() as Row[];
  }

  #recall<T>(id: string): T | undefined {
    const [memo] = this.#rows<{ json: string }>("SELECT json FROM memos_v1 WHERE id = ?", id);
    return memo && JSON.parse(memo.json);
  }

  #remember(id: string, value: unknown, at = this.#now()): void {
    this.#rows("REPLACE INTO memos_v1 VALUES (?, ?, ?)", id, JSON.stringify(value), at);
  }

  #entry(key: string): StoreEntry | undefined {
    const query = `SELECT key, json, updated_at AS updatedAt, expires_at AS expiresAt FROM entries_v1 WHERE key = ? AND ${LIVE}`;
    return this.#rows<StoreEntry>(query, key, this.#now()).map(withExpiry)[0];
  }

  async get(key: string): Promise<StoreEntry | undefined> {
    return this.#entry(key);
  }

  async list(prefix: string, after: string, limit: number): Promise<StoreListing[]> {
    const query = `SELECT key, substr(json, 1, ${PREVIEW_CHARS}) AS preview, length(json) AS chars, updated_at AS updatedAt,
      expires_at AS expiresAt FROM entries_v1 WHERE key >= ? AND key < ? AND key > ? AND ${LIVE} ORDER BY key LIMIT ?`;
    return this.#rows<StoreListing>(query, prefix, `${prefix}\u{10FFFF}`, after, this.#now(), limit).map(withExpiry);
  }

  async change(change: StoreChange): Promise<boolean> {
    const earlier = change.id === undefined ? undefined : this.#recall<boolean>(change.id);
    if (earlier !== undefined) return earlier;
    const made = this.#apply(change);
    if (change.id !== undefined) this.#remember(change.id, made);
    await this.#sweepLater();
    return made;
  }

  #apply(change: StoreChange): boolean {
    const { key } = change;
    if (change.kind === "delete") {
      const existed = this.#entry(key) !== undefined;
      this.#rows("DELETE FROM entries_v1 WHERE key = ?", key);
      return existed;
    }
    if (change.kind === "claim" && this.#entry(key)) return false;
    const now = this.#now();
    const expiresAt = change.ttlMs === undefined ? null : now + Math.ceil(change.ttlMs);
    this.#rows("REPLACE INTO entries_v1 VALUES (?, ?, ?, ?)", key, change.json, now, expiresAt);
    return true;
  }

  #front(queue: string): string | undefined {
    return this.#rows<{ run: string }>("SELECT run FROM places_v1 WHERE queue = ? ORDER BY n LIMIT 1", queue)[0]?.run;
  }

  async join({ queue, run, at, wakeKey = "" }: Place): Promise<boolean> {
    // A request that was under way as its run was cancelled may arrive after the run has left.
    if (at <= (this.#recall<number>(`left ${run}`) ?? -1)) return false;
    const own = "SELECT 1 FROM places_v1 WHERE queue = ? AND run = ? AND wake_key = ?";
    if (this.#rows(own, queue, run, wakeKey).length === 0) {
      this.#rows("INSERT INTO places_v1 VALUES (NULL, ?, ?, ?, ?)", queue, run, wakeKey, at);
    } else this.#rows("UPDATE places_v1 SET at = ? WHERE queue = ? AND run = ?", at, queue, run);
    return this.#front(queue) === run;
  }

  async ahead(queue: string, run: string): Promise<string[]> {
    const runs = this.#rows<{ run: string }>("SELECT run FROM places_v1 WHERE queue = ? ORDER BY n", queue);
    const own = runs.findIndex((place) => place.run === run);
    return [...new Set(runs.slice(0, own < 0 ? undefined : own).map((place) => place.run))];
  }

  async leave(queue: string, run: string, endedAt: number): Promise<void> {
    this.#remember(`left ${run}`, Math.max(endedAt, this.#recall<number>(`left ${run}`) ?? 0));
    await this.#drop(queue, run, endedAt);
  }

  /** A backup reads the runs before the store, so a restored queue may name a run that was not restored. */
  async dropAbsent(exists: (run: string) => Promise<boolean>): Promise<void> {
    for (const { queue, run } of this.#rows<Place>("SELECT DISTINCT queue, run FROM places_v1")) {
      if (!(await exists(run))) await this.#drop(queue, run, Number.MAX_SAFE_INTEGER);
    }
  }

  async #drop(queue: string, run: string, until: number): Promise<void> {
    const first = this.#front(queue);
    this.#rows("DELETE FROM places_v1 WHERE queue = ? AND run = ? AND at <= ?", queue, run, until);
    const next = this.#front(queue);
    if (next === undefined || next === first || this.#wakeKeys(queue, next).length === 0) return this.#sweepLater();
    this.#rows("REPLACE INTO turns_v1 VALUES (?, ?)", queue, next);
    await this.#storage.setAlarm(this.#now());
  }

  #wakeKeys(queue: string, run: string): string[] {
    const query = "SELECT wake_key AS key FROM places_v1 WHERE queue = ? AND run = ? AND wake_key != ''";
    return this.#rows<{ key: string }>(query, queue, run).map(({ key }) => key);
  }

  get #today(): string {
    return `day ${Math.floor(this.#now() / DAY_MS)}`;
  }

  async spend(run: string, total: Spending, hasEnded = false): Promise<void> {
    const before = this.#recall<Spending>(`spent ${run}`) ?? NOTHING;
    const added = { usd: total.usd - before.usd, unpricedCalls: total.unpricedCalls - before.unpricedCalls };
    const isMore = added.usd > 0 || added.unpricedCalls > 0;
    if (!isMore && !hasEnded) return;
    const { usd, unpricedCalls } = this.#recall<Spending>(this.#today) ?? NOTHING;
    if (isMore)
      this.#remember(this.#today, { usd: usd + added.usd, unpricedCalls: unpricedCalls + added.unpricedCalls });
    // A run may wait for months, and what it spent before must not count again on the day it goes on.
    this.#remember(`spent ${run}`, isMore ? total : before, hasEnded ? this.#now() : Number.MAX_SAFE_INTEGER);
    await this.#sweepLater();
  }

  async spentToday(): Promise<Spending> {
    return this.#recall<Spending>(this.#today) ?? NOTHING;
  }

  async approveToday(): Promise<void> {
    this.#remember(this.#today, NOTHING);
  }

  async #sweepLater(): Promise<void> {
    if ((await this.#storage.getAlarm()) === null) await this.#storage.setAlarm(this.#now() + DAY_MS);
  }

  /**
   * Only the alarm wakes runs. Cloudflare allows 16 calls in a chain, and counts what an object does as part of the
   * call that last reached it, so a lock that was passed on by calls alone would soon be refused.
   */
  async alarm(): Promise<void> {
    const turns = (): { queue: string; run: string }[] => this.#rows("SELECT queue, run FROM turns_v1");
    await this.#storage.setAlarm(this.#now() + WAKE_AGAIN_MS);
    const waking = turns().map(async ({ queue, run }) => {
      await Promise.all(this.#wakeKeys(queue, run).map((key) => this.#wake(run, key)));
      this.#rows("DELETE FROM turns_v1 WHERE queue = ? AND run = ?", queue, run);
    });
    for (const outcome of await Promise.allSettled(waking)) {
      if (outcome.status === "rejected") logWarning("wake_failed", outcome.reason);
    }
    if (turns().length > 0) return;
    const next = this.#sweep();
    await (next ? this.#storage.setAlarm(next) : this.#storage.deleteAlarm());
  }

  /** Frees the room of what has expired, once a day. Gives the next time, unless nothing is left that could expire. */
  #sweep(): number | undefined {
    const now = this.#now();
    const due = this.#recall<number>("sweep") ?? 0;
    if (now < due) return due;
    this.#rows("DELETE FROM entries_v1 WHERE expires_at <= ?", now);
    this.#rows("DELETE FROM memos_v1 WHERE at <= ? OR id = 'sweep'", now - REMEMBER_MS);
    const more = "SELECT 1 FROM memos_v1 UNION ALL SELECT 1 FROM entries_v1 WHERE expires_at IS NOT NULL LIMIT 1";
    if (this.#rows(more).length === 0) return undefined;
    this.#remember("sweep", now + DAY_MS);
    return now + DAY_MS;
  }
}

function withExpiry<Row extends { expiresAt?: number }>({ expiresAt, ...row }: Row): Row {
  return (expiresAt ? { ...row, expiresAt } : row) as Row;
}
