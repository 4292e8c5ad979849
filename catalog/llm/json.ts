import { equal, type Value } from "../../engine/values.ts";
import { parseJson } from "../../protocol/json.ts";

/** A value in the text opens and never closes. */
export const CUT_OFF = Symbol("cut off");

/** Where JSON starts, as opposed to prose such as `{name}` or `[see below]`. */
const OPENING =
  /\{\s*(?:["'“}]|\/[/*]|[\w$-]+\s*(?::|$)|$)|\[\s*(?:["'“{[\]]|-?\d|\/[/*]|(?:true|false|null|none)\b|$)/gi;
/** A member after a value's end means that a stray bracket closed it early. */
const MORE_MEMBERS = /[\s\]}]*,\s*["'][^"'\n]*["']\s*:/y;
const FENCED = /^```\w*\n([^`]*)```$/;

/**
 * The JSON values that a model may have meant by a text, with fences and prose dropped and slips of syntax repaired.
 * More than one means that nothing tells them apart. Only a value whose brackets all close is ever repaired.
 */
export async function findJson(text: string, suits: (value: Value) => boolean): Promise<Value[] | typeof CUT_OFF> {
  const whole = parseJson(FENCED.exec(text.trim())?.[1] ?? text);
  if (whole !== undefined) return [whole];

  let found: { value: Value; startsLine: boolean }[] = [];
  const openings = new RegExp(OPENING);
  for (let match = openings.exec(text); match; match = openings.exec(text)) {
    const end = endOfValue(text, match.index);
    if (end === undefined) return CUT_OFF;
    MORE_MEMBERS.lastIndex = end;
    if (MORE_MEMBERS.test(text)) return [];
    const value = await repaired(text.slice(match.index, end));
    const startsLine = /(^|\n|```\w*)[ \t]*$/.test(text.slice(Math.max(0, match.index - 40), match.index));
    // If the answer itself is beyond repair, something else in the prose must not stand in for it.
    if (value === undefined && startsLine && text[match.index] === "{") return [];
    if (value !== undefined) found.push({ value, startsLine });
    openings.lastIndex = end;
  }
  if (found.some(({ startsLine }) => startsLine)) found = found.filter(({ startsLine }) => startsLine);
  const values = found.map(({ value }) => value);
  const [first, ...others] = values.some(suits) ? values.filter(suits) : values.slice(0, 1);
  return first === undefined ? [] : [first, ...others.filter((other) => !equal(other, first))];
}

async function repaired(text: string): Promise<Value | undefined> {
  const value = parseJson(text);
  if (value !== undefined) return value;
  const { jsonrepair } = await import("jsonrepair");
  try {
    return JSON.parse(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** The position after the bracket that closes the one at `start`. */
function endOfValue(text: string, start: number): number | undefined {
  let depth = 0;
  let previous = "";
  for (let at = start; at < text.length; at++) {
    const char = text[at] as string;
    if (char <= " ") continue;
    // A slash after a colon is part of an address, and a quote after a word is an apostrophe.
    if (char === "/" && text[at - 1] !== ":" && (text[at + 1] === "/" || text[at + 1] === "*")) {
      const closer = text[at + 1] === "/" ? "\n" : "*/";
      const close = text.indexOf(closer, at + 2);
      if (close < 0) return undefined;
      at = close + closer.length - 1;
      continue;
    }
    if (char === '"' || char === "“" || (char === "'" && "{[,:".includes(previous))) {
      const quote = char === "“" ? "”" : char;
      for (at++; at < text.length && text[at] !== quote; at++) if (text[at] === "\\") at++;
    } else if (char === "{" || char === "[") depth++;
    else if ((char === "}" || char === "]") && --depth === 0) return at + 1;
    previous = char;
  }
  return undefined;
}
