import { join } from "node:path";
import { version } from "../../package.json";
import { readJson, replaceFile } from "../disk.ts";
import type { Compilation } from "../project/compile.ts";
import type { Project } from "../project/project.ts";
import { projectId } from "./host.ts";

type Kept = Pick<Compilation, "build"> & { version: string; project: string; bundle: Compilation["custom"]["bundle"] };

const pathFor = ({ stateDir }: Project): string => join(stateDir, "last-good.json");

/** Lets `weft dev` start while a program is half written, so that the editor can be used to finish it. */
export function keepLastGood(project: Project, { build, custom: { bundle } }: Compilation): void {
  replaceFile(pathFor(project), JSON.stringify({ version, project: projectId(project), build, bundle } satisfies Kept));
}

/** Today's files and variables, with the programs that last compiled. */
export function withLastGood(project: Project, broken: Compilation): Compilation | undefined {
  const kept = readJson<Kept>(pathFor(project));
  if (kept?.version !== version || kept.project !== projectId(project)) return undefined;
  return { ...broken, build: kept.build, custom: { ...broken.custom, bundle: kept.bundle } };
}
