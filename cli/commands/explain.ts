import type { Explanation } from "../../compiler/policy/explain.ts";
import { answer, command, type Globals } from "../command.ts";
import { programsNamed } from "../project/project.ts";
import { compileOrReport } from "../terminal/diagnostics.ts";
import { oneLine, paint } from "../terminal/output.ts";

const MARKS = { open: () => paint("yellow", "!"), guarded: () => paint("green", "✓"), plain: () => "·" };

function show({ name, sections }: Explanation & { name: string }): string {
  const lines = sections.flatMap(({ title, statements }) => [
    `\n  ${title}`,
    ...statements.map(({ text, nodes, mark }) => {
      const which = nodes.length ? `  ${paint("dim", oneLine(nodes.join(", ")))}` : "";
      return `  ${MARKS[mark ?? "plain"]()} ${oneLine(text, 1000)}${which}`;
    }),
  ]);
  return [paint("bold", name), ...lines].join("\n");
}

export const explainPrograms = command(
  "explain",
  "Say in plain words what each program can do",
  "explain --program support-desk",
)
  .option("--program <name>", "only this program")
  .action(async (options: Globals & { program?: string }) => {
    const compilation = await compileOrReport(options);
    if (!compilation) return;
    const { explain } = await import("../../compiler/policy/explain.ts");
    const { programs: all, policy = {} } = compilation.build;
    const programs = programsNamed(all, options.program).map(({ name, plan }) => ({
      name,
      ...explain(plan, policy, compilation.nodes),
    }));
    answer(options, { programs }, () => programs.map(show).join("\n\n"));
  });
