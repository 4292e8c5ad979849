import { HostRefusal } from "../../protocol/host.ts";
import type { InfraApi, InfraStatus, Placed } from "../../protocol/infra.ts";
import { infraAddress } from "../../protocol/infra-address.ts";
import { readStack } from "../../protocol/infra-spec.ts";
import { keyedId } from "../../protocol/keyed-id.ts";
import { randomId } from "../../protocol/random-id.ts";
import { isSelected, type Selection } from "../../protocol/triggers.ts";
import { connectionsOf, dropCache } from "../connections/cache.ts";
import { deployment, keepProgram } from "../deployment.ts";
import type { Env } from "../env.ts";
import { logError } from "../log.ts";
import { triggersOf } from "../triggers/publish.ts";
import { saltIn, Table } from "../triggers/records.ts";
import { adapterFor } from "./adapter.ts";
import { dropDirectory } from "./directory.ts";
import { connectionPrefix } from "./facility.ts";
import { lookAt, provision } from "./provision.ts";
import { type InfraRecord, isUp, observe, recordId, statusOf, type Wanted, wantedIn } from "./record.ts";

const HEALTH_MS = 10_000;
/** A change is watched closely at first, and less so the longer it takes. */
const LEAST_PAUSE_MS = 200;

function pauseFor(record: InfraRecord): number | undefined {
  if (!record.work && !isUp(record) && record.state !== "stopping") return undefined;
  if (record.ready && !record.work) return HEALTH_MS;
  return Math.min(Math.max((Date.now() - (record.work ?? record).since) / 20, LEAST_PAUSE_MS), HEALTH_MS);
}

/** The lifecycle of a project's infrastructure nodes. */
export class InfraService implements InfraApi {
  readonly #rows: SyncKvStorage;
  readonly #setAlarm: (at: number) => void;
  readonly #env: Env;
  readonly #records: Table<InfraRecord>;
  /** Keeps this deployment's containers apart from another's on the same host, whatever becomes of its root secret. */
  readonly #salt: string;
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(rows: SyncKvStorage, setAlarm: (at: number) => void, env: Env) {
    this.#rows = rows;
    this.#setAlarm = setAlarm;
    this.#env = env;
    this.#records = new Table(rows, "infra");
    this.#salt = saltIn(rows);
  }

  #started(selection: Selection = {}): InfraRecord[] {
    return [...this.#records.values()].filter((record) => isSelected(selection, record));
  }

  async #wanted(selection: Selection): Promise<Wanted[]> {
    const wanted = wantedIn(await deployment().build(this.#env));
    return wanted.filter(({ program, node }) => isSelected(selection, { program: program.name, node: node.id }));
  }

  #save(record: InfraRecord): void {
    this.#records.save(record);
    dropDirectory();
    this.#arm();
  }

  #arm(): void {
    const pauses = this.#started().flatMap((record) => pauseFor(record) ?? []);
    if (this.#rows.get("1:told") !== this.#readiness()) pauses.push(HEALTH_MS);
    if (pauses.length) this.#setAlarm(Date.now() + Math.min(...pauses));
  }

  /** Changes to one node take turns. What the work changed is stored, even if it then failed. */
  #change(record: InfraRecord, work: () => Promise<void>): Promise<void> {
    const done = Promise.resolve(this.#turns.get(record.id)).then(async () => {
      if (this.#records.get(record.id) !== record) return;
      const before = JSON.stringify(record);
      await work().finally(() => {
        if (this.#records.get(record.id) === record && JSON.stringify(record) !== before) this.#save(record);
      });
    });
    const quiet = done.catch(() => {});
    this.#turns.set(record.id, quiet);
    return done;
  }

  #readiness(): string {
    return JSON.stringify(this.#started().map(({ life, state, ready }) => [life, state, ready]));
  }

  /** Has the triggers look again, so that they hold their events or let them go. */
  async #tellTriggers(): Promise<void> {
    const readiness = this.#readiness();
    if (this.#rows.get("1:told") === readiness) return;
    await triggersOf(this.#env).connectionsChanged();
    this.#rows.put("1:told", readiness);
  }

  async directory(): Promise<Placed[]> {
    return this.#started();
  }

  async panel(program: string, node: string): Promise<string | undefined> {
    const { endpoints = {}, liveEndpoint = "" } = this.#records.get(recordId(program, node)) ?? {};
    return endpoints[liveEndpoint] && infraAddress(endpoints[liveEndpoint]);
  }

  async status(selection: Selection): Promise<InfraStatus[]> {
    const wanted = new Map((await this.#wanted(selection)).map((each) => [each.id, each]));
    const up = this.#started(selection).filter(isUp);
    await Promise.all(up.map((record) => this.#tend(record)));
    if (up.length) await this.#tellTriggers();
    const ids = new Set([...wanted.keys(), ...this.#started(selection).map(({ id }) => id)]);
    return Array.from(ids, (id) => statusOf(this.#records.get(id), wanted.get(id)));
  }

  start(selection: Selection): Promise<void> {
    return this.#begin(selection, ({ state }) => ["not_started", "stopped", "failed"].includes(state));
  }

  upgrade(selection: Selection): Promise<void> {
    return this.#begin(selection, (record) => isUp(record) || record.state === "failed");
  }

  async #begin(selection: Selection, isDue: (record: InfraRecord) => boolean): Promise<void> {
    for (const { id, program, node, signature } of await this.#wanted(selection)) {
      await keepProgram(this.#env, program);
      const source = { type: node.type, version: program.version, signature };
      const record = this.#records.get(id) ?? {
        ...{ id, program: program.name, node: node.id, ...source, stack: this.#stackName(id), life: randomId() },
        ...{ state: "not_started" as const, ready: false, since: Date.now(), endpoints: {}, volumes: [] },
      };
      if (!isDue(record)) continue;
      this.#save(record);
      await this.#change(record, async () => {
        if (!isDue(record)) return;
        const work = { stage: "planned", since: Date.now() };
        Object.assign(record, source, {
          state: "provisioning",
          ready: false,
          reason: undefined,
          run: randomId(),
          work,
        });
      });
    }
    await this.#tellTriggers();
  }

  #stackName(id: string): string {
    const words = id.toLowerCase().match(/[a-z0-9]+/g) ?? [];
    return [words.join("-").slice(0, 40), keyedId(this.#salt, "stack", [id]).slice(0, 10)].filter(Boolean).join("-");
  }

  async rebake(selection: Selection): Promise<void> {
    for (const record of this.#started(selection)) {
      await this.#change(record, async () => {
        if (!isUp(record)) return;
        Object.assign(record, { run: randomId(), work: { stage: "planned", since: Date.now(), bakeOnly: true } });
      });
      while (record.work?.bakeOnly && record.ready && Date.now() - record.work.since < HEALTH_MS) {
        await this.#tend(record);
        await scheduler.wait(20);
      }
    }
  }

  // It takes no turn, because the one who holds that is waiting for this run.
  async apply(run: string, spec: unknown): Promise<void> {
    const record = this.#started().find((each) => each.run === run);
    const work = record?.work;
    if (!record || !work) throw new Error("This start has been called off. Run `weft infra start` again.");
    if (!work.bakeOnly) {
      const { images } = await deployment().build(this.#env);
      const stack = readStack({ type: record.type, spec, contexts: images?.[record.type] ?? {} });
      const adapter = await adapterFor(this.#env);
      // A host that is silent here has surely been given nothing, so there is nothing to stop or terminate.
      await adapter.status(record.stack);
      this.#save(Object.assign(record, { applied: true }));
      await adapter.apply(record.stack, stack);
      if (record.work !== work) return adapter.stop(record.stack);
      const { endpoints, volumes, keepOnTerminate, liveEndpoint } = stack.spec;
      const keys = Object.keys(endpoints).map((name) => [name, keyedId(this.#salt, "endpoint", [record.life, name])]);
      record.endpoints = Object.fromEntries(keys);
      record.volumes = [...new Set([...record.volumes, ...volumes])].filter((name) => !keepOnTerminate.includes(name));
      record.liveEndpoint = liveEndpoint;
    }
    work.stage = "applied";
    this.#save(record);
  }

  async #callOff(record: InfraRecord, reason: string): Promise<void> {
    const { work, run = "" } = record;
    record.work = undefined;
    if (work) await this.#env.EXECUTION.getByName(run).cancel(reason);
  }

  /** Triggers hold their events before the containers go. If the host does not answer, the alarm asks again. */
  async #halt(record: InfraRecord): Promise<void> {
    if (record.state !== "stopping") {
      await this.#callOff(record, "Its infrastructure was stopped.");
      this.#save(Object.assign(record, { state: "stopping", ready: false, since: Date.now(), reason: undefined }));
    }
    await this.#tellTriggers();
    if (record.applied) await (await adapterFor(this.#env)).stop(record.stack);
    Object.assign(record, { state: "stopped", baked: undefined, reason: undefined });
  }

  async stop(selection: Selection): Promise<void> {
    await Promise.all(this.#started(selection).map((record) => this.#change(record, () => this.#halt(record))));
    await this.#tellTriggers();
  }

  async terminate(selection: Selection): Promise<void> {
    const connections = connectionsOf(this.#env);
    const erase = async (record: InfraRecord): Promise<void> => {
      await this.#halt(record);
      if (record.applied) await (await adapterFor(this.#env)).terminate(record.stack);
      for (const { id } of (await connections.list()).connections) {
        if (id.startsWith(connectionPrefix(record))) await connections.forget(id);
      }
      this.#records.remove(record);
      dropCache(this.#env);
      dropDirectory();
    };
    await Promise.all(this.#started(selection).map((record) => this.#change(record, () => erase(record))));
    await this.#tellTriggers();
  }

  /** Takes a node a step towards what is wanted of it. It never rejects. */
  #tend(record: InfraRecord): Promise<void> {
    return this.#change(record, async () => {
      try {
        if (record.work) await provision(this.#env, record, this.#started());
        else if (record.state === "stopping") await this.#halt(record);
        else if (isUp(record)) observe(record, await lookAt(this.#env, record), Date.now());
      } catch (error) {
        record.reason = (error as Error).message;
        if (!record.work || !(error instanceof HostRefusal)) return;
        Object.assign(record, { state: "failed", ready: false });
        await this.#callOff(record, error.message).catch((failure) => logError("infra_alarm_failed", failure));
      }
    });
  }

  /** Never rejects: the platform gives up on an alarm that keeps failing. */
  async alarm(): Promise<void> {
    try {
      await Promise.all(this.#started().map((record) => this.#tend(record)));
      await this.#tellTriggers();
    } catch (error) {
      logError("infra_alarm_failed", error);
    }
    this.#arm();
  }
}
