import { openDatabase } from "../../db/database.ts";
import { forgetWorkspace, sessionWorkspaces, usesOfRun, type WorkspaceRow } from "../../db/workspaces.ts";
import type { Env } from "../../durable-objects/env.ts";
import { own } from "../../engine/values.ts";
import type { Session, workspaceEndpoints } from "../../protocol/api/workspaces.ts";
import { ApiError } from "../../protocol/client.ts";
import { isRefused, type Refused, type WorkspaceApi } from "../../protocol/workspaces.ts";
import { findRun, unknownRun } from "./executions.ts";
import { type Handlers, HEADERS } from "./handlers.ts";

const LISTED_USES = 1000;

const workspace = (env: Env, id: string): WorkspaceApi => env.WORKSPACE.getByName(id);

function found<T>(answer: T | undefined, what: string): T {
  if (answer === undefined) throw new ApiError(404, `The workspace has no ${what}.`);
  return answer;
}

function granted<T>(answer: T | Refused): T {
  if (isRefused(answer)) throw new ApiError(409, answer.refused);
  return answer;
}

async function commitOrLatest(there: WorkspaceApi, commit: string | undefined): Promise<string | null> {
  return commit ?? (await there.log(1))[0]?.id ?? null;
}

async function workspacesOf(env: Env, name: string): Promise<WorkspaceRow[]> {
  const rows = await sessionWorkspaces(await openDatabase(env.DB), { name });
  if (rows.length === 0) throw new ApiError(404, `There is no session "${name.slice(0, 100)}".`);
  return rows;
}

async function describeSession(env: Env, name: string, rows: WorkspaceRow[]): Promise<Session> {
  const workflows = rows.map(async ({ id, workflow }) => ({
    ...(await workspace(env, id).summary()),
    name: workflow,
    workspace: id,
  }));
  return {
    name,
    createdAt: Math.min(...rows.map((row) => row.createdAt)),
    usedAt: Math.max(...rows.map((row) => row.usedAt)),
    workflows: await Promise.all(workflows),
  };
}

export const workspaceHandlers: Handlers<typeof workspaceEndpoints> = {
  async "GET /sessions"({ env, query: { name, limit } }) {
    const rows = await sessionWorkspaces(await openDatabase(env.DB), name === undefined ? { limit } : { name });
    const bySession = Map.groupBy(rows, (row) => row.session as string);
    return { sessions: await Promise.all(Array.from(bySession, (each) => describeSession(env, ...each))) };
  },

  async "POST /sessions/{name}/clear"({ env, params: { name }, body }) {
    const rows = await workspacesOf(env, name);
    const [row, rival] = rows.filter(({ workflow }) => (body.workflow ?? workflow) === workflow);
    if (!row || rival) {
      const names = rows.map(({ workflow }) => workflow).join(", ");
      throw new ApiError(row ? 400 : 404, `Name one of the session's workflows: ${names}.`);
    }
    granted(await workspace(env, row.id).clearHistories());
    return { name, workflow: row.workflow };
  },

  async "DELETE /sessions/{name}"({ env, params: { name } }) {
    const rows = await workspacesOf(env, name);
    const holder = (await describeSession(env, name, rows)).workflows.find(({ heldBy }) => heldBy)?.heldBy;
    if (holder) throw new ApiError(409, `Run ${holder} is at work in this session. Wait for it, or stop it.`);
    for (const { id } of rows) {
      granted(await workspace(env, id).erase());
      await forgetWorkspace(await openDatabase(env.DB), id);
    }
    return { name };
  },

  async "GET /runs/{id}/workspaces"({ env, params }) {
    const { id: run, execution } = await findRun(env, params.id);
    const uses = await usesOfRun(await openDatabase(env.DB), run, LISTED_USES);
    if (uses.length === 0 && !(await execution.launch())) throw unknownRun(run);
    return {
      workspaces: uses.map(({ id, firing, workflow, session }) => ({
        id,
        firing,
        visit: `${run}/${firing}`,
        workflow,
        session: session ?? undefined,
      })),
    };
  },

  async "GET /workspaces/{id}/turns"({ env, params, query }) {
    const { state, base, turns } = found(await workspace(env, params.id).visit(query.visit, query.after), "such visit");
    return { state, base, turns };
  },

  "GET /workspaces/{id}/messages": async ({ env, params, query }) => ({
    messages: await workspace(env, params.id).messages(query.visit, query.turn),
  }),

  "GET /workspaces/{id}/commits": async ({ env, params, query }) => ({
    commits: await workspace(env, params.id).log(query.limit),
  }),

  "GET /workspaces/{id}/commits/{commit}": async ({ env, params }) => ({
    files: found(await workspace(env, params.id).diff(params.commit), "such commit"),
  }),

  async "GET /workspaces/{id}/files"({ env, params, query }) {
    const there = workspace(env, params.id);
    const sizes = found(await there.list(await commitOrLatest(there, query.commit)), "such commit");
    return {
      files: Object.keys(sizes)
        .sort()
        .map((path) => ({ path, size: sizes[path] as number })),
    };
  },

  async "GET /workspaces/{id}/file"({ env, params, query: { path, commit } }) {
    const there = workspace(env, params.id);
    const files = found(await there.read(await commitOrLatest(there, commit), [path]), "such commit");
    return { text: found(own(files, path), "such file") };
  },

  "POST /workspaces/{id}/restore": async ({ env, principal, params, body }) =>
    granted(await workspace(env, params.id).restore(body.commit, principal.name)),

  async "GET /workspaces/{id}/bundle"({ env, params }) {
    const headers = {
      "content-type": "application/octet-stream",
      "content-disposition": 'attachment; filename="workspace.bundle"',
      ...HEADERS,
    };
    return new Response(found(await workspace(env, params.id).bundle(), "commit, as no file was written"), { headers });
  },
};
