import { type Database, openDatabase } from "../../db/database.ts";
import { makeLink } from "../../db/invitations.ts";
import { dropTeamLinks } from "../../db/membership.ts";
import { teamIdsOf } from "../../db/teams.ts";
import { changeUser, deleteUser, dropOperatorGrants, findUser, listUsers } from "../../db/users.ts";
import type { User, userEndpoints } from "../../protocol/api/people.ts";
import { ApiError } from "../../protocol/client.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { personChanged, teamsChanged } from "../accounts/changes.ts";
import { signedInPerson } from "./authenticate.ts";
import type { Handlers } from "./handlers.ts";

const RESET_LIFE_MS = DAY_MS;

export async function knownUser(db: Database, id: string): Promise<User> {
  const user = await findUser(db, { id });
  if (!user) throw new ApiError(404, "Nobody has that id. Their account may have been removed.");
  return user;
}

/** The code follows a `#`, which a browser sends to no server. */
export function linkUrl(request: Request, code: string): string {
  return new URL(`/app/join#${code}`, request.url).href;
}

function lastOperator({ name }: User): never {
  throw new ApiError(409, `${name} is the only operator. Make someone else one first.`);
}

export const userHandlers: Handlers<typeof userEndpoints> = {
  async "PATCH /me"({ env, request, principal, body }) {
    const user = await changeUser(await openDatabase(env.DB), signedInPerson(request, principal).id, body);
    await teamsChanged(env, principal.teams);
    return user as User;
  },

  "GET /users": async ({ env }) => ({ users: await listUsers(await openDatabase(env.DB)) }),

  async "PATCH /users/{id}"({ env, params, body }) {
    const db = await openDatabase(env.DB);
    const before = await knownUser(db, params.id);
    const user = (await changeUser(db, before.id, body)) ?? lastOperator(before);
    if (before.operator && !user.operator) {
      await dropOperatorGrants(db, user.id);
      await personChanged(env, db);
    }
    return user;
  },

  async "DELETE /users/{id}"({ env, params }) {
    const db = await openDatabase(env.DB);
    const user = await knownUser(db, params.id);
    const teams = await teamIdsOf(db, user.id);
    if (!(await deleteUser(db, user.id))) lastOperator(user);
    for (const team of teams) await dropTeamLinks(db, team, user.id);
    // The tokens that an operator made reached every team.
    await (user.operator ? personChanged(env, db) : teamsChanged(env, teams));
    return user;
  },

  async "POST /users/{id}/reset-link"({ env, request, principal, params }) {
    const db = await openDatabase(env.DB);
    const { id: userId, email } = await knownUser(db, params.id);
    const { code, expiresAt } = await makeLink(db, principal, { userId, email }, RESET_LIFE_MS);
    return { url: linkUrl(request, code), expiresAt };
  },
};
