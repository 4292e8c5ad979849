import { hasEnded } from "../../engine/trace.ts";
import type { RunView } from "../../engine/view.ts";
import type { Program } from "../../protocol/build.ts";
import { randomId } from "../../protocol/random-id.ts";
import { seal } from "../../protocol/sealing.ts";
import { HOUR_MS } from "../../protocol/time.ts";
import { backoff } from "./host.ts";
import { type Deployed, hasEffects } from "./project.ts";
import type { Setup, Trigger } from "./records.ts";
import { type Registry, registration } from "./registry.ts";

const FOLLOW_MS = 60_000;
const LOOK_AGAIN_MS = 5000;

/** Gives the triggers a setup run, one for each program. Any that needs none is left alone. */
export function planSetups(registry: Registry, triggers: Trigger[]): void {
  const runs = new Map<string, string>();
  for (const trigger of triggers) {
    const wanted = registry.deployed.get(trigger.id);
    if (!wanted?.cover) continue;
    const run = runs.get(trigger.program) ?? randomId();
    runs.set(trigger.program, run);
    const { signature, program } = wanted;
    const failures = trigger.setup?.failures ?? 0;
    trigger.setup = {
      run,
      version: program.version,
      signature,
      failures,
      dueAt: Math.max(registry.host.now(), registry.picksSettleAt),
    };
    registry.triggers.save(trigger);
  }
}

/** Whether a trigger should get a setup run without anyone asking. */
export function wantsSetup(registry: Registry, { id, choice, live, setup }: Trigger): boolean {
  const wanted = registry.deployed.get(id);
  if (!wanted?.cover || wanted.lacks || choice?.on === false || registry.isTransient) return false;
  if (!setup) return live?.signature !== wanted.signature;
  return setup.error !== undefined && (setup.dueAt ?? Number.POSITIVE_INFINITY) <= registry.host.now();
}

/** Starts or joins a setup run, and registers its triggers if it ends. */
export async function followSetup(registry: Registry, run: string): Promise<void> {
  const { env, now } = registry.host;
  const waiting = (): [Trigger, Setup, Deployed][] =>
    [...registry.triggers.values()].flatMap((trigger) => {
      const wanted = registry.deployed.get(trigger.id);
      return trigger.setup?.run === run && wanted ? [[trigger, trigger.setup, wanted]] : [];
    });
  const program = waiting()[0]?.[2].program as Program;
  const cover = [...new Set(waiting().flatMap(([, , wanted]) => wanted.cover ?? []))];
  for (const [, setup] of waiting()) setup.dueAt = now() + LOOK_AGAIN_MS;

  const execution = env.EXECUTION.getByName(run);
  // Kept, because a snapshot may name the run's files.
  const start = { id: run, program: program.name, version: program.version, keepForMs: null };
  await execution.start({ start: { ...start, cover, setup: true, meta: { setup: true } } });
  await execution.settled(FOLLOW_MS);
  const view = await execution.view();
  if (!view || !hasEnded(view.status)) return;

  for (const [trigger, setup, wanted] of waiting()) {
    const { status, inputs = {} } = view.nodes[trigger.node] ?? {};
    const secrets = status === "completed" ? ((await execution.launch(inputs))?.secrets ?? {}) : {};
    const mayRepeat = !(await hasEffects(wanted));
    if (trigger.setup !== setup) continue;
    if (status === "completed") {
      const sealed = Object.keys(secrets).length
        ? seal(env.WEFT_SECRET, "trigger", JSON.stringify(secrets))
        : undefined;
      trigger.live = { ...registration(registry.deployed.get(trigger.id) ?? wanted, inputs), sealed, setupRun: run };
      trigger.setup = undefined;
    } else if (view.status === "completed") {
      // The program itself says that this trigger is not to be on.
      trigger.live = undefined;
      trigger.setup = { ...setup, error: whyNot(view, trigger.node), dueAt: undefined };
    } else {
      const failures = setup.failures + 1;
      const dueAt = mayRepeat && view.status === "failed" ? now() + backoff(failures, 60_000, HOUR_MS) : undefined;
      trigger.setup = { ...setup, error: whyNot(view, trigger.node), failures, dueAt };
    }
    registry.triggers.save(trigger);
  }
}

function whyNot({ status, error, nodes }: RunView, node: string): string {
  if (status === "completed") return `Its setup skipped it: ${nodes[node]?.reason ?? "its gate is closed"}.`;
  return `Its setup ${status === "failed" ? "failed" : `was ${status}`}: ${error}`;
}
