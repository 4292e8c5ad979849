/** A key's shard follows from this number, so stored data depends on it. */
const STORE_SHARDS = 16;
export const STORE_LIMITS = { keyChars: 1000, valueBytes: 1_000_000, listedKeys: 10_000 } as const;

export type StoreEntry = { key: string; json: string; updatedAt: number; expiresAt?: number };
export type StoreListing = Omit<StoreEntry, "json"> & { preview: string; chars: number };

/** `id` makes a change safe to send twice: the second time it only gives the first one's answer. */
export type StoreChange = { key: string; id?: string } & (
  | { kind: "set" | "claim"; json: string; ttlMs?: number | undefined }
  | { kind: "delete" }
);

/** A run's place in a queue. `wakeKey` is the event that tells it when it has come to the front. */
export type Place = { queue: string; run: string; at: number; wakeKey?: string };

/** One shard of the store. It also holds the queues behind locks and tags, and the day's spending. */
export interface StoreApi {
  get(key: string): Promise<StoreEntry | undefined>;
  /** In the order of their UTF-8 bytes. */
  list(prefix: string, after: string, limit: number): Promise<StoreListing[]>;
  /** False for a claim of a key that is taken, or the deletion of one that is not. */
  change(change: StoreChange): Promise<boolean>;
  /** Takes a place unless the run has one, and says whether it is at the front. */
  join(place: Place): Promise<boolean>;
  /** The runs before this one, or all if it has no place. */
  ahead(queue: string, run: string): Promise<string[]>;
  /** Gives up the places that a run took until it ended, and wakes whoever is then at the front. */
  leave(queue: string, run: string, endedAt: number): Promise<void>;
  /** Notes a run's totals so far. What they add counts for today. */
  spend(run: string, total: Spending, hasEnded?: boolean): Promise<void>;
  /** Today's spending since it was last approved. */
  spentToday(): Promise<Spending>;
  approveToday(): Promise<void>;
}

export type Spending = { usd: number; unpricedCalls: number };

/** The shard that holds a key or a queue, by FNV-1a. */
export function shardOf(name: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return String((hash >>> 16) % STORE_SHARDS);
}

export const SHARD_NAMES: string[] = Array.from({ length: STORE_SHARDS }, (_, shard) => String(shard));
export const SPENDING_SHARD = "0";

/** What is wrong with a key or its value, if anything. */
export function storeFault(key: string, json = ""): string | undefined {
  const { keyChars, valueBytes } = STORE_LIMITS;
  if (!key) return "A key cannot be empty.";
  if (key.length > keyChars) return `A key may have ${keyChars} characters, and this has ${key.length}.`;
  if (!key.isWellFormed() || key.includes("\0")) return "A key must be valid Unicode, with no NUL.";
  if (json.length * 3 <= valueBytes || new TextEncoder().encode(json).length <= valueBytes) return undefined;
  return `A stored value may be at most ${valueBytes / 1e6} MB. Keep a larger one in a file.`;
}
