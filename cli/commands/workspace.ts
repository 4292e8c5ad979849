import type { Command } from "commander";
import type { ApiClient } from "../../protocol/client.ts";
import type { FileDiff } from "../../protocol/workspaces.ts";
import { answer, command, type Globals, wholeNumber } from "../command.ts";
import { CommandError } from "../errors.ts";
import { withSession } from "../session.ts";
import { count, showTime, table } from "../terminal/format.ts";
import { oneLine, paint, plain } from "../terminal/output.ts";

interface Options extends Globals {
  session?: string;
  workflow?: string;
}

const picking = (made: Command): Command =>
  made
    .option("--session <name>", "a session's workspace, rather than a run's")
    .option("--workflow <name>", "which one, if there are several: a workflow's name, or the node that opened it");

/** The id of the workspace that a run, or the options, name. */
async function pick(api: ApiClient, run: string | undefined, { session, workflow }: Options): Promise<string> {
  if ((run === undefined) === (session === undefined))
    throw new CommandError("Name either a run, by its id or as `latest`, or a --session.");
  const all =
    run === undefined
      ? (await api("GET /sessions", { query: { name: session } })).sessions
          .flatMap(({ workflows }) => workflows)
          .map(({ workspace, name }) => ({ id: workspace, workflow: name, firing: name }))
      : (await api("GET /runs/{id}/workspaces", { params: { id: run } })).workspaces;
  const ids = new Set(
    all.filter((each) => [each.workflow, each.firing].includes(workflow ?? each.firing)).map(({ id }) => id),
  );
  if (ids.size === 1) return [...ids].join();
  if (all.length === 0)
    throw new CommandError(run ? "That run has no workspace." : `There is no session "${session}".`);
  throw new CommandError(`Give --workflow one of: ${oneLine(all.map(({ firing }) => firing).join(", "), 1000)}.`);
}

async function findCommit(api: ApiClient, id: string, prefix: string): Promise<string> {
  if (prefix.length === 40) return prefix;
  const { commits } = await api("GET /workspaces/{id}/commits", { params: { id }, query: { limit: 10_000 } });
  const [commit, rival] = commits.filter((each) => each.id.startsWith(prefix.toLowerCase()));
  if (commit && !rival) return commit.id;
  throw new CommandError(
    `"${prefix}" begins ${commit ? "several commits" : "no commit"}. \`weft workspace log\` lists them.`,
  );
}

const pull = picking(
  command("pull [run]", "Write the files and their history as a git repository", "workspace pull 3f9a --into result"),
)
  .option("--into <folder>", "a new folder, or one that was pulled into before", "workspace")
  .action((run: string | undefined, options: Options & { into: string }) =>
    withSession(options, async (session) => {
      const [{ transfer }, { unbundle }] = await Promise.all([
        import("../transfer.ts"),
        import("../workspaces/pull.ts"),
      ]);
      const params = { id: await pick(session.api, run, options) };
      const response = await transfer(session, "GET /workspaces/{id}/bundle", { params });
      const pulled = await unbundle(Buffer.from(await response.arrayBuffer()), options.into);
      const text = `${options.into} is at ${pulled.head.slice(0, 7)}, with ${count(pulled.commits, "commit")}.`;
      answer(options, { folder: options.into, ...pulled }, () => text);
    }),
  );

const log = picking(command("log [run]", "List the commits, newest first", "workspace log --session shop"))
  .option("--limit <number>", "how many", wholeNumber(1, 10_000), 50)
  .action((run: string | undefined, options: Options & { limit: number }) =>
    withSession(options, async ({ api }) => {
      const params = { id: await pick(api, run, options) };
      const { commits } = await api("GET /workspaces/{id}/commits", { params, query: { limit: options.limit } });
      const rows = commits.map(({ id, at, author, message }) => [
        id.slice(0, 7),
        showTime(at),
        oneLine(author),
        oneLine(message, 100),
      ]);
      answer(options, { commits }, () =>
        rows.length ? table(rows, ["COMMIT", "MADE", "BY", "MESSAGE"]) : "No commits.",
      );
    }),
  );

const show = picking(
  command("show <commit> [run]", "Show what a commit changed", "workspace show 81c0d2e 3f9a"),
).action((prefix: string, run: string | undefined, options: Options) =>
  withSession(options, async ({ api }) => {
    const id = await pick(api, run, options);
    const params = { id, commit: await findCommit(api, id, prefix) };
    const { files } = await api("GET /workspaces/{id}/commits/{commit}", { params });
    answer(options, { files }, () => files.map(showDiff).join("\n\n"));
  }),
);

function showDiff({ path, status, hunks }: FileDiff): string {
  const colors = { "+": "green", "-": "red" } as const;
  const line = (text: string): string => paint(colors[text[0] as "+" | "-"] ?? "reset", plain(text.replace(/\r$/, "")));
  const body = hunks?.flatMap(({ newStart, lines }) => [paint("cyan", `@@ line ${newStart}`), ...lines.map(line)]);
  return [
    `${paint("bold", plain(path))} ${paint("dim", status)}`,
    ...(body ?? ["The change is too large to show."]),
  ].join("\n");
}

const restore = picking(
  command(
    "restore <commit> [run]",
    "Bring back a commit's files, as a new commit",
    "workspace restore 81c0d2e --session shop",
  ),
).action((prefix: string, run: string | undefined, options: Options) =>
  withSession(options, async ({ api }) => {
    const id = await pick(api, run, options);
    const commit = await findCommit(api, id, prefix);
    const restored = await api("POST /workspaces/{id}/restore", { params: { id }, body: { commit } });
    answer(options, restored, () => `The files are as they were at ${commit.slice(0, 7)}.`);
  }),
);

export const workspace = command(
  "workspace",
  "Get, read and restore the files that agents wrote",
  "workspace pull 3f9a",
);
for (const each of [pull, log, show, restore]) workspace.addCommand(each);
