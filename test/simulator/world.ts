// All that lies outside the run: services that count effects, the index, people, callers and a viewer.
import { Replay } from "../../durable-objects/execution/history.ts";
import type { LoadedProgram } from "../../durable-objects/execution/program.ts";
import { createRun, firingKey } from "../../engine/run.ts";
import { SHARED_ALARM_MS } from "../../protocol/execution.ts";
import { type Life, Machine, type Weather } from "./machine.ts";
import { hash, Random } from "./random.ts";

export const DAY = 86_400_000;
const START = { id: "run", program: "main", version: "v1", keepForMs: 30 * DAY };

export class World {
  readonly machine: Machine;
  readonly program: LoadedProgram;
  /** Firings that fail as interrupted without running. */
  readonly interrupted: Set<string>;
  mended = false;
  /** Each effect as it was made, by firing and step. */
  readonly effects = new Map<string, { firing: string; text: string; key?: string }[]>();
  /** Effects whose answer had come, and had every chance to be stored. */
  readonly answered = new Set<string>();
  /** The index's row, and its open tasks. */
  row;
  readonly tasks = new Map();
  /** What a viewer has been sent. */
  readonly seen = [];
  readonly #isWatched: boolean;
  #sleepsUntil: number | null | undefined;
  readonly #read = new Set<string>();
  #heard: { firing: string; batches: number }[] = [];

  constructor(program: LoadedProgram, seed: string, weather: Weather = {}, interrupted = new Set<string>()) {
    this.program = program;
    this.interrupted = interrupted;
    this.machine = new Machine(program, new Random(seed), weather, this);
    this.#isWatched = this.machine.mishap(40);
  }

  /** Starts the run, and lets a day pass. */
  async play(started = () => {}) {
    const acknowledged = Promise.withResolvers();
    acknowledged.promise.then(started);
    const launch = { start: START, wokenAt: this.#isWatched ? this.#watchRun() : undefined };
    // A Worker may be slow to use an id that it was given.
    if (this.#isWatched) await this.pass(this.machine.delay());
    if (this.#isWatched) {
      const answered = ({ report }) => {
        acknowledged.resolve();
        if (report && !this.machine.mishap(25))
          this.machine.later(() => this.machine.now < launch.wokenAt && this.index(report));
      };
      this.machine.call((service) => service.call(launch, { awaitAnswer: false }), answered);
    } else this.machine.call((service) => service.start(launch), acknowledged.resolve);
    this.#sometimesAgain((service) => service.start(launch));
    await this.pass(DAY);
    return this;
  }

  /** The Indexer's shared alarm. If it is reset it forgets how long the run may sleep. */
  #watchRun() {
    const { machine } = this;
    const wake = () => machine.call((service) => service.ring());
    const ring = () => {
      if (this.#sleepsUntil === undefined || machine.mishap(20)) wake();
      else if (this.#sleepsUntil !== null) machine.later(wake, undefined, this.#sleepsUntil - machine.now);
    };
    return machine.later(ring, undefined, SHARED_ALARM_MS).at;
  }

  async pass(ms: number) {
    const horizon = this.machine.now + ms;
    await this.machine.run(horizon);
    this.machine.now = horizon;
  }

  #sometimesAgain(action) {
    if (this.machine.mishap(25)) this.machine.later(() => this.machine.call(action));
  }

  #tell(action) {
    this.machine.later(() => this.machine.call(action));
    this.#sometimesAgain(action);
  }

  /** A service takes a request. A true answer to a read means that it is busy. */
  receive({ kind, firing, step, text, key }) {
    if (kind === "job") this.#tell((service) => service.deliver(firing, `done ${firing}`));
    if (kind === "read" && !this.#read.has(firing)) return this.#read.add(firing) && hash(firing) % 3 === 0;
    if (kind !== "effect" && kind !== "keyed") return false;
    const place = step ? `${firing} ${step}` : firing;
    const earlier = this.effects.get(place) ?? [];
    if (!key || !earlier.some((made) => made.key === key)) this.effects.set(place, [...earlier, { firing, text, key }]);
    return false;
  }

  heard({ firing, last }, life: Life) {
    const note = () => this.#heard.push({ firing, batches: this.machine.disk.batches });
    if (last) this.machine.later(note, life, 0);
  }

  died() {
    const { durable } = this.machine.disk;
    for (const { firing, batches } of this.#heard.splice(0)) if (batches <= durable) this.answered.add(firing);
  }

  /** Takes a report as D1 does. It may fail before writing, or after. */
  index(report) {
    if (this.machine.mishap(10)) return new Error("The index is down.");
    if (!this.row || report.seq >= this.row.seq) {
      this.row = report;
      for (const task of report.newTasks ?? []) if (!this.tasks.has(task.wait)) this.#open(task);
      for (const wait of this.tasks.keys()) if (!report.openWaits?.includes(wait)) this.tasks.delete(wait);
    }
    if (report.sleepsUntil !== undefined) this.#sleepsUntil = report.sleepsUntil;
    return this.machine.mishap(5) ? new Error("The index did not answer.") : undefined;
  }

  /** People know only the tasks that the index lists. */
  #open(task) {
    this.tasks.set(task.wait, task);
    if (task.form.title === "ignored") return;
    const mood = hash(firingKey(task.node, task.iteration)) % 8;
    this.#tell((service) => service.answer(task.wait, mood === 0 ? null : { ok: mood > 2 }, "person"));
  }

  /** Follows the run over a socket, and comes back from its last event whenever the socket drops. */
  watch() {
    const { machine, seen } = this;
    let latest: object;
    const connect = () =>
      machine.call((service, life) =>
        service.watch(() => {
          const take = (message) => latest === viewer && seen.push(...JSON.parse(message).events);
          const send = (message) => machine.emit(life, () => take(message), 0);
          const drop = () => machine.later(connect, undefined, 20_000);
          const close = () => machine.emit(life, () => life.mourners.delete(drop), 0);
          const viewer = { after: seen.at(-1)?.seq ?? 0, full: true, send, close };
          latest = viewer;
          life.viewers.push(viewer);
          life.mourners.add(drop);
          life.calls++;
          return viewer;
        }),
      );
    connect();
  }

  /** The run's trace as its disk alone tells it, from the first record. */
  trace() {
    const events = [];
    new Replay(this.machine.disk, createRun(this.program.graph, START), (event) => events.push(event)).finish();
    return events;
  }
}
