import { countBoards } from "../../db/boards.ts";
import { type Database, openDatabase } from "../../db/database.ts";
import { listInvitations, makeLink, revokeInvitation } from "../../db/invitations.ts";
import * as membership from "../../db/membership.ts";
import { findTeam, listMembers, listTeams, membersByTeam, type TeamRow } from "../../db/teams.ts";
import type { Team, teamEndpoints } from "../../protocol/api/people.ts";
import { ApiError } from "../../protocol/client.ts";
import type { Member } from "../../protocol/members.ts";
import { assigneeKey, type Principal } from "../../protocol/principal.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { teamsChanged } from "../accounts/changes.ts";
import type { Handlers } from "./handlers.ts";
import { knownUser, linkUrl } from "./users.ts";

const INVITATION_LIFE_MS = 7 * DAY_MS;
const MOST_TEAMS = 100;

async function present(db: Database, { id, name, assignee }: TeamRow): Promise<Team> {
  return { id, name, takesTasks: assignee !== null, members: await listMembers(db, id) };
}

interface Opened {
  row: TeamRow;
  members: Member[];
  /** Refuses anyone but an owner or an operator. */
  insistOwner(): void;
}

/** Someone outside a team does not learn whether it exists. */
async function openTeam(db: Database, { operator, teams, user }: Principal, id: string): Promise<Opened> {
  const row = operator || teams.includes(id) ? await findTeam(db, id) : undefined;
  if (!row) throw new ApiError(404, "You are in no team with that id.");
  const members = await listMembers(db, id);
  const insistOwner = (): void => {
    if (operator || members.some(({ id, role }) => id === user?.id && role === "owner")) return;
    throw new ApiError(403, `Only an owner of ${row.name} can do this.`);
  };
  return { row, members, insistOwner };
}

function personIn({ members, row }: Opened, id: string): Member {
  const found = members.find((member) => member.id === id && member.role !== "agent");
  if (!found) throw new ApiError(404, `Nobody with that id is in ${row.name}.`);
  return found;
}

function lastOwner({ name }: Member): ApiError {
  return new ApiError(409, `${name} is the team's only owner. Make someone else an owner first.`);
}

async function freeAssignee(db: Database, name: string, teamId?: string): Promise<string> {
  const holder = await membership.teamTaking(db, assigneeKey(name));
  if (holder && holder.id !== teamId) throw new ApiError(409, `There is already a team called ${holder.name}.`);
  return assigneeKey(name);
}

export const teamHandlers: Handlers<typeof teamEndpoints> = {
  async "GET /teams"({ env, principal }) {
    const db = await openDatabase(env.DB);
    const rows = await listTeams(db, principal.operator ? undefined : principal.teams);
    const members = await membersByTeam(
      db,
      rows.map(({ id }) => id),
    );
    return {
      teams: rows.map(({ id, name, assignee }) => ({ id, name, takesTasks: assignee !== null, members: members(id) })),
    };
  },

  async "POST /teams"({ env, principal: { operator, user, teams }, body: { name } }) {
    if (!user && !operator) throw new ApiError(403, "Only a person or an operator can make a team.");
    if (teams.length >= MOST_TEAMS) throw new ApiError(409, `You are in ${MOST_TEAMS} teams, and cannot make more.`);
    const db = await openDatabase(env.DB);
    return present(db, await membership.createTeam(db, name, operator ? await freeAssignee(db, name) : null, user?.id));
  },

  async "PATCH /teams/{id}"({ env, principal, params, body }) {
    const db = await openDatabase(env.DB);
    const { row, insistOwner } = await openTeam(db, principal, params.id);
    insistOwner();
    const { name = row.name, takesTasks = row.assignee !== null } = body;
    if (!principal.operator && (takesTasks ? assigneeKey(name) : null) !== row.assignee) {
      throw new ApiError(403, "Tasks go to a team by its name, so only an operator can change which it takes.");
    }
    const changed = { ...row, name, assignee: takesTasks ? await freeAssignee(db, name, row.id) : null };
    await membership.changeTeam(db, changed);
    await teamsChanged(env, [row.id]);
    return present(db, changed);
  },

  async "DELETE /teams/{id}"({ env, principal, params }) {
    const db = await openDatabase(env.DB);
    const { row, insistOwner } = await openTeam(db, principal, params.id);
    insistOwner();
    if ((await countBoards(db, row.id)) > 0)
      throw new ApiError(409, `${row.name} still has boards. Delete them first.`);
    await membership.deleteTeam(db, row.id);
    return { ok: true };
  },

  async "POST /teams/{id}/members"({ env, principal, params, body }) {
    const db = await openDatabase(env.DB);
    const { row } = await openTeam(db, principal, params.id);
    await db.batch([membership.memberInsert(db, row.id, (await knownUser(db, body.userId)).id)]);
    await teamsChanged(env, [row.id]);
    return present(db, row);
  },

  async "PATCH /teams/{id}/members/{user}"({ env, principal, params, body }) {
    const db = await openDatabase(env.DB);
    const team = await openTeam(db, principal, params.id);
    if (body.role || params.user !== principal.user?.id) team.insistOwner();
    const member = personIn(team, params.user);
    if (!(await membership.changeMember(db, params.id, member.id, body))) throw lastOwner(member);
    await teamsChanged(env, [params.id]);
    return present(db, team.row);
  },

  async "DELETE /teams/{id}/members/{user}"({ env, principal, params }) {
    const db = await openDatabase(env.DB);
    const team = await openTeam(db, principal, params.id);
    if (params.user !== principal.user?.id) team.insistOwner();
    const member = personIn(team, params.user);
    if (!(await membership.removeMember(db, params.id, member.id))) throw lastOwner(member);
    await teamsChanged(env, [params.id]);
    return { ok: true };
  },

  async "POST /invitations"({ env, request, principal, body }) {
    const db = await openDatabase(env.DB);
    if (!principal.operator && (body.operator || body.teamId === undefined)) {
      throw new ApiError(403, "Only an operator can invite another operator, or someone to no team.");
    }
    if (body.teamId !== undefined) (await openTeam(db, principal, body.teamId)).insistOwner();
    const grant = { ...body, reusable: !body.email, vouched: principal.operator && !!body.email };
    const { code, ...made } = await makeLink(db, principal, grant, INVITATION_LIFE_MS);
    return { ...made, url: linkUrl(request, code) };
  },

  "GET /invitations": async ({ env, principal }) => ({
    invitations: await listInvitations(await openDatabase(env.DB), principal),
  }),

  async "DELETE /invitations/{id}"({ env, principal, params }) {
    if (await revokeInvitation(await openDatabase(env.DB), principal, params.id)) return { ok: true };
    throw new ApiError(404, "You have no open invitation with that id.");
  },
};
