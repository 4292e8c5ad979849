import { createHash } from "node:crypto";
import type { CardChanges, CardQuery, ProgramCard } from "../../catalog/boards.ts";
import { shortened } from "../../engine/text.ts";
import { columnsOf } from "../../protocol/board/operations.ts";
import { BOARD_LIMITS, type CardFields } from "../../protocol/board/records.ts";
import { commentText, faultsOf, someFields } from "../../protocol/board/schemas.ts";
import { folded, oneLine } from "../../protocol/board/text.ts";
import { ApiError } from "../../protocol/client.ts";
import { submit } from "./edits.ts";
import type { Source } from "./history.ts";
import { programCard } from "./reads.ts";
import type { Room } from "./room.ts";

function personId(room: Room, who: string): string {
  const wanted = folded(who.trim());
  const [person, other] = room.people.filter(({ id, email = "", name }) =>
    [id, email, name].map(folded).includes(wanted),
  );
  if (person && !other) return person.id;
  throw new ApiError(
    400,
    `${other ? "Several people are" : "Nobody on the team is"} "${who.slice(0, 80)}". Give a member's email.`,
  );
}

/** Text from outside is cut to fit, since refusing it would lose the whole card. An empty text clears a field. */
function fieldsOf(
  room: Room,
  { title, description, assignee, parent, label, due, ...rest }: CardChanges,
): Partial<CardFields> {
  const checked = someFields.safeParse({
    ...rest,
    title: title && oneLine(title, BOARD_LIMITS.title),
    description: description && shortened(description, BOARD_LIMITS.description),
    label: label === "none" ? null : label,
    due: due === "" ? null : due,
    assigneeId: assignee === "" ? null : assignee && personId(room, assignee),
    parentId: parent === "" ? null : parent && room.card(parent).id,
  });
  if (!checked.success) throw new ApiError(400, faultsOf(checked.error));
  return checked.data;
}

export function createCard(
  room: Room,
  source: Source,
  key: string,
  changes: CardChanges,
  externalKey?: string,
): { card: ProgramCard; created: boolean } {
  const cardId = createHash("sha256")
    .update(externalKey ? `external:${externalKey}` : key)
    .digest("hex")
    .slice(0, 20);
  const earlier = room.store.card(cardId);
  if (earlier) return { card: programCard(room, earlier), created: room.store.entry(key)?.activity !== undefined };
  const set = fieldsOf(room, changes) as Partial<CardFields> & { title: string };
  submit(room, source, key, { type: "create", cardId, set });
  return { card: programCard(room, room.card(cardId)), created: true };
}

export function updateCard(room: Room, source: Source, key: string, cardId: string, changes: CardChanges): ProgramCard {
  submit(room, source, key, { type: "update", cardId, set: fieldsOf(room, changes) });
  return programCard(room, room.card(cardId));
}

export function commentOnCard(room: Room, source: Source, key: string, cardId: string, given: string): ProgramCard {
  const text = commentText.safeParse(shortened(given, BOARD_LIMITS.comment));
  if (!text.success) throw new ApiError(400, "The comment is blank.");
  submit(room, source, key, { type: "comment", cardId, text: text.data });
  return programCard(room, room.card(cardId));
}

export function getCard(room: Room, name: string): { card: ProgramCard; id: string } {
  const card = room.card(name);
  if (card.archivedAt !== null) throw new ApiError(404, `The card ${card.ref} has been deleted.`);
  return { card: programCard(room, card), id: card.id };
}

export function findCards(room: Room, { query = "", status, label, assignee, limit }: CardQuery): ProgramCard[] {
  const assigneeId = assignee && personId(room, assignee);
  const found = room.search(query).filter((card) => {
    if ((status && card.status !== status) || (label && (card.label ?? "none") !== label)) return false;
    return assignee === undefined || (card.assigneeId ?? "") === assigneeId;
  });
  return Object.values(columnsOf(found))
    .flat()
    .slice(0, limit)
    .map((card) => programCard(room, card));
}
