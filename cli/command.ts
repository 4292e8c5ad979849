import { Command, InvalidArgumentError } from "commander";
import { isObject, type Values } from "../engine/values.ts";
import { parseKeepFor } from "../protocol/retention.ts";
import { note, printJson, say } from "./terminal/output.ts";

/** The options that every command takes. */
export interface Globals {
  project?: string;
  json?: boolean;
  /** The deployment to act on, in place of the local runtime. */
  on?: string;
}

/** Starts a command. `usage` is its name and arguments, and `example` is what follows `weft` in its help. */
export function command(usage: string, summary: string, example: string): Command {
  const [name, ...args] = usage.split(" ");
  const made = new Command(name).description(summary).addHelpText("after", `\nExample:\n  weft ${example}`);
  for (const arg of args) made.argument(arg);
  return made;
}

/** Prints a command's result, as JSON if that was asked for. */
export function answer({ json }: Globals, data: unknown, text: () => string): void {
  if (json) printJson(data);
  else say(text());
}

/** Prints a result as it arrives. Under `--json` that is progress. */
export const tell = ({ json }: Globals, text: string): void => (json ? note : say)(text);

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number, ${range}.`);
  };
}

/** For an option that may be repeated, or given as a list with commas. */
export function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

export function duration(text: string): number {
  const ms = parseKeepFor(text);
  if (typeof ms !== "number") throw new InvalidArgumentError("Give a time such as 90s, 10m, 12h or 30d.");
  return ms;
}

/** Reads a JSON object that was typed on the command line. */
export function jsonObject(text: string): Values {
  try {
    const value = JSON.parse(text);
    if (isObject(value)) return value;
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON (${(error as Error).message}). Put it in single quotes.`);
  }
  throw new InvalidArgumentError('Give a JSON object, such as \'{"key": "value"}\'.');
}
