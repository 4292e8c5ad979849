import { join } from "node:path";
import { readJson } from "../cli/disk.ts";
import { keepCurrent, LOCK_FILES } from "./products.ts";

interface LockFile {
  packages: Record<string, { version?: string; optional?: boolean }>;
}

/** Installs a checkout's dependencies and builds the command and the runtime, if either is behind. */
export function prepare(root: string): Promise<void> {
  return keepCurrent(root, {
    name: "weft",
    folders: ["dist/cli", "dist/runtime"],
    async make() {
      if (!isInstalled(root)) await install(root);
      if (process.stderr.isTTY) console.error("Building weft…");
      return (await import("./bundle.ts")).bundle(root);
    },
  });
}

/** Whether node_modules holds what the lock file asks for. Optional packages are those of other platforms. */
export function isInstalled(root: string): boolean {
  const [wanted, present] = LOCK_FILES.map((path) => readJson<LockFile>(join(root, path))?.packages);
  if (!wanted || !present) return false;
  return Object.entries(wanted).every(([path, { version, optional }]) =>
    present[path] ? present[path].version === version : path === "" || optional,
  );
}

async function install(root: string): Promise<void> {
  const { spawnSync } = await import("node:child_process");
  console.error("Installing dependencies…");
  const command = "npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error";
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error("`npm ci` failed; its reason is above.");
}
