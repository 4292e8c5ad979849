/** How many of an object's requests Cloudflare lets wait for headers at once. It queues the others. */
const CONNECTIONS = 6;
/** How many are handed to the platform at once. Each takes memory there, and thousands bring the local runtime to a halt. */
const HANDED_OVER = 256;

type OnTurn = (waited: boolean) => void;

/** Places that are given out in the order in which they were asked for. */
class Places {
  #free: number;
  readonly #queued = new Set<OnTurn>();

  constructor(count: number) {
    this.#free = count;
  }

  /** Gives what to call to leave the place, or the queue. Whoever leaves the queue is told that its turn has come. */
  take(onTurn: OnTurn): () => void {
    if (this.#free === 0) this.#queued.add(onTurn);
    else {
      this.#free--;
      onTurn(false);
    }
    return () => {
      const [next] = this.#queued.has(onTurn) ? [onTurn] : this.#queued;
      if (!next) this.#free++;
      else if (this.#queued.delete(next)) next(true);
    };
  }
}

/** A run's requests that have no headers yet. */
export class ConnectionLine {
  /** This only follows the platform's own queue, so that the local runtime, which has none, is not slowed to its pace. */
  readonly #connections = new Places(CONNECTIONS);
  readonly #handedOver = new Places(HANDED_OVER);

  /** `onTurn` hears when Cloudflare would send it. */
  async send(request: () => Promise<Response>, onTurn: OnTurn): Promise<Response> {
    const turn = Promise.withResolvers<boolean>();
    const places = [this.#connections.take(onTurn), this.#handedOver.take(turn.resolve)];
    try {
      await turn.promise;
      return await request();
    } finally {
      for (const leave of places) leave();
    }
  }
}
