// How the text in a field stands for a value.
import { alternatives, type Type } from "../../engine/types.ts";
import { equal, type Value } from "../../engine/values.ts";
import { readJson, showJson } from "../lib/json.ts";

/** `any` is JSON if it reads as that, and otherwise text. */
type Plain = "text" | "number" | "json" | "any";

/** A list of plain values has one on each line, unless it is typed as JSON. */
export type Mode = Plain | { lines: Plain };

export const isLines = (mode: Mode): mode is { lines: Plain } => typeof mode === "object";

export function modeOf(type: Type): Mode {
  const [first, ...others] = alternatives(type).filter(({ kind }) => kind !== "Null");
  if (others.length === 0) {
    if (first?.kind === "String") return "text";
    if (first?.kind === "Number") return "number";
    const item = first?.kind === "List" ? modeOf(first.of) : "json";
    if (item !== "json" && !isLines(item)) return { lines: item };
  }
  return alternatives(type).some(({ kind }) => kind === "variable" || kind === "Json" || kind === "String")
    ? "any"
    : "json";
}

/** Undefined is no value. It throws what to tell the person who typed it. */
export function read(text: string, mode: Mode): Value | undefined {
  if (mode === "text") return text || undefined;
  if (!text.trim()) return undefined;
  if (isLines(mode)) {
    const whole = read(text, "any");
    return Array.isArray(whole)
      ? whole
      : text
          .split("\n")
          .map((line) => read(line.trim(), mode.lines))
          .filter((item) => item !== undefined);
  }
  if (mode === "number") {
    if (/^[-+]?(\d+\.?\d*|\.\d+)$/.test(text.trim())) return Number(text);
    throw new Error("Write a number, such as 12 or 0.5.");
  }
  try {
    return readJson(text);
  } catch (error) {
    if (mode === "any") return text;
    throw error;
  }
}

/** The plainest text that reads as the value. */
export function show(value: Value | undefined, mode: Mode): string {
  if (value === undefined) return "";
  if (typeof value === "string" && (mode === "text" || (mode === "any" && read(value, mode) === value))) return value;
  if (isLines(mode) && Array.isArray(value) && (mode.lines !== "number" || value.every(Number.isSafeInteger))) {
    const lines = value.map((item) => show(item, mode.lines)).join("\n");
    if (value.length === 0 || equal(read(lines, mode) ?? null, value)) return lines;
  }
  const line = JSON.stringify(value);
  return line.length < 40 ? line : showJson(value);
}
