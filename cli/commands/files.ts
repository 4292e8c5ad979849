import { Option } from "commander";
import type { ApiClient } from "../../protocol/client.ts";
import { FILE_KEY, FILE_SCOPES, type FileScope, folderOf, formatBytes, type StoredFile } from "../../protocol/files.ts";
import { answer, command, duration, type Globals, wholeNumber } from "../command.ts";
import { CommandError } from "../errors.ts";
import { withSession } from "../session.ts";
import { count, showTime, table } from "../terminal/format.ts";
import { note, oneLine } from "../terminal/output.ts";
import { confirmDeleting } from "../terminal/prompt.ts";

const idOf = (key: string): string => key.slice(folderOf(key).length + 1);

function lifeOf({ key, idleMs, expiresAt }: StoredFile): string {
  if (key.startsWith("asset/")) return "while a program names it";
  if (expiresAt !== undefined) return `until ${showTime(expiresAt)}${idleMs ? " if unread" : ""}`;
  return idleMs === undefined && key.startsWith("execution/") ? "with its run" : "until deleted";
}

/** A key, the start of an id, or a name that one file has. */
async function keyOf(api: ApiClient, given: string): Promise<string> {
  if (FILE_KEY.test(given)) return given;
  const { files, next } = await api("GET /files", { query: { search: given, limit: 1000 } });
  const [found, other] = files.filter(
    ({ key, filename }) => given && (filename === given || idOf(key).startsWith(given)),
  );
  if (found && !other && !next) return found.key;
  throw new CommandError(
    `${found || next ? "Several files go" : "No file goes"} by "${oneLine(given)}". \`weft files ls\` shows the ids.`,
  );
}

const ls = command("ls [search]", "List stored files, newest first", "files ls invoice --scope project")
  .addOption(new Option("--scope <scope>", "only this scope").choices(FILE_SCOPES))
  .option("--run <run>", "only this run's own files")
  .option("--limit <count>", "the most to show", wholeNumber(1, 1000), 50)
  .action((search: string | undefined, options: Globals & { scope?: FileScope; run?: string; limit: number }) =>
    withSession(options, async ({ api }) => {
      const { scope, run, limit } = options;
      const page = await api("GET /files", { query: { search, scope, run, limit } });
      const rows = page.files.map((file) => [
        idOf(file.key).slice(0, 8),
        oneLine(file.filename, 50),
        formatBytes(file.sizeBytes),
        folderOf(file.key).replace(/(\/.{8}).*/, "$1"),
        showTime(file.createdAt),
        lifeOf(file),
      ]);
      answer(options, page, () =>
        rows.length > 0 ? table(rows, ["FILE", "NAME", "SIZE", "SCOPE", "STORED", "KEPT"]) : "No files.",
      );
      if (page.next && !options.json) note("There are more. Raise --limit, or search.");
    }),
  );

const inspect = command(
  "inspect <file>",
  "Describe a file, with a signed link to it",
  "files inspect 3fa9c1d2 --expires 2d",
)
  .option("--expires <time>", "how long the link lasts: 15m unless given, and 7d at most", duration)
  .action((given: string, options: Globals & { expires?: number }) =>
    withSession(options, async ({ api, lasting }) => {
      const linkSecs = options.expires && Math.ceil(options.expires / 1000);
      const file = await api("GET /file", { query: { key: await keyOf(api, given), linkSecs } });
      const facts = {
        Name: oneLine(file.filename),
        Type: file.mimeType,
        Size: formatBytes(file.sizeBytes),
        Key: file.key,
        Stored: showTime(file.createdAt),
        Kept: lifeOf(file),
        Link: lasting ? file.url : "Start `weft dev` to have one.",
      };
      answer(options, file, () => table(Object.entries(facts)));
    }),
  );

const download = command("download <file>", "Save a file", "files download 3fa9c1d2 --output report.pdf")
  .option("-o, --output <path>", "where to save it, replacing what is there; - is the standard output")
  .action((given: string, options: Globals & { output?: string }) =>
    withSession(options, async ({ api }) => {
      const { saveDownload } = await import("../transfer.ts");
      const { url, ...file } = await api("GET /file", { query: { key: await keyOf(api, given) } });
      const path = await saveDownload(url, file.filename, options.output);
      if (path) answer(options, { ...file, path }, () => `Saved ${oneLine(path)} (${formatBytes(file.sizeBytes)}).`);
    }),
  );

const rm = command("rm <files...>", "Delete files", "files rm 3fa9c1d2 --yes")
  .option("--yes", "do not ask")
  .action((given: string[], options: Globals & { yes?: boolean }) =>
    withSession(options, async ({ api }) => {
      const keys = new Set(await Promise.all(given.map((each) => keyOf(api, each))));
      if (!options.yes) await confirmDeleting(count(keys.size, "file"));
      for (const key of keys) await api("DELETE /file", { query: { key } });
      answer(options, { deleted: [...keys] }, () => `Deleted ${count(keys.size, "file")}.`);
    }),
  );

const usage = command("usage", "Count files and their bytes by scope", "files usage").action((options: Globals) =>
  withSession(options, async ({ api }) => {
    const totals = await api("GET /files/usage");
    const rows = totals.usage.map(({ scope, files, sizeBytes }) => [scope, String(files), formatBytes(sizeBytes)]);
    answer(options, totals, () => table(rows, ["SCOPE", "FILES", "SIZE"]));
  }),
);

export const files = command("files", "List, download and delete stored files", "files ls")
  .addCommand(ls)
  .addCommand(inspect)
  .addCommand(download)
  .addCommand(rm)
  .addCommand(usage);
