const MB = 1024 * 1024;

/** What scripts may use. `docs/scripts.md` states each of them. */
export const SCRIPT_LIMITS = {
  computeSecs: 10,
  memoryBytes: 64 * MB,
  /** Timers and requests that one script may have under way. */
  operations: 5000,
  /** What one script may be sending, or be receiving, at one time. */
  transferBytes: 32 * MB,
  /** What all the waiting scripts of an isolate may hold. From half of it on, new ones wait their turn. */
  waitingBytes: 48 * MB,
  /** Long computations that share an isolate's time at once. One that needs more than its part of `memoryBytes` goes alone. */
  longTurns: 2,
} as const;

export const megabytes = (bytes: number): string => `${bytes / MB} MB`;
