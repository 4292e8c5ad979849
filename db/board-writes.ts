import { getTableColumns, getTableName, type Table } from "drizzle-orm";
import type { AgentRun, Board, Card, Notification } from "../protocol/board/records.ts";
import { searchText } from "../protocol/board/text.ts";
import { DAY_MS } from "../protocol/time.ts";
import { jsonLists } from "./reports.ts";
import { agentRuns, cards, notifications } from "./schema/boards.ts";

export type Notice = Notification & { userId: string };

const KEEP_NOTIFICATIONS_MS = 90 * DAY_MS;

/** Statements that each take their rows as one JSON list, since D1 allows only 100 parameters. */
function insert(d1: D1Database, conflict: "REPLACE" | "IGNORE", table: Table, rows: object[]): D1PreparedStatement[] {
  const columns = Object.entries(getTableColumns(table));
  const names = columns.map(([, { name }]) => `"${name}"`).join(", ");
  const values = columns.map(([key]) => `value ->> '${key}'`).join(", ");
  const sql = `INSERT OR ${conflict} INTO ${getTableName(table)} (${names}) SELECT ${values} FROM json_each(?)`;
  return Array.from(jsonLists(rows), (list) => d1.prepare(sql).bind(list));
}

export interface BoardBatch {
  board: Board;
  count: number;
  cards: Card[];
  runs: AgentRun[];
  /** Remove the board's cards, runs and notifications first. */
  afresh: boolean;
}

export async function writeBoard(d1: D1Database, batch: BoardBatch): Promise<void> {
  const { id: boardId, name, description, updatedAt } = batch.board;
  const emptied = batch.afresh ? [cards, agentRuns, notifications] : [];
  const cardRows = batch.cards.map((card) => ({ ...card, boardId, words: searchText(card) }));
  const runRows = batch.runs.map((run) => ({ runId: run.runId, boardId, status: run.status, run }));
  await d1.batch([
    ...emptied.map((table) => d1.prepare(`DELETE FROM ${getTableName(table)} WHERE board_id = ?`).bind(boardId)),
    ...insert(d1, "REPLACE", cards, cardRows),
    ...insert(d1, "REPLACE", agentRuns, runRows),
    d1
      .prepare("UPDATE boards SET name = ?, description = ?, updated_at = ?, cards = ? WHERE id = ?")
      .bind(name, description, updatedAt, batch.count, boardId),
  ]);
}

export async function writeNotices(d1: D1Database, notices: Notice[]): Promise<void> {
  const users = JSON.stringify([...new Set(notices.map(({ userId }) => userId))]);
  await d1.batch([
    ...insert(d1, "IGNORE", notifications, notices),
    d1
      .prepare("DELETE FROM notifications WHERE user_id IN (SELECT value FROM json_each(?)) AND at < ?")
      .bind(users, Date.now() - KEEP_NOTIFICATIONS_MS),
  ]);
}

/** Its cards, runs and notifications go with it. */
export async function removeBoard(d1: D1Database, id: string): Promise<void> {
  await d1.prepare("DELETE FROM boards WHERE id = ?").bind(id).run();
}
