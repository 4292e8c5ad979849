import { POSTGRES_BIN, startPostgres } from "../test/postgres-server.ts";
import { startOnDisk } from "./runtime.ts";

const ROUNDS = 5;

const loop = (count: number, parallel: boolean): string => `db = PostgresAccess
each = Loop(n: List[Number], db: Access) {
  over: ["n"]
  parallel: ${parallel}
  q = PostgresExecuteQuery { account: self.db, query: "SELECT $n", n: self.n }
}
each.n = ${JSON.stringify([...Array(count).keys()])}
each.db = db.access`;

const CASES = {
  one: loop(1, false),
  "200-in-turn": loop(200, false),
  "200-at-once": loop(200, true),
  "2000-at-once": loop(2000, true),
};

/** Whole runs of queries against a server on loopback, each with its own connections. */
export async function postgres(): Promise<void> {
  if (!POSTGRES_BIN) return console.log("Postgres is not installed.");
  const server = await startPostgres();
  const files = Object.entries(CASES).map(([name, source]) => [`programs/q-${name}/main.weft`, source]);
  const app = await startOnDisk({ files: Object.fromEntries(files) });
  try {
    const table: Record<string, { "median ms": number }> = {};
    for (const name of Object.keys(CASES)) {
      const program = `q-${name}`;
      await app.api("/connections", {
        json: { service: "postgres", fields: server.fields, pick: { program, node: "db" } },
      });
      const times: number[] = [];
      while (times.length < ROUNDS) {
        const began = performance.now();
        const { status, error } = await (await app.api("/runs", { json: { program, wait: true } })).json();
        if (status !== "completed") throw new Error(error);
        times.push(performance.now() - began);
      }
      table[name] = { "median ms": Math.round(times.sort((a, b) => a - b)[ROUNDS >> 1] as number) };
    }
    console.table(table);
  } finally {
    await app.stop();
    await server.stop();
  }
}

if (import.meta.main) await postgres();
