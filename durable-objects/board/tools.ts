import type { z } from "zod";
import { shortened } from "../../engine/text.ts";
import type { Values } from "../../engine/values.ts";
import { differing, type Operation } from "../../protocol/board/operations.ts";
import { AGENT, BOARD_LIMITS, type Card, type CardFields, hasEnded } from "../../protocol/board/records.ts";
import { faultsOf } from "../../protocol/board/schemas.ts";
import { oneLine } from "../../protocol/board/text.ts";
import { TOOLS, type ToolName, type ToolResult, toolsOf } from "../../protocol/board/tools.ts";
import { ApiError } from "../../protocol/client.ts";
import { parseJson } from "../../protocol/json.ts";
import { shortForm } from "./briefing.ts";
import { notify } from "./consequences.ts";
import { foresee, plan } from "./edits.ts";
import { activityOf, FIELD_NAMES, type Field, named, othersSince, type Source, summarize } from "./history.ts";
import type { Room } from "./room.ts";
import { endRun, findRun, present, running } from "./runs.ts";
import type { Entry, RunRecord } from "./store.ts";

const MOST_CREATED = 8;
const MOST_ERRORS = 3;
const MOST_FOUND = 25;
const APPLY = ["Apply", "Apply all", "Skip"];

type Args<Name extends ToolName> = z.output<(typeof TOOLS)[Name]>;

/** A call that breaks a rule. It changes nothing, and the model is told why. */
class Breach extends Error {}

/** One call of one tool. Whatever it does is stored in a single commit under its key, with its result. */
class ToolCall {
  readonly #room: Room;
  readonly #record: RunRecord;
  readonly #key: string;
  readonly #source: Source;

  constructor(room: Room, record: RunRecord, key: string) {
    this.#room = room;
    this.#record = record;
    this.#key = key;
    this.#source = { actor: AGENT, runId: record.run.runId, cause: record.work.cause };
  }

  update_card({ cardId, note, duplicateOf, ...given }: Args<"update_card">): ToolResult {
    const { run, work } = this.#record;
    const card = this.#card(cardId);
    if (run.kind === "triage" && !work.inbox.includes(card.id)) {
      throw new Breach(`Triage may change only the cards that were in Inbox when it began, and ${card.ref} was not.`);
    }
    const wanted = {
      ...given,
      note: note && oneLine(note, BOARD_LIMITS.note),
      duplicateOf: duplicateOf && this.#card(duplicateOf).id,
    };
    const asked = differing(
      card,
      Object.fromEntries(Object.entries(wanted).filter(([, value]) => value)) as Partial<CardFields>,
    );
    this.#foresee({ type: "update", cardId: card.id, set: asked });

    const edits = othersSince(this.#room, card.id, work.readAt);
    const editOf = (field: string) => edits.findLast(({ after }) => after?.[field as Field] !== undefined);
    const theirs = Object.keys(asked).filter(editOf) as Field[];
    const set = Object.fromEntries(Object.entries(asked).filter(([field]) => !editOf(field)));
    const who = [...new Set(theirs.map((field) => editOf(field)?.actor.name))].join(" and ");
    const reason = `${who} changed its ${theirs.map((field) => FIELD_NAMES[field]).join(" and ")} meanwhile`;

    const op = { type: "update", cardId: card.id, set } as const;
    const [after] = this.#foresee(op);
    if (run.kind === "triage" && !work.handled.includes(card.id)) work.handled.push(card.id);
    if (!after) return theirs.length > 0 ? this.#skip(card, reason) : this.#settle({ ok: true, unchanged: true }, card);
    const left = theirs.length > 0 ? reason : undefined;
    return this.#consent(card, summarize(this.#room, card, after)) ?? this.#apply(op, "update", left);
  }

  create_card({ title, note, parentCardId, label, assigneeId, ...fields }: Args<"create_card">): ToolResult {
    const { run, work } = this.#record;
    if (work.created >= MOST_CREATED) throw new Breach(`A run may create at most ${MOST_CREATED} cards.`);
    const parent = parentCardId ? this.#card(parentCardId) : undefined;
    if (run.kind === "split" && parent?.id !== run.cardId) {
      throw new Breach(`parentCardId must be ${this.#card(run.cardId ?? "").ref}, the card that is being split.`);
    }
    const texts = { title: oneLine(title, BOARD_LIMITS.title), note: note ? oneLine(note, BOARD_LIMITS.note) : null };
    const set = { ...fields, ...texts, label, assigneeId: assigneeId || null, parentId: parent?.id };
    const op = { type: "create", cardId: this.#key.slice(0, 20), set } as const;
    this.#foresee(op);
    return this.#consent(parent, `Create “${texts.title}”`) ?? this.#apply(op, "create");
  }

  /** Looking for a person in the field and taking it are one act: nothing here waits. */
  write_description({ cardId, brief }: Args<"write_description">): ToolResult {
    const { run } = this.#record;
    const card = this.#card(cardId);
    if (run.kind === "draft" && card.id !== run.cardId) throw new Breach("A draft may write only the requested card.");
    const editor = this.#room.sockets.find(({ state }) => state?.cardId === card.id && state.field === "description");
    if (editor) return this.#skip(card, `${editor.state?.actor.name} is editing its description`);
    const write = JSON.stringify({ card: shortForm(this.#room, card, BOARD_LIMITS.description), brief });
    const refused = this.#consent(card, `Write the description of ${named(card)}`);
    if (refused) return refused;
    present(this.#room, this.#record, { activity: `Writing ${named(card)}`, cardId: card.id, field: "description" });
    this.#room.commit({ entries: [{ key: this.#key, result: { write } }], record: this.#record });
    return { write };
  }

  search_cards({ query, status }: Args<"search_cards">): ToolResult {
    const found = this.#room.search(query).filter((card) => !status || card.status === status);
    const cards = found.slice(0, MOST_FOUND).map((card) => shortForm(this.#room, card));
    return this.#settle({ total: found.length, cards });
  }

  ask_teammate({ question, options }: Args<"ask_teammate">): ToolResult {
    const { asked } = this.#record.work;
    if (asked?.id === this.#key) return this.#settle({ answer: asked.answer ?? "", by: asked.by?.name ?? "" });
    return this.#ask(question, [...new Set(options?.map((option) => oneLine(option, 80)))]);
  }

  /** Ends a `write_description`. With no text the old description stays. */
  describe(text: string, failure: string | undefined): ToolResult {
    const { presence } = this.#record.work;
    if (!presence?.field) throw new Breach("No description is being written.");
    if (!text.trim()) throw new Breach(`The old description stays. ${failure ?? "The new one came out empty."}`);
    const card = this.#card(presence.cardId ?? "");
    const description = shortened(text.trim(), BOARD_LIMITS.description);
    if (description === card.description) return this.#settle({ ok: true, unchanged: true }, card);
    return this.#apply({ type: "update", cardId: card.id, set: { description } }, "write");
  }

  /** Too many in a row end the run. */
  fail(error: string): ToolResult {
    const result = { result: { error } };
    if (++this.#record.work.errorsInARow >= MOST_ERRORS) {
      endRun(this.#room, this.#record, "failed", `The model made ${MOST_ERRORS} mistakes in a row. The last: ${error}`);
      throw new ApiError(409, this.#record.run.error ?? error);
    }
    present(this.#room, this.#record, {});
    this.#room.commit({ entries: [{ key: this.#key, result }], record: this.#record });
    return result;
  }

  #card(name: string): Card {
    const card = this.#room.find(name);
    if (!card) throw new Breach(`There is no card "${name.slice(0, 80)}" on this board. It may have been deleted.`);
    return card;
  }

  #foresee(op: Operation & { type: "create" | "update" }): Card[] {
    const cards = foresee(this.#room, this.#source, op);
    if (!Array.isArray(cards)) throw new Breach(cards.error);
    return cards;
  }

  #apply(
    op: Operation & { type: "create" | "update" },
    kind: "create" | "update" | "write",
    left?: string,
  ): ToolResult {
    const change = plan(this.#room, this.#source, this.#key, op, kind);
    if ("ok" in change) throw new Breach(change.error);
    const card = change.cards?.[0] as Card;
    const { run, work } = this.#record;
    run.changes++;
    if (kind === "create") work.created++;
    if (left) change.entries.push(this.#skipStep(`${this.#key}.skip`, card, left, "Left part of"));
    return this.#settle({ ok: true, cardId: card.ref, ...(left && { skipped: true, reason: left }) }, card, change);
  }

  #skipStep(key: string, card: Card, reason: string, verb = "Skipped"): Entry {
    return { key, activity: activityOf(key, this.#source, "skip", card.id, `${verb} ${named(card)}: ${reason}`) };
  }

  #skip(card: Card, reason: string): ToolResult {
    return this.#settle({ skipped: true, reason }, card, { entries: [this.#skipStep(this.#key, card, reason)] });
  }

  #settle(said: Values, card?: Card, change: { entries: Entry[] } = { entries: [] }): ToolResult {
    const result = { result: said };
    const [first = { key: this.#key }, ...rest] = change.entries;
    const verb = this.#record.run.kind === "triage" ? "Triaging" : "Working on";
    this.#record.work.errorsInARow = 0;
    present(this.#room, this.#record, card ? { activity: `${verb} ${named(card)}`, cardId: card.id } : {});
    this.#room.commit({ ...change, entries: [{ ...first, result }, ...rest], record: this.#record });
    return result;
  }

  /** In a preview, what the call gives instead of making its change: a wait, or a person's no. */
  #consent(card: Card | undefined, change: string): ToolResult | undefined {
    const { run, work } = this.#record;
    if (!run.preview || work.appliesAll) return undefined;
    if (work.asked?.id !== this.#key) return this.#ask(change, APPLY);
    if (work.asked.answer === "Apply all") work.appliesAll = true;
    if (work.asked.answer !== "Skip") return undefined;
    const reason = `${work.asked.by?.name} said no`;
    return card ? this.#skip(card, reason) : this.#settle({ skipped: true, reason });
  }

  /** Steps out of the queue until someone answers. */
  #ask(question: string, options: string[]): ToolResult {
    const { run } = this.#record;
    const { runId, cardId, requester } = run;
    const text = shortened(question, BOARD_LIMITS.prompt);
    Object.assign(run, { status: "waiting", question: { id: this.#key, text, options } });
    const room = this.#room;
    const users = room.person(requester.id) ? [requester.id] : room.kept.people.map(({ id }) => id);
    const told = notify(room, users, {
      id: this.#key,
      kind: "approval",
      cardId,
      runId,
      text: `${AGENT.name} asks: ${text}`,
    });
    present(room, this.#record, null);
    room.commit({ record: this.#record, errands: [...told, { kind: "requeue", runId }] });
    return { wait: this.#key };
  }
}

/** Makes a call once for its key, and only for the run that holds the lock. */
function once(
  room: Room,
  runId: string,
  key: string,
  make: (call: ToolCall, record: RunRecord) => ToolResult,
): ToolResult {
  const { run } = findRun(room, runId);
  const earlier = hasEnded(run) ? undefined : room.store.entry(key)?.result;
  if (earlier) return earlier;
  if (run.status === "waiting" || run.status === "queued") return { wait: key };
  const record = running(room, runId);
  try {
    return make(new ToolCall(room, record, key), record);
  } catch (error) {
    if (!(error instanceof Breach)) throw error;
    return new ToolCall(room, findRun(room, runId), key).fail(error.message);
  }
}

export function callTool(room: Room, runId: string, key: string, name: string, json: string): ToolResult {
  return once(room, runId, key, (call, { run, work }) => {
    const allowed = toolsOf(run.kind, work.isPartial);
    const tool = allowed.find((each) => each === name);
    if (!tool)
      throw new Breach(`This request has no tool "${name.slice(0, 80)}". It has: ${allowed.join(", ") || "none"}.`);
    const given = parseJson(json);
    if (given === undefined) throw new Breach("The arguments are not JSON.");
    const args = TOOLS[tool].safeParse(given);
    if (!args.success) throw new Breach(faultsOf(args.error));
    return call[tool](args.data as never);
  });
}

export function describeCard(room: Room, runId: string, key: string, text: string, failure?: string): ToolResult {
  return once(room, runId, key, (call) => call.describe(text, failure));
}

/** Counts a reply that could not be read as one of the model's mistakes. */
export function countMistake(room: Room, runId: string, key: string, error: string): ToolResult {
  return once(room, runId, key, (call) => call.fail(error));
}

/** Shows the text so far. It is the description while one is being written, and else the reply. */
export function showDraft(room: Room, runId: string, text: string): void {
  const record = running(room, runId);
  const { presence } = record.work;
  if (!presence?.field && presence?.activity !== "Replying") {
    present(room, record, { activity: "Replying" });
    room.store.putWork(record);
  }
  room.draft = {
    runId,
    cardId: presence?.field ? presence.cardId : null,
    text: shortened(text, BOARD_LIMITS.description),
  };
  room.show({ draft: room.draft });
}
