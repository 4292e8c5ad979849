import type { Briefing } from "../../catalog/boards.ts";
import { shortened } from "../../engine/text.ts";
import type { Values } from "../../engine/values.ts";
import { columnsOf } from "../../protocol/board/operations.ts";
import type { Card } from "../../protocol/board/records.ts";
import { describeTool, toolsOf } from "../../protocol/board/tools.ts";
import { HOUR_MS } from "../../protocol/time.ts";
import type { Room } from "./room.ts";
import { present, running } from "./runs.ts";

const MOST_CARDS = 200;
const MOST_FROM_INBOX = 120;
const DESCRIPTION_CHARS = 300;
const THREAD = 20;
const EARLIER_REQUESTS = 3;
const FOLLOW_UP_MS = HOUR_MS;

/** A card as a model sees it. What is empty is left out. */
export function shortForm(room: Room, card: Card, descriptionChars = DESCRIPTION_CHARS): Values {
  const { ref, title, status, priority, label, assigneeId, due, note } = card;
  const refOf = (id: string | null): string | undefined => room.cards.get(id ?? "")?.ref;
  const links = {
    parent: refOf(card.parentId),
    duplicateOf: refOf(card.duplicateOf),
    blockedBy: card.blockedBy.map(refOf).join(", "),
  };
  const description = shortened(card.description, descriptionChars);
  const updated = new Date(card.updatedAt).toISOString().slice(0, 10);
  const all = { id: ref, title, status, priority, label, assigneeId, due, ...links, note, updated, description };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value)) as Values;
}

/** Shows the agent its board, and notes what it saw: later changes by people, and later Inbox cards, are not its to touch. */
export function brief(room: Room, runId: string): Briefing {
  const record = running(room, runId);
  const { run, work } = record;
  const { inbox, next, doing, done } = columnsOf(room.cards.values());
  const subject = room.cards.get(run.cardId ?? "");
  const subtasks = subject ? [...room.cards.values()].filter(({ parentId }) => parentId === subject.id) : [];
  const byNeed = [subtasks, inbox.slice(0, MOST_FROM_INBOX), doing, next, done, inbox].flat();
  const shown = [...new Set(byNeed)].slice(0, MOST_CARDS);

  work.readAt = room.seq;
  work.isPartial = shown.length < room.cards.size;
  work.inbox = run.kind === "triage" ? inbox.map(({ id }) => id) : [];
  present(room, record, { activity: "Reading the board", cardId: run.cardId });
  room.store.putWork(record);

  const thread = subject ? room.store.entriesBefore(subject.id, room.seq + 1, THREAD, "comment").reverse() : [];
  const earlier = (run.kind === "ask" && !subject ? room.store.endedRuns(15) : [])
    .filter(
      ({ run: { requester, reply, createdAt } }) =>
        requester.id === run.requester.id && reply && run.createdAt - createdAt < FOLLOW_UP_MS,
    )
    .slice(0, EARLIER_REQUESTS)
    .reverse();
  const board = {
    date: new Date().toISOString().slice(0, 10),
    board: { name: room.board.name, description: room.board.description },
    requester: run.requester.name,
    people: room.people.map(({ id, name, title }) => ({ id, name, title })),
    ...(subject && {
      card: shortForm(room, subject, 4000),
      comments: thread.map(({ activity }) => ({
        by: activity?.actor.name,
        text: shortened(activity?.text ?? "", 2000),
      })),
    }),
    ...(earlier.length > 0 && {
      earlierRequests: earlier.map(({ run }) => ({
        asked: run.prompt ?? run.kind,
        yourReply: shortened(run.reply ?? "", 2000),
      })),
    }),
    ...(work.isPartial && {
      partial: `Only ${shown.length} of ${room.cards.size} cards are listed. search_cards finds the others.`,
    }),
    cards: shown.map((card) => shortForm(room, card)),
  };
  return { board: JSON.stringify(board), tools: toolsOf(run.kind, work.isPartial).map(describeTool) };
}
