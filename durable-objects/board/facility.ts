import type { Boards } from "../../catalog/boards.ts";
import type { NodeContext } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import { migrated } from "../../db/migrate.ts";
import type { Board } from "../../protocol/board/records.ts";
import { ApiError } from "../../protocol/client.ts";
import type { Env } from "../env.ts";
import type { Attempt } from "../execution/attempt.ts";
import { teamOf } from "../team/stub.ts";
import { type BoardApi, boardOf, unwrap } from "./stub.ts";

type Found = Pick<Board, "id" | "team">;

async function findBoard(env: Env, slug: string): Promise<Found> {
  const query = (await migrated(env.DB)).prepare("SELECT id, team_id AS team FROM boards WHERE slug = ?");
  const found = await query.bind(slug.trim().toLowerCase()).first<Found>();
  if (!found)
    throw new ApiError(
      404,
      `There is no board "${slug.slice(0, 80)}". \`weft boards\` lists them, and \`weft boards create\` makes one.`,
    );
  return found;
}

/** `ctx.boards`. Every change carries the firing's key, so a call that is made again changes nothing more. */
export function boardsFor(attempt: Attempt, ctx: NodeContext): Boards {
  const { id: runId, program, trigger, meta } = attempt.runner.run.ledger.start;
  const actor = { id: `program:${program}`, name: program };
  const earlier = Array.isArray(meta?.cause) ? meta.cause.map(String) : [];
  const source = { actor, cause: trigger ? [...earlier, `${program}/${trigger.node}`] : earlier };

  const reach = <T>(call: (env: Env) => Promise<T>): Promise<T> =>
    attempt.reach(call).catch((error: Error) => {
      throw new NodeFailure(error instanceof ApiError ? "work" : "passing", error.message);
    });
  const on = <T>(slug: string, call: (board: BoardApi, found: Found, env: Env) => Promise<T>): Promise<T> =>
    reach(async (env) => {
      const found = await findBoard(env, slug);
      return call(boardOf(env, found.id), found, env);
    });
  /** The agent's board comes from how the Team started the run, never from a wire. */
  const own = <T>(call: (board: BoardApi) => Promise<T>): Promise<T> => {
    const boardId = meta?.board;
    if (typeof boardId === "string") return reach((env) => call(boardOf(env, boardId)));
    throw new NodeFailure(
      "mistake",
      "This node works only in a run of a board's agent, which a request on a board starts.",
    );
  };

  return {
    create: (slug, fields, externalKey) =>
      on(slug, (board) => board.createCard(source, ctx.idempotencyKey, fields, externalKey)),
    get: (slug, card) => on(slug, async (board) => (await board.getCard(card)).card),
    search: (slug, query) => on(slug, (board) => board.findCards(query)),
    update: (slug, card, changes) => on(slug, (board) => board.updateCard(source, ctx.idempotencyKey, card, changes)),
    comment: (slug, card, text) => on(slug, (board) => board.commentOnCard(source, ctx.idempotencyKey, card, text)),
    locate: (slug, card) =>
      on(slug, async (board, { id, team }) => ({ team, board: id, id: (await board.getCard(card)).id })),
    ask: (slug, { kind, card = null, prompt = null }) =>
      on(slug, async (_, { id, team }, env) => {
        if (meta?.team === team)
          throw new ApiError(409, "The agent cannot ask itself: it would wait for its own turn.");
        const request = { requestId: ctx.idempotencyKey, kind, cardId: card, prompt, preview: false, asker: runId };
        const answer = await teamOf(env, team).request(id, { ...request, requester: actor, cause: source.cause });
        return "error" in answer && answer.status === 429 ? null : unwrap(answer);
      }),
    agent: {
      read: () => own((board) => board.brief(runId)),
      callTool: (name, json) => own((board) => board.callTool(runId, ctx.idempotencyKey, name, json)),
      describe: (text, failure) => own((board) => board.describeCard(runId, ctx.idempotencyKey, text, failure)),
      countMistake: (error) => own((board) => board.countMistake(runId, ctx.idempotencyKey, error)),
      show: (text) => own((board) => board.showDraft(runId, text)),
      finish: (ending) => own((board) => board.finishRun(runId, ending)),
    },
  };
}
