import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { type Server, serveWeft } from "./processes.ts";
import { programFor, routeProgram } from "./programs.ts";
import { figure, median, medianTime, post, printTable, time } from "./timing.ts";
import { CHAIN } from "./workloads.ts";

const INPUT = { start: 1, url: "" };
/** An idle object is put away after ten seconds. */
const EVICTED_AFTER_MS = 13_000;
/** That deletes two files. Until this much later, ext4 without a journal steps over each whenever it makes one nearby. */
const INODES_FREE_AFTER_MS = 360_000;
const PARKED_RUNS = 10_000;

const lines = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

/** Each iteration makes five events. It parks on a person at its end. */
const parking = (events: number): string => `
hook = Route { path: "park/${events}", method: "POST", callsPerMinutePerCaller: 0 }
count = Loop(x: String) -> (x: String) {
  carry: ["x"]  max_iters: ${Math.ceil(events / 5)}
  self.x = Format { template: "{{i}}", i: self.index }.text
}
count.x = hook.path
ask = HumanQuery { title: count.x, fields: [{ "kind": "approve_reject", "key": "ok" }] }`;

const PASSED_ON = routeProgram(
  "value",
  lines(200, (i) => `s${i} = Text { value: ${i ? `s${i - 1}.value` : "hook.url"} }`),
  "hook.start",
);

const CHAT = routeProgram(
  "chat",
  `chat = Loop(text: String) -> (history: ChatHistory) {
    carry: ["history"]  max_iters: 200
    line = Format { template: "{{i}} {{text}}", i: self.index, text: self.text }
    self.history = ChatHistoryAppend { history: self.history, text: line.text }.history
  }
  chat.text = hook.url
  chat.history = ChatHistoryAppend { text: hook.url }.history`,
  "hook.start",
);

function memoryPeakMb({ pid }: Server): number {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  const workerd = children.map((child) => readFileSync(`/proc/${child}/status`, "utf8")).find((s) => /workerd/.test(s));
  return Number(/VmHWM:\s*(\d+)/.exec(workerd as string)?.[1]) / 1024;
}

async function loops(): Promise<string[][]> {
  const sizes = [10_000, 100_000];
  const files = sizes.map((steps) => [
    `programs/loop${steps}/main.weft`,
    programFor({ ...CHAIN, shape: "loop", steps }),
  ]);
  const server = await serveWeft(Object.fromEntries(files));
  const run = (steps: number): Promise<unknown> => post(`${server.url}/loop/${steps}`, INPUT);
  await run(10_000);
  const short = await medianTime(5, () => run(10_000));
  const before = memoryPeakMb(server);
  const long = await medianTime(5, () => run(100_000));
  const grown = memoryPeakMb(server) - before;
  await server.stop();
  return [
    ["10,000 and 100,000 script iterations", `${figure(short)} and ${figure(long)} ms (${figure(long / short)}x)`],
    ["Rise in the runtime's peak memory from the first to the second", `${figure(grown)} MB`],
  ];
}

async function waking(): Promise<string[][]> {
  const sizes = [100, 100_000];
  const server = await serveWeft(Object.fromEntries(sizes.map((n) => [`programs/park${n}/main.weft`, parking(n)])));
  const runs: [events: number, id: unknown][] = [];
  for (let i = 0; i < 9; i++) {
    for (const events of sizes) runs.push([events, (await post(`${server.url}/park/${events}`, {})).runId]);
  }
  await sleep(EVICTED_AFTER_MS + 5000);
  const took = new Map(sizes.map((events): [number, number[]] => [events, []]));
  for (const [events, id] of runs) {
    const answer = (): Promise<unknown> =>
      post(`${server.url}/_weft/tasks/${id}.1/answer`, { answers: { ok: true } }, server.token);
    took.get(events)?.push(await time(answer));
  }
  await server.stop();
  const [few, many] = Array.from(took.values(), median) as [number, number];
  return [["Waking a run of 100 and of 100,000 events", `${figure(few)} and ${figure(many)} ms`]];
}

/** The size of the rows of the one run that this program and text make. */
async function storedKb(source: string, path: string, text: string): Promise<number> {
  const server = await serveWeft({ "main.weft": source });
  await post(`${server.url}/${path}`, { start: 1, url: text });
  await sleep(1000);
  await server.stop();
  const [file] = globSync(join(server.folder, ".weft/**/*-Execution/[0-9a-f]*.sqlite"));
  using database = new DatabaseSync(file as string);
  return Number(database.prepare("SELECT sum(length(value)) AS size FROM _cf_KV").get()?.size) / 1000;
}

async function storage(): Promise<string[][]> {
  const noise = (length: number): string => Array.from({ length }, () => Math.random().toString(36)[2]).join("");
  return [
    ["A 1,000 KB value through 200 nodes", `${figure(await storedKb(PASSED_ON, "value", noise(1e6)))} KB stored`],
    ["A chat of 200 turns of 1 KB", `${figure(await storedKb(CHAT, "chat", noise(1000)))} KB stored`],
  ];
}

/** Beside a second server and in turns with it, as the disk's own pace drifts by more than there is to find. */
export async function parked(): Promise<void> {
  const files = { "programs/chain/main.weft": programFor(CHAIN), "programs/park/main.weft": parking(1) };
  const servers = [await serveWeft(files), await serveWeft(files)] as const;
  for (let i = 0; i < PARKED_RUNS; i++) await post(`${servers[1].url}/park/1`, {});
  await sleep(2 * EVICTED_AFTER_MS + INODES_FREE_AFTER_MS);
  const rounds = new Map(servers.map((server): [Server, number[]] => [server, []]));
  for (let round = 0; round < 15; round++) {
    for (const [{ url }, took] of rounds) took.push(await medianTime(100, () => post(`${url}/chain/10`, INPUT)));
  }
  for (const server of servers) await server.stop();
  const [none, many] = Array.from(rounds.values(), median) as [number, number];
  printTable(
    ["Parked runs", "10 steps, ms"],
    [
      ["None", figure(none)],
      [figure(PARKED_RUNS), figure(many)],
    ],
  );
}

export async function growth(): Promise<void> {
  const rows: string[][] = [];
  for (const measure of [loops, waking, storage]) {
    rows.push(...(await measure()));
    console.error(rows.at(-1)?.join("  "));
  }
  printTable(["Growth", "Measured"], rows);
}
