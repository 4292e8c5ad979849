// Cloudflare gives an isolate 128 MB and workerd does not, so V8 is told to collect fully each time and say what is left.
import { afterAll, expect, test } from "vitest";
import { startRuntime } from "./runtime.ts";

const MOST_MB = 128;
const PYTHON_HEAP_MB = 80;
const FLAGS = "--gc-global --trace-gc --trace-gc-verbose --single-threaded-gc --max-semi-space-size=8";
const COLLECTED = /:(0x\w+)\] All spaces, +used: +(\d+).*?reported: +(\d+).*?store memory: +(\d+)/gs;
/** V8 goes on counting the first size of a WebAssembly memory that has grown. This is QuickJS's. */
const COUNTED_TWICE_MB = 16;

const route = (path, type, node) => `
  ${path} = Route -> (given: ${type}) { path: "${path}", method: "POST" }
  ${path}Work = ${node.replace("{", `{ given: ${path}.given,`)}
  ${path}Reply = Reply { body: ${path}Work.out }`;

const app = await startRuntime({
  env: { MINIFLARE_WORKERD_V8_FLAGS: FLAGS },
  files: {
    "main.weft": [
      route("hold", "Json", "JsonObject { }").replace("body: holdWork.out", "body: 0, _should_flow: holdWork.object"),
      route(
        "shout",
        "String",
        'ExecJs -> (out: Number, loud: String) { code: "return { out: given.length, loud: given.toUpperCase() }" }',
      ),
      route("count", "List[JsonDict]", 'ExecJs -> (out: Number) { code: "return { out: given.length }" }'),
      route("python", "Json", `ExecPython -> (out: Number) { code: "return {'out': len(given)}" }`),
    ].join("\n"),
  },
});
afterAll(() => app.stop());

/** One curly quote makes V8 hold each character in two bytes. */
const text = (mb) => "She said “hello”, and the order went out at nine.\n".repeat((mb * 1e6) / 55);
const records = (mb) =>
  Array.from({ length: (mb * 1e6) / 77 }, (_, id) => ({
    id,
    email: `c${id}@example.com`,
    total: id / 4,
    tags: ["new", "eu"],
  }));

/** Sends a value and reads its run back. Gives in MB what each collection meanwhile has left. */
async function send(path, given, times = 1) {
  const from = app.log().length;
  const body = JSON.stringify({ given });
  let response!: Response;
  for (let sent = 0; sent < times; sent++) response = await fetch(`${app.url}/${path}`, { method: "POST", body });
  expect(await (await app.api(`/runs/${response.headers.get("weft-run-id")}?wait=30`)).json()).toMatchObject({
    status: "completed",
  });
  return Array.from(app.log().slice(from).matchAll(COLLECTED), ([, isolate, ...kb]) => {
    const [heap, external, buffers] = kb.map((each) => Number(each) / 1024);
    return { isolate, heap, buffers, wasm: Math.max(0, external - buffers) };
  });
}

const peakOf = (left) =>
  Math.max(...left.map(({ heap, buffers, wasm }) => heap + buffers + (wasm > 32 ? wasm - COUNTED_TWICE_MB : wasm)));

test.each([
  ["a text of 16 MB", "hold", () => text(16), 1],
  ["six runs in a row, each with 10 MB of records", "hold", () => records(10), 6],
  ["a text of 10 MB into a script and out", "shout", () => text(10), 1],
  ["10 MB of records into a script", "count", () => records(10), 1],
])("the Worker has room for %s", async (_, path, make, times) => {
  const peak = peakOf(await send(path, make(), times));
  expect(peak).toBeGreaterThan(20);
  expect(peak).toBeLessThan(MOST_MB);
});

test("Python takes 10 MB of records, and its isolate then has room for them and for the largest heap", async () => {
  const others = new Set(Array.from(app.log().matchAll(COLLECTED), ([, isolate]) => isolate));
  await send("python", []);
  const left = await send("python", records(10), 2);
  const own = left.filter(({ isolate }) => !others.has(isolate)).at(-1);
  expect(own.heap + own.buffers + 10 + PYTHON_HEAP_MB).toBeLessThan(MOST_MB);
});
