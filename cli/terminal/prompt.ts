import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { CommandError } from "../errors.ts";
import { isInteractive, note, paint } from "./output.ts";

/** Reads a line from the terminal. Ctrl-D ends the command. */
export async function ask(prompt: string, hidden = false): Promise<string> {
  const output = hidden ? new Writable({ write: (_, __, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  terminal.on("SIGINT", () => process.kill(process.pid, "SIGINT"));
  if (hidden) process.stderr.write(prompt);
  try {
    return (await terminal.question(prompt)).trim();
  } catch {
    if (!hidden) note("");
    throw new CommandError("Nothing was done.");
  } finally {
    terminal.close();
    if (hidden) note("");
  }
}

/** Gives the index of the option that was chosen. */
export async function choose(question: string, options: string[]): Promise<number> {
  note(paint("bold", question));
  for (const [index, option] of options.entries()) note(`  ${paint("cyan", `${index + 1})`)} ${option}`);
  for (;;) {
    const index = Number(await ask("Number: ")) - 1;
    if (options[index]) return index;
  }
}

/** Returns only if the person agrees. `warning` is whole sentences. */
export async function confirm(warning: string): Promise<void> {
  if (!isInteractive()) throw new CommandError(`${warning} Pass --yes to go ahead.`);
  if (!/^y(es)?$/i.test(await ask(`${warning} Go ahead? (y/N) `))) throw new CommandError("Nothing was done.");
}

export const confirmDeleting = (what: string): Promise<void> => confirm(`This deletes ${what}.`);
