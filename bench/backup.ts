import { randomBytes } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Runtime } from "../test/runtime.ts";
import { startOnDisk } from "./runtime.ts";

const FILE_BYTES = 100_000_000;

async function timed(app: Runtime, ...args: string[]): Promise<number> {
  const began = performance.now();
  const { code, err } = await app.weft(...args);
  if (code !== 0) throw new Error(err);
  return Math.round(performance.now() - began);
}

/** Times the commands on deployments of parked runs, and on one with a large file, under `weft dev`. */
export async function benchBackup(sizes = [200, 2000]): Promise<Record<string, Record<string, number>>> {
  const server = createServer((_, response) => response.end(randomBytes(FILE_BYTES)));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const files = {
    "programs/ask/main.weft": 'ask = HumanQuery { fields: [{ "kind": "approve_reject", "key": "go" }] }',
    "programs/file/main.weft": `got = FetchToStorage { url: "http://127.0.0.1:${(server.address() as AddressInfo).port}/" }`,
  };
  const cases = [
    ...sizes.map((runs) => [`${runs} parked runs`, "ask", runs] as const),
    ["a file of 100 MB", "file", 1] as const,
  ];
  const figures: Record<string, Record<string, number>> = {};
  for (const [name, program, runs] of cases) {
    const app = await startOnDisk({ files });
    try {
      let left = runs;
      const start = async (): Promise<void> => {
        while (left-- > 0) {
          const { status, error } = await (await app.api("/runs", { json: { program, wait: true } })).json();
          if (status !== (program === "ask" ? "waiting" : "completed")) throw new Error(error);
        }
      };
      await Promise.all(Array.from({ length: 16 }, start));
      const archive = join(app.dir, "backup.weft.gz");
      figures[name] = {
        "backup ms": await timed(app, "backup", archive),
        "reseal ms": await timed(app, "reseal"),
        "restore --replace ms": await timed(app, "restore", archive, "--replace", "--yes"),
        "unpause ms": await timed(app, "unpause"),
      };
    } finally {
      await app.stop();
    }
  }
  server.close();
  return figures;
}

if (import.meta.main) console.table(await benchBackup());
