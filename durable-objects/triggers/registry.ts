import type { NodeDefinition } from "../../catalog/define.ts";
import type { Arrival, Source } from "../../catalog/trigger.ts";
import type { Values } from "../../engine/values.ts";
import type { Build } from "../../protocol/build.ts";
import { keyedId } from "../../protocol/keyed-id.ts";
import { writtenInputs } from "../../protocol/routes.ts";
import { unseal } from "../../protocol/sealing.ts";
import { type Listener, triggerKey } from "../../protocol/triggers.ts";
import { definitionOf, keepProgram } from "../deployment.ts";
import { logWarning } from "../log.ts";
import { type Pause, pauseOf } from "../maintenance/pause.ts";
import { variable } from "../variables.ts";
import { messageOf, type TriggerHost } from "./host.ts";
import { type Deployed, deployedTriggers } from "./project.ts";
import { Queues } from "./queue.ts";
import { type Feed, type Registration, saltIn, Table, type Trigger } from "./records.ts";

/** What a registration's node makes of its inputs. Exactly one of `source` and `error` is set. */
interface Resolved {
  source?: Source;
  error?: string;
  /** The topic or feed that it listens to. */
  channel?: string;
}

/** Sources that reach out by themselves. */
export type FeedSource = Exclude<Source, { kind: "topic" | "form" | "route" }>;

export const isFeed = (source: Source | undefined): source is FeedSource =>
  source !== undefined && !["topic", "form", "route"].includes(source.kind);

/** Every trigger of the project: what is deployed, what is stored, and what follows from the two. */
export class Registry {
  readonly host: TriggerHost;
  readonly triggers: Table<Trigger>;
  readonly feeds: Table<Feed>;
  /** Nodes that are no triggers, but keep a feed open for the arrivals that wake their runs. */
  readonly waiters: Table<{ id: string; live: Registration }>;
  readonly queues: Queues;
  build!: Build;
  /** Where providers reach this deployment, once a push has needed it. */
  origin: string | undefined;
  /** Until then some isolate may still believe an earlier pick of a connection, so no setup begins. */
  picksSettleAt = 0;
  usesConnections = false;
  deployed = new Map<string, Deployed>();
  /** Used in place of the root secret, so that rotating that moves no push address and loses no poll its place. */
  readonly #salt: string;
  readonly #definitions = new Map<string, NodeDefinition | undefined>();
  readonly #resolved = new WeakMap<Registration, Resolved>();

  constructor(host: TriggerHost) {
    this.host = host;
    this.triggers = new Table(host.rows, "trigger");
    this.feeds = new Table(host.rows, "feed");
    this.waiters = new Table(host.rows, "waiter");
    this.#salt = saltIn(host.rows);
    this.queues = new Queues(host, this.triggers);
  }

  /** A runtime that a single command started. It must set nothing going. */
  get isTransient(): boolean {
    return variable(this.host.env, "WEFT_TRANSIENT") !== undefined;
  }

  /** Set from a restore until an operator lets it go on. Events are stored, and nothing is started. */
  get pause(): Pause | undefined {
    return pauseOf(this.host.rows);
  }

  /** Takes in a build. Triggers that need no setup run are registered here and now. */
  async adopt(build: Build): Promise<void> {
    const { deployed, usesConnections } = await deployedTriggers(this.host.env, build);
    for (const waiter of [...this.waiters.values()]) {
      const isUsed = build.programs.some(({ plan }) =>
        plan.members.some((member) => member.kind === "node" && member.type === waiter.live.type),
      );
      if (!isUsed) this.waiters.remove(waiter);
    }
    const nodes = [
      ...Array.from(this.waiters.values(), ({ live }) => live),
      ...Array.from(deployed.values(), ({ node }) => node),
      ...[...this.triggers.values()].flatMap(({ live }) => live ?? []),
      ...Array.from(this.feeds.values(), ({ via }) => via),
    ];
    for (const node of new Map(nodes.map((node) => [node.type, node])).values()) {
      this.#definitions.set(node.type, await definitionOf(node));
    }
    // A registration may outlive this deployment.
    const programs = new Set(Array.from(deployed.values(), ({ program }) => program));
    await Promise.all(Array.from(programs, (program) => keepProgram(this.host.env, program)));
    this.build = build;
    this.usesConnections = usesConnections;
    this.deployed = deployed;
    for (const [id, wanted] of deployed) this.#follow(id, wanted);
  }

  #follow(id: string, wanted: Deployed): void {
    const { program, node, signature, cover } = wanted;
    const before = this.triggers.get(id);
    const stored = JSON.stringify(before);
    const trigger = before ?? { id, program: program.name, node: node.id, type: node.type, head: 0, tail: 0 };
    trigger.type = node.type;
    if (trigger.setup?.signature !== signature) trigger.setup = undefined;
    if (trigger.live?.signature === signature) trigger.live.version = program.version;
    else if (!cover) trigger.live = registration(wanted, writtenInputs(node));
    if (JSON.stringify(trigger) !== stored) this.triggers.save(trigger);
  }

  async addWaiter(listener: Listener): Promise<Registration> {
    const id = triggerKey(listener.program, listener.node);
    const signature = JSON.stringify([listener.type, listener.inputs]);
    const before = this.waiters.get(id)?.live;
    if (before?.signature === signature) return before;
    this.#definitions.set(listener.type, await definitionOf(listener));
    return this.waiters.save({ id, live: { ...listener, signature } }).live;
  }

  definition(type: string): NodeDefinition | undefined {
    return this.#definitions.get(type);
  }

  resolve(live: Registration | undefined): Resolved {
    if (!live) return {};
    const resolved = this.#resolved.get(live) ?? this.#resolve(live);
    this.#resolved.set(live, resolved);
    return resolved;
  }

  #resolve(live: Registration): Resolved {
    const { program, node, type, label, tags, inputs } = live;
    try {
      const isLocal = this.host.env.WEFT_DEV !== undefined;
      const source = this.definition(type)?.setupTrigger?.(inputs, { program, node, label, tags, isLocal });
      if (!source) return { error: `The node type ${type} is not deployed, or has no setupTrigger.` };
      if (source.kind === "topic") return { source, channel: `topic:${source.topic}` };
      if (!isFeed(source)) return { source };
      // A poll keeps its place for as long as it watches the same thing. Secrets get new markers with each setup.
      const secrets = this.secretsOf(live);
      const watched = JSON.stringify({ ...inputs, intervalSecs: undefined }, (key, id) =>
        key === "$secret" ? secrets[id] : id,
      );
      const name = ("shared" in source && source.shared) || [program, node, source.kind === "push" ? "" : watched];
      return { source, channel: this.name(source.kind, name) };
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  secretsOf({ sealed }: Registration): Values {
    const { WEFT_SECRET, WEFT_SECRET_PREVIOUS } = this.host.env;
    return sealed ? JSON.parse(unseal(WEFT_SECRET, "trigger", sealed, WEFT_SECRET_PREVIOUS)) : {};
  }

  /** 32 hex digits, like a run's id, that follow from `parts` and cannot be guessed. */
  name(...parts: unknown[]): string {
    return keyedId(this.#salt, "triggers", parts);
  }

  /** Whether it waits for a person to turn it on, as schedules and polls do in a staging deployment. */
  startsOff({ choice, live }: Trigger): boolean {
    const setting = variable(this.host.env, "WEFT_SCHEDULES")?.trim().toLowerCase();
    return !choice && !!setting && setting !== "on" && isFeed(this.resolve(live).source);
  }

  /** Whether its events are stored, to run now or later. */
  listens(trigger: Trigger): boolean {
    const { choice, live, id } = trigger;
    const { source } = this.resolve(live);
    if (!source || !this.deployed.has(id) || this.startsOff(trigger)) return false;
    if (!choice || choice.on) return true;
    return choice.door !== "refuse" && source.kind !== "timer" && source.kind !== "form";
  }

  /** Whether its stored events may start runs. */
  flows({ id, choice, live }: Trigger): boolean {
    if (this.pause) return false;
    return live !== undefined && choice?.on !== false && !this.deployed.get(id)?.lacks;
  }

  listenersOf(channel: string): Trigger[] {
    return [...this.triggers.values()].filter(
      (each) => this.resolve(each.live).channel === channel && this.listens(each),
    );
  }

  /** `deliver`, for arrivals of which some may wake runs. The others are stored before it first waits. */
  async hear(channel: string, arrivals: readonly Arrival[]): Promise<void> {
    this.deliver(
      channel,
      arrivals.filter(({ wakes }) => !wakes),
    );
    for (const { wakes, event } of arrivals) {
      if (wakes) await this.host.env.EXECUTION.getByName(wakes.run).deliver(wakes.key, event, { keepOne: true });
    }
  }

  /** Stores arrivals for each trigger on a channel that wants them. */
  deliver(channel: string, arrivals: readonly Arrival[]): void {
    for (const trigger of this.triggers.values()) {
      const { source, channel: own } = this.resolve(trigger.live);
      if (own !== channel) continue;
      const { choice } = trigger;
      if (!this.listens(trigger)) {
        if (choice?.on !== false) continue;
        choice.refused = (choice.refused ?? 0) + arrivals.filter((arrival) => accepts(source, arrival)).length;
        this.triggers.save(trigger);
        continue;
      }
      for (const { id = crypto.randomUUID(), event, meta } of arrivals) {
        if (!accepts(source, { event, meta })) continue;
        this.queues.add(trigger, {
          run: this.name("run", trigger.id, channel, id),
          event,
          more: meta && { meta },
        });
      }
    }
  }
}

/** A filter that throws must not hold up other triggers or lose the event, so its run gets to show the fault. */
function accepts(source: Source | undefined, { event, meta = {} }: Arrival): boolean {
  try {
    return source && "accepts" in source && source.accepts ? source.accepts(event, meta) : true;
  } catch (error) {
    logWarning("trigger_filter_failed", error);
    return true;
  }
}

export function registration({ program, node, signature }: Deployed, inputs: Values): Registration {
  const { id, type, label, tags } = node;
  return {
    program: program.name,
    version: program.version,
    node: id,
    type,
    package: node.package,
    label,
    tags,
    signature,
    inputs,
  };
}
