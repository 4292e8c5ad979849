import type { NodeContext } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import type { Memory } from "../../catalog/memory.ts";
import { STORE_LIMITS, type StoreApi, type StoreChange, shardOf, storeFault } from "../../protocol/store.ts";
import type { Attempt } from "../execution/attempt.ts";
import { retrying } from "../retry.ts";
import { listStore } from "./listing.ts";

function check(key: string, json?: string): void {
  const fault = storeFault(key, json);
  if (fault) throw new NodeFailure("work", fault);
}

/** A shard that is being reset for a deploy is back at once, and every call may be made twice. */
function onShard<T>(attempt: Attempt, name: string, call: (shard: StoreApi) => Promise<T>): Promise<T> {
  return attempt.reach((env) => retrying(() => call(env.STORE.getByName(shardOf(name)))));
}

/** The journal names the queue first, so that the run leaves it however it ends. */
function join(attempt: Attempt, queue: string, wakeKey?: string): Promise<boolean> {
  const { run } = attempt.runner;
  attempt.record({ kind: "queue", firing: attempt.firing.key, queue });
  const place = { queue, run: run.ledger.start.id, at: run.now, wakeKey };
  return onShard(attempt, queue, (shard) => shard.join(place));
}

/** `ctx.store`. */
export function memoryFor(attempt: Attempt, ctx: NodeContext, count: (what: string) => number): Memory {
  const change = (made: StoreChange): Promise<boolean> => {
    check(made.key, "json" in made ? made.json : undefined);
    const id = `${ctx.idempotencyKey} ${count("change")} ${made.key}`;
    return onShard(attempt, made.key, (shard) => shard.change({ ...made, id }));
  };
  const inMs = (secs: number | undefined): number | undefined => (secs === undefined ? undefined : secs * 1000);
  return {
    async get(key) {
      check(key);
      const entry = await onShard(attempt, key, (shard) => shard.get(key));
      return entry && JSON.parse(entry.json);
    },
    async set(key, value, ttlSecs) {
      await change({ kind: "set", key, json: JSON.stringify(attempt.storable(value, key)), ttlMs: inMs(ttlSecs) });
    },
    delete: async (key) => void (await change({ kind: "delete", key })),
    claim: async (key, ttlSecs) =>
      change({ kind: "claim", key, json: JSON.stringify({ claimedBy: ctx.runId }), ttlMs: inMs(ttlSecs) }),
    async list(prefix) {
      const most = STORE_LIMITS.listedKeys;
      const found = await attempt.reach((env) => listStore(env, prefix, "", most + 1));
      if (found.length > most)
        throw new NodeFailure("work", `Over ${most} keys begin with that. Give a longer prefix.`);
      return found.map(({ key }) => key);
    },
    async lock(key) {
      check(key);
      const wakeKey = `lock ${attempt.firing.key} ${count("lock")}`;
      // After a resume an old wake-up may be waiting, so only the queue's word counts.
      while (!(await join(attempt, `lock ${key}`, wakeKey))) {
        await ctx.wait("lock", { kind: "event", key: wakeKey, holdsCaller: true, rechecks: true });
      }
    },
  };
}

/** `ctx.tagRun`. */
export async function tagRun(attempt: Attempt, tags: string[]): Promise<void> {
  const kept = attempt.storable(tags, "tags") as string[];
  attempt.record({ kind: "tag", tags: kept });
  await Promise.all(kept.map((tag) => join(attempt, `tag ${tag}`)));
}

/** `ctx.stopTagged`. */
export async function stopTagged(attempt: Attempt, tags: string[], includeSelf: boolean): Promise<void> {
  const { runner } = attempt;
  const { id } = runner.run.ledger.start;
  const reason = `Run ${id} stopped the runs tagged ${tags.join(", ")}.`;
  const queues = tags.map((tag) => `tag ${tag}`);
  const earlier = await Promise.all(queues.map((queue) => onShard(attempt, queue, (shard) => shard.ahead(queue, id))));
  const others = [...new Set(earlier.flat())];
  await attempt.reach((env) => Promise.all(others.map((run) => env.EXECUTION.getByName(run).cancel(reason))));
  if (includeSelf && attempt.alive) runner.record({ kind: "cancel", reason });
}
