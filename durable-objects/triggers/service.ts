import type { PushSource } from "../../catalog/trigger.ts";
import type { Value } from "../../engine/values.ts";
import { PROBLEM_TOPIC, TASK_TOPIC } from "../../protocol/alerts.ts";
import type { Resealed } from "../../protocol/backup.ts";
import type { Build } from "../../protocol/build.ts";
import {
  type Baked,
  type Door,
  isSelected,
  type Listener,
  type Pending,
  type Published,
  type PushCheck,
  type RouteDoors,
  type Selection,
  type TriggerStatus,
  type TriggersApi,
} from "../../protocol/triggers.ts";
import { dropCache } from "../connections/cache.ts";
import { deployment } from "../deployment.ts";
import { logError } from "../log.ts";
import { publicOrigin } from "../origin.ts";
import { knownDoors } from "./doors.ts";
import { Driver } from "./driver.ts";
import { addressOf } from "./feeds.ts";
import { startRun } from "./firing.ts";
import type { TriggerHost } from "./host.ts";
import { Problems } from "./problems.ts";
import type { Feed, Trigger } from "./records.ts";
import { Registry } from "./registry.ts";
import { releaseOf } from "./release.ts";
import { expectReminders } from "./reminders.ts";
import { resealTriggers } from "./reseal.ts";
import { planSetups } from "./setup.ts";
import { type Outside, sourceContext } from "./source-context.ts";
import { routeDoors, statusOf } from "./status.ts";

/** How long a person is kept waiting for a setup, and a caller. Either carries on afterwards. */
const PATIENCE_MS = 30_000;
const CALLER_PATIENCE_MS = 10_000;
/** A connection can be revoked with no word to this object. */
const CONNECTIONS_FRESH_MS = 30_000;
const PICKS_SETTLE_MS = 11_000;
const RETRY_MS = 15_000;

/** The project's triggers, as the rest of the system deals with them. */
export class TriggerService implements TriggersApi {
  readonly #registry: Registry;
  readonly #driver: Driver;
  readonly #problems: Problems;
  #adopted: { build: Build; done: Promise<void>; staleAt: number } | undefined;

  constructor(host: TriggerHost) {
    this.#registry = new Registry(host);
    this.#problems = new Problems(this.#registry);
    this.#driver = new Driver(this.#registry, this.#problems, () => {
      Object.assign(knownDoors, { doors: routeDoors(this.#registry), at: Date.now() });
    });
  }

  async sync(): Promise<void> {
    const registry = this.#registry;
    const build = await deployment().build(registry.host.env);
    const now = registry.host.now();
    if (
      this.#adopted?.build !== build ||
      (this.#adopted.staleAt <= now && (registry.usesConnections || this.#problems.areHeard))
    ) {
      const before = this.#adopted?.done.catch(() => {});
      const done = Promise.resolve(before)
        .then(() => registry.adopt(build))
        .then(() => this.#problems.lookAround());
      this.#adopted = { build, done, staleAt: now + CONNECTIONS_FRESH_MS };
      done.catch(() => (this.#adopted = undefined));
    }
    await this.#adopted.done;
    if ([...registry.feeds.values()].some(({ url }) => url)) {
      registry.origin = await publicOrigin(registry.host.env).catch(() => undefined);
    }
    this.#driver.step();
  }

  async expect(release: string): Promise<void> {
    const { env, rows, restart } = this.#registry.host;
    const own = releaseOf(await deployment().build(env));
    // The caller may be the older one, or a gradual deployment may hold this object back.
    if (own === release || env.WEFT_DEV || rows.get("1:restarted") === `${own} ${release}`) return;
    rows.put("1:restarted", `${own} ${release}`);
    await restart();
  }

  /** Never rejects: the platform gives up on an alarm that keeps failing. */
  async alarm(): Promise<void> {
    const { host } = this.#registry;
    this.#driver.alarmFired();
    await this.sync().catch((error) => {
      logError("triggers_alarm_failed", error);
      host.setAlarm(host.now() + RETRY_MS);
    });
  }

  /** The alarm may have rung unheard during the pause. */
  onUnpause(): Promise<void> {
    return this.alarm();
  }

  async onReseal(): Promise<Resealed> {
    return resealTriggers(this.#registry);
  }

  async #select(selection: Selection): Promise<Trigger[]> {
    await this.sync();
    return [...this.#registry.triggers.values()].filter((trigger) => isSelected(selection, trigger));
  }

  /** Waits for the triggers' setup runs. */
  #setups(triggers: Trigger[], patienceMs = PATIENCE_MS): Promise<void> {
    this.#driver.step();
    return within(
      patienceMs,
      triggers.map(({ setup }) => this.#driver.job(`setup:${setup?.run}`)),
    );
  }

  /** Starts the triggers' feeds again, and waits to see how that goes. */
  async #restartFeeds(triggers: Trigger[]): Promise<void> {
    const registry = this.#registry;
    const channels = triggers.flatMap(({ live }) => registry.resolve(live).channel ?? []);
    for (const channel of channels) this.#driver.restart(channel);
    await this.#feedsSettled(channels);
  }

  async #feedsSettled(channels: string[]): Promise<void> {
    const registry = this.#registry;
    this.#driver.step();
    const isSettled = (id: string): boolean => {
      const feed = registry.feeds.get(id);
      const isLine = ["sse", "websocket"].includes(registry.resolve(feed?.via).source?.kind ?? "");
      return (
        !feed ||
        registry.isTransient ||
        !!registry.pause ||
        feed.triedAt !== undefined ||
        (isLine && !!feed.started && !feed.problem)
      );
    };
    for (let waited = 0; waited < CALLER_PATIENCE_MS && !channels.every(isSettled); waited += 20) {
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }

  async publish(events: Published[]): Promise<void> {
    await this.sync();
    for (const event of events) {
      if (event.topic === PROBLEM_TOPIC) this.#problems.take(event);
      else this.#registry.deliver(`topic:${event.topic}`, [event]);
    }
    if (events.some(({ topic }) => topic === TASK_TOPIC)) expectReminders(this.#registry);
    this.#driver.step();
  }

  async status(selection: Selection): Promise<TriggerStatus[]> {
    return (await this.#select(selection)).map((trigger) => statusOf(this.#registry, trigger));
  }

  async routeDoors(awaited?: string): Promise<RouteDoors> {
    await this.sync();
    const trigger = this.#registry.triggers.get(awaited ?? "");
    const lacks = this.#registry.deployed.get(awaited ?? "")?.lacks;
    if (trigger && !trigger.live && !trigger.setup && trigger.choice?.on !== false && !lacks)
      planSetups(this.#registry, [trigger]);
    if (trigger?.setup) await this.#setups([trigger], CALLER_PATIENCE_MS);
    return routeDoors(this.#registry);
  }

  async bake(selection: Selection): Promise<Baked[]> {
    const triggers = await this.#select(selection);
    await this.#bake(triggers);
    return triggers.map(({ program, node, live, setup }) =>
      setup
        ? { program, node, setupRun: setup.run, error: setup.error ?? "Its setup run has not ended." }
        : { program, node, setupRun: live?.setupRun, inputs: live?.inputs },
    );
  }

  /** A setup that is under way is joined, so that its effects are not made twice. */
  #bake(triggers: Trigger[]): Promise<void> {
    planSetups(
      this.#registry,
      triggers.filter(({ setup }) => !setup || setup.error !== undefined),
    );
    return this.#setups(triggers);
  }

  async activate(selection: Selection, held: "run" | "drop"): Promise<void> {
    const registry = this.#registry;
    const selected = await this.#select(selection);
    const notOn = selected.filter((trigger) => statusOf(registry, trigger).state !== "on" || trigger.setup);
    if (held === "drop") for (const trigger of selected) registry.queues.removeUpTo(trigger, trigger.tail);
    // Held events are to run on the new setup, so the door opens after it.
    await this.#bake(notOn.filter(({ id }) => !registry.deployed.get(id)?.lacks));
    for (const trigger of selected) {
      if (trigger.choice?.on === false && trigger.setup?.error !== undefined) continue;
      registry.triggers.save(Object.assign(trigger, { choice: { on: true }, pause: undefined }));
    }
    await this.#restartFeeds(notOn);
  }

  async deactivate(selection: Selection, door: Door, held: "keep" | "drop", by: string): Promise<void> {
    for (const trigger of await this.#select(selection)) {
      trigger.choice = { on: false, door, dropped: held === "drop", by };
      this.#registry.queues.removeUpTo(trigger, held === "drop" ? trigger.tail : trigger.head);
    }
    this.#driver.step();
  }

  async resync(selection: Selection): Promise<void> {
    const triggers = (await this.#select(selection)).filter(({ choice }) => choice?.on !== false);
    await this.#bake(triggers);
    await this.#restartFeeds(triggers);
  }

  async connectionsChanged(): Promise<void> {
    const registry = this.#registry;
    const { env, now } = registry.host;
    if (!env.WEFT_DEV) registry.picksSettleAt = now() + PICKS_SETTLE_MS;
    if (this.#adopted) this.#adopted.staleAt = 0;
    dropCache(env);
    await this.#setups(await this.#select({}), CALLER_PATIENCE_MS);
    // A provider may forget its push address along with a credential.
    for (const { id, problem, url } of registry.feeds.values()) if (problem || url) this.#driver.restart(id);
    this.#driver.step();
  }

  async take(key: string, pending: Pending): Promise<boolean> {
    await this.sync();
    const trigger = this.#registry.triggers.get(key);
    if (!trigger || !this.#registry.listens(trigger) || this.#registry.pause?.empty) return false;
    const idle = trigger.head === trigger.tail;
    this.#registry.queues.add(trigger, pending);
    this.#driver.step();
    // So that whoever is given the run's id finds the run.
    if (idle) await within(CALLER_PATIENCE_MS, [this.#driver.job(`drain:${key}`)]);
    return true;
  }

  async test(key: string, pending: Pending): Promise<string | undefined> {
    await this.sync();
    const registry = this.#registry;
    const trigger = registry.triggers.get(key);
    const wanted = registry.deployed.get(key);
    if (!trigger || !wanted) return "It is not in the deployed program.";
    if (trigger.live?.signature !== wanted.signature) await this.#bake([trigger]);
    if (trigger.live?.signature !== wanted.signature) return trigger.setup?.error ?? "Its setup run has not ended.";
    // On a copy, so that a schedule does not take a test for its own last run.
    await startRun(registry, { ...trigger }, pending);
    return undefined;
  }

  async listen(listener: Listener): Promise<{ url?: string; problem?: string }> {
    await this.sync();
    const registry = this.#registry;
    const { channel = "", error } = registry.resolve(await registry.addWaiter(listener));
    if (registry.feeds.get(channel)?.problem) this.#driver.restart(channel);
    await this.#feedsSettled([channel]);
    const { url, problem } = registry.feeds.get(channel) ?? {};
    return { url, problem: error ?? (problem?.passing ? undefined : problem?.message) };
  }

  async #pushedTo(address: string): Promise<{ feed: Feed; source: PushSource; ctx: Outside } | undefined> {
    await this.sync();
    const feed = this.#registry.feeds.get(address);
    const { source } = this.#registry.resolve(feed?.via);
    if (!feed || source?.kind !== "push") return undefined;
    return { feed, source, ctx: sourceContext(this.#registry, feed.via, AbortSignal.timeout(PATIENCE_MS)) };
  }

  async pushAddresses(): Promise<string[]> {
    await this.sync();
    const registry = this.#registry;
    return [...registry.feeds.values()].flatMap(({ id, via }) =>
      registry.resolve(via).source?.kind === "push" ? id : [],
    );
  }

  async pushCheck(address: string): Promise<PushCheck | undefined> {
    const found = await this.#pushedTo(address);
    if (!found) return undefined;
    const { feed, source, ctx } = found;
    const key = source.key ? await source.key(ctx) : addressOf(this.#registry, feed).secret;
    return { auth: source.auth as PushCheck["auth"], key };
  }

  async push(address: string, body: Value, headers: [string, string][]): Promise<void> {
    const found = await this.#pushedTo(address);
    if (!found) return;
    await this.#registry.hear(address, await found.source.receive(body, new Headers(headers), found.ctx));
    this.#driver.step();
  }
}

async function within(ms: number, work: (Promise<void> | undefined)[]): Promise<void> {
  const late = Promise.withResolvers<void>();
  const timer = setTimeout(late.resolve, ms);
  await Promise.race([Promise.all(work), late.promise]);
  clearTimeout(timer);
}
