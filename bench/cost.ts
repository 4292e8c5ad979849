import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "smol-toml";
import { createTestHarness } from "wrangler";
import { ROOT, scratch, WEFT } from "./processes.ts";
import { programFor } from "./programs.ts";
import { adder } from "./services.ts";
import { figure, post, printTable } from "./timing.ts";
import { CHAIN, WORKLOADS } from "./workloads.ts";

/** US dollars a million, on the Workers Paid plan. An active object is billed at 128 MB. */
const PRICE = { rowWritten: 1, objectRequest: 0.15, activeSecond: 12.5 / 8, workerRequest: 0.3, workflowStep: 8 };

const BUSY_GAP_MS = 20;

type Counts = Record<"rowsWritten" | "objectRequests" | "activeMs" | "erased", number>;

/** Serves the Worker that `wrangler deploy` would upload, inside a wrapper that counts. */
async function serveCounted(): Promise<{ origin: string; stop(): Promise<void> }> {
  const root = scratch({
    ...Object.fromEntries(WORKLOADS.map((work) => [`programs/${work.shape}/main.weft`, programFor(work)])),
    // Longer than the watchdog, so that the alarm moves as it does by default.
    "weft.toml": '[runs]\nkeep_for = "12s"\n[network]\nallow = ["127.0.0.1"]\n',
  });
  execFileSync(WEFT, ["build", "-C", root], { stdio: "ignore" });
  const { build: _, ...config } = parse(readFileSync(join(ROOT, "wrangler.toml"), "utf8"));
  const main = join(root, dirname(config.main as string), "counting.js");
  copyFileSync(join(ROOT, "bench/workers/counting.js"), main);
  writeFileSync(join(root, "wrangler.json"), JSON.stringify({ ...config, main }));
  Object.assign(process.env, { CLOUDFLARE_CF_FETCH_ENABLED: "false", WRANGLER_SEND_METRICS: "false" });
  const secrets = { WEFT_SECRET: randomBytes(32).toString("hex") };
  const harness = createTestHarness({ root, workers: [{ configPath: "wrangler.json", secrets }] });
  return { origin: (await harness.listen()).url.origin, stop: () => harness.close() };
}

/** Counts a run's whole life, from its webhook until its record is erased. */
export async function cost(): Promise<void> {
  const { origin, stop } = await serveCounted();
  const read = (): Promise<Counts> => post(`${origin}/counts`, {}) as Promise<Counts>;
  const life = async (path: string, runs = 1): Promise<Counts> => {
    const before = await read();
    for (let i = 0; i < runs; i++)
      await Promise.all([post(`${origin}/${path}`, { start: 1, url: adder }), sleep(BUSY_GAP_MS)]);
    while ((await read()).erased < before.erased + runs) await sleep(200);
    await sleep(1000);
    const after = Object.entries(await read()) as [keyof Counts, number][];
    return Object.fromEntries(after.map(([name, count]) => [name, (count - before[name]) / runs])) as Counts;
  };
  // The first run also stores the programs and makes the index's tables.
  await life("chain/10");
  const rows: string[][] = [];
  const busy = { ...CHAIN, title: `10 steps, at ${1000 / BUSY_GAP_MS} runs a second`, runs: 1000 };
  for (const { shape, steps, title, runs } of [...WORKLOADS.map((work) => ({ ...work, runs: 1 })), busy]) {
    const { rowsWritten, objectRequests, activeMs } = await life(`${shape}/${steps}`, runs);
    const objects = objectRequests * PRICE.objectRequest + (activeMs / 1000) * PRICE.activeSecond;
    const ours = PRICE.workerRequest + rowsWritten * PRICE.rowWritten + objects;
    const theirs = PRICE.workerRequest + steps * PRICE.workflowStep;
    const figures = [rowsWritten, objectRequests, activeMs, ours, theirs].map(figure);
    rows.push([title, ...figures, `1/${figure(theirs / ours)}`]);
  }
  await stop();
  printTable(["A run", "Rows written", "Object requests", "Active ms", "$ a million", "On Workflows", "Share"], rows);
}
