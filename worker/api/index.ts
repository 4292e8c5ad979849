import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { routePath } from "hono/route";
import type { Env } from "../../durable-objects/env.ts";
import { logError } from "../../durable-objects/log.ts";
import { noteOrigin } from "../../durable-objects/origin.ts";
import { LIMITS } from "../../engine/limits.ts";
import type { Endpoint, ErrorBody } from "../../protocol/api/endpoint.ts";
import { type Endpoints, endpoints } from "../../protocol/api/index.ts";
import { ApiError, type ApiKey } from "../../protocol/client.ts";
import type { Principal } from "../../protocol/principal.ts";
import { readsOwnAgentRun } from "../boards/access.ts";
import { Refusal } from "../routes/responses.ts";
import { authHandlers } from "./auth.ts";
import { authenticate } from "./authenticate.ts";
import { boardHandlers } from "./boards.ts";
import { callbackHandlers } from "./callbacks.ts";
import { connectionHandlers } from "./connections.ts";
import { customNodeHandlers } from "./custom-nodes.ts";
import { editorHandlers } from "./editor.ts";
import { exampleHandlers } from "./examples.ts";
import { fileHandlers } from "./files.ts";
import { type Handlers, HEADERS } from "./handlers.ts";
import { infraHandlers } from "./infra.ts";
import { readBody, readQuery } from "./input.ts";
import { operatingHandlers } from "./operating.ts";
import { overviewHandlers } from "./overview.ts";
import { policyHandlers } from "./policy.ts";
import { programHandlers } from "./programs.ts";
import { runHandlers } from "./runs.ts";
import { serviceHandlers } from "./service.ts";
import { storeHandlers } from "./store.ts";
import { taskHandlers } from "./tasks.ts";
import { teamHandlers } from "./teams.ts";
import { tokenHandlers } from "./tokens.ts";
import { triggerHandlers } from "./triggers.ts";
import { userHandlers } from "./users.ts";
import { workspaceHandlers } from "./workspaces.ts";

const handlers: Handlers<Endpoints> = {
  ...serviceHandlers,
  ...operatingHandlers,
  ...connectionHandlers,
  ...fileHandlers,
  ...programHandlers,
  ...policyHandlers,
  ...callbackHandlers,
  ...editorHandlers,
  ...runHandlers,
  ...exampleHandlers,
  ...customNodeHandlers,
  ...overviewHandlers,
  ...workspaceHandlers,
  ...taskHandlers,
  ...tokenHandlers,
  ...storeHandlers,
  ...authHandlers,
  ...userHandlers,
  ...teamHandlers,
  ...boardHandlers,
  ...triggerHandlers,
  ...infraHandlers,
};

type Api = { Bindings: Env; Variables: { principal?: Principal } };

/** Anyone may send these, so they must be cheap to read: the Worker's 128 MB are shared with other requests and runs. */
const STRANGERS_BYTES = 2 ** 20;

function limitBody({ access, body }: Endpoint): MiddlewareHandler {
  const maxSize = access === "public" && body ? STRANGERS_BYTES : LIMITS.valueBytes;
  const onError = (): never => {
    throw new ApiError(413, `The body is larger than ${maxSize / 2 ** 20} MB.`);
  };
  return bodyLimit({ maxSize, onError });
}

/** Lets a request in by its endpoint's rule, before any of its body is read. */
async function admit(c: Context<Api>, key: ApiKey, { access }: Endpoint): Promise<void> {
  if (access === "public") return;
  const principal = await authenticate(c.req.raw, c.env);
  const isOpen = (await readsOwnAgentRun(c.env, principal, key, c.req.param())) || access === "signed-in";
  if (!isOpen && !principal.operator) throw new ApiError(403, "Only an operator can do this.");
  if (principal.operator) await noteOrigin(c.env, c.req.raw);
  c.set("principal", principal);
}

async function serve(c: Context<Api>, key: ApiKey, { query, body }: Endpoint): Promise<Response> {
  const request = c.req.raw;
  const result = await (handlers[key] as (call: object) => unknown)({
    env: c.env,
    request,
    principal: c.get("principal"),
    params: c.req.param(),
    query: query && readQuery(query, request),
    body: body && (await readBody(body, request)),
  });
  return result instanceof Response ? result : Response.json(result, { headers: HEADERS });
}

/** Everything under `/_weft`. */
export const api = new Hono<Api>({ strict: false }).basePath("/_weft");

for (const [key, endpoint] of Object.entries(endpoints) as [ApiKey, Endpoint][]) {
  const [method, path] = key.replace(/\{(\w+)\}/g, ":$1").split(" ") as [string, string];
  api.on(
    method,
    path,
    (c, next) => admit(c, key, endpoint).then(next),
    limitBody(endpoint),
    (c) => serve(c, key, endpoint),
  );
}

api.all("*", async (c) => {
  await authenticate(c.req.raw, c.env);
  throw new ApiError(404, `The API has no ${c.req.method} ${c.req.path}. /_weft/openapi.json lists what it has.`);
});

api.onError((thrown, c) => {
  // Bodies are read by the same code as a route's.
  const error = thrown instanceof Refusal ? new ApiError(thrown.status, thrown.message) : thrown;
  if (error instanceof ApiError) {
    const headers = { ...HEADERS, ...(error.status === 401 && { "www-authenticate": "Bearer" }) };
    const body: ErrorBody = { error: error.message, problems: error.problems };
    return Response.json(body, { status: error.status, headers });
  }
  const route = `${c.req.method} ${routePath(c)}`;
  logError("api_failed", error.stack, { route, cause: error.cause && String(error.cause) });
  // Drizzle wraps D1's own message in one that quotes the whole query.
  const { message } = error.cause instanceof Error ? error.cause : error;
  const detail = c.get("principal")?.operator ? message : "its log has the cause.";
  return Response.json({ error: `The Worker failed: ${detail}` }, { status: 500, headers: HEADERS });
});
