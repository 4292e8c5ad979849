/** How many of an object's requests Cloudflare lets wait for headers at once. */
export const CONNECTIONS = 6;

type OnTurn = (waited: boolean) => void;

/** Follows the queue in which the platform keeps a run's further requests. It holds none back itself. */
export class ConnectionLine {
  #open = 0;
  readonly #queued = new Set<OnTurn>();

  /** Gives what to call once the request has its headers, or has failed. */
  join(onTurn: OnTurn): () => void {
    if (this.#open === CONNECTIONS) this.#queued.add(onTurn);
    else {
      this.#open++;
      onTurn(false);
    }
    return () => {
      const [next] = this.#queued.has(onTurn) ? [onTurn] : this.#queued;
      if (!next) this.#open--;
      else if (this.#queued.delete(next)) next(true);
    };
  }
}
