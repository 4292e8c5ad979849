import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import type { Analysis } from "../../compiler/service/index.ts";
import { findPrograms, stateDirOf } from "../project/project.ts";
import { SETTINGS_FILE } from "../project/settings.ts";
import { type Checked, OpenProject } from "./project.ts";
import { type Buffers, type Folder, Reading } from "./reading.ts";

/** Where an open file belongs. */
export interface Home {
  project: Checked;
  /** Its path from the project's root. */
  file: string;
  /** The programs that read it. */
  programs: Analysis[];
}

const IS_PROGRAM = /\.weft$|(^|[\\/])workflow\.ya?ml$/i;

/** Finds and checks the projects of the open files, and forgets the others. */
export class Projects {
  /** The folders that the editor has open. */
  workspace: string[] = [];
  readonly #buffers: Buffers;
  #open = new Map<string, OpenProject>();

  constructor(buffers: Buffers) {
    this.#buffers = buffers;
  }

  /** By path. Where a project could not be checked at all, the error says why. */
  async homes(): Promise<Map<string, Home | Error>> {
    const used = new Map<string, OpenProject>();
    const checks = new Map<string, Promise<Checked>>();
    const check = (folder: Folder): Promise<Checked> => {
      const key = join(folder.shownRoot, folder.loneFile ?? "");
      const project = used.get(key) ?? this.#open.get(key) ?? new OpenProject(folder, this.#buffers);
      const checking = checks.get(key) ?? project.check();
      used.set(key, project);
      checks.set(key, checking);
      return checking;
    };
    const homes = new Map<string, Home | Error>();
    for (const path of [...this.#buffers.keys()]) {
      const home = await this.#homeOf(path, check).catch((error: Error) => (IS_PROGRAM.test(path) ? error : undefined));
      if (home) homes.set(path, home);
    }
    this.#open = used;
    return homes;
  }

  /** The outermost project with a program that reads the file, or else the file by itself. */
  async #homeOf(path: string, check: (folder: Folder) => Promise<Checked>): Promise<Home | undefined> {
    const within = async (folder: Folder): Promise<Home> => {
      const project = await check(folder);
      const file = pathFrom(folder.shownRoot, path);
      return { project, file, programs: project.programs.filter(({ sources }) => Object.hasOwn(sources, file)) };
    };
    const folders = this.#rootsFor(path).filter(existsSync).map(folderAt);
    const projects = folders.filter((folder) => findPrograms(folder, new Reading(folder, this.#buffers)).length > 0);
    for (const folder of projects) {
      const home = await within(folder);
      if (home.programs.length > 0 || home.file === SETTINGS_FILE) return home;
    }
    const nearest = projects.at(-1) ?? folders.at(-1);
    if (!nearest || !IS_PROGRAM.test(path)) return undefined;
    return within({ ...nearest, loneFile: pathFrom(nearest.shownRoot, path) });
  }

  /** Checking a project runs its code, so this looks no higher than a weft.toml, the workspace or the layout says. */
  #rootsFor(path: string): string[] {
    const above = [dirname(path)];
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) above.push(dirname(folder));
    const marked = above.findIndex((folder) => existsSync(join(folder, SETTINGS_FILE)));
    const opened = above.findLastIndex((folder) => this.workspace.includes(folder));
    const laidOut = above.slice(0, 3).findLastIndex((folder) => /^(src|programs|workflows)$/.test(basename(folder)));
    const top = [marked, opened].find((index) => index >= 0) ?? laidOut + 1;
    return above.slice(0, top + 1).reverse();
  }
}

function folderAt(shownRoot: string): Folder {
  const root = realpathSync(shownRoot);
  return { shownRoot, root, stateDir: stateDirOf(root) };
}

function pathFrom(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}
