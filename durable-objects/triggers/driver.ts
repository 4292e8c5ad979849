import { logError } from "../log.ts";
import { dueAt, retire, work } from "./feeds.ts";
import { drain } from "./firing.ts";
import type { Problems } from "./problems.ts";
import type { Registration, Trigger } from "./records.ts";
import { type FeedSource, isFeed, type Registry } from "./registry.ts";
import { remind, reminderDue } from "./reminders.ts";
import { followSetup, planSetups, wantsSetup } from "./setup.ts";

/** How soon work that died with its object is taken up again. It also keeps an object with an open line awake. */
const WATCHDOG_MS = 15_000;

interface Job {
  done: Promise<void>;
  controller: AbortController;
}

/** Starts whatever the stored state calls for, and derives the one alarm from it. Nothing else starts work. */
export class Driver {
  readonly #registry: Registry;
  readonly #problems: Problems;
  readonly #onChange: () => void;
  readonly #jobs = new Map<string, Job>();
  #alarm: number | undefined;
  #next = Number.POSITIVE_INFINITY;

  constructor(registry: Registry, problems: Problems, onChange: () => void) {
    this.#problems = problems;
    this.#registry = registry;
    this.#onChange = onChange;
  }

  /** Resolves when a job ends. Its name is `setup`, `feed` or `drain`, a colon and an id. */
  job(name: string): Promise<void> | undefined {
    return this.#jobs.get(name)?.done;
  }

  /** Has a feed start again: poll now, register again or redial. */
  restart(id: string): void {
    const feed = this.#registry.feeds.get(id);
    if (!feed || (this.#registry.resolve(feed.via).source?.kind === "timer" && !feed.problem)) return;
    feed.triedAt = undefined;
    this.#jobs.get(`feed:${id}`)?.controller.abort();
  }

  alarmFired(): void {
    this.#alarm = undefined;
  }

  readonly step = (): void => {
    const registry = this.#registry;
    if (registry.pause) {
      this.#onChange();
      return;
    }
    const triggers = [...registry.triggers.values()];
    this.#next = this.#problems.step(triggers);
    planSetups(
      registry,
      triggers.filter((trigger) => wantsSetup(registry, trigger)),
    );
    for (const trigger of triggers) this.#stepTrigger(trigger);
    if (!registry.isTransient) this.#stepFeeds(triggers);

    const at = Math.min(this.#next, this.#jobs.size ? registry.host.now() + WATCHDOG_MS : this.#next);
    // Each change of the alarm is a row written, so one that is merely early is left alone.
    if (at < (this.#alarm ?? Number.POSITIVE_INFINITY)) {
      this.#alarm = at;
      registry.host.setAlarm(Math.ceil(at));
    }
    this.#onChange();
  };

  #stepTrigger(trigger: Trigger): void {
    const registry = this.#registry;
    const { id, setup, head, tail, pause, choice } = trigger;
    if (!registry.deployed.has(id)) {
      // A command's runtime also starts while the sources are broken, when their triggers only seem to be gone.
      if (head === tail && !registry.isTransient && !this.#jobs.has(`drain:${id}`)) registry.triggers.remove(trigger);
    } else if (setup?.error === undefined) {
      if (setup) this.#when(setup.dueAt, `setup:${setup.run}`, () => followSetup(registry, setup.run));
    } else if (setup.dueAt && choice?.on !== false && !registry.isTransient)
      this.#next = Math.min(this.#next, setup.dueAt);
    if (!registry.isTransient)
      this.#when(reminderDue(registry, trigger), `remind:${id}`, () => remind(registry, trigger));
    if (head < tail && registry.flows(trigger))
      this.#when(pause?.until ?? 0, `drain:${id}`, () => drain(registry, trigger));
  }

  #stepFeeds(triggers: Trigger[]): void {
    const registry = this.#registry;
    const wanted = new Map<string, { via: Registration; source: FeedSource }>();
    for (const { live } of [...triggers.filter((trigger) => registry.listens(trigger)), ...registry.waiters.values()]) {
      const { source, channel = "" } = registry.resolve(live);
      if (!isFeed(source)) continue;
      const other = wanted.get(channel)?.source;
      const isKeener = source.kind === "poll" && other?.kind === "poll" && source.everySecs < other.everySecs;
      if (!other || isKeener) wanted.set(channel, { via: live as Registration, source });
    }
    for (const feed of [...registry.feeds.values()]) {
      if (wanted.has(feed.id)) continue;
      this.#jobs.get(`feed:${feed.id}`)?.controller.abort();
      this.#when(0, `retire:${feed.id}`, () => retire(registry, feed));
    }
    // A provider that keeps one address must hear of the old one's end before it is given the new.
    const isRetiring = [...this.#jobs.keys()].some((name) => name.startsWith("retire:"));
    for (const [id, { via, source }] of wanted) {
      const feed = registry.feeds.get(id) ?? registry.feeds.save({ id, via, since: registry.host.now(), failures: 0 });
      feed.via = via;
      if (source.kind === "push" && isRetiring) continue;
      this.#when(dueAt(registry, feed, source), `feed:${id}`, (signal) =>
        work(registry, feed, source, signal, this.#stepSoon),
      );
    }
  }

  readonly #stepSoon = (): void => queueMicrotask(this.step);

  #when(at: number | undefined, name: string, run: (signal: AbortSignal) => Promise<void>): void {
    if (at === undefined || this.#jobs.has(name)) return;
    if (at > this.#registry.host.now()) {
      this.#next = Math.min(this.#next, at);
      return;
    }
    const controller = new AbortController();
    const done = run(controller.signal)
      .catch((error) => logError("trigger_job_failed", error, { job: name }))
      .then(() => {
        this.#jobs.delete(name);
        this.step();
      });
    this.#jobs.set(name, { done, controller });
  }
}
