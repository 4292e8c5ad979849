import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, posix, resolve } from "node:path";
import { workflowKey } from "../../compiler/workflow/names.ts";
import { isWorkflowFile } from "../../engine/workflow.ts";
import { CommandError } from "../errors.ts";
import { ProjectFiles } from "./files.ts";

export interface Project {
  /** Absolute, with links resolved. */
  root: string;
  /** The one program's file, when the project was named by it. */
  loneFile?: string;
  stateDir: string;
}

/** A program before it is compiled. Paths are relative to the project root. */
export interface ProgramSource {
  name: string;
  entry: string;
  /** What its `@file` paths start from, and where its frozen runs are kept. */
  folder: string;
}

const ENTRIES = ["main.weft", "src/main.weft"];
const WORKFLOW_ENTRIES = ["workflow.yaml", "workflow.yml"];
const PROGRAM_FOLDERS = ["programs", "workflows"];

/** The project at a folder or file, or else the one around the working directory. */
export function locateProject(given: string | undefined): Project {
  if (given !== undefined && !existsSync(given)) throw new CommandError(`There is no folder or file at ${given}.`);
  const path = realpathSync(given ?? enclosingProject(process.cwd()));
  if (statSync(path).isDirectory()) return { root: path, stateDir: stateDirOf(path) };

  const [root, loneFile] = [dirname(path), basename(path)];
  if (![...ENTRIES, ...WORKFLOW_ENTRIES].some((entry) => extname(entry) === extname(loneFile).toLowerCase())) {
    throw new CommandError(`${given} is neither a project's folder nor a .weft or .yaml file.`);
  }
  // Files that lie side by side are separate projects, each with its own runs.
  return {
    root,
    loneFile,
    stateDir: [...ENTRIES, ...WORKFLOW_ENTRIES].includes(loneFile)
      ? stateDirOf(root)
      : stateDirOf(root, "lone", loneFile),
  };
}

export function stateDirOf(root: string, ...within: string[]): string {
  return resolve(process.env.WEFT_STATE_DIR || join(root, ".weft", ...within));
}

function enclosingProject(start: string): string {
  const here = { root: start, stateDir: stateDirOf(start) };
  const isPart = ["src", ...PROGRAM_FOLDERS].some((name) => [basename(start), basename(dirname(start))].includes(name));
  if (!isPart && findPrograms(here, new ProjectFiles(here)).length > 0) return start;
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "weft.toml"))) return folder;
  }
  return start;
}

/** Every entry file in the project. Two may claim one name. */
export function findPrograms({ loneFile }: Project, files: ProjectFiles): ProgramSource[] {
  if (loneFile) {
    const name = isWorkflowFile(loneFile) ? workflowKey(loneFile) : basename(loneFile, extname(loneFile));
    return [{ name, entry: loneFile, folder: "" }];
  }
  const inFolder = (name: string, folder: string): ProgramSource[] => {
    const found = (entries: string[]): ProgramSource[] =>
      entries
        .map((entry) => ({ name, folder, entry: posix.join(folder, entry) }))
        .filter(({ entry }) => files.exists(entry));
    const graphs = found(ENTRIES);
    // A workflow beside a graph is there to be included by it.
    return graphs.length > 0 ? graphs : found(WORKFLOW_ENTRIES);
  };
  const inParent = (parent: string, name: string): ProgramSource[] => {
    const path = `${parent}/${name}`;
    if (name.startsWith(".")) return [];
    if (parent !== "workflows" || !isWorkflowFile(name)) return inFolder(name, path);
    const flat = basename(name, extname(name));
    return [{ name: flat, entry: path, folder: `${parent}/${flat}` }];
  };
  return [
    ...inFolder("main", ""),
    ...PROGRAM_FOLDERS.flatMap((parent) => files.list(parent).flatMap((name) => inParent(parent, name))),
  ];
}

/** The programs that `--program` leaves. */
export function programsNamed<T extends { name: string }>(all: T[], only: string | undefined): T[] {
  const left = all.filter(({ name }) => name === (only ?? name));
  if (only === undefined || left.length > 0) return left;
  const names = all.map(({ name }) => name).join(", ");
  throw new CommandError(`There is no program named "${only}". Give --program one of: ${names}.`);
}

/** Makes a folder for generated files, which git then ignores without being told. */
export function makeIgnoredFolder(path: string): void {
  const created = mkdirSync(path, { recursive: true });
  if (created) writeFileSync(join(path, ".gitignore"), "*\n");
}
