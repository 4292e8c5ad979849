import { openDatabase } from "../../db/database.ts";
import { forgetRuns, listRuns, runIdsEndedBy } from "../../db/runs.ts";
import type { RunView } from "../../engine/view.ts";
import type { runEndpoints } from "../../protocol/api/runs.ts";
import { ApiError } from "../../protocol/client.ts";
import type { ExecutionApi, Launch, Outcome } from "../../protocol/execution.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { admitToRun } from "../boards/access.ts";
import { launchPiece, planRun } from "../pieces/plan-run.ts";
import { prepareStart } from "../start.ts";
import { accessCheck } from "./authenticate.ts";
import { findRun, insist, type RunHandle, unknownRun } from "./executions.ts";
import type { Handlers } from "./handlers.ts";
import { deployedProgram } from "./programs.ts";
import { relay } from "./relay.ts";
import { resumeWorkflow, withResult } from "./workflow-runs.ts";

/** After this long `wait` gives the view as it stands, ahead of the five minutes at which common clients give up. */
const WAIT_MS = 280_000;
const CLEAN_BATCH = 200;

const isUnknown = (outcome: Outcome): boolean => !outcome.ok && outcome.reason === "unknown";

async function viewOf({ env, id, execution }: RunHandle, waitMs = 0): Promise<RunView> {
  if (waitMs > 0) await execution.settled(waitMs);
  const view = await execution.view();
  if (!view) throw unknownRun(id);
  return withResult(env, view);
}

export const runHandlers: Handlers<typeof runEndpoints> = {
  async "POST /runs"({ env, principal, body: { wait, keepForMs, ...request } }) {
    await admitToRun(env, principal, request.seed);
    const { program, launch, problems, seed } = await planRun(env, request);
    if (problems.length) throw new ApiError(400, problems.join("\n"));
    const meta = { by: principal.name, byHand: true };
    const start = await prepareStart(env, program, { ...launch.start, keepForMs, meta });
    await launchPiece(env, program, { ...launch, start }, request.contents);
    const run = await findRun(env, start.id);
    return { ...(await viewOf(run, wait ? WAIT_MS : 0)), seed };
  },

  async "POST /runs/check"({ env, principal, body }) {
    await admitToRun(env, principal, body.seed);
    const { problems, nodes, seed } = await planRun(env, body);
    return { ok: problems.length === 0, problems, nodes, seed };
  },

  "GET /runs": async ({ env, query }) => listRuns(await openDatabase(env.DB), query),

  "GET /runs/{id}": async ({ env, params, query }) => viewOf(await findRun(env, params.id), (query.wait ?? 0) * 1000),

  async "GET /runs/{id}/events"({ env, params, query: { kind, ...query } }) {
    const { id, execution } = await findRun(env, params.id);
    const page = await execution.events({ ...query, kinds: kind });
    if (!page) throw unknownRun(id);
    return page;
  },

  async "GET /runs/{id}/live"({ env, request, principal, params, query }) {
    if (request.headers.get("upgrade")?.toLowerCase() !== "websocket") {
      throw new ApiError(426, "This address takes a WebSocket. For a plain request, use /events.");
    }
    const { id, execution } = await findRun(env, params.id);
    const url = `https://execution/?${new URLSearchParams({ after: `${query.after ?? 0}`, full: `${query.full}`, name: principal.name })}`;
    const response = await execution.fetch(url, { headers: { upgrade: "websocket" } });
    if (!response.webSocket) throw unknownRun(id);
    return relay(response.webSocket, accessCheck(request, env, principal));
  },

  async "POST /runs/{id}/stop"({ env, principal, params, body }) {
    const run = await findRun(env, params.id);
    insist(await run.execution.cancel(`Stopped by ${principal.name}${body.reason ? `: ${body.reason}` : "."}`));
    return viewOf(run);
  },

  async "POST /runs/{id}/wake"({ env, params, body }) {
    const run = await findRun(env, params.id);
    insist(await run.execution.wake(body.node));
    return viewOf(run);
  },

  async "POST /runs/{id}/resume"({ env, principal, params, body }) {
    const run = await findRun(env, params.id);
    const next = Object.keys(body.emit ?? {}).length ? undefined : await resumeWorkflow(run, principal.name);
    if (!next) insist(await run.execution.resume(principal.name, body.emit ?? {}));
    return viewOf(next ?? run, body.wait ? WAIT_MS : 0);
  },

  async "POST /runs/{id}/again"({ env, principal, params }) {
    const { id, execution } = await findRun(env, params.id);
    const first: Launch | undefined = await (execution as Pick<ExecutionApi, "launch">).launch();
    if (!first) throw unknownRun(id);
    const { program: name, trigger, cover, supplied, recall = {}, params: asked, keepForMs } = first.start;
    const program = await deployedProgram(env, name);
    // Outputs that were given by hand are part of how it was started. Results reused from other runs are not.
    const given = Object.fromEntries(Object.entries(recall).filter(([, { inputs }]) => !inputs));
    const named = [trigger?.node ?? [], cover ?? [], Object.keys({ ...supplied, ...given })].flat();
    const members = new Set(program.plan.members.map((member) => member.id));
    const gone = named.find((node) => !members.has(node));
    if (gone) throw new ApiError(409, `This run started from "${gone}", which the deployed "${name}" no longer has.`);
    const meta = { by: principal.name, byHand: true, again: id };
    const start = await prepareStart(env, program, {
      trigger,
      cover,
      supplied,
      recall: given,
      params: asked,
      keepForMs,
      meta,
    });
    const run = await findRun(env, start.id);
    await run.execution.start({ start, secrets: first.secrets });
    return viewOf(run);
  },

  async "DELETE /runs/{id}"({ env, params }) {
    const { id, execution } = await findRun(env, params.id);
    const outcome = await execution.erase();
    if (!isUnknown(outcome)) insist(outcome);
    else if ((await forgetRuns(await openDatabase(env.DB), [id])) === 0) throw unknownRun(id);
    return { id };
  },

  async "POST /runs/clean"({ env, body }) {
    const db = await openDatabase(env.DB);
    const ids = await runIdsEndedBy(db, Date.now() - body.keepDays * DAY_MS, body.program, CLEAN_BATCH);
    // A run that was resumed since the index last heard of it refuses, and is left alone.
    const outcomes = await Promise.all(ids.map((id) => env.EXECUTION.getByName(id).erase()));
    const unrecorded = ids.filter((_, index) => isUnknown(outcomes[index] as Outcome));
    const deleted = outcomes.filter(({ ok }) => ok).length + (await forgetRuns(db, unrecorded));
    return { deleted, more: ids.length === CLEAN_BATCH && deleted > 0 };
  },
};
