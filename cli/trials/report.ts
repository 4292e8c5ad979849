import type { NodeTest, ReplayResult } from "../../protocol/trials.ts";
import { showDifferences } from "../terminal/differences.ts";
import { count, mark } from "../terminal/format.ts";
import { oneLine, paint, plain } from "../terminal/output.ts";

export type Verdict = ReplayResult & { ok: boolean };
export type NodeVerdict = NodeTest & { ok: boolean; error?: string };

export function verdictOf(result: ReplayResult): Verdict {
  const { problems, differences, crashes } = result;
  const faults =
    problems.length + differences.length + (crashes ? crashes.unhandled.length + crashes.differences.length : 0);
  return { ok: faults === 0, ...result };
}

export function showVerdict(
  title: string,
  { ok, problems, differences, unsteady, crashes }: Verdict,
  full?: boolean,
): string {
  const lines = problems.map((problem) => `    ${oneLine(problem, 1000)}`);
  if (differences.length) lines.push(showDifferences(differences, full, "    "));
  for (const node of unsteady) {
    lines.push(
      paint(
        "dim",
        `    ${node} gives another result with its code and inputs unchanged, so its recorded one was used.`,
      ),
    );
  }
  let detail = "";
  if (crashes) {
    const { points, tried, handled, unhandled } = crashes;
    detail = paint("dim", `  crashed at ${tried < points ? `${tried} of ` : ""}${count(points, "commit point")}`);
    for (const node of unhandled) {
      lines.push(
        `    ${paint("bold", node)} could end as interrupted, with nothing to handle it. Wire ${node}._error, or make its effect safe to repeat.`,
      );
    }
    for (const node of handled)
      lines.push(paint("dim", `    ${node} could end as interrupted, which its _error handles.`));
    if (crashes.differences.length)
      lines.push("    After one crash the run ends differently:", showDifferences(crashes.differences, full, "    "));
  }
  return [`${mark(ok ? "completed" : "failed")} ${oneLine(title)}${detail}`, ...lines].join("\n");
}

export function showNodeVerdict({ ok, type, tier, name, error }: NodeVerdict): string {
  const title = `${mark(ok ? "completed" : "failed")} ${type} ${paint("dim", tier)} ${oneLine(name)}`;
  return ok ? title : `${title}\n${plain(error?.trimEnd() ?? "").replace(/^/gm, "    ")}`;
}

export function showTally(verdicts: { ok: boolean }[]): string {
  const failed = verdicts.filter(({ ok }) => !ok).length;
  return failed
    ? paint("red", `${failed} of ${count(verdicts.length, "test")} failed.`)
    : `${count(verdicts.length, "test")} passed.`;
}
