import type { RunSummary } from "../../protocol/api/runs.ts";
import type { Program } from "../../protocol/build.ts";
import { type ApiClient, ApiError } from "../../protocol/client.ts";
import { answer, command, type Globals, tell, wholeNumber } from "../command.ts";
import { EXIT } from "../errors.ts";
import { Examples } from "../pieces/examples.ts";
import { locateProject } from "../project/project.ts";
import { withSession } from "../session.ts";
import { compileOrReport } from "../terminal/diagnostics.ts";
import { count, showTime } from "../terminal/format.ts";
import { note } from "../terminal/output.ts";
import { showVerdict, type Verdict } from "../trials/report.ts";

interface Options extends Globals {
  last: number;
  program?: string;
  full?: boolean;
  check?: boolean;
}

/** How far back to look for runs of the working copy's programs. */
const MOST_PAGES = 10;

export const preview = command(
  "preview",
  "Replay recent runs against the working copy, offline, and show which would go differently",
  "preview --last 20",
)
  .option("--last <count>", "how many ended runs to replay", wholeNumber(1, 1000), 50)
  .option("--program <name>", "only this program's runs")
  .option("--full", "show every difference, with whole values")
  .option("--check", "exit with 10 if any would go differently")
  .action(async (options: Options) => {
    const compilation = await compileOrReport(options);
    if (!compilation) return;
    const [{ withTrials }, { judged }, { contentsOf }] = await Promise.all([
      import("../trials/runtime.ts"),
      import("../trials/examples.ts"),
      import("../pieces/contents.ts"),
    ]);
    const project = locateProject(options.project);
    const examples = new Examples(project, options.program);
    const own = compilation.build.programs.filter(({ name }) => examples.programs.some((each) => each.name === name));
    const programs = new Map(own.map((program) => [program.name, program]));
    const runs: (Verdict & { run: string; program: string })[] = [];

    await withSession(options, async ({ api }) => {
      const recent = await recentRuns(api, programs, options);
      if (recent.length === 0) return;
      note(`Replaying ${count(recent.length, "run")}…`);
      await withTrials(project, compilation, "offline", async (trials) => {
        for (const { id, program: name, trigger = "by hand", startedAt } of recent) {
          // A run that is listed only for its cost has no record.
          const example = await api("GET /runs/{id}/example", { params: { id } }).catch((error) => {
            if (!(error instanceof ApiError && error.status === 404)) throw error;
          });
          if (!example) continue;
          const verdict = await judged(async () => {
            const contents = await contentsOf(project, examples.placeFor(name, id).program, example.params);
            return trials.replay({ program: programs.get(name) as Program, example, contents });
          });
          const title = `${id}  ${name}, ${trigger}, ${showTime(startedAt)}`;
          if (!verdict.ok) tell(options, showVerdict(title, { ...verdict, unsteady: [] }, options.full));
          runs.push({ run: id, program: name, ...verdict });
        }
      });
    });

    const changed = runs.filter(({ ok }) => !ok).length;
    if (options.check && changed) process.exitCode = EXIT.failed;
    answer(options, { ok: changed === 0, runs }, () =>
      runs.length
        ? `${changed} of ${count(runs.length, "run")} would go differently.`
        : "There are no ended runs to replay.",
    );
  });

/** Runs that came to their own end. Setup runs are no part of what users see. */
async function recentRuns(
  api: ApiClient,
  programs: Map<string, Program>,
  { last, program }: Options,
): Promise<RunSummary[]> {
  const found: RunSummary[] = [];
  let cursor: string | undefined;
  for (let page = 0; page < MOST_PAGES && found.length < last && (page === 0 || cursor); page++) {
    const { runs, next } = await api("GET /runs", {
      query: { status: "completed,failed", program, limit: Math.max(last, 100), cursor },
    });
    found.push(...runs.filter((run) => programs.has(run.program) && !run.meta?.setup));
    cursor = next;
  }
  return found.slice(0, last);
}
