// AbortController and AbortSignal, for giving up on a request.
{
  const { namedError, Lent } = kit;
  const listeners = new WeakMap();

  function abort(signal, reason = namedError("AbortError", "The operation was aborted.")) {
    if (signal.aborted) return;
    Object.assign(signal, { aborted: true, reason });
    for (const listener of [signal.onabort, ...listeners.get(signal)]) listener?.({ type: "abort", target: signal });
  }

  class AbortSignal extends Lent {
    aborted = false;

    constructor() {
      super();
      listeners.set(this, new Set());
    }

    static abort(reason) {
      const signal = new AbortSignal();
      abort(signal, reason);
      return signal;
    }

    static timeout(ms) {
      const signal = new AbortSignal();
      setTimeout(() => abort(signal, namedError("TimeoutError", "The operation timed out.")), ms);
      return signal;
    }

    static any(sources) {
      const signal = new AbortSignal();
      for (const source of sources) {
        if (source.aborted) abort(signal, source.reason);
        source.addEventListener("abort", () => abort(signal, source.reason));
      }
      return signal;
    }

    addEventListener(_type, listener) {
      listeners.get(this).add(listener);
    }

    removeEventListener(_type, listener) {
      listeners.get(this).delete(listener);
    }

    throwIfAborted() {
      if (this.aborted) throw this.reason;
    }
  }

  class AbortController extends Lent {
    signal = new AbortSignal();

    abort(reason) {
      abort(this.signal, reason);
    }
  }

  Object.assign(globalThis, { AbortController, AbortSignal });
}
