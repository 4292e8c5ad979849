import type { ProgramCard } from "../../catalog/boards.ts";
import { columnsOf } from "../../protocol/board/operations.ts";
import type { Activity, AgentRun, Board, Card } from "../../protocol/board/records.ts";
import type { BoardFile } from "../../protocol/board/transfer.ts";
import type { Room } from "./room.ts";
import { activityIn } from "./store.ts";

const HISTORY_PAGE = 100;
const ARCHIVE_PAGE = 200;

const inOrder = (room: Room): Card[] => Object.values(columnsOf(room.cards.values())).flat();

/** The JSON of the whole board. One text crosses to the Worker several times faster than thousands of objects. */
export function snapshot(room: Room): string {
  const whole: { board: Board; cards: Card[]; seq: number } = {
    board: room.board,
    cards: inOrder(room),
    seq: room.seq,
  };
  return JSON.stringify(whole);
}

export function history(
  room: Room,
  name: string,
  before = room.seq + 1,
): { card: Card; activity: Activity[]; more: boolean } {
  const card = room.card(name);
  const found = activityIn(room.store.entriesBefore(card.id, before, HISTORY_PAGE + 1));
  return { card, activity: found.slice(0, HISTORY_PAGE).reverse(), more: found.length > HISTORY_PAGE };
}

export function archive(room: Room): Card[] {
  return room.store.archive(ARCHIVE_PAGE);
}

export function requests({ store }: Room, limit: number): (AgentRun & { steps: Activity[] })[] {
  return [...store.openRuns(), ...store.endedRuns(limit)]
    .sort((a, b) => b.run.createdAt - a.run.createdAt)
    .slice(0, limit)
    .map(({ run }) => ({ ...run, steps: activityIn(store.entriesOfRun(run.runId)) }));
}

/** The fields that mean something away from the board. */
function portable(room: Room, { title, description, status, priority, label, assigneeId, due, note }: Card) {
  return { title, description, status, priority, label, assignee: room.person(assigneeId)?.email ?? null, due, note };
}

/** A card as programs see it: by short ids and emails. */
export function programCard(room: Room, card: Card): ProgramCard {
  const parent = room.cards.get(card.parentId ?? "")?.ref ?? null;
  const path = `/app/boards/${room.board.id}?card=${card.id}`;
  return { id: card.ref, board: room.board.slug, ...portable(room, card), parent, path };
}

export function exported(room: Room): BoardFile {
  const threads = Map.groupBy(activityIn(room.store.comments()), ({ cardId }) => cardId);
  const { name, description, key } = room.board;
  return {
    weftBoard: 1,
    board: { name, description, key },
    cards: inOrder(room).map((card) => {
      const { id, ref, parentId, duplicateOf, blockedBy } = card;
      const comments = (threads.get(id) ?? []).map(({ actor, at, text = "" }) => ({ author: actor.name, at, text }));
      return { id, ref, ...portable(room, card), parentId, duplicateOf, blockedBy, comments };
    }),
  };
}
