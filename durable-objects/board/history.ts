import { shortened } from "../../engine/text.ts";
import { sameValue } from "../../protocol/board/operations.ts";
import {
  type Activity,
  type Actor,
  AGENT,
  type Card,
  type CardPatch,
  COLUMN_NAMES,
} from "../../protocol/board/records.ts";
import type { Room } from "./room.ts";
import { activityIn } from "./store.ts";

/** Who makes a change, and through what. */
export interface Source {
  actor: Actor;
  runId?: string;
  /** The triggers whose runs led to it. */
  cause?: string[];
}

export type Field = keyof CardPatch;

export const FIELD_NAMES: Record<Field, string> = {
  title: "title",
  description: "description",
  priority: "priority",
  label: "label",
  assigneeId: "assignee",
  due: "due date",
  parentId: "parent",
  duplicateOf: "original",
  blockedBy: "blockers",
  note: "note",
  status: "column",
  position: "place",
  archivedAt: "deletion",
};

const FIELDS = Object.keys(FIELD_NAMES) as Field[];
const SUMMARY_CHARS = 300;

export const named = ({ ref, title }: Card): string => `${ref} “${shortened(title, 60)}”`.trim();

export const pick = (card: CardPatch, fields: Field[]): CardPatch =>
  Object.fromEntries(fields.map((field) => [field, card[field]]));

/** A card that changes column has changed place, even if its position is the same text. */
function changedFields(before: Card, after: Card): Field[] {
  const moved = before.status !== after.status;
  return FIELDS.filter((field) => !sameValue(before[field], after[field]) || (moved && field === "position"));
}

function phrase(room: Room, field: Field, card: Card): string {
  const refOf = (id: string): string => room.cards.get(id)?.ref ?? "a card";
  const value = card[field];
  if (field === "status") return `moved to ${COLUMN_NAMES[card.status]}`;
  if (field === "position") return `moved within ${COLUMN_NAMES[card.status]}`;
  if (value === null || `${value}` === "") return `${FIELD_NAMES[field]} removed`;
  if (field === "assigneeId") return `assigned to ${room.person(card.assigneeId)?.name ?? "a former member"}`;
  if (field === "parentId") return `subtask of ${refOf(`${value}`)}`;
  if (field === "duplicateOf") return `duplicate of ${refOf(`${value}`)}`;
  if (field === "blockedBy") return `blocked by ${card.blockedBy.map(refOf).join(" and ")}`;
  return ["priority", "label", "due"].includes(field) ? `${field} ${value}` : `${field} changed`;
}

/** What turns one card into the other, in words. */
export function summarize(room: Room, before: Card | undefined, after: Card): string {
  if (!before) return `Created ${named(after)} in ${COLUMN_NAMES[after.status]}`;
  if (after.archivedAt !== before.archivedAt) return `${after.archivedAt ? "Deleted" : "Restored"} ${named(after)}`;
  const fields = changedFields(before, after);
  const told = fields.filter((field) => field !== "position" || !fields.includes("status"));
  return `${named(after)}: ${told.map((field) => phrase(room, field, after)).join(", ")}`;
}

/** A line of history. `commit` gives it its sequence number. */
export function activityOf(
  id: string,
  { actor, runId }: Source,
  kind: Activity["kind"],
  cardId: string,
  summary: string,
): Activity {
  return { id, seq: 0, at: Date.now(), actor, kind, cardId, runId, summary: shortened(summary, SUMMARY_CHARS) };
}

export function difference(before: Card, after: Card): Pick<Activity, "before" | "after"> {
  const fields = changedFields(before, after);
  return { before: pick(before, fields), after: pick(after, fields) };
}

/** What people and programs did to a card after some point, and have not taken back. */
export function othersSince(room: Room, cardId: string, seq: number): Activity[] {
  return activityIn(room.store.entriesSince(cardId, seq)).filter(
    ({ actor, undoneBy }) => actor.id !== AGENT.id && !undoneBy,
  );
}
