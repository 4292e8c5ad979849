export interface Sink<Item> {
  /** Writes all of them or none. */
  write(items: Item[]): Promise<unknown>;
  /** Rejects if nothing could be written just now, whatever the items. */
  probe(): Promise<unknown>;
}

/** The least time from one write to the next, unless something is urgent. */
export const BATCH_DELAY_MS = 500;
/** Also bounds the queries spent on finding bad items, of which D1 allows 1,000 in an invocation. */
export const BATCH_SIZE = 400;

interface Entry<Item> {
  item: Item;
  at: number;
  resolve(): void;
  reject(error: unknown): void;
}

/** Gathers items and writes them in order, one batch at a time. */
export class Batcher<Item> {
  readonly #sink: Sink<Item>;
  readonly #queue: Entry<Item>[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #wroteAt = 0;
  #due = false;
  #writing = false;
  /** When the oldest item came of those that are being written, or were refused since the last write that worked. */
  #behindSince: number | undefined;

  constructor(sink: Sink<Item>) {
    this.#sink = sink;
  }

  /** Resolves once the item is written. An urgent one goes as soon as the write under way ends. */
  add(item: Item, urgent: boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ item, at: Date.now(), resolve, reject });
      const early = this.#wroteAt + BATCH_DELAY_MS - Date.now();
      if (urgent || early <= 0 || this.#queue.length >= BATCH_SIZE) void this.#flush();
      else this.#timer ??= setTimeout(() => this.#flush(), early);
    });
  }

  /** How long an item has been waiting to be written. */
  get lag(): number {
    return Date.now() - (this.#behindSince ?? this.#queue[0]?.at ?? Date.now());
  }

  /** Makes whatever is waiting urgent. */
  hurry(): void {
    if (this.#queue.length > 0) void this.#flush();
  }

  async #flush(): Promise<void> {
    this.#due = true;
    if (this.#writing) return;
    this.#writing = true;
    while (this.#due) {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      this.#wroteAt = Date.now();
      const batch = this.#queue.splice(0, BATCH_SIZE);
      this.#due = this.#queue.length > 0;
      await this.#write(batch);
    }
    this.#writing = false;
  }

  /** A batch that fails while the sink is well is halved until the bad items stand alone. */
  async #write(batch: Entry<Item>[]): Promise<void> {
    this.#behindSince ??= batch[0]?.at;
    try {
      await this.#sink.write(batch.map(({ item }) => item));
      this.#behindSince = undefined;
      for (const { resolve } of batch) resolve();
    } catch (error) {
      if (batch.length > 1 && (await this.#sinkIsWell())) {
        await this.#write(batch.slice(0, batch.length >> 1));
        await this.#write(batch.slice(batch.length >> 1));
      } else for (const { reject } of batch) reject(error);
    }
  }

  #sinkIsWell(): Promise<boolean> {
    return this.#sink.probe().then(
      () => true,
      () => false,
    );
  }
}
