import { createHash } from "node:crypto";
import { generateNKeysBetween } from "fractional-indexing";
import { blankCard, checkLinks, columnsOf } from "../../protocol/board/operations.ts";
import { type Actor, AGENT, type Card, STATUSES } from "../../protocol/board/records.ts";
import { counted, folded } from "../../protocol/board/text.ts";
import type { FileCard } from "../../protocol/board/transfer.ts";
import { missingSetup } from "../team/agent.ts";
import { checkSize, toApiError } from "./edits.ts";
import { activityOf, named } from "./history.ts";
import type { Room } from "./room.ts";
import { endRun } from "./runs.ts";
import { greet, type Seat } from "./sockets.ts";
import type { Entry } from "./store.ts";

const SAMPLE = 20;

export interface Added {
  total: number;
  existing: number;
  sample: Card[];
  warnings: string[];
}

/** The same for the same card of a file, so that importing it again adds nothing. */
const idFor = (fileId: string): string => createHash("sha256").update(`import:${fileId}`).digest("hex").slice(0, 20);

function assigner(room: Room, strangers: Set<string>): (who: string | null) => string | null {
  const ways = room.people.map(({ id, email = "", name }) => ({
    id,
    names: [email, name, name.split(" ")[0] ?? ""].map(folded),
  }));
  return (who) => {
    if (!who) return null;
    for (const name of [who, ...who.split(/[,;\n]/)].map((each) => folded(each.trim().replace(/^@/, "")))) {
      const [person, other] = ways.filter(({ names }) => names.includes(name));
      if (person && !other) return person.id;
    }
    strangers.add(who);
    return null;
  };
}

/** Adds a file's cards below those of each column, in one change. It fires no trigger and notifies nobody. */
export async function addCards(
  room: Room,
  actor: Actor,
  given: FileCard[],
  preview: boolean,
  refs?: Map<string, string>,
): Promise<Added> {
  const byRef = new Map(room.cards.values().map((card) => [card.ref, card]));
  // A card that this board exported comes back under its own id, or in CSV under its short id.
  const exportedAs = ({ id, ref = "", title }: FileCard): Card | undefined =>
    room.store.card(id) ?? (byRef.get(ref)?.title === title ? byRef.get(ref) : undefined);
  const ids = new Map(given.map((card) => [card.id, exportedAs(card)?.id ?? idFor(card.id)]));
  const fresh = given.filter(({ id }) => !room.store.card(ids.get(id) as string));

  const strangers = new Set<string>();
  const assign = assigner(room, strangers);
  const author = { id: actor.id, at: Date.now() };
  const made = fresh.map(({ id, title, description, status, priority, label, due, note, assignee, comments }): Card => {
    const fields = { title, description, status, priority, label, due, note, assigneeId: assign(assignee) };
    const blank = blankCard(ids.get(id) as string, author);
    return { ...blank, ...fields, ref: refs?.get(blank.id) ?? "", comments: comments.length };
  });
  const refusal = checkSize(room, made);
  if (refusal) throw toApiError(refusal);

  const columns = columnsOf(room.cards.values());
  for (const status of STATUSES) {
    const added = made.filter((card) => card.status === status);
    const keys = generateNKeysBetween(columns[status].at(-1)?.position ?? null, null, added.length);
    for (const [index, card] of added.entries()) card.position = keys[index] as string;
  }

  const all = new Map([...room.cards, ...made.map((card) => [card.id, card] as const)]);
  let cut = 0;
  for (const [index, card] of made.entries()) {
    const from = fresh[index] as FileCard;
    const link = (field: "parentId" | "duplicateOf" | "blockedBy", target: string | null): string | null => {
      const id = target === null ? null : (ids.get(target) ?? "?");
      if (id === null || !checkLinks(all, card.id, { [field]: id })) return id;
      cut++;
      return null;
    };
    card.parentId = link("parentId", from.parentId);
    card.duplicateOf = link("duplicateOf", from.duplicateOf);
    card.blockedBy = from.blockedBy.flatMap((target) => link("blockedBy", target) ?? []);
  }

  const cards = preview ? made : room.number(made);
  if (!preview && cards.length > 0) {
    const entries = cards.flatMap((card, index) => threadOf(card, (fresh[index] as FileCard).comments));
    room.commit({ entries, cards });
    await room.courier.applyToD1();
  }
  const warnings = [
    strangers.size > 0 &&
      `Not on this team, so their cards have no assignee: ${[...strangers].slice(0, 10).join(", ")}.`,
    cut > 0 && `Left out ${counted(cut, "link")} to a missing card, in a circle, or in too long a chain.`,
  ].filter((warning) => warning !== false);
  return { total: cards.length, existing: given.length - cards.length, sample: cards.slice(0, SAMPLE), warnings };
}

/** A file's word on who wrote a comment is never taken for a member's account. */
function threadOf(card: Card, comments: FileCard["comments"]): Entry[] {
  return comments.map(({ author, at, text }, index) => {
    const key = `${card.id}.comment.${index}`;
    const actor = { id: "import", name: `${author} (imported)` };
    return {
      key,
      activity: { ...activityOf(key, { actor }, "comment", card.id, `Commented on ${named(card)}`), at, text },
    };
  });
}

/** Puts these cards back as they were first added, and removes the agent's cards, runs and steps. */
export async function resetCards(room: Room, actor: Actor, given: FileCard[]): Promise<void> {
  const setup = await missingSetup(room.env);
  for (const record of room.store.openRuns()) endRun(room, record, "stopped", "The board was reset.");
  const agents = room.store.cardsBetween(0, room.seq).filter(({ createdBy }) => createdBy === AGENT.id);
  const removed = new Set(agents.map(({ id }) => id));
  const refs = new Map(given.map(({ id }) => [idFor(id), room.store.card(idFor(id))?.ref ?? ""]));
  room.store.forget([...removed, ...refs.keys()]);
  room.reload();

  const left = room.store.cardsBetween(0, room.seq);
  const kept = (id: string | null): string | null => (removed.has(id ?? "") ? null : id);
  const cards = left.map((card) => {
    const links = {
      parentId: kept(card.parentId),
      duplicateOf: kept(card.duplicateOf),
      blockedBy: card.blockedBy.filter(kept),
    };
    return { ...card, ...links, runId: null };
  });
  room.commit({ cards });
  room.keep("resetAt", room.seq);
  const adding = addCards(room, actor, given, false, refs);
  for (const socket of room.sockets) greet(room, socket, (socket.state as Seat).actor, setup);
  await adding;
}
