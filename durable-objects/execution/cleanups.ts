import type { Cleanup } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import type { FiringKey } from "../../engine/facts.ts";
import type { Value } from "../../engine/values.ts";
import { logWarning } from "../log.ts";
import { guardedFetch } from "./network.ts";
import type { Runner } from "./runner.ts";

const ID = "cleanups";
const TRIES = 6;
const PAUSE_MS = 5000;
const TIMEOUT_MS = 8000;
/** They share one secret of 1 MB, and each grows a little when it has to be tried again. */
const MOST_BYTES = 750_000;
/** Cloudflare queues requests past six, and their time would run out in the queue. */
const AT_ONCE = 6;

type Entry = { name: string; firing: FiringKey; request: Cleanup; tries: number; notBefore: number };

const sizes = new WeakMap<Entry, number>();

function bytesOf(entry: Entry): number {
  const bytes = sizes.get(entry) ?? Buffer.byteLength(JSON.stringify(entry));
  sizes.set(entry, bytes);
  return bytes;
}

/** The requests that nodes have left to be sent once they end. They are sealed, as they may hold credentials. */
export class Cleanups {
  readonly #runner: Runner;
  #entries: Entry[];
  #isChanged = false;
  readonly #sending = new Set<Entry>();

  constructor(runner: Runner, isNew: boolean) {
    this.#runner = runner;
    this.#entries = !isNew && runner.vault.has(ID) ? (runner.vault.open({ $secret: ID }) as Entry[]) : [];
  }

  readonly #isDue = ({ firing }: Entry): boolean => !this.#runner.run.firings.has(firing);

  get areOwed(): boolean {
    return this.#entries.some(this.#isDue);
  }

  get areUnderWay(): boolean {
    return this.#sending.size > 0;
  }

  /** A later attempt's request replaces the one of the same name. */
  add(firing: FiringKey, name: string, request: Cleanup): void {
    this.#drop((entry) => entry.firing === firing && entry.name === name);
    const entry = { name, firing, request, tries: 0, notBefore: 0 };
    if (this.#entries.reduce((total, other) => total + bytesOf(other), bytesOf(entry)) > MOST_BYTES) {
      throw new NodeFailure(
        "work",
        `The requests that a run's nodes leave for later may be ${MOST_BYTES / 1000} KB in all.`,
      );
    }
    this.#entries.push(entry);
    this.#isChanged = true;
    this.#runner.commitSoon();
  }

  completed(firing: FiringKey): void {
    if (this.#entries.length) this.#drop((entry) => entry.firing === firing && entry.request.unlessCompleted === true);
  }

  #drop(isSpent: (entry: Entry) => boolean): void {
    const kept = this.#entries.filter((entry) => !isSpent(entry));
    this.#isChanged ||= kept.length < this.#entries.length;
    this.#entries = kept;
  }

  /** Part of a commit. */
  save(): void {
    if (!this.#isChanged) return;
    this.#isChanged = false;
    this.#runner.vault.keep(this.#entries as Value, ID);
    this.#runner.vault.save();
  }

  /** Called after each commit. One that fails is sent again by the watchdog's alarm. */
  send(): void {
    if (!this.#entries.length) return;
    const { host, keeper } = this.#runner;
    for (const entry of this.#entries.filter(this.#isDue)) {
      if (this.#sending.size === AT_ONCE) return;
      if (this.#sending.has(entry) || entry.notBefore > host.now()) continue;
      this.#sending.add(entry);
      void this.#deliver(entry.request).then((isDelivered) => {
        this.#sending.delete(entry);
        entry.notBefore = host.now() + PAUSE_MS;
        if (isDelivered || ++entry.tries === TRIES) this.#drop((other) => other === entry);
        this.#isChanged = true;
        this.#runner.commit();
        keeper.committed();
        keeper.paused();
      });
    }
  }

  async #deliver({ url, access, unlessCompleted: _, ...request }: Cleanup): Promise<boolean> {
    const { host, program, run } = this.#runner;
    const init = { ...request, signal: AbortSignal.timeout(TIMEOUT_MS) };
    try {
      const { status, body } = access
        ? await (await (await import("../connections/index.ts")).openConnection(host.bindings, access)).fetch(url, init)
        : await guardedFetch(url, { ...init, trusted: program.isWritten(url) }, host.allowHosts(), host.fetch);
      await body?.cancel();
      return status < 500 && status !== 429;
    } catch {
      // The error's own text may hold the address, and that a credential.
      logWarning("cleanup_failed", "The request could not be sent.", { run: run.ledger.start.id });
      return false;
    }
  }
}
