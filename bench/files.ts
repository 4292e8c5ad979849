import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { startServiceServer } from "../test/service-server.ts";
import { startOnDisk } from "./runtime.ts";

const MB = randomBytes(2 ** 20);
const REPEATS = 200;

const repeated = (body: string): string => `
api = HttpAccess {}
each = Loop(n: Generator[Number], account: Access) -> (results: List[Number | Null]) {
  over: ["n"]
  self.results = ${body}
}
each.n = Range { to: ${REPEATS} }.values
each.account = api.access
`;

/** The workerd in the process group of a `weft dev`. */
const workerdOf = (group: number): string =>
  execFileSync("pgrep", ["-g", `${group}`, "workerd"], { encoding: "utf8" }).trim();

const residentMb = (pid: string): number =>
  Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;

/** What a connection adds to a request, what a small file costs, and how large files stream. */
export async function benchFiles(): Promise<void> {
  const service = await startServiceServer();
  service.routes["/ok"] = () => ({});
  service.routes["/large"] = ({ query: { mb, sized } }, response) => {
    response.writeHead(200, sized === "true" ? { "content-length": mb * MB.length } : {});
    Readable.from(Array(Number(mb)).fill(MB)).pipe(response);
  };
  const downloads = [20, 200].flatMap((mb) =>
    [true, false].map((sized) => ({ mb, sized, name: `large-${mb}-${sized}` })),
  );
  const programs = {
    plain: repeated(`HttpRequest { url: "${service.url}/ok" }.status`),
    signed: repeated('HttpRequest { url: "/ok"  account: self.account }.status'),
    small: repeated('TextToFile { text: "hello" }.sizeBytes'),
    ...Object.fromEntries(
      downloads.map(({ name, mb, sized }) => [
        name,
        `n = FetchToStorage { url: "${service.url}/large?mb=${mb}&sized=${sized}" }`,
      ]),
    ),
  };
  const files = Object.entries(programs).map(([name, source]) => [`programs/${name}/main.weft`, source]);
  const app = await startOnDisk({ files: Object.fromEntries(files) });
  const workerd = workerdOf(app.pid());
  const rows: Record<string, { ms: number; "peak MB added"?: number }> = {};

  async function measure<T>(what: string, work: () => Promise<T>, times = 1): Promise<T> {
    const before = residentMb(workerd);
    let peak = before;
    const watch = times === 1 && setInterval(() => (peak = Math.max(peak, residentMb(workerd))), 100);
    const startedAt = performance.now();
    const result = await work().finally(() => watch && clearInterval(watch));
    const ms = Number(((performance.now() - startedAt) / times).toFixed(2));
    rows[what] = watch ? { ms, "peak MB added": Math.round(peak - before) } : { ms };
    return result;
  }
  async function run(program: string): Promise<{ nodes: { n: { outputs: { file: { $file: string } } } } }> {
    const view = await (await app.api("/runs", { json: { program, wait: true } })).json();
    if (view.status !== "completed") throw new Error(JSON.stringify(view).slice(0, 1000));
    return view;
  }

  try {
    for (const [program, what] of Object.entries({
      plain: "a request",
      signed: "a signed request",
      small: "storing a small file",
    })) {
      const fields = { baseUrl: service.url, value: "Bearer bench-key" };
      await app.api("/connections", { json: { service: "http", fields, pick: { program, node: "api" } } });
      await run(program);
      await measure(what, () => run(program), REPEATS);
    }
    for (const { name, mb, sized } of downloads) {
      const { nodes } = await measure(`storing ${mb} MB of ${sized ? "known" : "unknown"} length`, () => run(name));
      const { url, sizeBytes } = await (await app.api(`/file?key=${nodes.n.outputs.file.$file}`)).json();
      if (sizeBytes !== mb * MB.length) throw new Error(`${sizeBytes} bytes of ${mb} MB were stored.`);
      if (sized)
        await measure(`downloading ${mb} MB`, async () => (await fetch(url)).body?.pipeTo(new WritableStream()));
    }
    console.table(rows);
  } finally {
    await app.stop();
    service.stop();
  }
}

if (import.meta.main) await benchFiles();
