import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Option } from "commander";
import type { ImportReport } from "../../protocol/api/boards.ts";
import { AGENT_PROGRAM, COLUMN_NAMES } from "../../protocol/board/records.ts";
import { ApiError } from "../../protocol/client.ts";
import { answer, command, type Globals, jsonObject } from "../command.ts";
import { replaceFile } from "../disk.ts";
import { CommandError } from "../errors.ts";
import { locateProject } from "../project/project.ts";
import { withSession } from "../session.ts";
import { count, mark, table } from "../terminal/format.ts";
import { oneLine, plain, printJson, say } from "../terminal/output.ts";

interface ImportOptions extends Globals {
  preview?: boolean;
  dates?: string;
  encoding?: string;
  columns?: object;
}

function inTermsOfFlags(error: Error): never {
  throw error instanceof ApiError ? new CommandError(error.message.replace(/\b(dates|encoding)=/g, "--$1 ")) : error;
}

function showImport({ total, existing, columns, warnings }: ImportReport, preview = false): string {
  const before = existing > 0 ? ` ${count(existing, "card")} came with an earlier import.` : "";
  const rows = columns.map(({ from, to, cards }) => [oneLine(from) || "(none)", COLUMN_NAMES[to], `${cards}`]);
  const lists = rows.length > 0 ? [table(rows, ["FROM", "TO", "CARDS"])] : [];
  return [
    `${preview ? "Would add" : "Added"} ${count(total, "card")}.${before}`,
    ...lists,
    ...warnings.map(oneLine),
  ].join("\n");
}

const ls = command("ls", "List boards", "boards ls").action((options: Globals) =>
  withSession(options, async ({ api }) => {
    const { boards } = await api("GET /boards");
    const rows = boards.map(({ slug, name, teamName, cards }) => [slug, oneLine(name), oneLine(teamName), `${cards}`]);
    const none = "No boards. Make one with `weft boards create acme/issues`, or load the demo with `weft demo seed`.";
    answer(options, { boards }, () => (rows.length > 0 ? table(rows, ["BOARD", "NAME", "TEAM", "CARDS"]) : none));
  }),
);

const create = command("create <team/name>", "Make a board, and its team if that is new", "boards create acme/issues")
  .option("--owner <email>", "who owns a new team, if there are several operators")
  .action((given: string, options: Globals & { owner?: string }) =>
    withSession(options, async ({ api }) => {
      const { board, team } = await (await import("../boards/create.ts")).createBoard(api, given, options.owner);
      const people = team.members.flatMap(({ email }) => email ?? []);
      const nobody = options.on
        ? "Nobody is in its team yet."
        : "The link that `weft dev` prints puts you in its team.";
      const who = people.length > 0 ? `In its team: ${oneLine(people.join(", "))}.` : nobody;
      answer(options, { board, team }, () => `${mark("completed")} Made ${board.slug}. ${who}`);
    }),
  );

const importFile = command(
  "import <board> <file>",
  "Add the cards of a Trello export, a CSV file or a board's export",
  "boards import demo/launch trello.json --preview",
)
  .option("--preview", "only say what would be added")
  .addOption(new Option("--dates <order>", "how to read 3/4/2027").choices(["dmy", "mdy"]))
  .option("--encoding <name>", "the file's encoding if it is not UTF-8, such as windows-1252")
  .option("--columns <json>", `where lists go, such as '{"Ideas": "inbox"}'`, jsonObject)
  .action((id: string, file: string, options: ImportOptions) => {
    if (!existsSync(file)) throw new CommandError(`There is no file ${file}.`);
    const { preview, dates, encoding, columns } = options;
    const query = { preview, dates, encoding, columns: JSON.stringify(columns) };
    return withSession(options, async (session) => {
      const { transfer } = await import("../transfer.ts");
      const sending = transfer(session, "POST /boards/{id}/import", { params: { id }, query }, readFileSync(file));
      const report = (await (await sending.catch(inTermsOfFlags)).json()) as ImportReport;
      answer(options, report, () => showImport(report, preview));
    });
  });

const exportFile = command(
  "export <board>",
  "Print a board as JSON or CSV",
  "boards export demo/launch --csv > launch.csv",
)
  .option("--csv", "for a spreadsheet, without comments")
  .action((id: string, options: Globals & { csv?: boolean }) =>
    withSession(options, async (session) => {
      if (options.csv && options.json) throw new CommandError("Give either --csv or --json.");
      const { transfer } = await import("../transfer.ts");
      const query = { format: options.csv ? "csv" : "json" };
      const response = await transfer(session, "GET /boards/{id}/export", { params: { id }, query });
      if (options.json) printJson(await response.json());
      else if (process.stdout.isTTY) say(plain(await response.text()));
      else process.stdout.write(await response.bytes());
    }),
  );

const agent = command("agent", "Copy the agent's program into the project, to change it", "boards agent").action(
  (options: Globals) =>
    withSession(options, async ({ api }) => {
      const { entry, sources } = await api("GET /programs/{name}", { params: { name: AGENT_PROGRAM } });
      const file = join(locateProject(options.project).root, "programs", AGENT_PROGRAM, "main.weft");
      if (existsSync(file)) throw new CommandError(`${file} exists already.`);
      replaceFile(file, sources[entry] as string);
      answer(options, { file }, () => `Wrote ${file}. The boards run it in place of the packaged agent.`);
    }),
);

export const boards = command("boards", "List, make, import and export boards", "boards ls")
  .addCommand(ls, { isDefault: true })
  .addCommand(create)
  .addCommand(importFile)
  .addCommand(exportFile)
  .addCommand(agent);
