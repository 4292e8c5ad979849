// The Worker's entry under the `weft` command. The project comes from the command's process, so edits need no restart.

import { install } from "../durable-objects/deployment.ts";
import type { Env } from "../durable-objects/env.ts";
import { busyRuns, Execution as DeployedExecution } from "../durable-objects/execution/execution.ts";
import { maintained } from "../durable-objects/maintenance/maintained.ts";
import { triggersOf } from "../durable-objects/triggers/publish.ts";
import type { Build } from "../protocol/build.ts";
import type { LocalProject } from "../protocol/local.ts";
import worker from "./index.ts";
import { limitDatabaseRows, limitObjectRows, limitQueries, limitWrites } from "./local-limits.ts";
import { loadLocalNodes, localNodes } from "./local-nodes.ts";

export * from "./index.ts";

export default {
  ...worker,
  // A program's routes make no query, so they are spared the count.
  fetch: (request: Request, env: Env, ctx: ExecutionContext) =>
    request.url.includes("/_weft/")
      ? limitQueries(env.DB, () => worker.fetch(request, env, ctx))
      : worker.fetch(request, env, ctx),
};

export class Execution extends maintained(DeployedExecution) {
  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    limitObjectRows(state.storage);
  }
}

let current: LocalProject | undefined;

async function load(env: Env): Promise<Build> {
  limitDatabaseRows(env.DB);
  limitWrites(env.FILES);
  const response = await env.WEFT_DEV?.fetch("http://weft/project", { headers: { authorization: env.WEFT_SECRET } });
  if (!response?.ok) throw new Error("The weft command did not hand over the project.");
  const next = await response.json<LocalProject>();
  if (!current || current.revision < next.revision) await loadLocalNodes(next);
  if (current && current.revision >= next.revision) return current.build;
  // Locally the Worker and its objects share one isolate, and with it this `env`.
  for (const name of Object.keys(current?.variables ?? {})) Reflect.deleteProperty(env, name);
  Object.assign(env, next.variables);
  current = next;
  return next.build;
}

install({ build: (env) => current?.build ?? load(env), nodes: localNodes });

export { Offline, Trials } from "./trials/entries.ts";

/** The command's own way in, on a socket of its own. It takes no data and gives out none but a count. */
export const Control: ExportedHandler<Env> = {
  async fetch(request, env) {
    if (request.method === "POST") {
      await load(env);
      if (!current?.variables.WEFT_TRANSIENT) await triggersOf(env).sync();
    }
    return Response.json({ busyRuns: busyRuns() });
  },
};
