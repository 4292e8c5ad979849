import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import { exitNow } from "../cli/exit.ts";
import { ROOT } from "./processes.ts";

/** `npm run bench` runs all of these, and `npm run bench -- latency cost` those named. */
const SUITES: Record<string, () => Promise<unknown>> = {
  latency: async () => (await import("./engines.ts")).usualSizes(),
  sizes: async () => (await import("./engines.ts")).otherSizes(),
  throughput: async () => (await import("./engines.ts")).throughput(),
  cost: async () => (await import("./cost.ts")).cost(),
  growth: async () => (await import("./growth.ts")).growth(),
  parked: async () => (await import("./growth.ts")).parked(),
  commands: async () => (await import("./commands.ts")).commands(),
  ...Object.fromEntries(
    [
      "compiler",
      "build-loop",
      "board",
      "board-web",
      "workflows",
      "web",
      "python",
      "triggers",
      "polls",
      "files",
      "scale",
      "backup",
      "editors",
      "postgres",
    ].map((name) => [name, async () => runFile(name)]),
  ),
};

function runFile(name: string): void {
  console.log(`\n${name}`);
  execFileSync(process.execPath, [join(ROOT, "bench", `${name}.ts`)], { stdio: "inherit" });
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = names.find((name) => !Object.hasOwn(SUITES, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(SUITES).join(", ")}.`);
  process.exit(1);
}

const WITH_PEERS = ["latency", "sizes", "throughput"];
const peers = join(ROOT, "bench/peers");
if (names.some((name) => WITH_PEERS.includes(name)) && !existsSync(join(peers, "node_modules"))) {
  // better-sqlite3 must be built against the headers of the Node that runs it.
  const env = { ...process.env, npm_config_nodedir: dirname(dirname(process.execPath)) };
  if (spawnSync("npm", ["ci"], { cwd: peers, env, stdio: "inherit" }).status !== 0) process.exit(1);
}

/** Restate looks for new releases whatever it is told, so it runs only where loopback is all there is to reach. */
function ranIsolated(name: string): boolean {
  const isolated = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  if (spawnSync("unshare", [...isolated, "true"]).status !== 0) {
    console.log("Restate is left out: it needs `unshare` and `ip`, on Linux.");
    return false;
  }
  const env = { ...process.env, BENCH_ISOLATED: "1" };
  execFileSync("unshare", [...isolated, process.execPath, import.meta.filename, name], { env, stdio: "inherit" });
  return true;
}

const isIsolated = !!process.env.BENCH_ISOLATED;
process.setMaxListeners(0);
if (!isIsolated) console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of names) {
  if (isIsolated || !WITH_PEERS.includes(name) || !ranIsolated(name)) await SUITES[name]?.();
}
exitNow(0);
