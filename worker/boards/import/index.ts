import * as z from "zod";
import { isObject } from "../../../engine/values.ts";
import type { ImportReport } from "../../../protocol/api/boards.ts";
import { BOARD_LIMITS, COLUMN_NAMES, STATUSES } from "../../../protocol/board/records.ts";
import { boardFile, type FileCard } from "../../../protocol/board/transfer.ts";
import { ApiError } from "../../../protocol/client.ts";
import { limitJson } from "../../routes/body.ts";
import { readCsv } from "./csv.ts";
import type { DateOrder } from "./dates.ts";
import { Reading } from "./reading.ts";
import { readTrello, trelloBoard } from "./trello.ts";

export interface ImportOptions {
  encoding?: string;
  dates?: DateOrder;
  /** JSON, from a list's name to a status. */
  columns?: string;
}

const chosenColumns = z.record(z.string(), z.enum(STATUSES));

function jsonOf(text: string, what: string): unknown {
  limitJson(text);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ApiError(400, `${what} is not valid JSON: ${(error as Error).message}`);
  }
}

function checked<T extends z.ZodType>(schema: T, json: unknown, what: string): z.output<T> {
  const { data, error } = schema.safeParse(json);
  const [issue] = error?.issues ?? [];
  if (issue) throw new ApiError(400, `${what} does not fit, at "${issue.path.join(".")}": ${issue.message}.`);
  return data as z.output<T>;
}

function decode(bytes: ArrayBuffer | Uint8Array, encoding = "utf-8"): string {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    const problem = `The file is not ${encoding.slice(0, 40).toUpperCase()} text.`;
    const fix = 'Save it as "CSV UTF-8", or give its encoding, such as encoding=windows-1252 or encoding=utf-16.';
    throw new ApiError(400, `${problem} ${fix}`, { encoding: problem });
  }
}

function readCards(text: string, reading: Reading, dates: DateOrder | undefined): ImportReport["format"] {
  if (!/^\s*(\{|\[\s*[{\]])/.test(text)) {
    readCsv(text, reading, dates);
    return "csv";
  }
  const json = jsonOf(text, "The file");
  if (isObject(json) && "weftBoard" in json) {
    for (const { status, label, ...card } of checked(boardFile, json, "This export").cards) {
      reading.add({ ...card, list: COLUMN_NAMES[status], labels: label ? [label] : [], extras: [] });
    }
    return "weft";
  }
  if (!isObject(json) || !json.lists || !json.cards) {
    throw new ApiError(
      400,
      'This JSON is neither the export of a Trello board, with "lists" and "cards", nor that of a board here.',
    );
  }
  readTrello(checked(trelloBoard, json, "This Trello export"), reading);
  return "trello";
}

/** Reads a file of any of the formats, which it tells by their content. It refuses with a 400 that names the cause. */
export function readBoardFile(
  bytes: ArrayBuffer | Uint8Array,
  { encoding, dates, columns = "{}" }: ImportOptions = {},
): Pick<ImportReport, "format" | "columns" | "warnings"> & { cards: FileCard[] } {
  const text = decode(bytes, encoding);
  if (!text.trim()) throw new ApiError(400, "The file is empty.");
  const reading = new Reading(checked(chosenColumns, jsonOf(columns, '"columns"'), '"columns"'));
  const format = readCards(text, reading, dates);
  const { cards } = reading;
  if (cards.length > BOARD_LIMITS.cards)
    throw new ApiError(400, `The file has ${cards.length} cards, and a board holds at most ${BOARD_LIMITS.cards}.`);
  if (new Set(cards.map(({ id }) => id)).size < cards.length)
    throw new ApiError(400, "Two cards in the file have the same id.");
  return { format, cards, ...reading.report() };
}
