import { defaultProvider } from "../../catalog/llm/endpoint.ts";
import { AGENT_PROGRAM } from "../../protocol/board/records.ts";
import type { Program } from "../../protocol/build.ts";
import type { Standing } from "../board/runs.ts";
import { deployment, keepProgram } from "../deployment.ts";
import type { Env } from "../env.ts";
import { variable } from "../variables.ts";

async function replacement(env: Env): Promise<Program | undefined> {
  return (await deployment().build(env)).programs.find(({ name }) => name === AGENT_PROGRAM);
}

/** The project's own agent, or else the package's, which was compiled when the package was built. */
export async function agentProgram(env: Env): Promise<Program> {
  return (await replacement(env)) ?? (await import("../../catalog/board/agent.weft")).default;
}

/** What must be set before the agent can run. A project's own agent chooses its own model. */
export async function missingSetup(env: Env): Promise<string | null> {
  if (await replacement(env)) return null;
  try {
    defaultProvider({ env: (name) => variable(env, name), workersAi: env.AI });
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}

/** Starts a run, or wakes it with its answer. Gives the reason if the program cannot take requests at all. */
export async function startAgent(
  env: Env,
  team: string,
  board: string,
  runId: string,
  standing: Standing,
): Promise<string | undefined> {
  const execution = env.EXECUTION.getByName(runId);
  if (standing.answered) {
    await execution.deliver(standing.answered, true);
    return undefined;
  }
  const program = await agentProgram(env);
  const entry = program.plan.members.find((member) => "type" in member && member.type === "OnBoardRequest");
  if (!entry) return `The project's program "${AGENT_PROGRAM}" has no OnBoardRequest node to start from.`;
  await keepProgram(env, program);
  const { keepForMs } = await deployment().build(env);
  const trigger = { node: entry.id, event: { kind: standing.kind, prompt: standing.prompt ?? "" } };
  const { name, version } = program;
  await execution.start({ start: { id: runId, program: name, version, trigger, keepForMs, meta: { team, board } } });
  return undefined;
}

/** Why a run that its board takes to be running never will reply, if that is so. */
export async function faultOf(env: Env, runId: string): Promise<string | undefined> {
  const view = await env.EXECUTION.getByName(runId).view();
  if (!view) return "The record of this run was lost.";
  if (view.status === "running" || view.status === "waiting") return undefined;
  if (view.status === "completed") return "The agent's program ended without reaching BoardReply.";
  return view.error ?? `The agent's program is ${view.status}.`;
}
