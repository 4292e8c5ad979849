import { Option } from "commander";
import { answer, command, type Globals, wholeNumber } from "../command.ts";
import { type Session, withSession } from "../session.ts";
import { count } from "../terminal/format.ts";
import { note } from "../terminal/output.ts";
import { confirmDeleting } from "../terminal/prompt.ts";

interface Options extends Globals {
  keepDays: number;
  all?: boolean;
  program?: string;
  yes?: boolean;
}

export const clean = command("clean [run]", "Delete ended runs", "clean --keep-days 7 --yes")
  .option("--keep-days <days>", "spare runs that ended this recently", wholeNumber(0), 30)
  .addOption(new Option("--all", "spare none that has ended").conflicts("keepDays"))
  .option("--program <name>", "only this program's")
  .option("--yes", "do not ask")
  .action(async (id: string | undefined, options: Options) => {
    const { program } = options;
    const keepDays = options.all ? 0 : options.keepDays;
    const age = keepDays > 0 ? `ended over ${count(keepDays, "day")} ago` : "has ended";
    if (!options.yes)
      await confirmDeleting(id ? `run ${id}` : `every run ${program ? `of ${program} ` : ""}that ${age}`);
    await withSession(options, async (session) => {
      if (id !== undefined) await session.api("DELETE /runs/{id}", { params: { id } });
      const deleted = id === undefined ? await deleteEnded(session, { keepDays, program }) : 1;
      answer(options, { deleted }, () => `Deleted ${count(deleted, "run")}.`);
    });
  });

async function deleteEnded({ api }: Session, body: { keepDays: number; program?: string }): Promise<number> {
  for (let total = 0; ; ) {
    const { deleted, more } = await api("POST /runs/clean", { body });
    total += deleted;
    if (!more) return total;
    note(`Deleted ${count(total, "run")} so far…`);
  }
}
