import { SHARED_ALARM_MS } from "../../protocol/execution.ts";
import { randomId } from "../../protocol/random-id.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import { logWarning } from "../log.ts";

const PREFIX = "wake:1:";
const ROWS_AT_ONCE = 2;
const RETRY_MS = 10_000;

type Row = { at: number; runs: string[] };
type Storage = Pick<DurableObjectStorage, "setAlarm"> & { kv: Pick<SyncKvStorage, "list" | "put" | "delete"> };

const keyAt = (at: number): string => PREFIX + String(at).padStart(16, "0");

/**
 * One alarm for many runs. A run's own is a third of what a short run costs, so a busy Worker has ids watched here
 * before it gives them out. Each is woken once, and sets its own alarm, unless it has said how long it may sleep.
 */
export class SharedAlarm {
  readonly #storage: Storage;
  readonly #wake: (run: string) => Promise<void>;
  /** When each run that is newly watched must be woken. Losing this only wakes them all sooner. */
  readonly #needed = new Map<string, number>();
  #armedFor: number | undefined;

  constructor(storage: Storage, wake: (run: string) => Promise<void>) {
    this.#storage = storage;
    this.#wake = wake;
  }

  /** Gives the time when they will be woken. */
  watch(runs: string[]): number {
    const at = Date.now() + SHARED_ALARM_MS;
    for (const run of runs) this.#needed.set(run, at);
    this.#file({ at, runs });
    this.#arm();
    return at;
  }

  /** Whether what the run says of its sleep is still of use. */
  listensTo(run: string): boolean {
    return this.#needed.has(run);
  }

  /** It will be woken, whatever it has said or goes on to say. */
  ignore(run: string): void {
    this.#needed.delete(run);
  }

  /** Null means for good. */
  letSleep(run: string, until: number | null): void {
    if (this.#needed.has(run)) this.#needed.set(run, until ?? Number.POSITIVE_INFINITY);
  }

  async ring(): Promise<void> {
    this.#armedFor = undefined;
    // The latest first, so that a backlog of old records to erase never holds up a run that has crashed.
    const due = { start: PREFIX, end: keyAt(Date.now() + 1), reverse: true, limit: ROWS_AT_ONCE };
    await Promise.all([...this.#storage.kv.list<Row>(due)].map(([key, { runs }]) => this.#see(key, runs)));
    this.#arm();
  }

  async #see(key: string, runs: string[]): Promise<void> {
    const next = await Promise.all(runs.map(async (run) => ({ run, at: await this.#wakeIfDue(run) })));
    this.#storage.kv.delete(key);
    const left = next.filter(({ at }) => Number.isFinite(at));
    for (const group of Map.groupBy(left, ({ at }) => Math.floor(at / MINUTE_MS)).values()) {
      this.#file({ at: Math.max(...group.map(({ at }) => at)), runs: group.map(({ run }) => run) });
    }
  }

  /** Gives the time when the run is next to be woken from here. */
  async #wakeIfDue(run: string): Promise<number> {
    const needed = this.#needed.get(run) ?? 0;
    this.#needed.delete(run);
    if (needed > Date.now()) return needed;
    try {
      await this.#wake(run);
      return Number.POSITIVE_INFINITY;
    } catch (error) {
      logWarning("alarm_failed", error, { run });
      return Date.now() + RETRY_MS;
    }
  }

  #file(row: Row): void {
    this.#storage.kv.put(`${keyAt(Math.ceil(row.at))} ${randomId()}`, row);
  }

  #arm(): void {
    for (const [, { at }] of this.#storage.kv.list<Row>({ prefix: PREFIX, limit: 1 })) {
      if (at !== this.#armedFor) void this.#storage.setAlarm(Math.ceil(at));
      this.#armedFor = at;
    }
  }
}
