import { deployment, programAt } from "../../durable-objects/deployment.ts";
import type { Env } from "../../durable-objects/env.ts";
import { agentProgram } from "../../durable-objects/team/agent.ts";
import { own } from "../../engine/values.ts";
import type { ProgramSummary, programEndpoints } from "../../protocol/api/programs.ts";
import { AGENT_PROGRAM } from "../../protocol/board/records.ts";
import type { Program } from "../../protocol/build.ts";
import { ApiError } from "../../protocol/client.ts";
import { routesOf } from "../../protocol/routes.ts";
import type { Handlers } from "./handlers.ts";

/** The name may be left out when there is only one. */
export async function deployedProgram(env: Env, name: string | undefined): Promise<Program> {
  if (name === AGENT_PROGRAM) return agentProgram(env);
  const { programs } = await deployment().build(env);
  const [found, ...others] = programs.filter((program) =>
    name === undefined ? program.name !== AGENT_PROGRAM : program.name === name,
  );
  if (found && others.length === 0) return found;
  if (programs.length === 0) throw new ApiError(404, "This project has no programs.");
  const names = programs.map((program) => program.name).join(", ");
  if (found) throw new ApiError(400, `This project has several programs, so name one as "program": ${names}.`);
  throw new ApiError(404, `There is no program named "${name}". This project has: ${names}.`);
}

/** Without a version, the one that is deployed. */
export async function programVersion(env: Env, name: string, version: string | undefined): Promise<Program> {
  const program = version ? await programAt(env, version) : await deployedProgram(env, name);
  if (program?.name === name) return program;
  throw new ApiError(404, `No version "${version}" of a program "${name}" is stored.`);
}

function summarize(program: Program): ProgramSummary {
  const routes = routesOf(program).map(({ node, method, path }) => ({ node, method, path: `/${path}` }));
  return { name: program.name, version: program.version, entry: program.entry, routes };
}

export const programHandlers: Handlers<typeof programEndpoints> = {
  async "GET /programs"({ env }) {
    const { project, programs } = await deployment().build(env);
    return { project, programs: programs.map(summarize) };
  },
  async "GET /programs/{name}"({ env, params: { name }, query: { version } }) {
    const program = await programVersion(env, name, version);
    const positions = own((await deployment().build(env)).layouts ?? {}, name) ?? {};
    return { ...summarize(program), plan: program.plan, sources: program.sources, positions };
  },
};
