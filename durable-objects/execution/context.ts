import { createHash } from "node:crypto";
import type { Callbacks } from "../../catalog/callback/callbacks.ts";
import type { Bus, Caller, FetchOptions, NodeContext } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import { LIMITS } from "../../engine/limits.ts";
import type { PlanNode } from "../../engine/plan.ts";
import type { Resolution, Signal } from "../../engine/signals.ts";
import type { Cost, LogLevel } from "../../engine/trace.ts";
import type { Type } from "../../engine/types.ts";
import { type BusRef, own, type SecretRef, type Value, type Values } from "../../engine/values.ts";
import { teamAssignee } from "../../protocol/principal.ts";
import { boardsFor } from "../board/facility.ts";
import { callbacksFor } from "../callbacks/facility.ts";
import { openFor, pickedBy } from "../connections/facility.ts";
import { storageFor } from "../files/facility.ts";
import { endpointFor, publishFor } from "../infra/facility.ts";
import { runsFor } from "../runs/facility.ts";
import { memoryFor, stopTagged, tagRun } from "../store/facility.ts";
import { workersAiFor } from "../workers-ai.ts";
import { type Attempt, never } from "./attempt.ts";
import { joinBus } from "./bus.ts";
import { fetchFor } from "./outbound.ts";
import { recorderOf, taped } from "./recorder.ts";
import { StreamWriter } from "./streams.ts";

/** What a board's agent asks of nobody in particular is its team's business, like the rest of its run. */
function keptToTeam(signal: Signal, team: Value | undefined): Signal {
  if (signal.kind !== "form" || typeof team !== "string") return signal;
  return { ...signal, form: { assignee: teamAssignee(team), ...signal.form } };
}

/** `ctx` for one attempt. Its functions are fields, so that a body may destructure them. */
export class Context implements NodeContext {
  readonly #attempt: Attempt;
  /** How often this attempt has used each port, step, wait and so on. */
  #uses: Map<string, number> | undefined;
  #writers: Map<string, StreamWriter> | undefined;
  #openSteps = 0;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  get runId(): string {
    return this.#attempt.runner.run.ledger.start.id;
  }

  get node(): PlanNode {
    return this.#attempt.firing.vertex.member;
  }

  get nodeId(): string {
    return this.node.id;
  }

  get frames(): readonly number[] {
    return this.#attempt.firing.frame.indexes;
  }

  get #key(): string {
    return this.#attempt.firing.key;
  }

  /** The inputs are part of it, as a resumed run may come to this firing again with others. */
  get idempotencyKey(): string {
    const identity = JSON.stringify([this.runId, this.#key, this.#attempt.firing.inputs]);
    return createHash("sha256").update(identity).digest("hex").slice(0, 32);
  }

  get added(): Values {
    const { vertex, inputs } = this.#attempt.firing;
    const added: Values = {};
    for (const inlet of vertex.inlets) {
      if (inlet.added && Object.hasOwn(inputs, inlet.name)) added[inlet.name] = inputs[inlet.name] as Value;
    }
    return this.#attempt.isCustom ? structuredClone(added) : added;
  }

  get wake(): Value | undefined {
    const { trigger } = this.#attempt.runner.run.ledger.start;
    return trigger?.node === this.nodeId ? trigger.event : undefined;
  }

  get signal(): AbortSignal {
    return this.#attempt.signal;
  }

  get workersAi(): NodeContext["workersAi"] {
    return workersAiFor(this.#attempt);
  }

  get boards(): NodeContext["boards"] {
    return taped(this.#attempt, "boards", boardsFor(this.#attempt, this));
  }

  get caller(): Caller | undefined {
    return this.#attempt.runner.caller.for(this.#attempt);
  }

  get callbacks(): Callbacks {
    return callbacksFor(this.#attempt, this.idempotencyKey);
  }

  readonly now = (): number => this.#attempt.runner.host.now();
  readonly inputType = (port: string): Type | undefined => this.node.inputs.find(({ name }) => name === port)?.type;
  readonly outputType = (port: string): Type | undefined => this.node.outputs.find(({ name }) => name === port)?.type;
  readonly isWired = (port: string): boolean => !!this.#attempt.firing.vertex.outletsByName.get(port)?.targets.length;
  readonly isWritten = (text: string): boolean => {
    const { program, host } = this.#attempt.runner;
    return program.isWritten(text) || program.settings.some((name) => host.env(name) === text);
  };

  #use(what: string): number {
    this.#uses ??= new Map();
    const before = this.#uses.get(what) ?? 0;
    this.#uses.set(what, before + 1);
    return before;
  }

  /** Whether a port is still to have its pulse. An earlier attempt may have sent it; this one may not do so twice. */
  claim(port: string): boolean {
    if (this.#uses?.has(`port ${port}`)) throw new NodeFailure("mistake", `The output "${port}" was sent twice.`);
    return !this.#attempt.firing.progress?.sent.includes(port);
  }

  #writer(port: string): StreamWriter {
    this.#writers ??= new Map();
    let writer = this.#writers.get(port);
    if (!writer) {
      const outlet = this.#attempt.outlet(port);
      if (!outlet.stream) throw new NodeFailure("mistake", `The output "${port}" is not a stream.`);
      writer = new StreamWriter(this.#attempt, outlet);
      this.#writers.set(port, writer);
    }
    return writer;
  }

  readonly emit = (port: string, given: Value): void => {
    const attempt = this.#attempt;
    const outlet = attempt.outlet(port);
    if (outlet.stream) this.#writer(port).push(given);
    else {
      if (this.claim(port))
        attempt.record({ kind: "emit", firing: this.#key, port, value: attempt.admit(outlet, given) });
      this.#use(`port ${port}`);
    }
    if (attempt.effect === "effect") attempt.runner.commitSoon();
  };

  readonly yield = (port: string, item: Value): Promise<void> => this.#writer(port).hand(item);
  readonly resumeStream = (port: string): number => this.#writer(port).resume();

  readonly close = (port: string): void => {
    const { name } = this.#attempt.outlet(port);
    if (this.claim(name)) this.#attempt.record({ kind: "close", firing: this.#key, port });
    this.#use(`port ${port}`);
  };

  readonly skip = (reason: string): void => {
    this.#attempt.end({ kind: "skip", firing: this.#key, reason: this.#attempt.printable(reason, LIMITS.errorChars) });
  };

  readonly step = async <T extends Value>(label: string, work: () => T | Promise<T>): Promise<T> => {
    const attempt = this.#attempt;
    const { firing, runner } = attempt;
    const name = `${label}#${this.#use(`step ${label}`)}`;
    const saved = own(firing.progress?.steps ?? {}, name);
    if (saved !== undefined) return structuredClone(saved) as T;

    this.#openSteps++;
    try {
      if (attempt.effect === "effect") {
        attempt.record({ kind: "touch", firing: firing.key, step: name });
        await runner.committed();
      }
      if (!attempt.alive || runner.ended) return await never();
      const value = attempt.storable((await attempt.during(work)) ?? null, label);
      const othersUnderWay = this.#openSteps > 1 && firing.touched;
      attempt.record({ kind: "step", firing: firing.key, name, value });
      if (othersUnderWay) attempt.record({ kind: "touch", firing: firing.key });
      if (attempt.reachedOutside) runner.commitSoon();
      return structuredClone(value) as T;
    } finally {
      this.#openSteps--;
      attempt.nudge();
    }
  };

  readonly wait = async (label: string, given: Signal): Promise<Resolution> => {
    const attempt = this.#attempt;
    const name = `${label}#${this.#use(`wait ${label}`)}`;
    const resolution = own(attempt.firing.progress?.resolutions ?? {}, name);
    if (resolution) return structuredClone(resolution);
    // Parking would lose the result of a step that is under way, and so repeat it.
    while (this.#openSteps > 0) await attempt.block(() => this.#openSteps === 0);
    const signal = attempt.storable(keptToTeam(given, attempt.runner.run.ledger.start.meta?.team), label) as Signal;
    attempt.end({ kind: "wait", firing: this.#key, name, signal });
    return never();
  };

  readonly fetch = (url: string | URL, init: FetchOptions = {}): Promise<Response> =>
    this.#attempt.during(() => {
      const answer = fetchFor(this.#attempt, url, init);
      return recorderOf(this.#attempt)?.fetch(url, init, answer) ?? answer;
    });

  // Unlike a request, a write to a TCP socket may not wait for the output gate.
  readonly overSockets: NodeContext["overSockets"] = (work) => {
    const { runner } = this.#attempt;
    return this.#attempt.reach(() => runner.host.sync().then(() => work(runner)));
  };

  readonly env = (name: string): string | undefined => {
    const value = this.#attempt.runner.host.env(name);
    if (value !== undefined) recorderOf(this.#attempt)?.read(name, value);
    return value;
  };

  readonly picked: NodeContext["picked"] = () => pickedBy(this.#attempt);
  readonly open: NodeContext["open"] = (access, expectation) => openFor(this.#attempt, this, access, expectation);
  readonly endpoint: NodeContext["endpoint"] = (name) => endpointFor(this.#attempt, this, name);
  readonly publishAccess: NodeContext["publishAccess"] = (service, fields) =>
    publishFor(this.#attempt, service, fields);
  readonly storage: NodeContext["storage"] = (scope = "execution") => storageFor(this.#attempt, this, scope);

  readonly secret = (value: Value): SecretRef => {
    this.#attempt.conceal(value);
    return this.#attempt.runner.vault.keep(value);
  };

  readonly reveal = (marker: SecretRef): Value => {
    const value = this.#attempt.runner.vault.open(marker);
    this.#attempt.conceal(value);
    return value;
  };

  readonly conceal = (text: string): void => this.#attempt.conceal(text);

  readonly openBus = (): Bus => {
    const bus = `${this.#key}#${this.#use("bus")}`;
    if (!this.#attempt.runner.run.buses.has(bus)) this.#attempt.record({ kind: "bus_open", firing: this.#key, bus });
    return this.joinBus({ $bus: bus });
  };

  readonly joinBus = (handle: BusRef, name = this.nodeId): Bus => {
    const first = this.#use(`join ${handle.$bus}`) === 0;
    const sentBefore = first ? (own(this.#attempt.firing.progress?.counts ?? {}, handle.$bus) ?? 0) : 0;
    return joinBus(this.#attempt, handle, name, sentBefore);
  };

  readonly afterNode: NodeContext["afterNode"] = (request) => {
    if (this.#attempt.alive) this.#attempt.runner.cleanups.add(this.#key, `${this.#use("cleanup")}`, { ...request });
  };

  readonly python: NodeContext["python"] = async (call) =>
    (await import("../python/interpreter.ts")).callPython(this.#attempt.runner.host.bindings, call);

  readonly workspace: NodeContext["workspace"] = (id, call) =>
    this.#attempt.reach((env) => call(env.WORKSPACE.getByName(id)));

  readonly log = (text: string, level: LogLevel = "info"): void => {
    const line = this.#use("log");
    if (line > LIMITS.logLinesPerAttempt) return;
    const last = line === LIMITS.logLinesPerAttempt;
    const message = last
      ? `Lines after the first ${line} are left out.`
      : this.#attempt.printable(text, LIMITS.logLineChars);
    this.#attempt.record({ kind: "log", firing: this.#key, level: last ? "warn" : level, message });
  };

  readonly meter = (cost: Cost): void => {
    this.#attempt.record({ kind: "cost", firing: this.#key, cost: this.#attempt.storable(cost, "the cost") as Cost });
  };

  readonly tagRun: NodeContext["tagRun"] = (tags) => tagRun(this.#attempt, tags);
  readonly stopTagged: NodeContext["stopTagged"] = (tags, includeSelf = false) =>
    stopTagged(this.#attempt, tags, includeSelf);

  get runs(): NodeContext["runs"] {
    return taped(this.#attempt, "runs", runsFor(this.#attempt));
  }

  get store(): NodeContext["store"] {
    const memory = memoryFor(this.#attempt, this, (what) => this.#use(`store ${what}`));
    return taped(this.#attempt, "store", memory);
  }
}
