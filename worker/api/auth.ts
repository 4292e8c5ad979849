import { randomBytes } from "node:crypto";
import { type Database, openDatabase } from "../../db/database.ts";
import { findLink, type Link, spendLink } from "../../db/invitations.ts";
import { memberInsert } from "../../db/membership.ts";
import { findTeam, listTeams, membersByTeam } from "../../db/teams.ts";
import * as users from "../../db/users.ts";
import type { Env } from "../../durable-objects/env.ts";
import type { authEndpoints, NewAccount } from "../../protocol/api/auth.ts";
import { ApiError } from "../../protocol/client.ts";
import { DEMO_PEOPLE } from "../../protocol/demo-team.ts";
import { deriveKey } from "../../protocol/keys.ts";
import { LOCAL_SIGN_IN } from "../../protocol/sign-in.ts";
import { personChanged, teamsChanged } from "../accounts/changes.ts";
import { endedCookie, refuseOtherSites, sessionCookie } from "../accounts/cookie.ts";
import { throttled, throttleSignUp } from "../accounts/throttle.ts";
import { sameSecret, signedInPerson } from "./authenticate.ts";
import { type Handlers, HEADERS } from "./handlers.ts";

const sessions = () => import("../accounts/sessions.ts");

const LOCAL_OPERATOR = { name: "Local operator", email: "operator@weft.localhost" };

function withCookie(cookie: string): Response {
  return Response.json({ ok: true }, { headers: { "set-cookie": cookie, ...HEADERS } });
}

/** The database, for a request that may begin a session. Another site must not choose who a visitor is signed in as. */
function admit(env: Env, request: Request): Promise<Database> {
  refuseOtherSites(request);
  return openDatabase(env.DB);
}

async function signInAs(env: Env, db: Database, request: Request, userId: string): Promise<Response> {
  const token = await (await sessions()).beginSession(db, env.WEFT_SECRET, userId);
  return withCookie(await sessionCookie(request, env.WEFT_SECRET, token));
}

type Standing = { operator: boolean; confirmed: boolean; teamId?: string | null };

async function createAccount(db: Database, { password, ...person }: NewAccount, standing: Standing): Promise<string> {
  const { teamId, ...flags } = standing;
  const hash = await (await sessions()).hashPassword(password);
  const { id, inserts } = users.userInserts(db, { ...person, ...flags }, hash);
  try {
    await db.batch([...inserts, ...(teamId ? [memberInsert(db, teamId, id)] : [])]);
  } catch (error) {
    if (!(await users.findUser(db, { email: person.email }))) throw error;
    throw new ApiError(409, `${person.email} already has an account. Sign in, or ask an operator for a reset link.`);
  }
  return id;
}

const spentLink = (): ApiError =>
  new ApiError(410, "This link has been used, revoked or has expired. Ask for a new one.");

async function openInvitation(db: Database, code: string, email: string): Promise<Link> {
  const link = await findLink(db, code);
  if (!link || link.userId) throw spentLink();
  if (link.email && link.email !== email) throw new ApiError(403, `This invitation is for ${link.email}.`);
  return link;
}

export const authHandlers: Handlers<typeof authEndpoints> = {
  "GET /auth/options": async ({ env }) => users.accountOptions(await openDatabase(env.DB)),

  async "PUT /auth/options"({ env, body }) {
    await users.setOpenSignUp(await openDatabase(env.DB), body.openSignUp);
    return body;
  },

  async "POST /auth/set-up"({ env, request, body: { secret, ...account } }) {
    const db = await admit(env, request);
    if (!(await throttled(db, request, "set-up", () => sameSecret(secret.trim(), env.WEFT_SECRET.trim())))) {
      throw new ApiError(403, "That is not this deployment's WEFT_SECRET.");
    }
    return signInAs(env, db, request, await createAccount(db, account, { operator: true, confirmed: true }));
  },

  async "POST /auth/sign-in/email"({ env, request, body }) {
    const db = await admit(env, request);
    const session = await throttled(db, request, body.email, async () =>
      (await sessions()).signIn(db, env.WEFT_SECRET, body),
    );
    if (!session) throw new ApiError(401, "The email or the password is wrong.");
    await users.endSession(db, session.user.id);
    return withCookie(await sessionCookie(request, env.WEFT_SECRET, session.token));
  },

  async "POST /auth/sign-in/local"({ env, request, body: { code, demo } }) {
    const db = await admit(env, request);
    if (!env.WEFT_DEV || !sameSecret(code, deriveKey(env.WEFT_SECRET, LOCAL_SIGN_IN).toString("base64url"))) {
      throw new ApiError(403, "This link does not sign in here. Use the one that `weft dev` printed last.");
    }
    const known = (demo && (await users.findUser(db, DEMO_PEOPLE.maya))) || (await users.findUser(db, LOCAL_OPERATOR));
    const unused = randomBytes(32).toString("hex");
    const id =
      known?.id ??
      (await createAccount(db, { ...LOCAL_OPERATOR, password: unused }, { operator: true, confirmed: true }));
    // `weft boards create` may have made a team before there was an account to put in it.
    const teamIds = (await listTeams(db)).map((team) => team.id);
    const membersOf = await membersByTeam(db, teamIds);
    const unowned = teamIds.filter((team) => !membersOf(team).some(({ role }) => role === "owner"));
    for (const team of unowned) await db.batch([memberInsert(db, team, id)]);
    await teamsChanged(env, unowned);
    return signInAs(env, db, request, id);
  },

  async "POST /auth/sign-up/email"({ env, request, body: { code, ...account } }) {
    const db = await admit(env, request);
    const link = code === undefined ? undefined : await openInvitation(db, code, account.email);
    if (!link && !(await users.accountOptions(db)).openSignUp) {
      throw new ApiError(403, "Accounts here are made by invitation. Ask an operator or a team's owner for a link.");
    }
    await throttleSignUp(db, request);
    const { operator = false, vouched: confirmed = false, teamId } = link ?? {};
    // A link for one use names its email, which only one account can have.
    const id = await createAccount(db, account, { operator, confirmed, teamId });
    if (link) await spendLink(db, link);
    if (teamId) await teamsChanged(env, [teamId]);
    return signInAs(env, db, request, id);
  },

  async "POST /auth/link"({ env, body }) {
    const db = await openDatabase(env.DB);
    const link = await findLink(db, body.code);
    if (!link) throw spentLink();
    const { userId, teamId, email, operator, createdBy, expiresAt } = link;
    const team = teamId ? (await findTeam(db, teamId))?.name : undefined;
    return { kind: userId ? "reset" : "invitation", email: email ?? undefined, team, operator, createdBy, expiresAt };
  },

  async "POST /auth/accept-invitation"({ env, request, principal, body }) {
    const { id, email } = signedInPerson(request, principal);
    const db = await openDatabase(env.DB);
    const link = await openInvitation(db, body.code, email);
    if (!(await spendLink(db, link))) throw spentLink();
    await users.changeUser(db, id, { operator: link.operator || undefined, confirmed: link.vouched || undefined });
    if (link.teamId) {
      await db.batch([memberInsert(db, link.teamId, id)]);
      await teamsChanged(env, [link.teamId]);
    }
    return { ok: true };
  },

  async "POST /auth/reset-password"({ env, request, body }) {
    const db = await admit(env, request);
    const link = await findLink(db, body.code);
    if (!link?.userId || !(await spendLink(db, link))) throw spentLink();
    await users.setPassword(db, link.userId, await (await sessions()).hashPassword(body.password));
    await personChanged(env, db, link.userId);
    return signInAs(env, db, request, link.userId);
  },

  async "POST /auth/change-password"({ env, request, principal, body }) {
    const { id, email } = signedInPerson(request, principal);
    const db = await openDatabase(env.DB);
    const { hashPassword, verifyPassword } = await sessions();
    const hash = await users.passwordHashOf(db, id);
    if (
      !(await throttled(
        db,
        request,
        email,
        async () => hash && verifyPassword({ hash, password: body.currentPassword }),
      ))
    ) {
      throw new ApiError(403, "The current password is wrong.");
    }
    await users.setPassword(db, id, await hashPassword(body.newPassword), principal.credential);
    await teamsChanged(env, principal.teams);
    return { ok: true };
  },

  async "POST /auth/sign-out"({ env, request, principal }) {
    await users.endSession(await openDatabase(env.DB), signedInPerson(request, principal).id, principal.credential);
    await teamsChanged(env, principal.teams);
    return withCookie(endedCookie(request, env.WEFT_SECRET));
  },
};
