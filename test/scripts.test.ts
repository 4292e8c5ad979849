import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime } from "./runtime.ts";

/** Each must give in a script what it gives in Node. `base` is the address of a server that echoes requests. */
const LENT = {
  url: `const u = new URL("../b?x=1&x=2#h", "https://me@EXAMPLE.com:443/a/c/"); const q = u.searchParams;
    q.append("é", "a b&c"); q.set("x", "3"); const first = u.href; u.search = "z=9&a=1"; q.sort(); u.pathname = "/ü";
    return [first, \`\${u}\`, u.origin, u.username, [...q], q.size, q.has("z", "8"), URL.canParse("no"), JSON.stringify(u),
      \`\${new URLSearchParams({ a: 1, b: "+" })}\`, Object.fromEntries(new URLSearchParams("?a=%20&b"))]`,
  text: `const bytes = new TextEncoder().encode("añ€😀"); const fails = (f) => { try { f() } catch (e) { return e.name } };
    return [[...bytes], new TextDecoder().decode(bytes.subarray(1)), new TextDecoder("utf-16le").decode(Uint8Array.of(172, 32)),
      btoa("\\xff\\0a"), atob("/wBh"), fails(() => atob("*")), fails(() => btoa("€")),
      fails(() => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(255)))]`,
  clone: `const a = { d: new Date(5), m: new Map([[1, new Set([2])]]), r: /x/g, b: Uint8Array.of(1) }; a.me = a;
    const b = structuredClone(a); a.m.clear(); a.b[0] = 2;
    return [b !== a, b.me === b, +b.d, [...b.m.get(1)], \`\${b.r}\`, b.b[0]]`,
  crypto: `const { subtle } = crypto; const data = new TextEncoder().encode("abc"); const list = (b) => [...new Uint8Array(b)];
    const key = await subtle.importKey("raw", data, { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);
    const mac = await subtle.sign("HMAC", key, data);
    return [list(await subtle.digest("SHA-1", data)), list(mac), await subtle.verify("HMAC", key, mac, data),
      await subtle.verify("HMAC", key, data, data), crypto.randomUUID().length, crypto.randomUUID() === crypto.randomUUID(),
      crypto.getRandomValues(new Uint32Array(8)).some((n) => n > 255)]`,
  intl: `const when = new Date(1e12); const zone = { timeZone: "Asia/Tokyo" };
    return [(1234.5).toLocaleString("de-DE"), (10n ** 20n).toLocaleString("en-IN"), when.toLocaleDateString("fr-FR", zone),
      [1, 2.5].map(Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }).format),
      new Intl.DateTimeFormat("en-GB", { ...zone, month: "long" }).formatToParts(when),
      ["z", "ä", "a10", "a9"].sort((a, b) => a.localeCompare(b, "de", { numeric: true })), "i".toLocaleUpperCase("tr"),
      new Intl.ListFormat("en").format(new Set(["a", "b", "c"])), new Intl.RelativeTimeFormat("en").format(-1, "day"),
      new Intl.PluralRules("en").select(1), [...new Intl.Segmenter().segment("👍🏽a")].map((part) => part.segment)]`,
  timers: `const seen = []; clearTimeout(setTimeout(() => seen.push("no"))); queueMicrotask(() => seen.push("micro"));
    await new Promise((done) => { const id = setInterval((x) => { if (seen.push(x) > 3) done(clearInterval(id)) }, 1, "tick") });
    return seen`,
  made: `const made = Response.json({ a: 1 }, { status: 201 });
    return [made.status, [...made.headers], await made.json(), AbortSignal.abort().reason.name]`,
  fetch: `const headers = new Headers({ "X-One": "1" }); headers.append("x-one", "2");
    const a = await fetch(new URL("/a", base), { method: "POST", headers, body: "é" }); const copy = a.clone();
    const b = await fetch(base + "/moved", { method: "PUT", body: Uint8Array.of(0, 255) });
    const slow = await fetch(base + "/never", { signal: AbortSignal.timeout(50) }).catch((error) => error.name);
    return [a.status, a.ok, a.headers.get("Content-Type"), a.headers.getSetCookie(), await a.json(), await copy.text(),
      a.bodyUsed, await a.text().catch((error) => error.name), [...await b.bytes()], slow]`,
};

const script = (name, code, more = "") => `${name} = ExecJs -> (o: Json) { ${more} code: ${JSON.stringify(code)} }\n`;

const server = createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = (await buffer(request)).toString("hex");
  counts.set(url, (counts.get(url) ?? 0) + 1);
  if (url === "/never") return;
  if (url === "/moved") return response.writeHead(307, { location: "/b" }).end();
  response.writeHead(201, { "content-type": "application/json", "set-cookie": ["a=1", "b=2"] });
  response.end(JSON.stringify({ method, url, body, one: headers["x-one"], type: headers["content-type"] }));
});
const counts = new Map();
let base: string;
let app: Awaited<ReturnType<typeof startRuntime>>;

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  base = `http://127.0.0.1:${server.address().port}`;
  const given = `base: "${base}"`;
  const programs = {
    lent: Object.entries(LENT).map(([name, code]) =>
      script(name, `return { o: await (async () => { ${code} })() }`, given),
    ),
    quick: [script("s", "return { o: [Math.random(), new Date(0).toLocaleString(), (1e4).toLocaleString()] }")],
    endless: [script("s", "await fetch(base + '/endless'); console.log('in'); for (;;);", `${given} _timeout: 600`)],
    broken: [
      script("slow", "for (;;);", "_timeout: 0.3"),
      script("deep", "const f = () => f() + 1; f()"),
      script("greedy", "const all = []; for (;;) all.push(new Array(1e5).fill(0))"),
    ],
    long: ["a", "b", "c"].map((name) =>
      script(
        name,
        `const spin = () => { for (const end = Date.now() + 120; Date.now() < end; ); };
         console.log("once"); const sent = fetch(base + "/${name}-long"); spin(); await sent; spin();
         const depth = (n) => n && 1 + depth(n - 1); return { o: depth(1000) }`,
        given,
      ),
    ),
    large: [
      `a = ExecJs -> (text: String) { code: "return { text: 'x'.repeat(2 ** 20 - 1) + '😀' + 'y'.repeat(9e6) }" }
       b = ExecJs -> (text: String) { text: a.text  code: "return { text }" }\n`,
      script("s", "return { o: [text.length, text.indexOf('😀')] }", "text: b.text"),
    ],
  };
  const files = Object.entries(programs).map(([name, lines]) => [`programs/${name}/main.weft`, lines.join("")]);
  app = await startRuntime({
    files: { ...Object.fromEntries(files), "weft.toml": '[network]\nallow = ["127.0.0.1"]' },
  });
});

afterAll(async () => {
  await app?.stop();
  server.closeAllConnections();
  server.close();
});

const start = async (program, wait = true) => (await app.api("/runs", { json: { program, wait } })).json();
const read = async (path) => (await app.api(path)).json();
const logsOf = async ({ id }) => (await read(`/runs/${id}/events`)).events.filter(({ kind }) => kind === "log");

test("what scripts are lent behaves as it does in Node", async () => {
  const { nodes } = await start("lent");
  const AsyncFunction = (async () => {}).constructor;
  for (const [name, code] of Object.entries(LENT)) {
    expect.soft(nodes[name].error ?? nodes[name].outputs.o, name).toEqual(await AsyncFunction("base", code)(base));
  }
});

test("runs share defaults but not random numbers", async () => {
  const [a, b] = [(await start("quick")).nodes.s.outputs.o, (await start("quick")).nodes.s.outputs.o];
  expect(a[0]).not.toBe(b[0]);
  expect(a.slice(1)).toEqual([expect.stringMatching(/^1\/1\/1970, 12:00:00\sAM$/), "10,000"]);
});

test("other runs go on while a script spins, and its run can be cancelled", async () => {
  const run = await start("endless", false);
  await expect.poll(() => logsOf(run)).toHaveLength(1);
  expect((await start("quick")).status).toBe("completed");
  expect((await read(`/runs/${run.id}`)).status).toBe("running");
  await app.weft("stop", run.id);
  expect((await read(`/runs/${run.id}`)).status).toBe("cancelled");
});

test("long computations that are taken again repeat no request or log line", async () => {
  const run = await start("long");
  expect(Object.values(run.nodes).map((node) => node.error ?? node.outputs.o)).toEqual([1000, 1000, 1000]);
  expect(["a", "b", "c"].map((name) => counts.get(`/${name}-long`))).toEqual([1, 1, 1]);
  expect(await logsOf(run)).toHaveLength(3);
});

test("a script past a limit fails its node and no other", async () => {
  const { slow, deep, greedy } = (await start("broken")).nodes;
  expect(slow.error).toMatch(/too long|timed out/);
  expect(deep.error).toContain("overflow");
  expect(greedy.error).toContain("out of memory");
  expect((await start("quick")).status).toBe("completed");
});

test("a 10 MB text goes in and out", async () => {
  expect((await start("large")).nodes.s.outputs.o).toEqual([2 ** 20 + 1 + 9e6, 2 ** 20 - 1]);
});
