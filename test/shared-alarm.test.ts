// Runs that come in a rush have no alarm of their own. Real workerd, so that each test waits for a real alarm.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { startRuntime } from "./runtime.ts";

const WAIT = { timeout: 45_000, interval: 250 };

async function start(settings, onTestFinished) {
  const app = await startRuntime({
    files: {
      "main.weft": `hook = Route { path: "go" callsPerMinutePerCaller: 0 ${settings} }\nreply = Reply { body: "done" }`,
    },
  });
  onTestFinished(() => app.stop());
  const listed = async () => (await (await app.api("/runs?limit=500")).json()).runs.map(({ id }) => id);
  await listed();
  return { app, listed };
}

/** Sends requests until the last of them have made runs whose storage holds no alarm. */
async function rush(app) {
  const send = async () => {
    const response = await fetch(`${app.url}/go`);
    await response.text();
    return response.headers.get("weft-run-id");
  };
  const withoutAlarm = () =>
    globSync(join(app.dir, ".weft/data/do/*-Execution/*.sqlite-wal"))
      .map((file) => readFileSync(file, "latin1"))
      .filter((pages) => pages.includes("_cf_KV") && !pages.includes("_cf_METADATA"));
  const runs = [];
  while (!withoutAlarm().length) runs.push(...(await Promise.all(Array.from({ length: 20 }, send))));
  return runs;
}

test.concurrent("runs that were killed before they were listed are found", async ({ expect, onTestFinished }) => {
  const { app, listed } = await start("", onTestFinished);
  const runs = await rush(app);
  await app.kill();
  await app.restart();
  await expect.poll(async () => (await listed()).sort(), WAIT).toEqual(runs.sort());
});

test.concurrent("a run that is deleted before its report has come stays out of the list", async ({
  expect,
  onTestFinished,
}) => {
  const { app, listed } = await start("", onTestFinished);
  const kept = await rush(app);
  for (let i = 0; i < 5; i++) {
    const id = (await fetch(`${app.url}/go`)).headers.get("weft-run-id");
    expect((await app.api(`/runs/${id}`, { method: "DELETE" })).ok).toBe(true);
  }
  kept.push((await fetch(`${app.url}/go`)).headers.get("weft-run-id"));
  await expect.poll(async () => (await listed()).sort(), WAIT).toEqual(kept.sort());
});

test.concurrent("runs that were left to sleep are erased when they expire", async ({ expect, onTestFinished }) => {
  const { app, listed } = await start('keepRunsFor: "9s"', onTestFinished);
  const runs = await rush(app);
  await expect.poll(listed, WAIT).toContain(runs.at(-1));
  await expect.poll(listed, WAIT).toEqual([]);
  expect((await app.api(`/runs/${runs.at(-1)}`)).status).toBe(404);
});
