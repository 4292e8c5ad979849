import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { writeGuides } from "../assistants/write.ts";
import { replaceFile } from "../disk.ts";
import { CommandError } from "../errors.ts";
import { packagePath } from "../package.ts";
import { note } from "../terminal/output.ts";
import { projectFiles } from "./files.ts";

/** A Worker's name is a DNS label, and resources' names add to it. */
const LONGEST_NAME = 40;

/** What a folder's name becomes for npm and Cloudflare. */
export function projectName(folder: string): string {
  const words = basename(folder)
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const name = words?.join("-") ?? "";
  if (name && name.length <= LONGEST_NAME) return name;
  throw new CommandError(`Name the project with 1 to ${LONGEST_NAME} Latin letters or digits, such as order-desk.`);
}

async function npm(cwd: string, ...args: string[]): Promise<void> {
  const shell = process.platform === "win32";
  const words = [...args, "--loglevel=error"].map((word) => (shell ? `"${word}"` : word));
  const child = spawn("npm", words, { cwd, shell, stdio: ["ignore", "ignore", "inherit"] });
  const stop = (): void => void child.kill("SIGKILL");
  process.prependListener("exit", stop);
  const [code] = await once(child, "exit").finally(() => process.off("exit", stop));
  if (code !== 0) throw new CommandError(`npm ${args[0]} failed, for the reason above. Nothing was created.`);
}

/** Makes the project beside its place and then moves it there, so that a failure or Ctrl-C leaves nothing. */
export async function createProject(
  path: string,
  { assistants, install }: { assistants: string[]; install: boolean },
): Promise<{ name: string; folder: string }> {
  const folder = resolve(path);
  const name = projectName(folder);
  const isFree = !existsSync(folder) || (statSync(folder).isDirectory() && readdirSync(folder).length === 0);
  if (!isFree || folder === process.cwd()) throw new CommandError(`${path} already exists. Name a new folder.`);
  if (!existsSync(dirname(folder))) throw new CommandError(`There is no folder ${dirname(folder)}.`);

  const draft = join(dirname(folder), `.${name}-${process.pid}.tmp`);
  process.on("exit", () => rmSync(draft, { recursive: true, force: true, maxRetries: 5 }));
  const vendor = join(draft, "vendor");
  mkdirSync(vendor, { recursive: true });

  // The package is on no registry, and whatever this copy came from may move or change.
  note("Packing weft-edge…");
  await npm(vendor, "pack", packagePath());
  const files = projectFiles(name, `vendor/${readdirSync(vendor)[0]}`);
  for (const [file, text] of Object.entries(files)) replaceFile(join(draft, file), text);
  writeGuides(draft, assistants);
  if (install) {
    note("Installing it, with Cloudflare's runtime…");
    // No dependency needs its install script, and two would spend seconds compiling optional add-ons.
    await npm(draft, "install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund");
  }
  renameSync(draft, folder);
  return { name, folder };
}
