import { hasEnded } from "../../engine/trace.ts";
import type { RunView } from "../../engine/view.ts";
import type { Program } from "../../protocol/build.ts";
import { HostRefusal, type StackStatus } from "../../protocol/host.ts";
import { infraIn, type Placed } from "../../protocol/infra.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import { definitionOf, deployment, programAt } from "../deployment.ts";
import type { Env } from "../env.ts";
import { adapterFor } from "./adapter.ts";
import { problemOf } from "./directory.ts";
import { READY } from "./facility.ts";
import { coverOf, type InfraRecord, isUp } from "./record.ts";

const FOLLOW_MS = 1000;
const PATIENCE_MINUTES = 30;

/** What the host says, where silence counts as a unit that is not ready. */
export async function lookAt(env: Env, { stack }: Placed): Promise<StackStatus> {
  try {
    return await (await adapterFor(env)).status(stack);
  } catch (error) {
    return { state: "starting", detail: (error as Error).message };
  }
}

/** The outputs to keep. One that is too large for a view, or holds what belongs to its run, is left to the body. */
async function bakedIn(view: RunView, program: Program, id: string): Promise<Placed["baked"]> {
  const node = infraIn(program.plan).find((each) => each.id === id);
  const declared = (node && (await definitionOf(node))?.outputs) ?? {};
  const outputs = view.nodes[id]?.outputs ?? {};
  const lasts = (port: string): boolean => !/"\$(cut|secret|bus|file)":/.test(JSON.stringify(outputs[port] ?? null));
  const ports = Object.keys(declared).filter((port) => declared[port]?.baked && lasts(port));
  return { ports, values: Object.fromEntries(Object.entries(outputs).filter(([port]) => ports.includes(port))) };
}

/**
 * Takes a node's provisioning a step on. One run does it all: it works out the node's inputs, hands in the spec, waits
 * to hear that the containers answer, and runs the body. A `HostRefusal` ends the work; any other error is tried again.
 */
export async function provision(env: Env, record: InfraRecord, others: InfraRecord[]): Promise<void> {
  const { work, run = "", node, version } = record;
  if (!work) return;
  if (Date.now() - work.since > PATIENCE_MINUTES * MINUTE_MS) {
    throw new HostRefusal(`It was not ready after ${PATIENCE_MINUTES} minutes. ${record.reason ?? ""}`.trim());
  }
  const program = (await programAt(env, version)) as Program;
  const execution = env.EXECUTION.getByName(run);

  if (work.stage === "planned") {
    const cover = coverOf(program, node);
    for (const { id } of infraIn(program.plan).filter(({ id }) => id !== node && cover.includes(id))) {
      const needed = others.find((other) => other.program === record.program && other.node === id);
      if (needed && isUp(needed)) continue;
      record.reason = problemOf({ program: record.program, node: id }, needed);
      if (needed?.state === "provisioning") return;
      throw new HostRefusal(record.reason);
    }
    const { keepForMs } = await deployment().build(env);
    const meta = { setup: true, infra: node };
    await execution.start({ start: { id: run, program: program.name, version, keepForMs, cover, setup: true, meta } });
    if (work.stage === "planned") work.stage = "begun";
  }

  if (work.stage === "applied") {
    const { state, detail } = await lookAt(env, record);
    record.reason = detail;
    if (state === "starting") return;
    if (state !== "ready") throw new HostRefusal(detail ?? `On the host it is ${state}.`);
    await execution.deliver(READY, null, { keepOne: true });
    work.stage = "baking";
  }

  await execution.settled(FOLLOW_MS);
  const view = await execution.view();
  if (!view || !hasEnded(view.status)) return;
  const { status, reason, error } = view.nodes[node] ?? {};
  if (status !== "completed" || error) {
    throw new HostRefusal(error ?? view.error ?? `The program skipped it: ${reason ?? "its gate is closed"}.`);
  }
  const baked = await bakedIn(view, program, node);
  Object.assign(record, {
    state: "running",
    ready: true,
    since: Date.now(),
    baked,
    reason: undefined,
    work: undefined,
  });
}
