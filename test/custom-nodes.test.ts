import { spawnSync } from "node:child_process";
import { globSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createTestHarness } from "wrangler";
import { createClient } from "../protocol/client.ts";
import { REPO, scratchProject, startRuntime, weft, writeFiles } from "./runtime.ts";

const requests = [];
let connections = 0;
const service = createServer((request, response) => {
  requests.push(`${request.method} ${request.url} ${request.headers.authorization ?? ""}`.trim());
  response.setHeader("content-type", "application/json").end('{"price": 4}');
}).on("connection", () => connections++);
await new Promise((resolve) => service.listen(0, "127.0.0.1", resolve));
const host = `127.0.0.1:${service.address().port}`;

const FIXTURE = join(REPO, "test/fixtures/custom-nodes");
const fixture = Object.fromEntries(
  globSync("**/*.{ts,weft}", { cwd: FIXTURE }).map((path) => [path, readFileSync(join(FIXTURE, path), "utf8")]),
);
/** A CommonJS package that requires a built-in module and uses the global `fetch`. */
const LIBRARY = {
  "node_modules/shop-client/package.json": '{"name": "shop-client", "main": "index.js"}',
  "node_modules/shop-client/index.js": `
    const { basename } = require("path");
    exports.price = async (url) => ({ ...(await (await globalThis.fetch(new Request(url))).json()), item: basename(new URL(url).pathname) });`,
};
const app = await startRuntime({
  env: { SHOP_URL: `http://${host}`, SHOP_KEY: "shop-key-31337", WEFT_SHOP_BASE_URL: `http://${host}` },
  files: { ...fixture, ...LIBRARY, "weft.toml": `[network]\nallow = ["${host}"]` },
});
afterAll(() => Promise.all([app.stop(), service.close()]));
const api = createClient(app.url, app.token);
const start = (program, more) => api("POST /runs", { body: { program, wait: true, ...more } });

function project(files) {
  const dir = scratchProject(files);
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return { dir, weft: (...args) => weft([...args, "-C", dir]) };
}

test("a new node passes its own test in a folder with no node_modules, and wrangler ships it", async () => {
  const main =
    'in = Route -> (text: String) { path: "count" }\nout = Reply { body: WordCount { text: in.text }.words }';
  const config = readFileSync(join(REPO, "wrangler.toml"), "utf8").replace(/^watch_dir.*/m, "");
  const { dir, weft } = project({
    "main.weft": main.replaceAll("in.", "call.").replace("in =", "call ="),
    "wrangler.toml": config,
  });
  expect((await weft("new", "node", "word-count", "--json")).json.type).toBe("WordCount");
  expect((await weft("new", "node", "WordCount")).err).toContain("nodes/word-count already exists");
  expect(await weft("test-node", "WordCount")).toMatchObject({
    code: 0,
    out: expect.stringContaining("1 test passed"),
  });

  symlinkSync(join(REPO, "bin"), join(dir, "bin"));
  vi.stubEnv("CLOUDFLARE_CF_FETCH_ENABLED", "false");
  vi.stubEnv("WRANGLER_SEND_METRICS", "false");
  const secrets = { WEFT_SECRET: "0Zr1cQ8vN4kLx7TbW2mYh5JfE9sAd3Gu6pKo" };
  expect((await weft("build")).code).toBe(0);
  writeFiles(dir, { "wrangler.toml": config.replace(/^\[build\]\n.*/m, "") });
  const harness = createTestHarness({ root: dir, workers: [{ configPath: "wrangler.toml", secrets }] });
  onTestFinished(() => harness.close());
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: '{"text": "a b c"}' };
  expect(await (await fetch(new URL("/count", (await harness.listen()).url), init)).json()).toBe(3);
});

test("a node uses an npm package, and its edit is live with no restart, in the version, and ends reuse", async () => {
  const first = await start("price");
  expect(first.nodes.quote.outputs).toEqual({ total: 8, item: "tea" });
  const source = fixture["nodes/price/tax.ts"];
  const { version } = await api("GET /programs/{name}", { params: { name: "tour" } });
  await app.update({ "nodes/price/tax.ts": source.replace("2", "3") });
  const next = await start("price", { seed: true });
  expect(next).toMatchObject({
    seed: { reused: ["item"], reasons: { quote: "the code of Price changed" } },
    nodes: { quote: { outputs: { total: 12 } } },
  });
  expect(next.version).not.toBe(first.version);
  expect((await api("GET /programs/{name}", { params: { name: "tour" } })).version).toBe(version);
  await app.update({ "nodes/price/tax.ts": source });
});

test("a failed run resumes on the mended code", async () => {
  const source = fixture["nodes/price/tax.ts"];
  await app.update({ "nodes/price/tax.ts": source.replace("price * 2", "price * missing") });
  const { id, error } = await start("price");
  expect(error).toBe("quote: missing is not defined");
  await app.update({ "nodes/price/tax.ts": source });
  expect(await api("POST /runs/{id}/resume", { params: { id }, body: { wait: true } })).toMatchObject({
    status: "completed",
  });
});

test("declarations reach the browser with their rules, and without their bodies or libraries", async () => {
  const script = await (await app.api("/nodes/custom.js")).text();
  const nodes = (await import(`data:text/javascript;base64,${Buffer.from(script).toString("base64")}`)).default;
  expect(nodes.find(({ name }) => name === "Price")).toMatchObject({
    inputs: { item: {} },
    check: expect.any(Function),
  });
  expect(script).not.toMatch(/basename|SHOP_KEY|\bimport\b/);
  expect((await api("GET /nodes/custom")).nodes.map(({ name }) => name)).toEqual(nodes.map(({ name }) => name));
});

test("every member of ctx works in a custom node", async () => {
  const team = await api("POST /teams", { body: { name: "Shop" } });
  await api("POST /boards", { body: { name: "Shop", team: team.id } });
  const { connection } = await api("POST /connections", { body: { service: "shop", fields: { key: "till-9000" } } });
  await api("PUT /connection-picks", { body: { program: "tour", node: "tour", connection: connection.id } });
  const { id } = await start("tour", { fire: { node: "bell", event: { ring: 2 } } });
  const { tasks } = await api("GET /tasks", { query: { run: id } });
  await api("POST /tasks/{id}/answer", { params: { id: tasks[0].id }, body: { answers: { name: "Ada" } } });
  const { nodes, error } = await api("GET /runs/{id}", { params: { id }, query: { wait: 30 } });
  expect(error).toBeUndefined();
  const seen = nodes.tour.outputs.seen;
  expect(seen).toMatchObject({
    runId: id,
    nodeId: "tour",
    frames: [],
    idempotencyKey: expect.stringMatching(/^[\da-f]{32}$/),
    node: "Tour",
    added: { extra: 2 },
    signal: false,
    caller: "bell",
    now: expect.closeTo(Date.now(), -5),
    inputType: "Number",
    outputType: "JsonDict",
    isWired: [true, false],
    isWritten: [true, false],
    wait: "Ada",
    fetch: 4,
    env: [`http://${host}`, null],
    picked: "shop",
    open: 4,
    storage: "hello",
    workersAi: false,
    secret: "object",
    reveal: 11,
    conceal: "[secret]",
    boards: "Restock",
    callbacks: true,
    workspace: "reached",
  });
  expect(nodes.bell.outputs.ring).toBe(2);
  expect(nodes.tour.outputs.early).toBe(seen.step);
  expect(nodes.listen.outputs).toEqual({ heard: ["hi"], items: [0, 1, 2] });
  expect(nodes.quiet).toMatchObject({ status: "skipped", reason: "Nothing to do." });
  expect(requests).toContain("GET /stock Bearer till-9000");
  await expect.poll(() => requests).toContain("DELETE /job");
  const { events } = await api("GET /runs/{id}/events", {
    params: { id },
    query: { kind: "log,cost,run_tagged,port_closed" },
  });
  expect(events.map(({ data }) => data)).toEqual(
    expect.arrayContaining([
      { level: "warn", message: "Touring." },
      { service: "shop", usage: null, usd: 0.5 },
      { tags: ["toured"] },
      { port: "unused" },
    ]),
  );

  // A new member of `ctx` belongs in the fixture's Tour node, and in what is expected above.
  const declared = /interface NodeContext[^{]*\{([\s\S]*?)\n\}/.exec(
    readFileSync(join(REPO, "catalog/context.ts"), "utf8"),
  )[1];
  const used = Object.values(fixture).join();
  const members = [...declared.matchAll(/^ {2}(?:readonly )?(\w+)[(<:]/gm)].map(([, name]) => name);
  expect(members.length).toBeGreaterThan(30);
  expect(members.filter((name) => !used.includes(`ctx.${name}`))).toEqual([]);
  expect((await app.weft("freeze", "tour", id)).code).toBe(0);
});

test("weft test replays custom nodes from their tapes and runs their tests, with no key, request or socket", async () => {
  await app.weft("freeze", "tea", (await start("price")).id);
  expect(readFileSync(join(app.dir, "programs/price/examples/tea.json"), "utf8")).not.toContain("31337");
  const probe = `import { defineTests } from "weft-edge"; import { connect } from "cloudflare:sockets";
    export default defineTests({ basic: {
      async socket() { const socket = connect("${host}"); await socket.opened; await socket.writable.getWriter().write(new Uint8Array(9)); await socket.readable.getReader().read(); },
      async fetch() { throw new Error(await (await fetch("http://${host}/")).text()); },
    } });`;
  await app.update({
    "nodes/price/tax.ts": "export const withTax = (price: number): number => price + price;",
    "nodes/tour/node.ts": fixture["nodes/tour/node.ts"].replace("Restock", "Reorder"),
    "nodes/quiet/tests.ts": probe,
  });
  const before = connections;
  const { json } = await weft(["test", "--json", "-C", app.dir]);
  expect(json.examples).toMatchObject([
    { name: "tea", ok: true, unsteady: [] },
    {
      name: "tour",
      differences: expect.arrayContaining([
        expect.objectContaining({
          kind: "request",
          after: expect.objectContaining({ url: "weft://boards/create", body: ["shop/shop", { title: "Reorder" }] }),
        }),
      ]),
    },
  ]);
  expect(json.nodes.filter(({ ok }) => !ok)).toMatchObject([
    {
      name: "fails on a request that nothing answers",
      error: expect.stringContaining("No reply is scripted for GET https://shop.test/cake"),
    },
    { name: "socket" },
    { name: "fetch", error: `A test cannot reach ${host}.` },
  ]);
  expect(json.nodes.length).toBeGreaterThan(8);
  expect(connections).toBe(before);
  expect(json.examples[1].differences.filter(({ kind }) => kind === "status")).toEqual([]);
  const [board] = (await api("GET /boards")).boards;
  expect((await api("GET /boards/{id}", { params: { id: board.id } })).cards).toHaveLength(1);
});

test("a run is refused without its connection, and another pick or a lost file ends reuse", async () => {
  const sdk = 'import { defineAccess, defineNode, t } from "weft-edge";\nexport default';
  await app.update({
    "nodes/till/node.ts": `${sdk} defineAccess("Till", { name: "till", title: "Till", acquisition: [{ kind: "static", fields: [{ name: "key", label: "Key" }] }] });`,
    "nodes/memo/node.ts": `${sdk} defineNode({ name: "Memo", doc: "", effect: "repeatable", outputs: { file: t.file }, run: async (_, ctx) => ({ file: await ctx.storage().put("x", { filename: "x.txt" }) }) });`,
    "programs/till/main.weft": "till = Till {}\nmemo = Memo {}",
  });
  const pick = async (key) => {
    const { connection } = await api("POST /connections", { body: { service: "till", fields: { key }, label: key } });
    await api("PUT /connection-picks", { body: { program: "till", node: "till", connection: connection.id } });
  };
  await expect(start("till")).rejects.toThrow('"till": No Till connection is picked. Run `weft connect');
  await pick("first-key");
  const { nodes } = await start("till");
  expect((await start("till", { seed: true })).seed.reused).toEqual(["till", "memo"]);
  await pick("second-key");
  expect((await app.weft("files", "rm", nodes.memo.outputs.file.$file, "--yes")).code).toBe(0);
  expect((await start("till", { seed: true })).seed.reasons).toEqual({
    till: "another connection is picked",
    memo: 'its file "x.txt" has expired',
  });
});

test("live tests run only when confirmed", async () => {
  expect((await app.weft("test-node", "--tier", "live")).err).toContain("Pass --yes");
  expect((await app.weft("test-node", "price", "--tier", "live", "--yes", "--json")).json).toMatchObject({
    ok: true,
    nodes: [{ tier: "live" }],
  });
  expect(requests.at(-1)).toBe("GET /coffee?key=shop-key-31337");
});

test("a faulty node is a diagnostic at its file, and mending it is noticed", async () => {
  const node = (spec) =>
    `import { defineNode, t } from "weft-edge";\nexport default defineNode({ doc: "", run() {}, ${spec} });`;
  const faults = [
    ['import "left-pad";\nexport default 1;', "npm install left-pad"],
    ["export default {\n  name: ;", "node.ts:2:9"],
    ["export const node = 1;", "no default export"],
    [node('name: "Text", effect: "pure"'), "already a standard node type"],
    [node('name: "Mine"'), "no valid `effect`"],
    [node('name: "Mine", effect: "pure", inputs: { n: Number }'), 'The port "n" of Mine has no type'],
  ];
  for (const [source, message] of faults) {
    await app.update({ "nodes/mine/node.ts": source });
    await expect.poll(app.log).toContain(message);
  }
  await app.update({ "nodes/mine/node.ts": node('name: "Mine", effect: "pure"') });
  expect((await app.weft("describe-nodes", "--node", "mine", "--compact")).out).toBe("Mine() -> ()\n");
});

test("the package's types check a project's node", () => {
  const { dir } = project({
    "node_modules/weft-edge/package.json": readFileSync(join(REPO, "package.json")),
    "tsconfig.json":
      '{"compilerOptions": {"strict": true, "noEmit": true, "skipLibCheck": true, "module": "preserve", "target": "esnext"}}',
    "node.ts": `import { defineNode, t } from "weft-edge";
      export default defineNode({ name: "N", doc: "", effect: "pure", inputs: { n: t.number }, outputs: { out: t.string },
        async run({ n }, ctx) { await ctx.storage().put("x"); return { out: n.toUpperCase() }; } });`,
  });
  const tsc = (...args) =>
    spawnSync(process.execPath, [join(REPO, "bin/tool"), "tsc", ...args], { cwd: dir, encoding: "utf8" }).stdout;
  expect(
    tsc(
      "-p",
      join(REPO, "scripts/tsconfig.sdk.json"),
      "--noCheck",
      "--outDir",
      join(dir, "node_modules/weft-edge/dist/types"),
    ),
  ).toBe("");
  expect(tsc().trim().split("\n")).toEqual([
    expect.stringContaining("Property 'toUpperCase' does not exist on type 'number'"),
  ]);
});
