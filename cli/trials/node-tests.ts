import type { NodeTest, TrialsApi } from "../../protocol/trials.ts";
import { type Globals, tell } from "../command.ts";
import { type NodeVerdict, showNodeVerdict } from "./report.ts";

export async function runNodeTests(trials: TrialsApi, tests: NodeTest[], globals: Globals): Promise<NodeVerdict[]> {
  const verdicts: NodeVerdict[] = [];
  for (const test of tests) {
    const { error } = await trials.nodeTest(test);
    const verdict = { ...test, ok: error === undefined, error };
    tell(globals, showNodeVerdict(verdict));
    verdicts.push(verdict);
  }
  return verdicts;
}
