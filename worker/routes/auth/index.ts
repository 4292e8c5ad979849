import type { Auth } from "../../../catalog/api/auth-schemes.ts";
import { readConnection } from "../../../durable-objects/connections/cache.ts";
import type { Env } from "../../../durable-objects/env.ts";
import { logWarning } from "../../../durable-objects/log.ts";
import { variable } from "../../../durable-objects/variables.ts";
import type { Incoming } from "../event.ts";
import { Refusal } from "../responses.ts";
import type { ServedRoute } from "../table.ts";
import { verifyApiKey } from "./api-keys.ts";
import { verifySignature } from "./signature.ts";
import { TICKET, verifyTicket } from "./ticket.ts";
import type { Verified } from "./verified.ts";

/** The text that holds a route's keys. */
async function routeKeys(env: Env, { keys, settings: { secretEnv = "" } }: ServedRoute): Promise<string> {
  if (keys) {
    const fields = (await readConnection(env, keys.$access))?.credential.fields;
    const text = keys.service === "jwt_auth" ? JSON.stringify(fields) : (fields?.signing_secret ?? fields?.keys);
    if (text?.trim()) return text.trim();
    throw new Error(`The connection "${keys.label}" is gone or holds no keys. Pick another with \`weft connect\`.`);
  }
  const value = variable(env, secretEnv)?.trim();
  if (value) return value;
  throw new Error(`${secretEnv} is not set. Add it to .env, or run \`wrangler secret put ${secretEnv}\`.`);
}

/** Lets a caller in, or refuses with 401. Only the log says why. */
export async function authenticate(env: Env, auth: Auth, incoming: Incoming): Promise<Verified> {
  const { route, request, url } = incoming;
  try {
    const ticket = route.isSocket && request.headers.has("upgrade") && url.searchParams.get(TICKET);
    if (ticket) {
      url.searchParams.delete(TICKET);
      return verifyTicket(env.WEFT_SECRET, url, ticket);
    }
    const keys = await routeKeys(env, route);
    switch (auth.proof) {
      case "api_keys":
        return verifyApiKey(keys, request.headers);
      case "oidc":
        return await (await import("./oidc.ts")).verifyToken(keys, request.headers);
      case "signed":
        return await verifySignature(keys, auth.scheme, incoming, Date.now());
    }
  } catch (error) {
    logWarning("call_refused", (error as Error).message, { method: request.method, route: route.path });
    throw new Refusal(401, "refused", auth.proof === "signed" ? {} : { "www-authenticate": "Bearer" });
  }
}
