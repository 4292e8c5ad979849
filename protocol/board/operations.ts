import { generateKeyBetween, generateNKeysBetween } from "fractional-indexing";
import { BOARD_LIMITS, type Card, type CardFields, type CardPatch, STATUSES, type Status } from "./records.ts";

/** Where in its column a card goes. If the card that it should follow has left the column, it goes to the bottom. */
export type Place = "top" | "bottom" | { after: string };

export type Operation =
  | { type: "create"; cardId: string; set: Partial<CardFields> & { title: string }; place?: Place }
  /** `was` holds the texts that the person began from. If one has changed since, the edit is refused as a clash. */
  | { type: "update"; cardId: string; set: Partial<CardFields>; place?: Place; was?: Texts }
  | { type: "archive"; cardId: string }
  | { type: "restore"; cardId: string }
  | { type: "comment"; cardId: string; text: string }
  /** Takes back an edit, by its id, or a step of the agent. Fields that a person has changed since are spared. */
  | { type: "undo"; activityId: string }
  | { type: "undoRun"; runId: string };

export type Texts = { title?: string; description?: string };

export interface Refusal {
  ok: false;
  reason: "invalid" | "unknown" | "clash" | "locked" | "conflict" | "full";
  error: string;
  /** In a clash, the texts that the card has now. */
  theirs?: Texts;
}

/** `message` says what an undo did and what it spared. */
export type EditOutcome = { ok: true; message?: string } | Refusal;

export const refuse = (reason: Refusal["reason"], error: string): Refusal => ({ ok: false, reason, error });

export type Cards = ReadonlyMap<string, Card>;

export interface Author {
  id: string;
  at: number;
  runId?: string;
}

/** Keys grow as cards are dropped into one gap. At this length the column is numbered afresh. */
const LONGEST_POSITION = 48;

const byPosition = (a: Card, b: Card): number => (a.position < b.position ? -1 : +(a.position > b.position));

export function columnsOf(cards: Iterable<Card>): Record<Status, Card[]> {
  const columns: Record<Status, Card[]> = { inbox: [], next: [], doing: [], done: [] };
  for (const card of cards) columns[card.status].push(card);
  for (const status of STATUSES) columns[status].sort(byPosition);
  return columns;
}

/** A free position just above `floor` (null is the top), or with `floor` undefined at the bottom. */
export function positionAbove(cards: Cards, { id, status }: Card, floor: string | null | undefined): string {
  let low = floor ?? null;
  let high: string | null = null;
  for (const { id: other, status: column, position } of cards.values()) {
    if (column !== status || other === id) continue;
    if (floor === undefined) low = low === null || position > low ? position : low;
    else if ((floor === null || position > floor) && (high === null || position < high)) high = position;
  }
  return generateKeyBetween(low, high);
}

/** The card in its place, followed by any others that had to be renumbered. */
function placed(cards: Cards, card: Card, place: Place): Card[] {
  const anchor = typeof place === "object" ? cards.get(place.after) : undefined;
  const floor = place === "top" ? null : anchor?.status === card.status ? anchor.position : undefined;
  const moved = { ...card, position: positionAbove(cards, card, floor) };
  if (moved.position.length <= LONGEST_POSITION) return [moved];
  const others = [...cards.values()].filter(({ id, status }) => status === card.status && id !== card.id);
  const column = [moved, ...others].sort(byPosition);
  const keys = generateNKeysBetween(null, null, column.length);
  const renumbered = column.map((each, index) => ({ ...each, position: keys[index] as string }));
  return [...renumbered.splice(column.indexOf(moved), 1), ...renumbered];
}

export const sameValue = (a: unknown, b: unknown): boolean => a === b || (Array.isArray(a) && `${a}` === `${b}`);

/** The part of a patch that would change the card. */
export function differing<Patch extends CardPatch>(card: Card, patch: Patch): Partial<Patch> {
  const differs = ([field, value]: [string, unknown]): boolean =>
    value !== undefined && !sameValue(card[field as keyof Card], value);
  return Object.fromEntries(Object.entries(patch).filter(differs)) as Partial<Patch>;
}

/** How many cards one card's links of one kind may lead to, directly or not. */
const MOST_LINKED = 200;

function reachable(cards: Cards, from: string[], field: "parentId" | "duplicateOf" | "blockedBy"): Set<string> {
  const seen = new Set(from);
  for (const id of seen) {
    if (seen.size > MOST_LINKED) break;
    const next = cards.get(id)?.[field] ?? [];
    for (const linked of typeof next === "string" ? [next] : next) seen.add(linked);
  }
  return seen;
}

const LINKS = [
  ["parentId", "be a subtask of itself or of its own subtasks"],
  ["duplicateOf", "be a duplicate of itself or of its own duplicates"],
  ["blockedBy", "be blocked by itself or by a card that it blocks"],
] as const;

export function checkLinks(cards: Cards, id: string, set: CardPatch): Refusal | undefined {
  for (const [field, cycle] of LINKS) {
    const linked = [set[field] ?? []].flat();
    if (linked.some((other) => other !== id && !cards.has(other))) {
      return refuse("invalid", "The card to link to is not on this board. It may have been deleted.");
    }
    const reached = reachable(cards, linked, field);
    if (reached.has(id)) return refuse("invalid", `A card cannot ${cycle}.`);
    if (reached.size > MOST_LINKED)
      return refuse("invalid", `A chain of links may reach at most ${MOST_LINKED} cards.`);
  }
  return undefined;
}

export function stamped(card: Card, { id, at, runId }: Author): Card {
  return { ...card, updatedBy: id, updatedAt: at, runId: runId ?? null };
}

export function blankCard(id: string, { id: by, at, runId }: Author): Card {
  return {
    id,
    ref: "",
    title: "",
    description: "",
    status: "inbox",
    position: "",
    priority: "none",
    label: null,
    assigneeId: null,
    parentId: null,
    due: null,
    note: null,
    duplicateOf: null,
    blockedBy: [],
    rev: 0,
    comments: 0,
    createdBy: by,
    updatedBy: by,
    createdAt: at,
    updatedAt: at,
    runId: runId ?? null,
    archivedAt: null,
  };
}

/** The archived card, followed by those that linked to it, detached. */
export function archived(cards: Cards, card: Card, author: Author): Card[] {
  const changed = [{ ...stamped(card, author), archivedAt: author.at }] as Card[];
  const without = (link: string | null): string | null => (link === card.id ? null : link);
  for (const other of cards.values()) {
    const { parentId, duplicateOf, blockedBy } = other;
    if (parentId !== card.id && duplicateOf !== card.id && !blockedBy.includes(card.id)) continue;
    const rest = blockedBy.filter((id) => id !== card.id);
    changed.push({ ...other, parentId: without(parentId), duplicateOf: without(duplicateOf), blockedBy: rest });
  }
  return changed;
}

function update(cards: Cards, card: Card, op: Operation & { type: "update" }, author: Author): Card[] | Refusal {
  const set = differing(card, op.set);
  const clashing = (["title", "description"] as const).filter(
    (field) => field in set && (op.was?.[field] ?? card[field]) !== card[field],
  );
  if (clashing.length > 0) {
    const theirs = Object.fromEntries(clashing.map((field) => [field, card[field]]));
    return { ...refuse("clash", `Someone else changed the ${clashing.join(" and ")} meanwhile.`), theirs };
  }
  const refusal = checkLinks(cards, card.id, set);
  if (refusal) return refusal;
  const next = stamped({ ...card, ...set }, author);
  if (op.place || set.status) return placed(cards, next, op.place ?? "top");
  return Object.keys(set).length > 0 ? [next] : [];
}

/**
 * The cards that an operation changes, its own first. The server decides by this, and a client predicts by it.
 * Restoring and undoing need history, which only the server has.
 */
export function applyOperation(cards: Cards, op: Operation, author: Author): Card[] | Refusal {
  if (op.type === "restore" || op.type === "undo" || op.type === "undoRun") return [];
  const card = cards.get(op.cardId);
  if (op.type === "create") {
    if (card) return refuse("conflict", "A card with this id exists.");
    if (cards.size >= BOARD_LIMITS.cards) return refuse("full", `A board holds at most ${BOARD_LIMITS.cards} cards.`);
    const blank = blankCard(op.cardId, author);
    const made = { ...blank, ...differing(blank, op.set) };
    return checkLinks(cards, made.id, made) ?? placed(cards, made, op.place ?? "bottom");
  }
  if (!card) return refuse("unknown", "This card is not on the board. It may have been deleted.");
  if (op.type === "comment") return [{ ...card, comments: card.comments + 1 }];
  return op.type === "archive" ? archived(cards, card, author) : update(cards, card, op, author);
}
