import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Runtime, startRuntime } from "./runtime.ts";

/** A route that replies with one of its outputs. */
const echo = (name, settings, { outputs = "", port = "path", reply = "" } = {}) => `
  in = Route ${outputs && `-> (${outputs})`} { path: ${JSON.stringify(name)}, ${settings} }
  out = Reply { body: in.${port}, ${reply} }`;

/** A route that replies after a wait of as many seconds as the caller says. */
const slow = (name, settings) => `
  in = Route -> (seconds: Number) { path: "${name}", ${settings} }
  pause = Wait { seconds: in.seconds }
  out = Reply { body: pause.wokeAt }`;

const programs = () => ({
  card: `
    in = Route -> (id: Number, note: String, tags: List[String], owner: { name: String, age?: Number }) {
      path: "cards/{id}", method: "POST", maxInboundMb: 0.01
    }
    all = JsonObject { id: in.id, note?: in.note, tags?: in.tags, owner?: in.owner, query: in.query }
    out = Reply { body: all.object, status: 201 }`,
  fresh: echo("cards/new", 'method: "GET"'),
  page: echo("{section}/about/{name}", 'method: "GET"', { port: "params" }),
  whole: echo("whole", "", { outputs: "body: Json", port: "body" }),
  text: echo("text", 'dataType: "text"', { outputs: "said: String", port: "said" }),
  headers: echo("headers", "", { outputs: "set: Dict[String, String]", reply: "headers: in.set" }),
  seen: echo("seen", "", { port: "headers" }),
  store: 'in = Route -> (n: Number) { path: "store", dedupeHeader: "X-Delivery" }\nshow = Debug { data: in.n }',
  bye: 'in = Route -> (why: String) { path: "bye" }\nout = Close { reason: in.why }',
  hush: 'in = Route { path: "hush" }\nout = Close { _should_flow: in.fired }',
  ask: `
    in = Route { path: "ask" }
    person = HumanQuery { _should_flow: in.fired, fields: [{"kind": "text_input", "key": "word"}] }
    out = Reply { body: person.word }`,
  slow: slow("slow", ""),
  hasty: slow("hasty", "maxSessionSecs: 0.2"),
  clingy: slow("clingy", "outlivesCaller: false"),
  single: slow("single", "callsAtOnce: 1"),
  each: echo("each", "callsPerMinutePerCaller: 2"),
  total: echo("total", "callsPerMinute: 3"),
  unrecorded: echo("unrecorded", "recorded: false"),
  brief: echo("brief", 'keepRunsFor: "1s"'),
});

let app: Runtime;

beforeAll(async () => {
  const entries = Object.entries(programs()).map(([name, source]) => [`programs/${name}/main.weft`, source]);
  app = await startRuntime({ files: Object.fromEntries(entries) });
}, 60_000);

afterAll(() => app?.stop());

const send = (path, init) => fetch(`${app.url}/${path}`, { method: "POST", ...init });
const post = (path, json, headers = {}, more = {}) =>
  send(path, { body: JSON.stringify(json), headers: { "content-type": "application/json", ...headers }, ...more });
const runIdOf = (response) => response.headers.get("weft-run-id");
const answerOf = async (pending) => [(await pending).status, await (await pending).json()];
const statusOf = async (id) => (await (await app.api(`/runs/${id}`)).json()).status;
const eventually = (read) => expect.poll(read, { timeout: 15_000 });

/** A call that its caller can walk out of. Local workerd notices a reset at once, but a close only when it next writes. */
function openCall(path, json) {
  const call = request(`${app.url}/${path}`, { method: "POST", agent: false }).on("error", () => {});
  call.end(JSON.stringify(json));
  return { call, leave: () => call.socket.resetAndDestroy() };
}

/** The id of the one run of a program that has this status. */
async function runWith(program, status) {
  const find = async () =>
    (await (await app.api(`/runs?status=${status}`)).json()).runs.find((run) => run.program === program);
  await eventually(find).toBeDefined();
  return (await find()).id;
}

describe("a request", () => {
  test("fills outputs from its path and body, and gets the reply", async () => {
    const response = await post("cards/7?sort=a+b", { id: "ignored", note: "hi", other: 1 });
    expect(await answerOf(response)).toEqual([201, { id: 7, note: "hi", query: { sort: "a b" } }]);
    expect(await statusOf(runIdOf(response))).toBe("completed");
  });

  test("starts a run that a prefix of its id finds at once", async () => {
    expect(await statusOf(runIdOf(await post("cards/7", { note: "hi" })).slice(0, 8))).toBe("completed");
  });

  test("goes to the literal path before a capture, and never to a reserved one", async () => {
    expect(await answerOf(fetch(`${app.url}/cards/new/`))).toEqual([200, "cards/new/"]);
    expect(await answerOf(fetch(`${app.url}/a%2Fb/about/Zo%C3%AB`))).toEqual([200, { section: "a/b", name: "Zoë" }]);
    expect((await fetch(`${app.url}/cards/new`, { method: "HEAD" })).status).toBe(200);
    for (const path of ["%61pp/about/x", "_weft/about/x", "x/about/%E0", "cards//"]) {
      expect(runIdOf(await fetch(`${app.url}/${path}`))).toBeNull();
    }
  });

  test("gets 404 for no such path and 405 for another method", async () => {
    expect((await send("nowhere")).status).toBe(404);
    const response = await send("cards/new", { method: "PUT" });
    expect([response.status, response.headers.get("allow")]).toEqual([405, "GET, HEAD, POST"]);
  });

  test("may come from any origin", async () => {
    const headers = { "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
    const response = await send("cards/1", { method: "OPTIONS", headers });
    expect(response.status).toBe(204);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "access-control-allow-origin": "*",
      "access-control-allow-methods": "POST",
      "access-control-allow-headers": "authorization",
    });
  });

  test.each([
    ["cards/seven", "{}", "id should be Number"],
    ["cards/1", '{"owner": {"name": 5}}', "owner.name should be String, but is a number"],
    ["cards/1", '{"tags": ["a", null]}', "tags[1] should be String"],
    ["cards/1", "[]", "body should be a JSON object"],
    ["cards/1", '{"note": ', "not valid JSON"],
    ["whole", '{"a": {"$secret": "caller:cookie"}}', "body.a.$secret is a reserved key"],
    ["whole?$file=x", "{}", "query.$file is a reserved key"],
    ["whole", "[1e999]", "body[0] is too large a number"],
    ["whole", `${"[".repeat(129)}${"]".repeat(129)}`, "128 levels"],
  ])("to %s that misfits gets 400 and no run (%#)", async (path, body, error) => {
    const response = await send(path, { body });
    expect(await answerOf(response)).toEqual([400, { error: expect.stringContaining(error) }]);
    expect(runIdOf(response)).toBeNull();
  });

  test("keeps odd keys and the deepest nesting allowed", async () => {
    const body = `{"__proto__":{"a":1},"constructor":${"[".repeat(127)}${"]".repeat(127)}}`;
    expect(await (await send("whole", { body })).text()).toBe(body);
  });

  test("is the same when it is large, and begins with a byte order mark", async () => {
    const body = JSON.stringify({ rows: Array(20_000).fill({ name: "Zoë €" }) });
    expect(await (await send("whole", { body: `\uFEFF${body}` })).text()).toBe(body);
  });

  test("gets 413 past the size limit, with or without a declared length", async () => {
    const body = JSON.stringify({ note: "x".repeat(11_000) });
    expect((await send("cards/1", { body })).status).toBe(413);
    expect((await send("cards/1", { body: new Blob([body]).stream(), duplex: "half" })).status).toBe(413);
  });

  test.each([
    ["text that grows when escaped", "text", () => "\u0001".repeat(3_000_000)],
    ["numbers that grow when decoded", "whole", () => `[${"1e20,".repeat(800_000)}1]`],
    ["numbers that outgrow a call", "whole", () => `[${"0.5,".repeat(3_900_000)}1]`],
    ["too many lists", "whole", () => `[${"[],".repeat(1_250_000)}1]`],
    ["too many keys", "whole", () => `{${'"":0,'.repeat(1_250_000)}"":0}`],
  ])("gets 413 for %s", async (_, path, body) => {
    expect((await send(path, { body: body() })).status).toBe(413);
  });

  test("may hold any number of brackets in its strings", async () => {
    const body = JSON.stringify({ code: '\\"['.repeat(50_000) });
    expect(await (await send("whole", { body })).text()).toBe(body);
  });

  test("gives the same outputs as JSON, as a form, as multipart and as a payload field", async () => {
    const json = { note: "Zoë & co", tags: ["a"], owner: { name: "Ada", age: 36 } };
    const fields = [
      ["note", "Zoë & co"],
      ["tags", "a"],
      ["owner[name]", "Ada"],
      ["owner[age]", "36"],
    ];
    const multipart = new FormData();
    for (const field of fields) multipart.append(...field);
    multipart.append("unread", new File(["x"], "a.png"));
    for (const body of [
      new URLSearchParams(fields),
      multipart,
      new URLSearchParams({ payload: JSON.stringify(json) }),
    ]) {
      expect(await answerOf(send("cards/1", { body }))).toEqual([201, { id: 1, query: {}, ...json }]);
    }
  });

  test("to a text route is passed on as it is", async () => {
    const response = await send("text", { body: "<b>{ 1.0 }</b>\r\n" });
    expect(response.headers.get("content-type")).toBe("text/plain; charset=utf-8");
    expect(await response.text()).toBe("<b>{ 1.0 }</b>\r\n");
  });

  test("leaves its credentials out of the record", async () => {
    const credentials = {
      authorization: "Bearer hush-1",
      cookie: "s=hush-2",
      "x-api-key": "hush-3",
      "x-gitlab-token": "hush-4",
    };
    const response = await send("seen", { headers: { ...credentials, "X-Plain": "visible" } });
    expect(await response.json()).toMatchObject({ "x-plain": "visible" });
    const record = await (await app.api(`/runs/${runIdOf(response)}/events?full=true`)).text();
    expect(record).toContain("caller:authorization");
    expect(record).not.toContain("hush");
  });
});

describe("a response", () => {
  test("takes the program's headers, but stays sandboxed and framed", async () => {
    const set = {
      "Content-Type": "text/html",
      "Content-Security-Policy": "default-src *",
      "X-Content-Type-Options": "off",
      "Content-Length": "1",
      "Weft-Run-Id": "forged",
      "X-Name": "a€b",
    };
    const response = await post("headers", { set });
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "text/html",
      "content-security-policy": expect.stringMatching(/^sandbox (?!.*same-origin).*, default-src \*$/),
      "x-content-type-options": "nosniff",
      "weft-run-id": expect.stringMatching(/^[\da-f]{32}$/),
    });
    expect(await response.json()).toBe("headers");
  });

  test.each([{ a: "b\r\nSet-Cookie: x=1" }, { "a: b": "c" }])("fails the run rather than send %j", async (set) => {
    const response = await post("headers", { set });
    expect(await answerOf(response)).toEqual([500, { error: "Something went wrong", runId: runIdOf(response) }]);
    expect(await statusOf(runIdOf(response))).toBe("failed");
  });

  test("from Close is 204, or 200 with a reason", async () => {
    expect((await post("hush", {})).status).toBe(204);
    const response = await post("bye", { why: "done" });
    expect([response.status, await response.text()]).toEqual([200, "done"]);
  });

  test.each(["store", "ask"])("is 202 when there is no answer to wait for: %s", async (path) => {
    const response = await post(path, { n: 1 });
    expect(await answerOf(response)).toEqual([202, { runId: runIdOf(response) }]);
  });

  test("is 500 when the run ends without one, 504 when it takes too long, 503 when it is cancelled", async () => {
    expect((await post("slow", {})).status).toBe(500);
    expect((await post("hasty", { seconds: 200 })).status).toBe(504);
    const pending = post("slow", { seconds: 200 });
    await app.weft("stop", await runWith("slow", "waiting"));
    expect((await pending).status).toBe(503);
  });
});

describe("a repeated request", () => {
  test("joins its run while it goes and after it ends, from any address", async () => {
    const again = (address) => post("slow", { seconds: 0.2 }, { "idempotency-key": "k1", "cf-connecting-ip": address });
    const responses = [...(await Promise.all([again("192.0.2.1"), again("192.0.2.2")])), await again("192.0.2.3")];
    expect(responses.map(({ status }) => status)).toEqual([200, 200, 200]);
    expect(new Set(responses.map(runIdOf)).size).toBe(1);
    expect(new Set(await Promise.all(responses.map((response) => response.text()))).size).toBe(1);
  });

  test("gets 422 with another body, query or credential", async () => {
    const key = { "idempotency-key": "k2" };
    await post("whole", { a: 1 }, key);
    expect((await post("whole", { a: 2 }, key)).status).toBe(422);
    expect((await post("whole?b=1", { a: 1 }, key)).status).toBe(422);
    expect((await post("whole", { a: 1 }, { ...key, authorization: "Bearer other" })).status).toBe(422);
  });

  test("is known by the route's own header, and whatever its multipart boundary", async () => {
    const body = new FormData();
    body.append("n", "1");
    const deliver = async (id) => answerOf(send("store", { body, headers: { "x-delivery": id } }));
    expect(await deliver("d1")).toEqual(await deliver("d1"));
    expect(await deliver("d1")).not.toEqual(await deliver("d2"));
  });
});

describe("limits", () => {
  test("count each caller apart", async () => {
    const from = (address) => send("each", { headers: { "cf-connecting-ip": address } });
    const responses = [];
    for (const last of [1, 1, 1, 2]) responses.push(await from(`192.0.2.${last}`));
    expect(responses.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
    expect(Number(responses[2].headers.get("retry-after"))).toBeGreaterThan(0);
  });

  test("on all callers are exact", async () => {
    const responses = await Promise.all(Array.from({ length: 8 }, () => send("total")));
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 200, 200, 429, 429, 429, 429, 429]);
  });

  test("on calls at once free a place when a call is answered or abandoned", async () => {
    const quick = async () => (await post("single", { seconds: 0.01 })).status;
    const { leave } = openCall("single", { seconds: 200 });
    const id = await runWith("single", "waiting");
    expect(await quick()).toBe(429);
    leave();
    await eventually(quick).toBe(200);
    expect(await quick()).toBe(200);
    expect(await statusOf(id)).toBe("waiting");
  });
});

describe("a run", () => {
  test("that does not outlive its caller is cancelled when they leave", async () => {
    const { leave } = openCall("clingy", { seconds: 200 });
    const id = await runWith("clingy", "waiting");
    leave();
    await eventually(() => statusOf(id)).toBe("cancelled");
  });

  test.each(["unrecorded", "brief"])("is erased as its route says: %s", async (path) => {
    const response = await send(path);
    expect(response.status).toBe(200);
    await eventually(async () => (await app.api(`/runs/${runIdOf(response)}`)).status).toBe(404);
  });
});
