import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Engine, engineAt } from "./engines/engine.ts";
import { startRestate } from "./engines/restate.ts";
import { startWorker } from "./engines/workerd.ts";
import { ROOT, scratch, serve, serveWeft } from "./processes.ts";
import { programFor } from "./programs.ts";
import { adder } from "./services.ts";
import { figure, median, printTable, time } from "./timing.ts";
import { CHAIN, expected, OTHER_SIZES, WORKLOADS, type Workload } from "./workloads.ts";

const ROUNDS = 5;
const ROUND_MS = 700;
const CALLERS = 32;
const SUSTAINED_MS = Number(process.env.BENCH_SUSTAIN_SECS ?? 30) * 1000;
/** Long enough for what an engine does after it has answered, such as indexing, not to land in another's round. */
const QUIET_MS = 600;

const programs = [...WORKLOADS, ...OTHER_SIZES].map((work) => [
  `programs/${work.shape}${work.steps}/main.weft`,
  programFor(work),
]);

const STARTERS: Record<string, () => Promise<Engine>> = {
  Weft: async () => engineAt(await serveWeft(Object.fromEntries(programs))),
  Floor: () => startWorker("floor"),
  Workflows: () => startWorker("workflows"),
  LangGraph: async () => engineAt(await serve(process.execPath, [join(ROOT, "bench/peers/langgraph.ts"), scratch()])),
  ...(process.env.BENCH_ISOLATED && { Restate: startRestate }),
};
const NAMES = process.env.BENCH_ENGINES?.split(",") ?? Object.keys(STARTERS);
const start = (name: string): Promise<Engine> => (STARTERS[name] as () => Promise<Engine>)();

async function checkedRun(engine: Engine, workload: Workload): Promise<void> {
  const job = { shape: workload.shape, steps: workload.steps, start: Math.floor(Math.random() * 1e6), url: adder };
  const result = await engine.run(job);
  if (result !== expected(workload, job.start)) throw new Error(`${workload.title} gave ${JSON.stringify(result)}.`);
}

async function round(engine: Engine, workload: Workload): Promise<number> {
  const took: number[] = [];
  const end = performance.now() + ROUND_MS;
  do took.push(await time(() => checkedRun(engine, workload)));
  while (performance.now() < end);
  await sleep(QUIET_MS);
  return median(took);
}

/** Each engine's figures over the rounds, which take turns so that a noisy spell falls on all alike. */
async function interleaved(rounds: number, measure: (name: string) => Promise<number>): Promise<Map<string, number>> {
  const figures = new Map(NAMES.map((name): [string, number[]] => [name, []]));
  for (let i = 0; i < rounds; i++) for (const [name, list] of figures) list.push(await measure(name));
  return new Map(Array.from(figures, ([name, list]) => [name, median(list)]));
}

/** `lead` is how many times better Weft's figure is than another. */
function row(title: string, figures: Map<string, number>, lead: (ours: number, theirs: number) => number): string[] {
  const over = (...names: string[]): string => {
    const leads = names.flatMap((name) =>
      figures.has(name) ? lead(figures.get("Weft") as number, figures.get(name) as number) : [],
    );
    return leads.length ? `${figure(Math.min(...leads))}x` : "";
  };
  const cells = [
    title,
    ...Array.from(figures.values(), figure),
    over("Workflows"),
    over("Workflows", "LangGraph", "Restate"),
    over("Floor"),
  ];
  console.error(cells.join("  "));
  return cells;
}

const head = (unit: string): string[] => [unit, ...NAMES, "Over Workflows", "Over the best peer", "Over the floor"];

async function latency(workloads: Workload[]): Promise<void> {
  const engines = new Map<string, Engine>();
  for (const name of NAMES) engines.set(name, await start(name));
  const rows: string[][] = [];
  for (const workload of workloads) {
    const measure = (name: string): Promise<number> => round(engines.get(name) as Engine, workload);
    await interleaved(2, measure);
    rows.push(row(workload.title, await interleaved(ROUNDS, measure), (ours, theirs) => theirs / ours));
  }
  printTable(head("Milliseconds a run"), rows);
  for (const engine of engines.values()) await engine.stop();
}

export const usualSizes = (): Promise<void> => latency(WORKLOADS);
export const otherSizes = (): Promise<void> => latency(OTHER_SIZES);

/** Each round has a fresh engine, as thousands of objects being put away would slow the next one's. */
export async function throughput(): Promise<void> {
  const figures = await interleaved(3, async (name) => {
    const engine = await start(name);
    await round(engine, CHAIN);
    let runs = 0;
    const end = performance.now() + SUSTAINED_MS;
    const caller = async (): Promise<void> => {
      for (; performance.now() < end; runs++) await checkedRun(engine, CHAIN);
    };
    const took = await time(() => Promise.all(Array.from({ length: CALLERS }, caller)));
    await engine.stop();
    return (runs / took) * 1000;
  });
  printTable(head("Runs a second"), [row(`10 steps, ${CALLERS} callers`, figures, (ours, theirs) => ours / theirs)]);
}
