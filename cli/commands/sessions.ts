import type { Session } from "../../protocol/api/workspaces.ts";
import { answer, command, type Globals, wholeNumber } from "../command.ts";
import { withSession } from "../session.ts";
import { showDuration, showTime, table } from "../terminal/format.ts";
import { oneLine } from "../terminal/output.ts";
import { confirmDeleting } from "../terminal/prompt.ts";

const ls = command("ls", "List sessions, the most recently used first", "sessions ls")
  .option("--limit <number>", "how many", wholeNumber(1, 200), 50)
  .action((options: Globals & { limit: number }) =>
    withSession(options, async ({ api }) => {
      const { sessions } = await api("GET /sessions", { query: { limit: options.limit } });
      const head = ["SESSION", "WORKFLOW", "AGENTS (MESSAGES)", "FILES", "AGE", "LAST RUN"];
      const none = "No sessions. `weft run --session NAME` starts one.";
      answer(options, { sessions }, () => (sessions.length > 0 ? table(sessions.flatMap(rowsOf), head) : none));
    }),
  );

function rowsOf({ name, createdAt, usedAt, workflows }: Session): string[][] {
  return workflows.map((workflow) => [
    oneLine(name),
    oneLine(workflow.name),
    oneLine(workflow.agents.map((agent) => `${agent.name} (${agent.messages})`).join(", ")) || "none",
    `${workflow.files}`,
    showDuration(Date.now() - createdAt),
    workflow.heldBy ? `${workflow.heldBy.slice(0, 8)} is at work` : showTime(usedAt),
  ]);
}

const clear = command("clear <session>", "Make a workflow's agents forget, and keep its files", "sessions clear shop")
  .option("--workflow <name>", "which one, if the session has several")
  .action((name: string, options: Globals & { workflow?: string }) =>
    withSession(options, async ({ api }) => {
      const cleared = await api("POST /sessions/{name}/clear", {
        params: { name },
        body: { workflow: options.workflow },
      });
      answer(options, cleared, () => `The agents of ${oneLine(cleared.workflow)} start afresh. Its files are kept.`);
    }),
  );

const remove = command("delete <session>", "Delete a session, with its files and their history", "sessions delete shop")
  .option("--yes", "do not ask")
  .action(async (name: string, options: Globals & { yes?: boolean }) => {
    if (!options.yes) await confirmDeleting(`the session ${oneLine(name)}, with its files and their history`);
    await withSession(options, async ({ api }) => {
      answer(options, await api("DELETE /sessions/{name}", { params: { name } }), () => `Deleted ${oneLine(name)}.`);
    });
  });

export const sessions = command("sessions", "List, clear and delete workflows' keep-alive sessions", "sessions")
  .addCommand(ls, { isDefault: true })
  .addCommand(clear)
  .addCommand(remove);
