import { parseEnv } from "node:util";
import { isWire } from "../../engine/plan.ts";
import type { Value } from "../../engine/values.ts";
import { type Program, settingsOf } from "../../protocol/build.ts";
import type { ProjectFiles } from "./files.ts";

const KNOWN = /^(WEFT_\w+|(OPENAI|OPENROUTER|ANTHROPIC)_(API_KEY|BASE_URL|API_BASE))$/;

export const readDotEnv = (files: ProjectFiles): NodeJS.Dict<string> => parseEnv(files.text(".env") ?? "");

/** The variables that a program's nodes read, each with its reader. `have` decides which key the default model takes. */
export function variablesRead({ name, plan }: Program, have: string[]): [variable: string, reader: string][] {
  const read = Array.from(settingsOf(plan), (variable): [string, string] => [variable, `the program ${name}`]);
  const uses = (type: string): boolean => plan.members.some((each) => each.kind === "node" && each.type === type);
  // A workflow's agents may name another provider.
  const byDefault = uses("DefaultProvider") || (uses("WorkflowTurn") && !have.includes("ANTHROPIC_API_KEY"));
  const hasOther = have.includes("OPENROUTER_API_KEY") || have.includes("AI");
  return byDefault && !hasOther ? [...read, ["OPENAI_API_KEY", `the default model of ${name}`]] : read;
}

/**
 * The variables that reach the local Worker: those in `.env`, the providers' and weft's own, and those that a program
 * names. The environment outranks `.env`. An empty value counts as unset.
 */
export function variablesFor(
  programs: readonly Program[],
  dotEnv: NodeJS.Dict<string>,
  environment: NodeJS.ProcessEnv,
): Record<string, string> {
  const written = new Map(Object.entries(dotEnv));
  const named = new Set<string>();
  const collect = (value: Value): void => {
    if (typeof value === "string") named.add(value);
    else if (typeof value === "object" && value) Object.values(value).forEach(collect);
  };
  for (const { inputs } of programs.flatMap(({ plan }) => plan.members)) {
    for (const { driver } of inputs) if (driver && !isWire(driver)) collect(driver.value);
  }
  const passed = Object.entries(environment).filter(
    ([name, value]) => value && (written.has(name) || named.has(name) || KNOWN.test(name)),
  );
  return Object.fromEntries([...written, ...passed].filter((entry): entry is [string, string] => !!entry[1]));
}
