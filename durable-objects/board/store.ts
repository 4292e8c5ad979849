import type { Notice } from "../../db/board-writes.ts";
import type { EditOutcome } from "../../protocol/board/operations.ts";
import type { Activity, Actor, AgentPresence, AgentRun, Card, RequestKind } from "../../protocol/board/records.ts";
import type { ToolResult } from "../../protocol/board/tools.ts";
import type { Published } from "../../protocol/triggers.ts";

/** One row of the journal. Its key makes whatever caused it apply once. */
export interface Entry {
  key: string;
  activity?: Activity;
  outcome?: EditOutcome;
  result?: ToolResult;
  /** The links to an archived card that were cut, for restoring it. */
  links?: { cardId: string; field: "parentId" | "duplicateOf" | "blockedBy" }[];
}

export const activityIn = (entries: Entry[]): Activity[] => entries.flatMap(({ activity }) => activity ?? []);

export interface AgentRequest {
  requestId: string;
  kind: RequestKind;
  cardId: string | null;
  prompt: string | null;
  preview: boolean;
  requester: Actor;
  /** The triggers whose runs led to this one. */
  cause: string[];
  /** The run of a program that waits for the reply. */
  asker?: string;
}

/** What the server keeps of a run besides its public record. */
export interface Work extends Pick<AgentRequest, "cause" | "asker"> {
  /** The sequence number at which the agent read the board. */
  readAt: number;
  /** The cards that were in Inbox then, and those of them that it has dealt with. */
  inbox: string[];
  handled: string[];
  isPartial: boolean;
  created: number;
  errorsInARow: number;
  workedMs: number;
  /** The last question that it asked, and the answer once there is one. */
  asked?: { id: string; answer?: string; by?: Actor };
  appliesAll?: true;
  presence?: AgentPresence;
}

export interface RunRecord {
  run: AgentRun;
  work: Work;
}

/** Something that another object must hear of. It is stored with the change that causes it, and tried until done. */
export type Errand =
  | { kind: "notify"; notice: Notice }
  | { kind: "publish"; event: Published }
  | { kind: "request"; request: AgentRequest }
  | { kind: "requeue"; runId: string }
  | { kind: "ended"; run: AgentRun; asker?: string };

const FORMAT = 1;

const TABLES = `
  CREATE TABLE journal (seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, card TEXT, run TEXT, json TEXT NOT NULL);
  CREATE INDEX journal_by_card ON journal (card) WHERE card IS NOT NULL;
  CREATE INDEX journal_by_run ON journal (run) WHERE run IS NOT NULL;
  CREATE TABLE cards (id TEXT PRIMARY KEY, rev INTEGER NOT NULL, archived INTEGER, json TEXT NOT NULL);
  CREATE INDEX cards_by_rev ON cards (rev);
  CREATE TABLE runs (id TEXT PRIMARY KEY, rev INTEGER NOT NULL, ended INTEGER, json TEXT NOT NULL);
  CREATE INDEX runs_by_rev ON runs (rev);
  CREATE INDEX runs_by_end ON runs (ended);
  CREATE TABLE errands (id INTEGER PRIMARY KEY, json TEXT NOT NULL);`;

/** A board's own SQLite: its journal, and each card and run as the journal has left it. */
export class Store {
  readonly #sql: SqlStorage;

  constructor({ sql, kv }: DurableObjectStorage) {
    this.#sql = sql;
    if (kv.get("format") !== undefined) return;
    sql.exec(TABLES);
    kv.put("format", FORMAT);
  }

  #read<T>(from: string, ...values: SqlStorageValue[]): T[] {
    return Array.from(this.#sql.exec(`SELECT json FROM ${from}`, ...values).raw<[string]>(), ([json]) =>
      JSON.parse(json),
    );
  }

  lastSeq(): number {
    return this.#sql.exec<{ seq: number }>("SELECT coalesce(max(seq), 0) AS seq FROM journal").one().seq;
  }

  append(seq: number, entry: Entry): void {
    const { cardId = null, runId = null } = entry.activity ?? {};
    this.#sql.exec("INSERT INTO journal VALUES (?, ?, ?, ?, ?)", seq, entry.key, cardId, runId, JSON.stringify(entry));
  }

  amend(entry: Entry): void {
    this.#sql.exec("UPDATE journal SET json = ? WHERE key = ?", JSON.stringify(entry), entry.key);
  }

  entry(key: string): Entry | undefined {
    return this.#read<Entry>("journal WHERE key = ?", key)[0];
  }

  entriesSince(cardId: string, seq: number): Entry[] {
    return this.#read("journal WHERE card = ? AND seq > ? ORDER BY seq", cardId, seq);
  }

  /** Newest first, and only of one kind if that is given. */
  entriesBefore(cardId: string, seq: number, limit: number, kind?: Activity["kind"]): Entry[] {
    const where = "card = ?1 AND seq < ?2 AND (?4 IS NULL OR json ->> '$.activity.kind' = ?4)";
    return this.#read(`journal WHERE ${where} ORDER BY seq DESC LIMIT ?3`, cardId, seq, limit, kind ?? null);
  }

  entriesOfRun(runId: string): Entry[] {
    return this.#read("journal WHERE run = ? ORDER BY seq", runId);
  }

  comments(): Entry[] {
    return this.#read("journal WHERE card IS NOT NULL AND json ->> '$.activity.kind' = 'comment' ORDER BY seq");
  }

  putCard(card: Card): void {
    const upsert = "ON CONFLICT DO UPDATE SET rev = ?2, archived = ?3, json = ?4";
    const { id, rev, archivedAt } = card;
    this.#sql.exec(`INSERT INTO cards VALUES (?1, ?2, ?3, ?4) ${upsert}`, id, rev, archivedAt, JSON.stringify(card));
  }

  liveCards(): Card[] {
    return this.#read("cards WHERE archived IS NULL");
  }

  card(id: string): Card | undefined {
    return this.#read<Card>("cards WHERE id = ?", id)[0];
  }

  archivedCard(ref: string): Card | undefined {
    return this.#read<Card>("cards WHERE archived IS NOT NULL AND json ->> 'ref' = ?", ref)[0];
  }

  archive(limit: number): Card[] {
    return this.#read("cards WHERE archived IS NOT NULL ORDER BY archived DESC LIMIT ?", limit);
  }

  cardsBetween(after: number, upTo: number): Card[] {
    return this.#read("cards WHERE rev > ? AND rev <= ?", after, upTo);
  }

  /** The sequence number up to which about `count` cards changed after `after`, if more than that many did. */
  revAfter(after: number, count: number): number | undefined {
    const query = "SELECT rev FROM cards WHERE rev > ? ORDER BY rev LIMIT 1 OFFSET ?";
    return this.#sql.exec<{ rev: number }>(query, after, count).toArray()[0]?.rev;
  }

  putRun(record: RunRecord, rev: number): void {
    const { runId, finishedAt } = record.run;
    this.#sql.exec("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", runId, rev, finishedAt, JSON.stringify(record));
  }

  putWork(record: RunRecord): void {
    this.#sql.exec("UPDATE runs SET json = ? WHERE id = ?", JSON.stringify(record), record.run.runId);
  }

  run(runId: string): RunRecord | undefined {
    return this.#read<RunRecord>("runs WHERE id = ?", runId)[0];
  }

  openRuns(): RunRecord[] {
    return this.#read("runs WHERE ended IS NULL");
  }

  endedRuns(limit: number): RunRecord[] {
    return this.#read("runs WHERE ended IS NOT NULL ORDER BY ended DESC LIMIT ?", limit);
  }

  runsBetween(after: number, upTo: number): RunRecord[] {
    return this.#read("runs WHERE rev > ? AND rev <= ?", after, upTo);
  }

  addErrand(errand: Errand): void {
    this.#sql.exec("INSERT INTO errands (json) VALUES (?)", JSON.stringify(errand));
  }

  errands(after: number, limit: number): { id: number; errand: Errand }[] {
    const query = "SELECT id, json FROM errands WHERE id > ? ORDER BY id LIMIT ?";
    const rows = this.#sql.exec<{ id: number; json: string }>(query, after, limit);
    return Array.from(rows, ({ id, json }) => ({ id, errand: JSON.parse(json) }));
  }

  dropErrands(ids: number[]): void {
    this.#sql.exec("DELETE FROM errands WHERE id IN (SELECT value FROM json_each(?))", JSON.stringify(ids));
  }

  /** Removes every run with its steps, and these cards with their history. */
  forget(cardIds: string[]): void {
    const chosen = "IN (SELECT value FROM json_each(?))";
    this.#sql.exec(`DELETE FROM journal WHERE run IS NOT NULL OR card ${chosen}`, JSON.stringify(cardIds));
    this.#sql.exec(`DELETE FROM cards WHERE id ${chosen}`, JSON.stringify(cardIds));
    this.#sql.exec("DELETE FROM runs");
  }
}
