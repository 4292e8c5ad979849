import { PROBLEM_CAUSE, PROBLEM_TOPIC, type Problem } from "../../protocol/alerts.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import type { Published } from "../../protocol/triggers.ts";
import { connectionsOf } from "../connections/cache.ts";
import { linkOrigin } from "./links.ts";
import { Table, type Trigger } from "./records.ts";
import type { Registry } from "./registry.ts";
import { standing } from "./status.ts";

const CHANNEL = `topic:${PROBLEM_TOPIC}`;
const FOLD_MS = 15 * MINUTE_MS;
/** Enough to know a batch of reports that is sent again. */
const REMEMBERED_IDS = 400;

/** The repeats of one problem since it was last told. */
interface Fold {
  id: string;
  until: number;
  count: number;
  last: Published;
  ids: string[];
}

/** Tells `OnProblem` of each problem once, and of its repeats together. It finds those of triggers and connections. */
export class Problems {
  readonly #registry: Registry;
  readonly #folds: Table<Fold>;
  /** The triggers and connections whose present fault has been told. */
  readonly #told: Table<{ id: string }>;
  #origin = "";

  constructor(registry: Registry) {
    this.#registry = registry;
    this.#folds = new Table(registry.host.rows, "fold");
    this.#told = new Table(registry.host.rows, "told");
  }

  get areHeard(): boolean {
    return this.#registry.listenersOf(CHANNEL).length > 0;
  }

  take(published: Published): void {
    if (!this.areHeard) return;
    const { kind, program, node, message } = published.event as Problem;
    const id = this.#registry.name("fold", kind, program, node, kind === "connection" && message);
    const fold = this.#folds.get(id);
    if (fold?.ids.includes(published.id)) return;
    const ids = [...(fold?.ids ?? []), published.id].slice(-REMEMBERED_IDS);
    if (!fold) this.#registry.deliver(CHANNEL, [published]);
    const until = fold?.until ?? this.#registry.host.now() + FOLD_MS;
    this.#folds.save({ id, until, count: fold ? fold.count + 1 : 0, last: published, ids });
  }

  /** Tells what is due, and gives the time at which more will be. */
  step(triggers: Trigger[]): number {
    const registry = this.#registry;
    const now = registry.host.now();
    for (const fold of [...this.#folds.values()].filter(({ until }) => until <= now)) {
      const { count, last } = fold;
      if (count) {
        const problem = last.event as Problem;
        const times = count === 1 ? "once more" : `${count} more times`;
        const event = { ...problem, count, message: `${problem.message} (${times} in 15 minutes)` };
        registry.deliver(CHANNEL, [{ ...last, event }]);
        this.#folds.save({ ...fold, count: 0, until: now + FOLD_MS });
      } else this.#folds.remove(fold);
    }
    if (this.areHeard) this.#watch(triggers);
    return Math.min(...Array.from(this.#folds.values(), ({ until }) => until));
  }

  #watch(triggers: Trigger[]): void {
    for (const trigger of triggers) {
      const { id, program, node, type } = trigger;
      const { state, faulty, reason } = standing(this.#registry, trigger);
      // One that is only trying again has not recovered.
      if (state === "turning_on" || type === PROBLEM_CAUSE) continue;
      const message = `${program}: the trigger "${node}" is off. ${reason}`;
      const url = `${this.#origin}/app/programs/${encodeURIComponent(program)}`;
      this.#note(`trigger:${id}`, faulty && { kind: "trigger", message, program, node, url });
    }
  }

  /** A connection can stop working with no word to this object. */
  async lookAround(): Promise<void> {
    const { env } = this.#registry.host;
    if (!this.areHeard) return;
    const [origin, { connections }] = await Promise.all([linkOrigin(env), connectionsOf(env).list()]);
    this.#origin = origin;
    for (const { id, label, problem } of connections) {
      const message = `The connection "${label}" has stopped working. ${problem} To fix it: weft connect --replace ${id}`;
      const place = { program: "", node: "", url: `${origin}/app/connections` };
      this.#note(`connection:${id}`, problem ? { kind: "connection", message, ...place } : undefined);
    }
  }

  #note(id: string, fault: Omit<Problem, "run" | "count"> | undefined): void {
    if (!fault === !this.#told.has(id)) return;
    if (!fault) {
      this.#told.remove({ id });
      return;
    }
    this.#told.save({ id });
    const event = { ...fault, run: "", count: 1 };
    this.take({ topic: PROBLEM_TOPIC, id: crypto.randomUUID(), event, meta: { cause: [PROBLEM_CAUSE] } });
  }
}
