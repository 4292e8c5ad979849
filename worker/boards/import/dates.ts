import { ApiError } from "../../../protocol/client.ts";
import { DAY_MS } from "../../../protocol/time.ts";

export type DateOrder = "dmy" | "mdy";

const MONTHS = [
  "january",
  "february",
  "march",
  "april",
  "may",
  "june",
  "july",
  "august",
  "september",
  "october",
  "november",
  "december",
];
const TIME = /(?:t|,?\s+(?:at\s+)?)\d{1,2}:\d\d.*$/;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]?\s*/;
/** A spreadsheet's dates are days since this one. */
const SERIAL_EPOCH = Date.UTC(1899, 11, 30);

function iso(year: string, month: string | number, day: string): string | undefined {
  const text = `${year.length === 2 ? `20${year}` : year}-${`${month}`.padStart(2, "0")}-${day.padStart(2, "0")}`;
  return /^\d{4}-/.test(text) && new Date(text).toJSON()?.startsWith(text) ? text : undefined;
}

/** What a cell means in each order. The two are the same unless it is all digits with the year last. */
function readings(cell: string): Record<DateOrder, string | undefined> {
  const both = (date: string | undefined) => ({ dmy: date, mdy: date });
  const text = cell
    .toLowerCase()
    .replace(TIME, "")
    .replace(WEEKDAY, "")
    .replace(/(?<=\d)(st|nd|rd|th)\b|\bof\b/g, "");
  if (/^\d{5}([.,]\d+)?$/.test(text))
    return both(new Date(SERIAL_EPOCH + Number.parseInt(text, 10) * DAY_MS).toJSON().slice(0, 10));
  const parts = /^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.match(/\d+|[a-z]+/g) ?? [];
  if (parts.length !== 3) return both(undefined);

  const word = parts.find((part) => /^[a-z]{3}/.test(part));
  const [a = "", b = "", c = ""] = parts.filter((part) => part !== word);
  if (word) {
    const month = MONTHS.findIndex((name) => name.startsWith(word)) + 1;
    return both(a.length === 4 ? iso(a, month, b) : iso(b, month, a));
  }
  if (a.length === 4) return both(iso(a, b, c));
  // Nobody puts the month first between dots.
  return text.includes(".") ? both(iso(c, b, a)) : { dmy: iso(c, b, a), mdy: iso(c, a, b) };
}

/** Reads a column of dates as `YYYY-MM-DD`. One such as 25/3/2027 settles the order for the rest; none is ever guessed. */
export function readDates(cells: { row: number; text: string }[], given: DateOrder | undefined): (string | null)[] {
  const read = cells.map(({ row, text }) => ({
    at: `Row ${row}: "${text.slice(0, 40)}"`,
    text,
    ...readings(text.slice(0, 100)),
  }));
  const telling = read.find(({ dmy, mdy }) => !dmy !== !mdy);
  const order = given ?? (telling && (telling.dmy ? "dmy" : "mdy"));
  return read.map(({ at, text, ...dates }) => {
    if (!text) return null;
    if (!order && dates.dmy !== dates.mdy) {
      const problem = `${at} could be ${dates.dmy} or ${dates.mdy}.`;
      throw new ApiError(400, `${problem} Say which with dates=dmy (day first) or dates=mdy.`, { dates: problem });
    }
    const date = dates[order ?? "dmy"];
    if (date) return date;
    const why = (dates.dmy ?? dates.mdy) ? ` when the ${order === "dmy" ? "day" : "month"} comes first` : "";
    throw new ApiError(400, `${at} is not a date${why}. Write it as in 2027-03-31, or leave it empty.`);
  });
}
