import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { startOnDisk } from "./runtime.ts";
import { medianTime } from "./timing.ts";

const PROGRAMS = {
  json: 'in = Route -> (body: Json) { path: "json"  callsPerMinutePerCaller: 0 }\nout = Reply { body: in.fired }',
  text: 'in = Route -> (body: String) { path: "text"  dataType: "text" }\nout = Reply { body: in.fired }',
  bytes: 'in = Route -> (body: File) { path: "bytes"  dataType: "bytes" }\nout = Reply { body: in.fired }',
  hook: 'in = Route { path: "hook"  callsPerMinutePerCaller: 0 }',
  echo: `in = Socket -> (inbound: Generator[Json]) { path: "echo" }
    each = Loop(said: Generator[Json]) -> () { over: ["said"]  out = Reply { body: self.said } }
    each.said = in.inbound`,
};

/** Times large bodies, a socket's round trips and the held queue, under `weft dev`. */
export async function benchTriggers(): Promise<Record<string, number>> {
  const files = Object.entries(PROGRAMS).map(([name, source]) => [`programs/${name}/main.weft`, source]);
  const app = await startOnDisk({ files: Object.fromEntries(files) });
  const post = async (path: string, body: Uint8Array): Promise<void> => {
    const response = await fetch(`${app.url}/${path}`, {
      method: "POST",
      body,
      headers: { "content-type": "application/json" },
    });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
  };
  const figures: Record<string, number> = {};
  try {
    const small = Buffer.from("{}");
    figures["small request"] = await medianTime(200, () => post("json", small));
    for (const mb of [1, 10]) {
      const rows = Array.from({ length: mb * 11_500 }, (_, id) => ({
        id,
        name: `Customer ${id}`,
        email: `c${id}@example.com`,
        tags: ["a", "b"],
      }));
      const [records, text] = [{ rows }, { text: "lorem ipsum ".repeat(mb * 85_000) }].map((body) =>
        Buffer.from(JSON.stringify(body)),
      ) as [Buffer, Buffer];
      figures[`${mb} MB of records`] = await medianTime(5, () => post("json", records));
      figures[`${mb} MB in one JSON string`] = await medianTime(5, () => post("json", text));
      figures[`${mb} MB as text`] = await medianTime(5, () => post("text", text));
      figures[`${mb} MB as bytes`] = await medianTime(5, () => post("bytes", text));
    }

    const socket = new WebSocket(`${app.url.replace("http", "ws")}/echo`);
    await once(socket, "open");
    const echo = (): Promise<unknown> => Promise.all([once(socket, "message"), socket.send('"ping"')]);
    figures["socket round trip, first 100"] = await medianTime(100, echo);
    await medianTime(800, echo);
    figures["socket round trip, after 900"] = await medianTime(100, echo);
    socket.close();

    await app.api("/triggers/deactivate", { json: { program: "hook" } });
    figures["holding a webhook"] = await medianTime(300, () => post("hook", small));
    const held = async (): Promise<number> =>
      ((await (await app.api("/triggers?program=hook")).json()) as { triggers: [{ held: number }] }).triggers[0].held;
    const draining = await medianTime(1, async () => {
      await app.api("/triggers/activate", { json: { program: "hook" } });
      while (await held()) await sleep(20);
    });
    figures["starting a held event's run"] = draining / 300;
  } finally {
    await app.stop();
  }
  console.table(Object.entries(figures).map(([what, ms]) => ({ what, ms: Number(ms.toFixed(1)) })));
  return figures;
}

if (import.meta.main) await benchTriggers();
