import { countUnread, listBoards, listNotifications, markRead, searchCards } from "../../db/boards.ts";
import { openDatabase } from "../../db/database.ts";
import { listMembers, listTeams } from "../../db/teams.ts";
import type { Visitor } from "../../durable-objects/board/sockets.ts";
import { unwrap } from "../../durable-objects/board/stub.ts";
import { teamOf } from "../../durable-objects/team/stub.ts";
import type { boardEndpoints } from "../../protocol/api/boards.ts";
import { newId } from "../../protocol/board/client.ts";
import type { Operation } from "../../protocol/board/operations.ts";
import type { Card } from "../../protocol/board/records.ts";
import { ApiError } from "../../protocol/client.ts";
import { inEveryTeam } from "../../protocol/principal.ts";
import { enter, teamsOf } from "../boards/access.ts";
import { createBoard } from "../boards/create.ts";
import { type Handlers, HEADERS } from "./handlers.ts";

async function change(call: Parameters<typeof enter>[0], op: Operation): Promise<Card> {
  const { room, actor } = await enter(call);
  return (await room.submit({ actor }, newId(), op)).card as Card;
}

export const boardHandlers: Handlers<typeof boardEndpoints> = {
  "GET /boards": async ({ env, principal }) => ({
    boards: await listBoards(await openDatabase(env.DB), teamsOf(principal)),
  }),

  async "POST /boards"({ env, principal, body: { team: wanted, ...given } }) {
    const db = await openDatabase(env.DB);
    const theirs = await listTeams(db, teamsOf(principal));
    const [team, other] = theirs.filter(({ id }) => wanted === undefined || id === wanted);
    if (!team)
      throw new ApiError(
        403,
        wanted ? "You are not on that team." : "A board belongs to a team. Make or join one first.",
      );
    if (other)
      throw new ApiError(
        400,
        `Say which team, as "team": ${theirs.map(({ id, name }) => `${id} (${name})`).join(", ")}.`,
      );
    return createBoard(db, team, given);
  },

  // The object's own JSON goes out as it is, rather than being parsed and written again.
  "GET /boards/{id}": async (call) =>
    new Response(await (await enter(call)).room.snapshot(), {
      headers: { ...HEADERS, "content-type": "application/json" },
    }) as never,

  "PATCH /boards/{id}": async (call) => (await enter(call)).room.rename(call.body),

  async "DELETE /boards/{id}"(call) {
    const { board, room, actor } = await enter(call);
    const members = await listMembers(await openDatabase(call.env.DB), board.team);
    if (!inEveryTeam(call.principal) && !members.some(({ id, role }) => id === actor.id && role === "owner")) {
      throw new ApiError(403, "Only an owner of the team can delete a board.");
    }
    await room.erase();
    return { id: board.id };
  },

  async "GET /boards/{id}/live"(call) {
    const { env, request, principal, query } = call;
    const { board, actor } = await enter(call);
    if (request.headers.get("upgrade")?.toLowerCase() !== "websocket")
      throw new ApiError(426, "This address takes a WebSocket.");
    const visitor: Visitor = { actor, isPerson: !!principal.user, credential: principal.credential, ...query };
    const url = `https://board/?${new URLSearchParams({ visitor: JSON.stringify(visitor) })}`;
    return env.BOARD.getByName(board.id).fetch(url, { headers: { upgrade: "websocket" } });
  },

  "POST /boards/{id}/cards": ({ body: { place, ...set }, ...call }) =>
    change(call, { type: "create", cardId: newId(), set, place }),

  "GET /boards/{id}/cards/{card}": async (call) =>
    (await enter(call)).room.history(call.params.card, call.query.before),

  "PATCH /boards/{id}/cards/{card}": ({ body: { place, was, ...set }, ...call }) =>
    change(call, { type: "update", cardId: call.params.card, set, place, was }),

  "DELETE /boards/{id}/cards/{card}": (call) => change(call, { type: "archive", cardId: call.params.card }),

  "POST /boards/{id}/cards/{card}/comments": (call) =>
    change(call, { type: "comment", cardId: call.params.card, text: call.body.text }),

  async "POST /boards/{id}/edits"(call) {
    const { room, actor } = await enter(call);
    const { id = newId(), op } = call.body;
    return { id, ...(await room.submit({ actor }, id, op)) };
  },

  "GET /boards/{id}/archive": async (call) => ({ cards: await (await enter(call)).room.archive() }),

  async "POST /boards/{id}/requests"(call) {
    const { board, actor } = await enter(call);
    const { boardId = board.id, requestId, kind, cardId, prompt, preview } = call.body;
    if (boardId !== board.id) throw new ApiError(400, "The boardId is not that of the board in the address.");
    const request = {
      requestId,
      kind,
      cardId: cardId ?? null,
      prompt: prompt || null,
      preview,
      requester: actor,
      cause: [],
    };
    const runId = unwrap(await teamOf(call.env, board.team).request(board.id, request));
    return Response.json({ runId }, { status: 202, headers: HEADERS });
  },

  "GET /boards/{id}/requests": async (call) => ({
    requests: await (await enter(call)).room.requests(call.query.limit),
  }),

  async "POST /boards/{id}/requests/{run}/stop"(call) {
    const { room, actor } = await enter(call);
    return room.stopRun(call.params.run, actor);
  },

  async "POST /boards/{id}/requests/{run}/answer"(call) {
    const { room, actor } = await enter(call);
    return room.answerRun(call.params.run, actor, call.body.question, call.body.answer);
  },

  async "POST /boards/{id}/import"(call) {
    const { room, actor } = await enter(call);
    const { readBoardFile } = await import("../boards/import/index.ts");
    const { cards, ...read } = readBoardFile(await call.request.arrayBuffer(), call.query);
    const added = await room.addCards(actor, cards, call.query.preview === true);
    return { ...read, ...added, warnings: [...read.warnings, ...added.warnings] };
  },

  async "GET /boards/{id}/export"(call) {
    const { board, room } = await enter(call);
    const { format } = call.query;
    const file = await room.exported();
    const body = format === "csv" ? (await import("../boards/export.ts")).toCsv(file) : JSON.stringify(file, null, 2);
    const disposition = `attachment; filename="${board.slug.replace("/", "-")}.${format}"`;
    const type = format === "csv" ? "text/csv; charset=utf-8" : "application/json";
    return new Response(body, { headers: { ...HEADERS, "content-type": type, "content-disposition": disposition } });
  },

  async "GET /cards"({ env, principal, query }) {
    const assignee = query.assignee === "me" ? (principal.user?.id ?? "me") : query.assignee;
    return { cards: await searchCards(await openDatabase(env.DB), teamsOf(principal), { ...query, assignee }) };
  },

  async "GET /notifications"({ env, principal: { user, teams } }) {
    const db = await openDatabase(env.DB);
    const [notifications, unread] = await Promise.all([
      listNotifications(db, user?.id ?? "", teams),
      countUnread(db, user?.id ?? "", teams),
    ]);
    return { notifications, unread };
  },

  async "POST /notifications/read"({ env, principal: { user, teams }, body }) {
    const db = await openDatabase(env.DB);
    await markRead(db, user?.id ?? "", body.ids);
    return { unread: await countUnread(db, user?.id ?? "", teams) };
  },

  async "POST /demo/seed"({ env, body }) {
    await (await import("../accounts/demo-team.ts")).makeDemoTeam(await openDatabase(env.DB), body.password);
    return { boards: await (await import("../boards/demo.ts")).loadDemoBoards(env, false) };
  },

  "POST /demo/reset": async ({ env }) => ({
    boards: await (await import("../boards/demo.ts")).loadDemoBoards(env, true),
  }),
};
