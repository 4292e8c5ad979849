import { createHash } from "node:crypto";
import { NodeFailure } from "../../catalog/failure.ts";
import type { PollSource, PushAddress, TimerSource } from "../../catalog/trigger.ts";
import { pushPath } from "../../protocol/triggers.ts";
import { logWarning } from "../log.ts";
import { publicOrigin } from "../origin.ts";
import { lastRunIsOpen } from "./firing.ts";
import { backoff } from "./host.ts";
import type { Feed } from "./records.ts";
import type { FeedSource, Registry } from "./registry.ts";
import { type Outside, sourceContext } from "./source-context.ts";
import { listen } from "./streams.ts";

const LEAST_POLL_MS = 5000;
const CALL_MS = 60_000;
const MOST_BACKOFF_MS = 300_000;
const MOST_PAGES = 100;
/** Ids that have left a listing are remembered up to this many. Those still in it always are. */
const REMEMBERED_IDS = 10_000;
const MOST_ITEMS = 50_000;

const seenKey = ({ id }: Feed): string => `1:seen:${id}`;

export function addressOf(registry: Registry, { id }: Feed): PushAddress {
  return { url: `${registry.origin}${pushPath(id)}`, secret: registry.name("push secret", id) };
}

/** When a feed next has work to do. */
export function dueAt(registry: Registry, feed: Feed, source: FeedSource): number | undefined {
  const { triedAt, failures, problem } = feed;
  if (source.kind === "timer" && !problem) return feed.started ? (feed.firesAt ?? undefined) : 0;
  if (triedAt === undefined) return 0;
  const everyMs = source.kind === "poll" ? Math.max(source.everySecs * 1000 || 0, LEAST_POLL_MS) : 1000;
  if (problem) {
    const delay = backoff(failures, Math.min(everyMs, 30_000), MOST_BACKOFF_MS);
    return triedAt + Math.max(delay, problem.retryAfterMs ?? 0);
  }
  if (source.kind !== "push") return triedAt + everyMs;
  return source.register && registry.origin && feed.url !== addressOf(registry, feed).url ? 0 : undefined;
}

/** Does what is due. For a line that lasts until it drops, or until `signal`. */
export async function work(
  registry: Registry,
  feed: Feed,
  source: FeedSource,
  signal: AbortSignal,
  stored: () => void,
): Promise<void> {
  const isLine = source.kind === "sse" || source.kind === "websocket";
  const limited = isLine ? signal : AbortSignal.any([signal, AbortSignal.timeout(CALL_MS)]);
  const ctx = sourceContext(registry, feed.via, limited);
  const succeeded = (): void => {
    Object.assign(feed, { started: true, failures: 0, problem: undefined });
    if (!signal.aborted) registry.feeds.save(feed);
    stored();
  };
  const began = registry.host.now();
  try {
    if (source.kind === "timer") await tick(registry, feed, source);
    else if (source.kind === "poll") await poll(registry, feed, source, ctx, succeeded);
    else if (source.kind !== "push") await listen(registry, feed, source, ctx, { signal, succeeded });
    else if (source.register) {
      registry.origin = await publicOrigin(registry.host.env);
      const address = addressOf(registry, feed);
      await source.register(ctx, address);
      feed.url = address.url;
    }
    feed.triedAt = isLine ? registry.host.now() : began;
    succeeded();
  } catch (error) {
    if (signal.aborted) return;
    const failure = error instanceof NodeFailure ? error : undefined;
    feed.problem = {
      message: ctx.describe(error),
      passing: failure?.kind === "passing",
      retryAfterMs: failure?.retryAfterMs,
    };
    feed.failures++;
    feed.triedAt = registry.host.now();
    registry.feeds.save(feed);
  }
}

/** However many firings were missed while nothing ran, one run makes up for them. */
async function tick(registry: Registry, feed: Feed, source: TimerSource): Promise<void> {
  const { firesAt } = feed;
  const [trigger] = registry.listenersOf(feed.id);
  if (typeof firesAt === "number" && trigger) {
    const overlaps =
      source.overlap === "skip" && (trigger.head < trigger.tail || (await lastRunIsOpen(registry, trigger)));
    if (overlaps) registry.triggers.save(Object.assign(trigger, { skipped: (trigger.skipped ?? 0) + 1 }));
    else {
      const [scheduledTime, actualTime] = [firesAt, registry.host.now()].map((at) => new Date(at).toISOString()) as [
        string,
        string,
      ];
      registry.deliver(feed.id, [{ id: scheduledTime, event: { scheduledTime, actualTime } }]);
    }
  }
  feed.firesAt = source.next(Math.max(registry.host.now(), firesAt ?? 0), feed.since) ?? null;
}

async function poll(
  registry: Registry,
  feed: Feed,
  source: PollSource,
  ctx: Outside,
  succeeded: () => void,
): Promise<void> {
  const { rows } = registry.host;
  // Every page of the first poll is of what existed before.
  const isFirst = !feed.started;
  for (let page = 1; ; page++) {
    const { items, cursor, more } = await source.poll(ctx, feed.cursor);
    if (registry.feeds.get(feed.id) !== feed) return;
    if (items.length > MOST_ITEMS) throw new Error(`A poll gave ${items.length} items. The most is ${MOST_ITEMS}.`);
    if (cursor === undefined) {
      const seen = new Set(rows.get<string[]>(seenKey(feed)));
      const listed = new Map(
        items.map((item) => [createHash("sha256").update(item.id).digest("base64url").slice(0, 16), item]),
      );
      const fresh = [...listed].flatMap(([hash, item]) => (seen.has(hash) ? [] : item));
      if (!isFirst) registry.deliver(feed.id, fresh);
      const gone = [...seen].filter((hash) => !listed.has(hash)).slice(-REMEMBERED_IDS);
      if (fresh.length) rows.put(seenKey(feed), [...gone, ...listed.keys()]);
      return;
    }
    if (!isFirst) registry.deliver(feed.id, items);
    feed.cursor = cursor;
    if (!more || (!isFirst && page === MOST_PAGES)) return;
    if (!isFirst) succeeded();
  }
}

/** Forgets a feed that nobody listens to, and tells its provider. */
export async function retire(registry: Registry, feed: Feed): Promise<void> {
  registry.feeds.remove(feed);
  registry.host.rows.delete(seenKey(feed));
  const { source } = registry.resolve(feed.via);
  if (source?.kind !== "push" || !feed.url) return;
  const ctx = sourceContext(registry, feed.via, AbortSignal.timeout(CALL_MS));
  try {
    await source.unregister?.(ctx, { ...addressOf(registry, feed), url: feed.url });
  } catch (error) {
    logWarning("unregister_failed", ctx.describe(error), { trigger: feed.via.node });
  }
}
