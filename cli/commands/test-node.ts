import { Option } from "commander";
import type { NodeTest, Tier, TrialsApi } from "../../protocol/trials.ts";
import { answer, command, type Globals } from "../command.ts";
import { CommandError, EXIT } from "../errors.ts";
import { locateProject } from "../project/project.ts";
import { showDiagnostics } from "../terminal/diagnostics.ts";
import { printJson } from "../terminal/output.ts";
import { confirm } from "../terminal/prompt.ts";
import { runNodeTests } from "../trials/node-tests.ts";
import { type NodeVerdict, showTally } from "../trials/report.ts";

interface Options extends Globals {
  test?: string;
  tier?: Tier;
  yes?: boolean;
}

export const testNode = command(
  "test-node [node]",
  "Run the tests of the custom nodes, or of one, named by its type or folder",
  'test-node WordCount --test "counts words"',
)
  .option("--test <name>", "only the tests whose name holds this")
  .addOption(
    new Option("--tier <tier>", "only this tier; without it, basic and fake").choices(["basic", "fake", "live"]),
  )
  .option("--yes", "run live tests without asking")
  .action(async (node: string | undefined, options: Options) => {
    const [{ compileProject }, { withTrials }] = await Promise.all([
      import("../project/compile.ts"),
      import("../trials/runtime.ts"),
    ]);
    const project = locateProject(options.project);
    const compilation = await compileProject(project, { nodeTests: true });
    // A node can be tested while the program that uses it is half written.
    const { diagnostics } = compilation.custom;
    if (diagnostics.length) {
      showDiagnostics({ ...compilation, diagnostics });
      if (options.json) printJson({ ok: false, diagnostics });
      process.exitCode = EXIT.compile;
      return;
    }
    if (!compilation.custom.bundle)
      throw new CommandError("The project has no custom nodes. Make one with `weft new node NAME`.");
    if (options.tier === "live" && !options.yes)
      await confirm("Live tests call real services, and may cost money or change things there.");

    const work = async (trials: TrialsApi): Promise<NodeVerdict[]> =>
      runNodeTests(trials, choose(await trials.nodeTests(null), node, options), options);
    const nodes = await withTrials(project, compilation, options.tier === "live" ? "online" : "offline", work);
    const ok = nodes.every((verdict) => verdict.ok);
    if (!ok) process.exitCode = EXIT.failed;
    answer(options, { ok, nodes }, () => showTally(nodes));
  });

function choose(all: NodeTest[], node: string | undefined, { test = "", tier }: Options): NodeTest[] {
  const chosen = all.filter(
    (each) =>
      (node === undefined || [each.type, each.folder].some((name) => name.toLowerCase() === node.toLowerCase())) &&
      each.name.toLowerCase().includes(test.toLowerCase()) &&
      (tier ? each.tier === tier : each.tier !== "live"),
  );
  if (chosen.length) return chosen;
  const known = [...new Set(all.map(({ type, tier }) => `${type} (${tier})`))].join(", ");
  throw new CommandError(
    `No test matches. ${known ? `There are tests of ${known}.` : "Write some in nodes/<name>/tests.ts."}`,
  );
}
