import { Recent } from "../../engine/recent.ts";
import type { Build } from "../../protocol/build.ts";
import type { LiveMessage } from "../../protocol/execution.ts";
import { deployment, programAt } from "../deployment.ts";
import type { Env } from "../env.ts";
import { indexerOf } from "../indexer/watched-ids.ts";
import { runInfra } from "../infra/facility.ts";
import { logError, logWarning } from "../log.ts";
import { variable } from "../variables.ts";
import type { Host, Viewer } from "./host.ts";
import { type LoadedProgram, loadProgram } from "./program.ts";
import { senderFor } from "./sender.ts";

const programs = new Recent<string, LoadedProgram>(100_000);
const busy = new Set<string>();

/** How many runs in this isolate are at work or have something to report. */
export function busyRuns(): number {
  return busy.size;
}

async function programFor(env: Env, version: string): Promise<LoadedProgram> {
  let loaded = programs.get(version);
  if (!loaded) {
    const program = await programAt(env, version);
    if (!program) throw new Error(`Version ${version} of this run's program is not stored.`);
    loaded = await loadProgram(program.plan, deployment().nodes);
    programs.set(version, loaded, program.plan.members.length + 100);
  }
  return loaded;
}

export function viewerOn(socket: WebSocket): Viewer {
  const ifOpen = (act: () => void): void => {
    if (socket.readyState === WebSocket.OPEN) act();
  };
  return {
    ...(socket.deserializeAttachment() as Pick<Viewer, "after" | "full">),
    send: (message) => ifOpen(() => socket.send(message)),
    close: () => ifOpen(() => socket.close(1000, "The run has ended.")),
  };
}

/** Tells each viewer who is watching. It needs only the sockets, so a parked run stays unloaded. */
export function announceWatchers(sockets: WebSocket[]): void {
  const open = sockets.filter(({ readyState }) => readyState === WebSocket.OPEN);
  const watchers = [...new Set(open.map((socket): string => socket.deserializeAttachment().name))];
  const message = JSON.stringify({ events: [], watchers } satisfies LiveMessage);
  for (const socket of open) socket.send(message);
}

/** The platform as a run sees it. Its output gate holds back all that the run sends until earlier writes are durable. */
export function platformHost(state: DurableObjectState, env: Env): Host {
  const { storage } = state;
  const key = state.id.toString();
  let build: Build | undefined;
  return {
    rows: storage.kv,
    sync: () => storage.sync(),
    clearRows() {
      for (const row of Array.from(storage.kv.list(), ([row]) => row)) storage.kv.delete(row);
    },
    erase: () => storage.deleteAll(),
    reset(error) {
      busy.delete(key);
      logError("run_reset", error, { run: state.id.name });
      state.abort(String(error));
    },
    now: Date.now,
    getAlarm: async () => (await storage.getAlarm()) ?? undefined,
    setAlarm: (at) => void (at === undefined ? storage.deleteAlarm() : storage.setAlarm(Math.ceil(at))),
    after(ms, then) {
      const timer = setTimeout(then, Math.min(ms, 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
    async program(version) {
      build = await deployment().build(env);
      return programFor(env, version);
    },
    budget: () => build?.budget,
    allowHosts: () => build?.allowHosts ?? [],
    fetch: senderFor(env),
    bindings: env,
    runInfra,
    env: (name) => variable(env, name),
    rootSecret: () => env.WEFT_SECRET,
    report: (report, urgent) => indexerOf(env, report.id).report(report, urgent),
    hurryReport: (run) =>
      void indexerOf(env, run)
        .hurry()
        .catch((error) => logWarning("index_failed", error, { run })),
    viewers: () => state.getWebSockets("viewer").map(viewerOn),
    callerSocket: () => state.getWebSockets("caller").find(({ readyState }) => readyState === WebSocket.OPEN),
    setBusy: (isBusy) => void (isBusy ? busy.add(key) : busy.delete(key)),
  };
}
