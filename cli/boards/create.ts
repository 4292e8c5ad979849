import type { Team, User } from "../../protocol/api/people.ts";
import type { Board } from "../../protocol/board/records.ts";
import type { ApiClient } from "../../protocol/client.ts";
import { CommandError } from "../errors.ts";
import { oneLine } from "../terminal/output.ts";

const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Makes the board `team/name`, and its team if there is none. */
export async function createBoard(
  api: ApiClient,
  given: string,
  owner: string | undefined,
): Promise<{ board: Board; team: Team }> {
  const [, teamName, name] = /^\s*([^/]*[^/\s])\s*\/\s*(.*\S)/.exec(given) ?? [];
  if (!teamName || !name) throw new CommandError("Give a team and a name, such as acme/issues.");
  const [{ teams }, { boards }] = await Promise.all([api("GET /teams"), api("GET /boards")]);
  const bySlug = boards.find(({ slug }) => slug.startsWith(`${teamName.toLowerCase()}/`))?.team;
  const [known, rival] = teams.filter((team) => (bySlug ? team.id === bySlug : same(team.name, teamName)));
  if (rival) throw new CommandError(`Several teams are called ${teamName}. Make the board in the web app.`);
  if (known && owner) throw new CommandError(`${oneLine(known.name)} exists, and --owner is only for a new team.`);
  const taken = boards.find(
    (board) => board.team === known?.id && (same(board.name, name) || board.slug.endsWith(`/${name.toLowerCase()}`)),
  );
  if (taken) throw new CommandError(`The board ${taken.slug} exists.`);
  const team = known ?? (await createTeam(api, teamName, owner));
  return { board: await api("POST /boards", { body: { name, team: team.id } }), team };
}

/** Only its members see a team's boards, and a token that is no person's makes a team with none. */
async function createTeam(api: ApiClient, name: string, email: string | undefined): Promise<Team> {
  const me = await api("GET /me");
  const owner = me.user && email === undefined ? undefined : ownerAmong((await api("GET /users")).users, email);
  const team = await api("POST /teams", { body: { name } });
  if (!owner) return team;
  const params = { id: team.id, user: owner.id };
  await api("POST /teams/{id}/members", { params, body: { userId: owner.id } });
  return api("PATCH /teams/{id}/members/{user}", { params, body: { role: "owner" } });
}

function ownerAmong(users: User[], email: string | undefined): User | undefined {
  const [owner, rival] = users.filter((user) => (email === undefined ? user.operator : same(user.email, email)));
  if (email !== undefined && !owner) throw new CommandError(`No account has the email ${email}.`);
  if (rival) throw new CommandError(`Say whose the new team is, as in --owner ${oneLine(rival.email)}.`);
  return owner;
}
