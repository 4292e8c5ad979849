import type { Values } from "../../engine/values.ts";
import { assigneeName } from "../../protocol/principal.ts";
import { answer, command, type Globals, jsonObject } from "../command.ts";
import { CommandError } from "../errors.ts";
import { askInTerminal } from "../following/ask.ts";
import { type Session, withSession } from "../session.ts";
import { isInteractive } from "../terminal/output.ts";

export const answerTask = command("answer <task>", "Answer a question", `answer 3f9a.1 '{"send": "approve"}'`)
  .argument("[json]", "the answers by field key; in a terminal, leave it out to be asked", jsonObject)
  .option("--skip", "skip the question, and so its node")
  .action(async (id: string, given: Values | undefined, options: Globals & { skip?: boolean }) => {
    if (given && options.skip) throw new CommandError("Give either answers or --skip.");
    if (!given && !options.skip && !isInteractive()) throw new CommandError("Give the answers as JSON, or --skip.");
    await withSession(options, async (session) => {
      const params = { id };
      const task = options.skip
        ? await session.api("POST /tasks/{id}/skip", { params })
        : await session.api("POST /tasks/{id}/answer", {
            params,
            body: { answers: given ?? (await ask(session, id)) },
          });
      answer(
        options,
        task,
        () => `${options.skip ? "Skipped" : "Answered"}. Follow the run with: weft wait ${task.run}`,
      );
    });
  });

async function ask({ api }: Session, id: string): Promise<Values> {
  const task = await api("GET /tasks/{id}", { params: { id } });
  if (task.outcome) throw new CommandError(`That task has closed: it was ${task.outcome.kind}.`);
  if (!task.canAnswer) throw new CommandError(`That task is for ${assigneeName(task.assignee ?? "another")}.`);
  const answers = await askInTerminal(task, new AbortController().signal);
  if (!answers) throw new CommandError("Nothing was sent. The task is still open.");
  return answers;
}
