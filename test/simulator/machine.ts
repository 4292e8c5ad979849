// The platform under one run: a clock, a disk, an alarm, and a process that may die at any moment.
import type { LoadedProgram } from "../../durable-objects/execution/program.ts";
import { RunService } from "../../durable-objects/execution/service.ts";
import { Disk } from "./disk.ts";
import type { Random } from "./random.ts";

/** A crash loses its last batch of writes, keeps it, or keeps it and lets out what was waiting for it. */
export const CRASHES = ["lost", "kept", "sent"] as const;
export type Crash = (typeof CRASHES)[number];

export interface Weather {
  /** Random delays, repeated alarms and deliveries, evictions, and an index that sometimes fails. */
  rough?: boolean;
  /** Crashes, by how many batches have been written in all. */
  crashAt?: Map<number, Crash>;
  /** Crashes between two events, by the number of the event. */
  crashAtEvent?: Set<number>;
}

/** One life of the process. */
export interface Life {
  service: RunService;
  alive: boolean;
  busy: boolean;
  calls: number;
  viewers: object[];
  /** Told when it dies. */
  mourners: Set<() => void>;
}

interface Event {
  at: number;
  act(): void;
  /** It dies with this life, unless it is a message whose `batch` was durable by then. */
  life?: Life;
  batch?: number;
}

const MOST_EVENTS = 50_000;
/** A tick runs once no promise has anything left to do. */
const quiet = () => new Promise((resolve) => process.nextTick(resolve));
const frozen = () => new Promise(() => {});

export class Machine {
  now = 1_000_000;
  crashes = 0;
  commits = 0;
  readonly faults: string[] = [];
  readonly disk = new Disk(() => this.#batchWritten());
  readonly #program: LoadedProgram;
  readonly #random: Random;
  readonly #weather: Weather;
  readonly #outside;
  #events: Event[] = [];
  #count = 0;
  #life: Life | undefined;
  #handler: { rearmed: boolean } | undefined;

  constructor(program: LoadedProgram, random: Random, weather: Weather, outside) {
    this.#program = program;
    this.#random = random;
    this.#weather = weather;
    this.#outside = outside;
  }

  /** True now and then in rough weather. */
  mishap(percent: number) {
    return this.#weather.rough === true && this.#random.chance(percent);
  }

  delay() {
    return this.#weather.rough ? this.#random.below(this.#random.pick([3, 50, 50, 700, 700, 15_000])) : 1;
  }

  later(act: () => void, life?: Life, ms = this.delay()) {
    const event = { at: this.now + ms, act, life };
    this.#events.push(event);
    return event;
  }

  /** Something that the process sends. As on the platform, it leaves only once the writes before it are durable. */
  emit(life: Life, act: () => void, ms = this.delay()) {
    if (life.alive) Object.assign(this.later(act, life, ms), { batch: this.disk.batches });
  }

  /** A request from the process. `handle` happens outside, and its result comes back later. */
  #request(life: Life, handle: () => unknown) {
    return new Promise((resolve, reject) =>
      this.emit(life, () => {
        const result = handle();
        this.later(() => (result instanceof Error ? reject(result) : resolve(result)), life);
      }),
    );
  }

  /** A call from outside, made again until its answer gets through. */
  call(action: (service: RunService, life: Life) => Promise<unknown>, answered = (_result) => {}) {
    const life = this.#wake();
    const again = () => this.later(() => this.call(action, answered));
    life.mourners.add(again);
    life.calls++;
    action(life.service, life).then(
      (result) =>
        this.emit(life, () => {
          life.calls--;
          life.mourners.delete(again);
          answered(result);
        }),
      (error) => life.alive && this.faults.push(`A call threw: ${error.stack}`),
    );
  }

  #wake(): Life {
    if (this.#life) return this.#life;
    const life = { alive: true, busy: false, calls: 0, viewers: [], mourners: new Set() } as Life;
    life.service = new RunService(this.#host(life));
    this.#life = life;
    return life;
  }

  #host(life: Life) {
    const { disk } = this;
    const outside = this.#outside;
    const send = async (request) => {
      const result = await this.#request(life, () => outside.receive(request));
      outside.heard(request, life);
      return result;
    };
    const line = { send, interrupted: outside.interrupted, mended: false };
    return {
      rows: { get: (key) => disk.get(key), put: (key, value) => life.alive && disk.put(key, value) },
      sync: () => this.#request(life, () => {}),
      clearRows: () => life.alive && disk.clear(),
      erase: async () => (life.alive ? disk.clear() : frozen()),
      reset: (error) => life.alive && this.faults.push(`The run was reset: ${error?.stack}`),
      now: () => this.now,
      getAlarm: async () => (this.#handler && !this.#handler.rearmed ? undefined : disk.alarm),
      setAlarm: (at) => {
        if (!life.alive) return;
        disk.alarm = at;
        if (this.#handler) this.#handler.rearmed = true;
      },
      after: (ms, then) => {
        const event = this.later(then, life, ms);
        return () => {
          event.act = () => {};
        };
      },
      program: async () => this.#program,
      allowHosts: () => [],
      fetch: async (_url, { body }) => ({ status: 200, text: await send(body) }),
      bindings: {},
      env: (name) => (name === "LINE" ? Object.assign(line, { mended: outside.mended }) : undefined),
      rootSecret: () => "a secret for the simulator, long enough",
      report: (report) => {
        const copy = JSON.parse(JSON.stringify(report));
        return this.#request(life, () => outside.index(copy));
      },
      hurryReport() {},
      viewers: () => life.viewers,
      setBusy: (busy) => {
        life.busy = busy;
      },
    };
  }

  #batchWritten() {
    this.commits++;
    const crash = this.#weather.crashAt?.get(this.commits);
    if (crash) this.#crash(crash);
  }

  #crash(how: Crash) {
    if (!this.#life) return;
    this.crashes++;
    const { disk } = this;
    disk.sync(how === "lost" ? disk.durable + this.#random.below(disk.batches - disk.durable) : disk.batches);
    disk.loseUnsynced();
    this.#end(how === "sent");
  }

  #end(letOut: boolean) {
    const life = this.#life;
    life.alive = false;
    this.#life = undefined;
    this.#handler = undefined;
    this.#outside.died(life);
    for (const event of this.#events) {
      if (letOut && event.life === life && event.batch !== undefined)
        Object.assign(event, { life: undefined, batch: 0 });
    }
    for (const mourn of life.mourners) mourn();
  }

  /** The alarm stays stored until its handler has finished, so one that dies is called again. */
  #ring() {
    const life = this.#wake();
    const handler = { rearmed: false };
    const wasDue = this.disk.alarm <= this.now;
    this.#handler = handler;
    life.service.alarm().then(() =>
      this.emit(life, () => {
        if (this.#handler !== handler) return;
        this.#handler = undefined;
        if (wasDue && !handler.rearmed) this.disk.alarm = undefined;
      }),
    );
  }

  /** Lets things happen in the order of their times, until nothing more will before `horizon`. */
  async run(horizon: number) {
    for (await quiet(); !this.faults.length; await quiet()) {
      if (++this.#count > MOST_EVENTS) this.faults.push("The run never comes to rest.");
      if (this.#weather.crashAtEvent?.has(this.#count)) this.#crash(this.#random.pick(CRASHES));
      const life = this.#life;
      if (life && !life.busy && !life.calls && !this.#handler && this.mishap(20)) {
        this.disk.sync();
        this.#end(false);
      }
      this.#events = this.#events.filter((event) => event.life?.alive !== false);
      const next = this.#events.reduce((first, event) => (event.at < first.at ? event : first), this.#events[0]);
      const alarm = this.#handler ? Infinity : (this.disk.alarm ?? Infinity);
      const at = Math.min(alarm, next?.at ?? Infinity);
      if (at > horizon) return;
      this.now = Math.max(this.now, at);
      if (at === alarm || (!this.#handler && this.mishap(2))) this.#ring();
      else {
        this.#events.splice(this.#events.indexOf(next), 1);
        if (next.batch) this.disk.sync(next.batch);
        next.act();
      }
    }
  }
}
