import type { Values } from "../../engine/values.ts";
import type { Program } from "../../protocol/build.ts";
import { type FrozenExample, isFrozen } from "../../protocol/example.ts";
import type { ReplayResult } from "../../protocol/trials.ts";
import { type Globals, tell } from "../command.ts";
import { CommandError } from "../errors.ts";
import { contentsOf } from "../pieces/contents.ts";
import type { Examples, Place } from "../pieces/examples.ts";
import type { Compilation } from "../project/compile.ts";
import { showVerdict, type Verdict, verdictOf } from "./report.ts";

type Judge = (program: Program, example: FrozenExample, contents: Values) => Promise<ReplayResult>;
export type ExampleVerdict = Verdict & { name: string; program: string };

/** What goes wrong with one example is its own failure, and the others still run. */
export async function judged(judge: () => Promise<ReplayResult>): Promise<Verdict> {
  try {
    return verdictOf(await judge());
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    return verdictOf({ problems: [error.message], differences: [], unsteady: [] });
  }
}

/** Those that are frozen, and those too damaged to tell. */
export function testable(examples: Examples): Place[] {
  return examples.list().filter((place) => {
    try {
      return isFrozen(examples.read(place));
    } catch {
      return true;
    }
  });
}

export async function testExamples(
  examples: Examples,
  places: Place[],
  { build }: Compilation,
  options: Globals & { full?: boolean },
  judge: Judge,
): Promise<ExampleVerdict[]> {
  const verdicts: ExampleVerdict[] = [];
  for (const place of places) {
    const program = build.programs.find(({ name }) => name === place.program.name) as Program;
    const verdict = await judged(async () => {
      const example = examples.readFrozen(place);
      return judge(program, example, await contentsOf(examples.project, place.program, example.params));
    });
    tell(
      options,
      showVerdict(examples.programs.length > 1 ? `${program.name}: ${place.name}` : place.name, verdict, options.full),
    );
    verdicts.push({ name: place.name, program: program.name, ...verdict });
  }
  return verdicts;
}
