import { timingSafeEqual } from "node:crypto";
import { openDatabase } from "../../db/database.ts";
import { findToken, hashToken } from "../../db/tokens.ts";
import { sessionPrincipal, userPrincipal } from "../../db/users.ts";
import type { Env } from "../../durable-objects/env.ts";
import { ApiError } from "../../protocol/client.ts";
import { rootToken } from "../../protocol/keys.ts";
import { assigneeKey, type Principal, ROOT_CREDENTIAL } from "../../protocol/principal.ts";
import { refuseOtherSites, sessionTokenIn } from "../accounts/cookie.ts";
import { bearerToken } from "../routes/auth/verified.ts";

const ROOT: Principal = {
  name: "root",
  operator: true,
  assignees: [],
  unassigned: "all",
  teams: [],
  credential: ROOT_CREDENTIAL,
};

export function sameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(Buffer.from(hashToken(given)), Buffer.from(hashToken(expected)));
}

/** Finds who is behind a request, or refuses it with 401. Every kind of credential is read here and nowhere else. */
export function authenticate(request: Request, env: Env): Promise<Principal> {
  const token = bearerToken(request.headers);
  return token ? byToken(token, env) : bySession(request, env);
}

async function bySession(request: Request, env: Env): Promise<Principal> {
  const token = await sessionTokenIn(request, env.WEFT_SECRET);
  if (!token) throw new ApiError(401, 'Sign in, or send a token as "Authorization: Bearer <token>".');
  // Another site cannot read the answer to a plain GET, but it can read a socket.
  if (!["GET", "HEAD"].includes(request.method) || request.headers.has("upgrade")) refuseOtherSites(request);
  const principal = await sessionPrincipal(await openDatabase(env.DB), token);
  if (!principal) throw new ApiError(401, "This session has ended. Sign in again.");
  return principal;
}

async function byToken(token: string, env: Env): Promise<Principal> {
  if (sameSecret(token, rootToken(env.WEFT_SECRET))) return ROOT;
  const db = await openDatabase(env.DB);
  const stored = await findToken(db, token);
  const unknown = new ApiError(401, "This token is not known here. It may have been revoked.");
  if (!stored) throw unknown;
  const { id, name, operator, tags, assignees, expiresAt, userId } = stored;
  if (expiresAt !== undefined && expiresAt <= Date.now()) {
    throw new ApiError(401, `This token expired at ${new Date(expiresAt).toISOString()}.`);
  }
  if (userId) return (await userPrincipal(db, userId, id)) ?? Promise.reject(unknown);
  const limited = !operator && (tags.length > 0 || assignees.length > 0);
  const unassigned = limited ? tags : "all";
  return { name, operator, assignees: assignees.map(assigneeKey), unassigned, teams: [], credential: id };
}

/** The person behind a request. Their own token will not do, so one that leaks cannot take the account over. */
export function signedInPerson(request: Request, { user }: Principal): NonNullable<Principal["user"]> {
  if (!user || bearerToken(request.headers))
    throw new ApiError(403, "This needs a person who is signed in, not a token.");
  return user;
}

/** For a socket: asks whether whoever opened it still has all the access that they had then. */
export function accessCheck(request: Request, env: Env, then: Principal): () => Promise<boolean> {
  return async () => {
    try {
      const now = await authenticate(request, env);
      return now.operator >= then.operator && then.teams.every((team) => now.teams.includes(team));
    } catch (error) {
      if (error instanceof ApiError) return false;
      throw error;
    }
  };
}
