import { listBoards } from "../../db/boards.ts";
import { type Database, openDatabase } from "../../db/database.ts";
import { teamIdsOf } from "../../db/teams.ts";
import { answering, boardOf } from "../../durable-objects/board/stub.ts";
import type { Env } from "../../durable-objects/env.ts";

/** Tells these teams' boards that a member has changed or a credential has ended, so that they close its sockets. */
export async function teamsChanged(env: Env, teamIds: readonly string[]): Promise<void> {
  const boards = await listBoards(await openDatabase(env.DB), teamIds);
  await Promise.all(boards.map(({ id }) => answering(() => boardOf(env, id).refreshPeople())));
}

/** The same for a person's teams, or with no person, for all. */
export async function personChanged(env: Env, db: Database, userId?: string): Promise<void> {
  await teamsChanged(env, await teamIdsOf(db, userId));
}
