import { shortened } from "../../engine/text.ts";
import {
  archived,
  checkLinks,
  type Operation,
  positionAbove,
  type Refusal,
  refuse,
  sameValue,
  stamped,
} from "../../protocol/board/operations.ts";
import { type Activity, type Card, type CardPatch, hasEnded } from "../../protocol/board/records.ts";
import { counted } from "../../protocol/board/text.ts";
import { consequences } from "./consequences.ts";
import { authorOf, checkSize, isBeingWritten, type Planned } from "./edits.ts";
import {
  activityOf,
  difference,
  FIELD_NAMES,
  type Field,
  named,
  othersSince,
  pick,
  type Source,
  summarize,
} from "./history.ts";
import type { Room } from "./room.ts";
import type { Entry, Errand } from "./store.ts";

const UNDOABLE: Activity["kind"][] = ["create", "update", "write", "archive", "restore"];

/** The board as it would be after the reversals so far, none of which is stored yet. */
class Rewind {
  readonly #room: Room;
  readonly #source: Source;
  readonly #id: string;
  readonly #cards: Map<string, Card>;
  readonly #changed = new Map<string, Card>();
  readonly #entries: Entry[] = [];
  readonly #errands: Errand[] = [];
  readonly spared: string[] = [];

  constructor(room: Room, source: Source, id: string) {
    this.#room = room;
    this.#source = source;
    this.#id = id;
    this.#cards = new Map(room.cards);
  }

  #put(card: Card): void {
    this.#changed.set(card.id, card);
    if (card.archivedAt === null) this.#cards.set(card.id, card);
    else this.#cards.delete(card.id);
  }

  #record(kind: "undo" | "restore", before: Card, after: Card): true {
    const key = this.#entries.length === 0 ? this.#id : `${this.#id}.${this.#entries.length}`;
    const summary = `${kind === "undo" ? "Undo: " : ""}${summarize(this.#room, before, after)}`;
    const activity = { ...activityOf(key, this.#source, kind, after.id, summary), ...difference(before, after) };
    this.#put(after);
    this.#entries.push({ key, activity });
    this.#errands.push(...consequences(this.#room, this.#source, activity, after));
    return true;
  }

  /** The card at its position, or just below whichever card has taken that. */
  #seated(card: Card): Card {
    const { id, status, position } = card;
    const isTaken = this.#cards
      .values()
      .some((other) => other.id !== id && other.status === status && other.position === position);
    return stamped(
      isTaken ? { ...card, position: positionAbove(this.#cards, card, position) } : card,
      authorOf(this.#source),
    );
  }

  #canLink(id: string, patch: CardPatch): boolean {
    return checkLinks(this.#cards, id, patch) === undefined;
  }

  /** Brings a card back from the archive, with those of its links that still make sense. */
  restore(kind: "undo" | "restore", card: Card): true {
    const { id, parentId, duplicateOf } = card;
    const back = this.#seated({
      ...card,
      archivedAt: null,
      parentId: this.#canLink(id, { parentId }) ? parentId : null,
      duplicateOf: this.#canLink(id, { duplicateOf }) ? duplicateOf : null,
      blockedBy: card.blockedBy.filter((blocker) => this.#canLink(id, { blockedBy: [blocker] })),
    });
    this.#record(kind, card, back);
    const [archiving] = this.#room.store.entriesBefore(id, this.#room.seq + 1, 1, "archive");
    for (const { cardId, field } of archiving?.links ?? []) {
      const other = this.#cards.get(cardId);
      if (!other || (field !== "blockedBy" && other[field] !== null)) continue;
      const patch = { [field]: field === "blockedBy" ? [...other.blockedBy, id] : id };
      if (this.#canLink(cardId, patch)) this.#put({ ...other, ...patch });
    }
    return true;
  }

  /** Whether any of it could be taken back. */
  undo(activity: Activity): boolean {
    const card = this.#changed.get(activity.cardId) ?? this.#room.card(activity.cardId);
    if (activity.kind === "archive") return card.archivedAt !== null && this.restore("undo", card);
    if (card.archivedAt !== null) return false;
    const later = othersSince(this.#room, card.id, activity.seq).filter(({ kind }) => kind !== "undo");
    if (activity.kind === "update" || activity.kind === "write") return this.#revert(activity, card, later);

    const [gone, ...linked] = archived(this.#cards, card, authorOf(this.#source)) as [Card, ...Card[]];
    if (later.length > 0 || linked.some(({ runId }) => runId === null)) {
      this.spared.push(named(card));
      return false;
    }
    for (const other of linked) this.#put(other);
    return this.#record("undo", card, gone);
  }

  #revert({ before = {}, after = {} }: Activity, card: Card, later: Activity[]): boolean {
    const isOurs = (field: Field): boolean =>
      later.every((edit) => edit.after?.[field] === undefined) &&
      // Renumbering a column changes positions without moving anything.
      (field === "position" || sameValue(card[field], after[field])) &&
      this.#canLink(card.id, pick(before, [field])) &&
      !(field === "description" && isBeingWritten(this.#room, card.id));
    const all = Object.keys(after) as Field[];
    const keepsColumn = all.includes("status") && !isOurs("status");
    const fields = all.filter((field) =>
      field === "position" && all.includes("status") ? !keepsColumn : isOurs(field),
    );
    const kept = all.filter((field) => !fields.includes(field) && !(field === "position" && keepsColumn));
    if (kept.length > 0)
      this.spared.push(`the ${kept.map((field) => FIELD_NAMES[field]).join(" and ")} of ${card.ref}`);
    return fields.length > 0 && this.#record("undo", card, this.#seated({ ...card, ...pick(before, fields) }));
  }

  planned(more: Partial<Planned> = {}): Planned | Refusal {
    const cards = [...this.#changed.values()];
    return checkSize(this.#room, cards) ?? { ...more, entries: this.#entries, cards, errands: this.#errands };
  }
}

export function planRestore(room: Room, source: Source, id: string, cardId: string): Planned | Refusal {
  const card = room.store.card(cardId);
  if (!card) return refuse("unknown", "There is no such card in the archive.");
  if (card.archivedAt === null) return { entries: [] };
  const rewind = new Rewind(room, source, id);
  rewind.restore("restore", card);
  return rewind.planned();
}

export function planUndo(
  room: Room,
  source: Source,
  id: string,
  op: Operation & { type: "undo" | "undoRun" },
): Planned | Refusal {
  const run = op.type === "undoRun" ? room.store.run(op.runId)?.run : undefined;
  if (run && !hasEnded(run)) return refuse("conflict", "This run has not ended. Stop it first.");
  const found = op.type === "undo" ? [room.store.entry(op.activityId) ?? []].flat() : room.store.entriesOfRun(op.runId);
  if (found.length === 0 && !run) return refuse("unknown", "There is no such change on this board.");

  const rewind = new Rewind(room, source, id);
  const amended: Entry[] = [];
  for (const { activity, ...entry } of found.reverse()) {
    if (!activity || activity.undoneBy || !UNDOABLE.includes(activity.kind) || !rewind.undo(activity)) continue;
    amended.push({ ...entry, activity: { ...activity, undoneBy: source.actor } });
  }
  const spared = shortened([...new Set(rewind.spared)].join(", "), 300);
  const kept = spared && ` Kept what has changed since: ${spared}.`;
  if (amended.length === 0) return refuse("conflict", `There is nothing to undo.${kept}`);
  return rewind.planned({ amended, message: `Undid ${counted(amended.length, "change")}.${kept}` });
}
