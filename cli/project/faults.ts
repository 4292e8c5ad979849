// The checks of a project as a whole, which the command and the language server share.
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import { checkPolicy } from "../../compiler/policy/check.ts";
import { misspellings } from "../../compiler/policy/read.ts";
import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { Policy } from "../../engine/policy.ts";
import type { Program } from "../../protocol/build.ts";
import { routeConflicts } from "../../protocol/routes.ts";
import { fileFault, type ProjectFiles } from "./files.ts";
import type { ProgramSource } from "./project.ts";
import { find, readSettings, SETTINGS_FILE, type Settings } from "./settings.ts";

/** Reads weft.toml, and checks the programs against it and each other. `sound` are those of `found` that compiled. */
export function checkWhole(
  files: ProjectFiles,
  found: ProgramSource[],
  sound: Program[],
  nodes: readonly NodeDeclaration[],
): { settings: Settings; diagnostics: Diagnostic[]; sources: Record<string, string> } {
  const text = files.text(SETTINGS_FILE) ?? "";
  const { settings, diagnostics } = readSettings(text);
  diagnostics.push(...layoutFaults(files.root, found), ...routeConflicts(sound));
  if (settings.policy) diagnostics.push(...policyFaults(settings.policy, text, sound, nodes));
  return { settings, diagnostics, sources: { [SETTINGS_FILE]: text } };
}

function layoutFaults(root: string, found: ProgramSource[]): Diagnostic[] {
  const hint = "Write main.weft, workflow.yaml or programs/<name>/main.weft, or name the project with -C.";
  if (found.length === 0) return [fileFault("main.weft", "no-program", `There is no program in ${root}.`, hint)];
  return [...Map.groupBy(found, ({ name }) => name)].flatMap(([name, [first, ...others]]) =>
    others.map(({ entry }) =>
      fileFault(entry, "duplicate-program", `${first?.entry} and ${entry} are both "${name}".`, "Remove or move one."),
    ),
  );
}

/** To the compiler a refused file is missing. This puts the true reason in that diagnostic, or in one of its own. */
export function explainRefusals(diagnostics: Diagnostic[], { refusals }: ProjectFiles): Diagnostic[] {
  const explained = [...diagnostics];
  for (const [path, message] of refusals) {
    const missing = diagnostics.filter((each) => each.message.includes(`no file \`${path}\``));
    if (missing.length === 0) explained.push(fileFault(path, "unreadable-file", message));
    for (const each of missing) explained[diagnostics.indexOf(each)] = { ...each, message, hint: "" };
  }
  return explained;
}

/** The faults of the policy itself, and the ways in which programs can break it. */
function policyFaults(
  policy: Policy,
  settingsText: string,
  programs: readonly Program[],
  nodes: readonly NodeDeclaration[],
): Diagnostic[] {
  const misspelt = misspellings(policy, nodes).map(
    ({ entry, ...words }): Diagnostic => ({
      code: "settings",
      severity: "error",
      ...words,
      file: SETTINGS_FILE,
      ...find(settingsText, entry, find(settingsText, "policy").line),
    }),
  );
  return [...misspelt, ...programs.flatMap(({ plan, entry }) => checkPolicy(plan, entry, policy, nodes))];
}

/** Drops repeats, as of a fault in a file that several programs include. */
export function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
