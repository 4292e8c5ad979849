import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { formatBytes } from "../../protocol/files.ts";
import { answer, command, type Globals } from "../command.ts";
import { CommandError } from "../errors.ts";
import { withSession } from "../session.ts";
import { showTime } from "../terminal/format.ts";
import { note } from "../terminal/output.ts";
import { confirmDeleting } from "../terminal/prompt.ts";

const parts = () => Promise.all([import("../backup/archive.ts"), import("../backup/transfer.ts")]);

export const backup = command("backup [file]", "Save all that a deployment holds in one file", "backup monday.weft.gz")
  .option("--force", "replace the file if it exists")
  .action(async (given: string | undefined, options: Globals & { force?: boolean }) => {
    const path = given ?? `backup-${showTime(Date.now()).replace(/[ :]/g, "-")}.weft.gz`;
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
      throw new CommandError(`${path} is a folder. Name a file.`);
    if (!existsSync(dirname(path))) throw new CommandError(`There is no folder ${dirname(path)}.`);
    if (existsSync(path) && !options.force) throw new CommandError(`${path} exists. Pass --force to replace it.`);
    const [{ writeArchive }, { download, Tally }] = await parts();
    await withSession(options, async ({ api }) => {
      const tally = new Tally();
      await writeArchive(path, download(api, tally));
      const { size } = statSync(path);
      answer(options, { path: resolve(path), bytes: size, ...tally.totals }, () =>
        [
          `Saved ${tally} in ${path} (${formatBytes(size)}).`,
          "Its connections and secrets open only with today's WEFT_SECRET, which is not in it. Keep that too.",
        ].join("\n"),
      );
    });
  });

type RestoreOptions = Globals & { replace?: boolean; yes?: boolean; withoutSecrets?: boolean };

export const restore = command("restore <file>", "Load a backup, and leave it paused", "restore monday.weft.gz")
  .option("--replace", "delete all that the deployment holds first")
  .option("--yes", "do not ask")
  .option("--without-secrets", "go on although the backup's WEFT_SECRET is not set there")
  .action(async (path: string, options: RestoreOptions) => {
    const [{ checkArchive }, { Tally, upload }] = await parts();
    const { header, chars } = await checkArchive(path);
    await withSession(options, async ({ api, url }) => {
      const { replace, withoutSecrets } = options;
      if (replace && !options.yes)
        await confirmDeleting(`every run, account, board, connection, key and file at ${url}`);
      const { warnings } = await api("POST /restore", { body: { header, replace, withoutSecrets } });
      for (const warning of warnings) note(warning);
      const tally = new Tally();
      await upload(api, path, chars, tally).catch((error) => {
        note("The restore has not finished, and nothing goes on meanwhile. Run it again with --replace.");
        throw error;
      });
      answer(options, { backupAt: header.at, paused: true, warnings, ...tally.totals }, () =>
        [
          `Restored ${tally}, as of ${showTime(header.at)}.`,
          "It is paused, since what these runs and triggers do next may have been done since then.",
          "Look at `weft runs --status running,waiting`, stop any that must not go on, and then run `weft unpause`.",
        ].join("\n"),
      );
    });
  });

export const unpause = command("unpause", "Let a restored deployment go on", "unpause").action((options: Globals) =>
  withSession(options, async ({ api }) => {
    let objects = 0;
    for (let more = true, calls = 1; more; calls++) {
      const step = await api("POST /restore/unpause");
      ({ more } = step);
      objects += step.objects;
      if (calls % 10 === 0) note(`${objects} so far…`);
    }
    answer(options, { paused: false, objects }, () => "Runs, timers, triggers and agents are going on.");
  }),
);
