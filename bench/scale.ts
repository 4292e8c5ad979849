import { execFileSync } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { launchChromium } from "../test/chromium.ts";
import { answering, crowdedFiles, DAY_MS, largeBodies, type Size, seededId, seedIndex } from "./crowded-project.ts";
import { type Server, serveWeft, WEFT } from "./processes.ts";
import { figure, medianTime, post, printTable } from "./timing.ts";

const USUAL: Size = { runs: 10_000, tasks: 500, programs: 5, valueMb: 1 };
const LARGE: Size = { runs: 100_000, tasks: 5000, programs: 50, valueMb: 10 };
const ROUNDS = 3;

type App = Server & { folder: string };
type Steps = Record<string, (round: number) => unknown>;

/** Of a process and all that it has started, which other work on the machine hardly changes. Linux counts it in 10 ms. */
function cpuMs(pid: number | string = process.pid): number {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 15) ?? [];
  const children = globSync(`/proc/${pid}/task/*/children`).flatMap((list) => readFileSync(list, "utf8").split(" "));
  return [...ticks.map((each) => Number(each) * 10), ...children.filter(Boolean).map(cpuMs)].reduce((a, b) => a + b);
}

async function get({ url, token }: App, path: string): Promise<ArrayBuffer> {
  const response = await fetch(`${url}/_weft${path}`, { headers: { authorization: `Bearer ${token}` } });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response.arrayBuffer();
}

const weft = ({ folder }: App, ...args: string[]): unknown =>
  execFileSync(WEFT, [...args, "-C", folder], { stdio: "ignore" });

function programSteps(app: App): Steps {
  let edits = 0;
  return {
    "`weft validate`": () => weft(app, "validate"),
    async "A saved edit is live"() {
      writeFileSync(join(app.folder, "programs/edit/main.weft"), answering(++edits));
      while ((await post(`${app.url}/edit`, { start: 0, url: "" })).result !== edits) await get(app, "/programs");
    },
    "`weft run`": () => weft(app, "run", "--program", "edit"),
    "`weft status`": () => weft(app, "status"),
  };
}

function indexSteps(app: App, { runs }: Size, real: string): Steps {
  const overview = (days: number, periods: number): Promise<unknown> =>
    get(app, `/overview?since=${Date.now() - days * DAY_MS}&periodMs=${(days * DAY_MS) / periods}&periods=${periods}`);
  return {
    "API: a page of runs": () => get(app, "/runs?limit=100"),
    "API: the last page": () => get(app, `/runs?limit=100&cursor=${Date.now() - 29 * DAY_MS}:0`),
    "API: failed or stuck runs": () => get(app, "/runs?limit=100&status=failed,stuck"),
    "API: a program with no runs": () => get(app, "/runs?limit=100&program=none"),
    "API: a rare tag": () => get(app, "/runs?limit=100&tag=customer:7"),
    "API: a search for one run": () => get(app, `/runs?limit=100&search=${seededId(runs / 2)}`),
    "API: the overview of a day": () => overview(1, 24),
    "API: the overview of 30 days": () => overview(30, 30),
    "API: a page of tasks": () => get(app, "/tasks?limit=50&answerable=true"),
    "API: counting tasks": () => get(app, "/tasks/counts"),
    "`weft runs --limit 1000`": () => weft(app, "runs", "--limit", "1000"),
    "API: a run by its prefix": () => get(app, `/runs/${real.slice(0, 8)}`),
    "`weft tasks --limit 1000`": () => weft(app, "tasks", "--limit", "1000"),
  };
}

function pageSteps(page: Page, { runs }: Size): Steps {
  const open = (path: string, shows: string) => async (): Promise<void> => {
    await page.goto(`/app/${path}`, { waitUntil: "commit" });
    await page.waitForFunction((text) => document.querySelector("main")?.textContent?.includes(text), shows);
  };
  return {
    "Page: runs": open("runs", "Triggered by"),
    "Page: a search for one run": open(`runs?search=${seededId(runs / 2)}`, seededId(runs / 2).slice(0, 8)),
    "Page: the overview of 30 days": open("overview?range=30d", "answered 503"),
    "Page: tasks": open("tasks", "Please refund"),
    "Page: programs": open("programs", "runs in 24 hours"),
    "Page: triggers": open("triggers", "morning"),
  };
}

function valueSteps(app: App, page: Page, [kind, body]: [string, string]): Steps {
  let id = "";
  return {
    async [`Large ${kind}: through a route`]() {
      const response = await fetch(`${app.url}/${kind}`, { method: "POST", body });
      if (!response.ok) throw new Error(await response.text());
      id = response.headers.get("weft-run-id") as string;
    },
    [`Large ${kind}: the run's view`]: () => get(app, `/runs/${id}`),
    [`Large ${kind}: \`weft events\``]: () => weft(app, "events", id),
    [`Large ${kind}: \`weft wait\``]: () => weft(app, "wait", id),
    async [`Large ${kind}: whole in the inspector`]() {
      await page.goto(`/app/runs/${id}?view=steps&node=${kind}`);
      const more = page.getByRole("button", { name: /^Load all of it/ }).first();
      await more.click();
      await page
        .getByRole("button", { name: /^Show .*more/ })
        .first()
        .waitFor();
    },
  };
}

async function measure(size: Size, wanted: RegExp): Promise<Map<string, string>> {
  const figures = new Map<string, string>();
  async function take(what: string, rounds: number, step: Steps[string]): Promise<void> {
    const before = cpuMs();
    const ms = await medianTime(rounds, step);
    figures.set(what, `${figure(ms)} (${Math.round((cpuMs() - before) / rounds)})`);
    console.error(what, figures.get(what));
  }
  async function takeAll(steps: Steps): Promise<void> {
    for (const [what, step] of Object.entries(steps)) if (wanted.test(what)) await take(what, ROUNDS, step);
  }

  let app!: App;
  await take("`weft dev` starts", 1, async () => {
    app = await serveWeft(crowdedFiles(size));
  });
  await get(app, "/runs");
  seedIndex(app.folder, size);
  const answer = await fetch(`${app.url}/edit`, { method: "POST", body: '{"start": 0, "url": ""}' });
  const real = answer.headers.get("weft-run-id") as string;
  await takeAll({ ...programSteps(app), ...indexSteps(app, size, real) });

  const browser = await launchChromium();
  const page = await browser.newPage({ baseURL: app.url, extraHTTPHeaders: { authorization: `Bearer ${app.token}` } });
  // This waits for the web app to be built, if it is behind.
  await page.goto("/app/", { timeout: 0 });
  await page.locator("main").waitFor();
  await takeAll(pageSteps(page, size));
  for (const body of Object.entries(largeBodies(size))) {
    await page.goto("about:blank");
    await takeAll(valueSteps(app, page, body));
  }
  await Promise.all([browser.close(), app.stop()]);
  return figures;
}

/** A project in everyday use, and one of ten times its size. `node bench/scale.ts API` takes only the rows that match. */
export async function scale(wanted = /./): Promise<void> {
  const [usual, large] = [await measure(USUAL, wanted), await measure(LARGE, wanted)];
  const heading = ({ runs, tasks, programs, valueMb }: Size): string =>
    `${figure(runs)} runs, ${figure(tasks)} tasks, ${programs} programs, ${valueMb} MB`;
  printTable(
    ["Milliseconds (and of CPU)", heading(USUAL), heading(LARGE)],
    Array.from(usual, ([what, took]) => [what, took, large.get(what) as string]),
  );
}

if (import.meta.main) await scale(new RegExp(process.argv[2] ?? "."));
