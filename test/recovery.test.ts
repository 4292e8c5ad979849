// Faults that workflow engines are known for, on the real nodes. Each is tried at the top level, in a group and in a loop.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WATCHDOG_MS } from "../durable-objects/execution/keeper.ts";
import { SHARED_ALARM_MS } from "../protocol/execution.ts";
import { FakeObject } from "./fake-host.ts";
import { compileWeft, runWeft } from "./rig.ts";

const HOUR = 3_600_000;
const ASK = 'fields: [{"kind": "approve_reject", "key": "ok"}]';
const post = (text, more = "") => `HttpRequest { url: "https://shop.example/" method: "POST" text: ${text} ${more} }`;

const PLACES = [
  ["at the top level", (source) => source],
  ["in a gated group", (source) => `g = Group { _should_flow: Not { value: false }.value\n${source}\n}`],
  ["in a loop", (source) => `l = Loop(x: List[Number]) { over: ["x"] parallel: true\n${source}\n}\nl.x = [1]`],
];

/** A service that notes each request. `answer` gets the request's number, from 1. */
function shop(answer = () => new Response("ok")) {
  const requests = [];
  const fetch = async (_, { body, headers }) => answer(requests.push({ body, key: headers.get("idempotency-key") }));
  return { requests, bodies: () => requests.map(({ body }) => body), fetch };
}
const never = () => new Promise(() => {});
const kinds = (rig, kind) => rig.events().filter((event) => event.kind === kind);
const outputsOf = (rig, name, port) =>
  kinds(rig, "port_emitted")
    .filter(({ node, data }) => node.split(".").at(-1) === name && data.port === port)
    .map(({ data }) => data.value);
const storedChars = ({ object }) => [...object.rows.values()].reduce((sum, row) => sum + row.length, 0);

describe.each(PLACES)("%s", (_, place) => {
  test("a draft that is rejected twice and then approved is sent three times, through a restart at each answer", async () => {
    const { fetch, bodies } = shop();
    const source = `drafts = Loop {
      send = ${post("Cast -> (value: String) { value: self.index }.value")}
      ask = HumanQuery { ${ASK} _should_flow: send.body }
      self.done = ask.ok_approved
    }`;
    const rig = await runWeft(place(source), { fetch });
    for (const ok of [false, false, true]) {
      await rig.crash();
      await rig.answer(rig.tasks()[0].wait, { ok });
    }
    expect([rig.view().status, bodies()]).toEqual(["completed", ["0", "1", "2"]]);
  });

  test("a call that takes five minutes is not made again while it is live", async () => {
    const answer = Promise.withResolvers();
    const { fetch, requests } = shop(() => answer.promise);
    const rig = await runWeft(place(`pay = ${post('"5"', "idempotent: true")}`), { fetch, settle: false });
    await vi.waitFor(() => expect(requests).toHaveLength(1));
    for (let waited = 0; waited < 300_000; waited += WATCHDOG_MS) {
      rig.object.skew += WATCHDOG_MS;
      expect(await rig.object.fireAlarm()).toBe(true);
    }
    answer.resolve(new Response("ok"));
    await rig.settle();
    expect([rig.view().status, requests.length]).toEqual(["completed", 1]);
  });

  async function dieWhilePaying(more, after = "") {
    const service = shop((count) => (count === 1 ? never() : new Response("ok")));
    const rig = await runWeft(place(`pay = ${post('"5"', more)}\n${after}`), { fetch: service.fetch, settle: false });
    await vi.waitFor(() => expect(service.requests).toHaveLength(1));
    await rig.crash();
    return { rig, ...service };
  }

  test("a payment that was cut off is made again with the same key, if the service takes one", async () => {
    const { rig, requests } = await dieWhilePaying("idempotent: true");
    expect(rig.view().status).toBe("completed");
    expect(requests).toEqual([{ body: "5", key: expect.stringMatching(/^\w{32}$/) }, requests[0]]);
  });

  test("any other is not repeated, not by _retry either, and _error can catch that", async () => {
    const { rig, requests } = await dieWhilePaying("_retry: 3", "note = Text { value: pay._error }");
    expect([rig.view().status, requests.length]).toEqual(["completed", 1]);
    expect(outputsOf(rig, "note", "value")).toEqual([expect.stringMatching(/^interrupted.*outcome is unknown/)]);
  });

  test("an operator settles it by running it again, or by saying what it gave", async () => {
    const after = "note = Cast -> (value: String) { value: pay.body }";
    const again = await dieWhilePaying("", after);
    expect(again.rig.view().status).toBe("failed");
    await again.rig.act((service) => service.resume("operator", {}));
    expect([outputsOf(again.rig, "note", "value"), again.requests.length]).toEqual([["ok"], 2]);

    const { rig, requests } = await dieWhilePaying("", after);
    const [{ node, iteration }] = kinds(rig, "node_failed");
    const key = iteration ? `${node}@${iteration}` : node;
    const resume = (emit) => rig.act((service) => service.resume("operator", emit));
    expect((await resume({ other: {} })).error).toContain(`These did: ${key}`);
    expect((await resume({ [key]: { status: "200" } })).error).toContain("should be Number");
    await resume({ [key]: { body: "seen in the bank" } });
    expect([outputsOf(rig, "note", "value"), requests.length]).toEqual([["seen in the bank"], 1]);
  });

  test.each([0, 2 * HOUR])("a timer whose alarm was lost fires once, when the run is loaded %d ms on", async (late) => {
    const { fetch, requests } = shop();
    const rig = await runWeft(place(`nap = Wait { seconds: 3600 } send = ${post("nap.wokeAt")}`), { fetch });
    Object.assign(rig.object, { alarm: undefined, skew: late });
    await rig.crash();
    await rig.advance(3 * HOUR);
    expect([rig.view().status, requests.length]).toEqual(["completed", 1]);
  });

  test("a run that is cancelled between two attempts sends nothing more, even after a restart", async () => {
    const { fetch, requests } = shop(() => new Response("", { status: 503 }));
    const rig = await runWeft(place(`send = ${post('"5"', "_retry: 9")}`), { fetch, settle: false });
    await vi.waitFor(async () => {
      await rig.refresh();
      expect(kinds(rig, "node_retrying")).toHaveLength(1);
    });
    await rig.act((service) => service.cancel("Enough."));
    expect(rig.view().status).toBe("cancelled");
    await rig.crash();
    await rig.advance(HOUR);
    expect([rig.view().status, requests.length]).toEqual(["cancelled", 1]);
  });

  test("answers given in reverse each reach their own asker, which goes on alone", async () => {
    const { fetch, bodies } = shop();
    const source = `calls = Loop(tool: List[String]) { over: ["tool"] parallel: true
      ask = HumanQuery { ${ASK} title: self.tool }
      send = ${post("self.tool", "_should_flow: ask.ok_approved")}
    } calls.tool = ["a", "b", "c"]`;
    const rig = await runWeft(place(source), { fetch });
    for (const { wait, form } of rig.tasks().reverse()) {
      await rig.crash();
      await rig.answer(wait, { ok: true });
      expect(bodies().at(-1)).toBe(form.title);
      expect((await rig.answer(wait, { ok: false })).ok).toBe(false);
    }
    expect(bodies()).toEqual(["c", "b", "a"]);
  });

  test("a join runs once whichever side is taken, and an empty list is a value", async () => {
    const source = `ask = HumanQuery { ${ASK} }
      yes = ExecJs -> (list: List[String]) { code: "return { list: [] }" _should_flow: ask.ok_approved }
      no = List { a: Text { value: "no" _should_flow: ask.ok_rejected }.value }
      join = FirstInOrder { a: yes.list b: no.list }`;
    for (const ok of [true, false]) {
      const rig = await runWeft(place(source));
      await rig.crash();
      await rig.answer(rig.tasks()[0].wait, { ok });
      expect([rig.view().status, outputsOf(rig, "join", "value")]).toEqual(["completed", [ok ? [] : ["no"]]]);
    }
  });

  test("each iteration of nested loops has its own state and its own place in the trace", async () => {
    const source = `teams = Loop(team: List[String]) { over: ["team"] parallel: true
      people = Loop(person: List[String], team: String) -> (seen: String) { over: ["person"] carry: ["seen"]
        nap = Wait { seconds: 1 value: self.person }
        line = Format { template: "{{seen}}{{person}}" seen: self.seen person: nap.value }
        self.seen = line.text
      } people.person = ["1", "2"] people.team = self.team people.seen = self.team
    } teams.team = ["A", "B"]`;
    const rig = await runWeft(place(source));
    for (let step = 0; step < 2; step++) {
      await rig.crash();
      await rig.advance(1100);
    }
    const lines = kinds(rig, "port_emitted").filter(({ node }) => node.endsWith(".line"));
    const placed = lines.map(({ iteration, data }) => `${iteration.slice(-2)} ${data.value}`);
    expect(placed.sort()).toEqual(["0,0 A1", "0,1 A12", "1,0 B1", "1,1 B12"]);
  });

  test("a loop that reaches its bound gives its work so far, and the graph can route that", async () => {
    const source = `agent = Loop -> (tries: List[String | Null]) { max_iters: 3
      tool = ExecJs -> (done: Boolean) { code: "throw new Error('Broken')" }
      self.tries = tool._error self.done = tool.done
    } report = JsonObject { tries: agent.tries _should_flow: agent._capped }`;
    const rig = await runWeft(place(source));
    expect(rig.view().status).toBe("completed");
    expect(outputsOf(rig, "report", "object")).toEqual([{ tries: Array(3).fill(expect.stringContaining("Broken")) }]);
  });

  test("a secret that a server echoes is in no row, event or report", async () => {
    const key = "sk-live/9f8e7d+6c5b";
    const echo = `bad key ${key}, ${encodeURIComponent(key)}, ${btoa(key)}`;
    const source = `key = ExecJs -> (headers: Dict[String, Secret[String]]) { code: "return { headers: { 'x-key': await (await fetch('https://keys.example/')).text() } }" }
      fails = ${post('"1"', "headers: key.headers")}
      reads = ${post('"2"', "headers: key.headers failOnStatus: false")}`;
    const fetch = async (url) => (url.includes("keys") ? new Response(key) : new Response(echo, { status: 401 }));
    const rig = await runWeft(place(source), { fetch });
    expect(rig.view().error).toContain("bad key [secret], [secret], [secret]");
    expect(JSON.stringify([[...rig.object.rows], rig.events(), rig.object.reports])).not.toContain("9f8e7d");
  });
});

describe("resuming", () => {
  test("a loop runs only its failed iterations again, and what follows gets the whole list", async () => {
    const { fetch, bodies } = shop((count) => new Response("ok", { status: count === 2 ? 400 : 200 }));
    const source = `each = Loop(x: List[String]) -> (replies: List[JsonDict | String | Null]) { over: ["x"]
      send = ${post("self.x")} self.replies = send.body } each.x = ["a", "b", "c"]
      all = JsonObject { done: each.replies }`;
    const rig = await runWeft(source, { fetch });
    await rig.crash();
    await rig.act((service) => service.resume("operator", {}));
    expect(bodies()).toEqual(["a", "b", "c", "b"]);
    expect(rig.view().nodes.all.outputs.object).toEqual({ done: ["ok", "ok", "ok"] });
  });

  test("an effect is remembered through a second failure and a second resume", async () => {
    const { fetch, bodies } = shop((count) => new Response("ok", { status: count === 2 || count === 3 ? 400 : 200 }));
    const rig = await runWeft(`a = ${post('"a"')} b = ${post('"b"', "_should_flow: a.body")}`, { fetch });
    for (const status of ["failed", "completed"]) {
      await rig.act((service) => service.resume("operator", {}));
      expect(rig.view().status).toBe(status);
    }
    expect(bodies()).toEqual(["a", "b", "b", "b"]);
    expect((await rig.act((service) => service.resume("operator", {}))).error).toContain("this one is completed");
  });
});

describe("retention", () => {
  const start = { keepForMs: HOUR };

  test("counts from a run's end, and leaves no row and no alarm", async () => {
    const rig = await runWeft(`ask = HumanQuery { ${ASK} }`, { start });
    await rig.advance(1000 * HOUR);
    await rig.answer(rig.tasks()[0].wait, { ok: true });
    await rig.crash();
    await rig.advance(HOUR - 60_000);
    expect(rig.view().status).toBe("completed");
    await rig.advance(60_000);
    expect([rig.object.rows.size, rig.object.alarm, rig.object.reports.at(-1).erased]).toEqual([0, undefined, true]);
  });

  test("spares a failed run that was resumed in time", async () => {
    const { fetch } = shop((count) => new Response("ok", { status: count === 1 ? 400 : 200 }));
    const rig = await runWeft(`a = ${post('"a"')} ask = HumanQuery { ${ASK} _should_flow: a.body }`, { start, fetch });
    await rig.act((service) => service.resume("operator", {}));
    await rig.advance(1000 * HOUR);
    expect([rig.view().status, rig.object.rows.size > 0]).toEqual(["waiting", true]);
  });
});

describe("large values", () => {
  const make = (code) => `ExecJs -> (text: String) { code: "return { text: ${code} }" }`;

  test("one of 5 MB is stored in rows that the platform takes, and read back whole after a restart", async () => {
    const rig = await runWeft(`big = ${make("'€😀'.repeat(750000)")} nap = Wait { seconds: 1 value: big.text }`);
    await rig.crash();
    await rig.advance(1100);
    expect(rig.view().nodes.nap.outputs.value === "€😀".repeat(750_000)).toBe(true);
    for (const row of rig.object.rows.values()) expect(row.length * 2).toBeLessThan(2_000_000);
  });

  test("a document that passes through 200 steps and 20 restarts is stored once", async () => {
    const steps = Array.from({ length: 200 }, (_, i) =>
      i % 10 ? `n${i + 1} = Text { value: n${i}.value }` : `n${i + 1} = Wait { seconds: 60 value: n${i}.value }`,
    );
    const rig = await runWeft(`n0 = Text { value: ${make("'x'.repeat(1e6)")}.text }\n${steps.join("\n")}`);
    const { object } = rig;
    while (object.reports.at(-1).status !== "completed") {
      object.crash();
      object.skew += 60_000;
      await object.fireAlarm();
      await object.service.settled(1000);
    }
    expect(storedChars(rig)).toBeLessThan(1_100_000);
  });

  test("a conversation that grows past a row costs only what each turn adds, across restarts", async () => {
    const source = `chat = Loop -> (history: List[String]) { carry: ["history"] max_iters: 30
      nap = Wait { seconds: 60 value: self.history }
      turn = ExecJs -> (history: List[String]) { h: nap.value code: "return { history: [...h, String(h.length).repeat(50000)] }" }
      self.history = turn.history
    } chat.history = []`;
    const rig = await runWeft(source);
    const { object } = rig;
    while (object.reports.at(-1).status !== "completed") {
      object.crash();
      object.skew += 60_000;
      await object.fireAlarm();
      await object.service.settled(1000);
    }
    const whole = Array.from({ length: 30 }, (_, turn) => `${turn}`.repeat(50_000));
    expect((await object.service.view()).nodes.chat.outputs.history.join() === whole.join()).toBe(true);
    expect(storedChars(rig)).toBeLessThan(whole.join().length * 1.1);
  });
});

test("a crash as an unrecorded run is erased does not forget its delivery", async () => {
  const shops = shop();
  const start = { unrecorded: true, meta: { repeatable: true } };
  const rig = await runWeft(`ask = HumanQuery { ${ASK} }\nsend = ${post('"once"', "_should_flow: ask.ok_approved")}`, {
    ...shops,
    start,
  });
  const { object } = rig;
  const launch = await object.service.launch();
  await rig.answer(1, { ok: true });
  const { rows } = object;
  rows.clear = () => {
    Map.prototype.clear.call(rows);
    queueMicrotask(() => object.crash());
  };
  await object.fireAlarm();
  await object.service.start(launch);
  expect([await object.service.view(), shops.bodies()]).toEqual([undefined, ["once"]]);
});

test("a run that was restored without an alarm still expires", async () => {
  const { object } = await runWeft('a = Text { value: "a" }', { start: { keepForMs: HOUR } });
  object.alarm = undefined;
  object.crash();
  await object.service.unpause();
  object.skew += HOUR;
  await object.fireAlarm();
  expect(object.rows.size).toBe(0);
});

test.each([
  ["waits for a timer", "w = Wait { seconds: 60 }"],
  ["has expired", 'a = Text { value: "a" }'],
])("while the index hangs, a run that %s does not hold up the shared alarm, and gets its own", async (_, source) => {
  const object = new FakeObject(compileWeft(source).plan, { index: never });
  const start = { id: "run", program: "main", version: "v1", keepForMs: 30_000 };
  await object.service.start({ start, wokenAt: object.now() + SHARED_ALARM_MS });
  expect(object.alarm).toBeUndefined();
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  object.skew += 30_000;
  const answered = vi.fn();
  object.service.ring().then(answered);
  await vi.advanceTimersByTimeAsync(1000);
  expect(answered).toHaveBeenCalled();
  expect(object.alarm).toBeLessThanOrEqual(object.now() + WATCHDOG_MS);
});

test("a watched run that ends at once has no alarm, and sends its report with its answer", async () => {
  const object = new FakeObject(compileWeft('a = Text { value: "a" }').plan, {});
  const start = { id: "run", program: "main", version: "v1", keepForMs: HOUR };
  const { report } = await object.service.call({ start, wokenAt: Date.now() + 8000 }, { awaitAnswer: true });
  expect(report).toMatchObject({ status: "completed", sleepsUntil: report?.endedAt + HOUR });
  expect([object.reports, object.alarm]).toEqual([[], undefined]);
  await object.service.ring();
  expect([object.reports.length, object.alarm]).toEqual([1, report.sleepsUntil]);
});
