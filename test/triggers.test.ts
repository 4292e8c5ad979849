import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { defineNode, NodeFailure, t } from "../catalog/define.ts";
import { publish } from "../durable-objects/triggers/publish.ts";
import { turnOnTriggers } from "../durable-objects/triggers/release.ts";
import { receivePush } from "../worker/routes/push.ts";
import { model } from "./model-server/rig.ts";
import { TriggerRig } from "./trigger-rig.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** A trigger that emits its event, from whatever source the test describes. */
const triggerOf = (setupTrigger) =>
  defineNode({
    name: "On",
    doc: "A test's trigger.",
    effect: "pure",
    role: "trigger",
    inputs: { what: t.string.default("news"), intervalSecs: t.number.default(60), key: t.secret(t.string).optional() },
    outputs: { event: t.json },
    setupTrigger,
    run: (_, ctx) => ({ event: ctx.wake }),
  });

const onTopic = triggerOf(({ what }) => ({ kind: "topic", topic: what, accepts: (_, meta) => !meta.loop }));
const deployed = (source, nodes = [onTopic], options = {}) => new TriggerRig({ nodes, ...options }).deploy(source);
const tell = (rig, id, more = {}) => publish(rig.env, { topic: "news", id: String(id), event: id, ...more });

describe("a published event", () => {
  test("starts one run for each listener and id, with its meta", async () => {
    const rig = await deployed('a = On\nb = On\nc = On { what: "other" }');
    for (const _ of [1, 2]) await tell(rig, 1, { meta: { depth: 1 } });
    await tell(rig, 2, { meta: { loop: true } });
    const runs = (await rig.fired()).map(({ trigger, meta }) => [trigger.node, trigger.event, meta]);
    expect(runs).toEqual(["a", "b"].map((node) => [node, 1, { depth: 1 }]));
  });

  test("is held whole while its trigger is off, and runs on the version that is turned on", async () => {
    const rig = await deployed("a = On");
    await rig.service.deactivate({}, "take", "keep", "ada");
    const large = "é😀".repeat(700_000);
    await tell(rig, 1, { event: large });
    await tell(rig, 2);
    await rig.deploy("a = On\nshow = Debug { data: a.event }");
    expect(await rig.status()).toMatchObject({ state: "off", held: 2, reason: expect.stringContaining("ada") });
    await rig.service.activate({}, "run");
    expect((await rig.fired()).map(({ view }) => view.nodes.show.inputs.data)).toEqual([large, 2]);
    expect([...rig.rows.keys()].filter((key) => key.includes("held"))).toEqual([]);
  });

  test("is dropped only when someone says so, and counted", async () => {
    const rig = await deployed("a = On");
    await rig.service.deactivate({}, "take", "keep", "ada");
    await tell(rig, 1);
    await rig.service.deactivate({}, "refuse", "keep", "ada");
    await tell(rig, 2);
    expect(await rig.status()).toMatchObject({ held: 1, refused: 1 });
    await rig.service.activate({}, "drop");
    await tell(rig, 3);
    expect(await rig.events()).toEqual([3]);
  });

  test("that was held for a trigger since removed can still be run", async () => {
    const rig = await deployed("a = On");
    await rig.service.deactivate({}, "take", "keep", "ada");
    await tell(rig, 1);
    await rig.deploy('x = Text { value: "nothing" }');
    await rig.service.activate({}, "run");
    expect([await rig.events(), await rig.status()]).toEqual([[1], undefined]);
  });

  test("runs once and in order through any repeats, crashes, outages and pauses", async () => {
    const step = fc.constantFrom("new", "new", "repeat", "crash", "outage", "off", "on", "wait");
    const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 30 }), async (steps) => {
      const rig = await deployed("a = On");
      const sent = [];
      const actions = {
        new: () => tell(rig, sent.push(sent.length + 1)),
        repeat: () => sent.length && tell(rig, sent.length),
        crash: () => rig.crash(),
        outage: () => (rig.outage = rig.outage ? undefined : new Error("down")),
        off: () => rig.service.deactivate({}, "take", "keep", "ada"),
        on: () => rig.service.activate({}, "run"),
        wait: () => rig.advance(1000),
      };
      for (const name of steps) await actions[name]();
      rig.outage = undefined;
      if ((await rig.status()).door) await actions.on();
      await rig.advance(2 * MINUTE);
      expect(await rig.events()).toEqual(sent);
    });
    await fc.assert(property, { seed: 4, numRuns: 30 });
  });
});

test("the object starts again for a Worker with other programs, once, and keeps what it holds", async () => {
  const rig = await deployed("a = On");
  await rig.service.deactivate({}, "take", "keep", "ada");
  await tell(rig, 1);
  const lives = new Set([rig.service]);
  await turnOnTriggers(rig.env);
  expect(lives.add(rig.service).size).toBe(1);
  for (const _ of [1, 2]) await rig.service.expect("newer").then(() => lives.add(rig.service));
  expect([lives.size, (await rig.status()).held]).toEqual([2, 1]);
});

describe("a setup run", () => {
  function lookUp(effect = "repeatable") {
    const answer = vi.fn(() => "news");
    const outputs = { value: t.string, key: t.secret(t.string) };
    const run = (_, ctx) => ({ value: answer(), key: ctx.secret("hunter2-hunter2") });
    return {
      answer,
      nodes: [onTopic, defineNode({ name: "LookUp", doc: ".", effect, inputs: { n: t.number }, outputs, run })],
    };
  }
  const wired = (n, more = "") => `${more}\nup = LookUp { n: ${n} }\na = On { what: up.value  key: up.key }`;
  const broken = () => {
    throw new Error("Pick a connection.");
  };

  test("is made once for every firing, and again only when what feeds the trigger changes", async () => {
    const { answer, nodes } = lookUp();
    const rig = await deployed(wired(1), nodes);
    await tell(rig, 1);
    await rig.deploy(wired(1, "show = Debug { data: a.event }"));
    await tell(rig, 2);
    expect((await rig.fired()).map(({ view }) => Object.keys(view.nodes).length)).toEqual([1, 2]);
    expect(answer).toHaveBeenCalledTimes(1);
    await rig.deploy(wired(2));
    await rig.service.resync({});
    expect(answer).toHaveBeenCalledTimes(3);
    expect(JSON.stringify([...rig.rows])).not.toContain("hunter2");
    expect(Object.values((await [...rig.runs.values()][1].service.launch()).secrets)).toEqual(["hunter2-hunter2"]);
  });

  test("that fails leaves a new trigger off with the reason, and is tried again", async () => {
    const { answer, nodes } = lookUp();
    answer.mockImplementationOnce(broken);
    const rig = await deployed(wired(1), nodes);
    expect(await rig.status()).toMatchObject({ state: "off", reason: expect.stringContaining("Pick a connection.") });
    await rig.advance(MINUTE);
    expect((await rig.status()).state).toBe("on");
  });

  test("that fails leaves the old version serving, and repeats no effect by itself", async () => {
    const { answer, nodes } = lookUp("effect");
    const rig = await deployed(wired(1), nodes);
    const { version } = await rig.status();
    answer.mockImplementationOnce(broken);
    await rig.deploy(wired(2));
    await rig.advance(2 * HOUR);
    await tell(rig, 1);
    expect([(await rig.status()).state, (await rig.fired())[0].version]).toEqual(["behind", version]);
    await rig.service.activate({}, "run");
    expect((await rig.status()).state).toBe("on");
    expect(answer).toHaveBeenCalledTimes(3);
  });

  test("reads through groups, and a closed gate keeps the trigger off", async () => {
    const grouped = (open) => `
      g = Group(topic: String) -> () { a = On { what: self.topic } }
      g.topic = "news"
      g._should_flow = Not { value: ${!open} }.value`;
    const rig = await deployed(grouped(true));
    await tell(rig, 1);
    await rig.deploy(grouped(false));
    await tell(rig, 2);
    expect([await rig.events(), (await rig.status()).state]).toEqual([[1], "off"]);
  });
});

describe("a schedule", () => {
  const hourly = (more = "") => `c = Cron { cron: "0 0 * * * *" ${more} }`;
  const due = async (rig) => (await rig.events()).map(({ scheduledTime }) => scheduledTime.slice(11, 16));
  const asking = (overlap) =>
    `${hourly(`overlap: "${overlap}"`)}\nq = HumanQuery { title: c.actualTime  fields: [{"kind": "text_input", "key": "x"}] }`;

  test("fires on time, through a crash, and makes up for a long stop with one run", async () => {
    const rig = await deployed(hourly());
    expect((await rig.status()).next).toEqual([1, 2, 3, 4, 5].map((n) => rig.now + n * HOUR));
    await rig.advance(HOUR);
    rig.crash();
    await rig.advance(HOUR);
    rig.now += 5.5 * HOUR;
    await rig.advance(HOUR);
    expect(await due(rig)).toEqual(["13:00", "14:00", "15:00", "20:00"]);
  });

  test.each([
    ["skip", ["13:00"], ["13:00"]],
    ["queue", ["13:00"], ["13:00", "14:00"]],
    ["allow", ["13:00", "14:00", "15:00"], ["13:00", "14:00", "15:00"]],
  ])("with overlap %s", async (overlap, before, after) => {
    const rig = await deployed(asking(overlap));
    await rig.advance(3 * HOUR);
    expect(await due(rig)).toEqual(before);
    await [...rig.runs.values()][0].service.cancel("Done.");
    await rig.advance(2 * MINUTE);
    expect(await due(rig)).toEqual(after);
  });

  test("that was off does not make up for it", async () => {
    const rig = await deployed(hourly());
    await rig.service.deactivate({}, "take", "keep", "ada");
    await rig.advance(3.5 * HOUR);
    await rig.service.activate({}, "run");
    await rig.advance(HOUR);
    expect(await due(rig)).toEqual(["16:00"]);
  });

  test("waits for a person where WEFT_SCHEDULES is off, while other triggers do not", async () => {
    const rig = await deployed(`${hourly()}\na = On`, [onTopic], { env: { WEFT_SCHEDULES: "off" } });
    await rig.advance(HOUR);
    expect((await rig.service.status({})).map(({ state }) => state)).toEqual(["off", "on"]);
    await rig.service.activate({ node: "c" }, "run");
    await rig.advance(HOUR);
    expect(await due(rig)).toEqual(["14:00"]);
  });

  test("does not fire in a runtime that one command started, though its alarm is due", async () => {
    const rig = await deployed(hourly());
    rig.env.WEFT_TRANSIENT = "1";
    rig.crash();
    await rig.advance(2 * HOUR);
    expect([await due(rig), (await rig.status()).state]).toEqual([[], "off"]);
  });

  test("runs the digest example, and asks no model on a quiet day", async () => {
    const asked = [];
    const github = async (url, init) => {
      if (!String(url).startsWith("https://api.github.com/")) return fetch(url, init);
      const isFirst = asked.push(new URL(url).searchParams.get("since")) === 1;
      return Response.json(isFirst ? [{ number: 7, state: "open", title: "Alarms drift" }] : []);
    };
    model.reply("- Alarms drift.");
    const source = readFileSync(new URL("../examples/daily-digest/main.weft", import.meta.url), "utf8");
    const rig = await deployed(source, [], { env: model.env, fetch: github });
    await rig.advance(48 * HOUR);
    const [busy, quiet] = (await rig.fired()).map(({ view }) => view);
    expect(asked).toEqual(["2027-01-04T08:30:00.000Z", "2027-01-05T08:30:00.000Z"]);
    expect([busy.nodes.read.inputs.digest, quiet.status, model.requests.length]).toEqual([
      "- Alarms drift.",
      "completed",
      1,
    ]);
  });
});

describe("a poll", () => {
  const itemsOf = (ids) => ids.map((id) => ({ id: String(id), event: id }));
  const polling = (poll, more = {}) => [
    triggerOf(({ intervalSecs }) => ({ kind: "poll", everySecs: intervalSecs, poll, ...more })),
  ];

  test("by ids fires once for each new item, across restarts and a new interval", async () => {
    let listed = [1, 2];
    const poll = vi.fn(async () => ({ items: itemsOf(listed) }));
    const rig = await deployed("a = On", polling(poll));
    listed = [2, 3, 3];
    await rig.advance(MINUTE);
    rig.crash();
    listed = [1, 3, 4];
    await rig.deploy("a = On { intervalSecs: 1 }");
    await rig.advance(20_000);
    expect(await rig.events()).toEqual([3, 4]);
    // Never more often than every five seconds.
    expect(poll).toHaveBeenCalledTimes(6);
  });

  test("by cursor pages, and loses nothing while its connection is revoked", async () => {
    const all = [1, 2, 3];
    let revoked = false;
    const poll = async (_, cursor = 0) => {
      if (revoked) throw new NodeFailure("work", "The connection was revoked. Run `weft connect`.");
      const page = all.slice(cursor, cursor + 2);
      return { items: itemsOf(page), cursor: cursor + page.length, more: page.length === 2 };
    };
    const rig = await deployed("a = On", polling(poll));
    revoked = true;
    all.push(4, 5, 6);
    await rig.advance(10 * MINUTE);
    expect(await rig.status()).toMatchObject({ state: "off", reason: expect.stringContaining("weft connect") });
    revoked = false;
    await rig.advance(5 * MINUTE);
    expect([await rig.events(), (await rig.status()).state]).toEqual([[4, 5, 6], "on"]);
  });

  test("that is shared is made once for all its triggers", async () => {
    const poll = vi.fn(async (_, cursor = 0) => ({ items: itemsOf([cursor]), cursor: cursor + 1 }));
    const rig = await deployed('a = On\nb = On { what: "else" }', polling(poll, { shared: "bot" }));
    await rig.advance(MINUTE);
    expect([await rig.events(), poll.mock.calls.length]).toEqual([[1, 1], 2]);
  });

  test("keeps an address from run data off private networks", async () => {
    const send = vi.fn();
    const poll = async (ctx) => ({ items: await (await ctx.fetch("http://127.0.0.1:1/feed")).json() });
    const rig = await deployed("a = On", polling(poll), { fetch: send });
    expect((await rig.status()).reason).toContain("[network] allow");
    expect(send).not.toHaveBeenCalled();
  });
});

describe("a push", () => {
  const receive = (body) => [{ id: body.event_id, event: body }];
  const pushTo = (rig, url, body, headers) =>
    receivePush(rig.env, url.split("/").at(-1), new Request(url, { method: "POST", body, headers }));

  test("is registered once the address is known, checked, run once, and unregistered", async () => {
    const [register, unregister] = [vi.fn(), vi.fn()];
    const nodes = [triggerOf(() => ({ kind: "push", auth: { keyIn: "X-Token" }, register, unregister, receive }))];
    const rig = await deployed("a = On", nodes);
    expect((await rig.status()).reason).toContain("WEFT_URL");
    rig.env.WEFT_URL = "https://app.example";
    await rig.advance(5000);
    const [[, { url, secret }]] = register.mock.calls;
    const statuses = [];
    for (const token of ["", "wrong", secret, secret]) {
      statuses.push((await pushTo(rig, url, '{"event_id": "e1"}', { "x-token": token })).status);
    }
    expect([statuses, await rig.events()]).toEqual([[401, 401, 200, 200], [{ event_id: "e1" }]]);
    await rig.deploy('x = Text { value: "nothing" }');
    expect(unregister.mock.calls.map(([, address]) => address.url)).toEqual([url]);
    expect((await pushTo(rig, url, "{}", { "x-token": secret })).status).toBe(404);
  });

  test("to a made-up address shares its question to the object, and one to a new address is never denied", async () => {
    const nodes = [triggerOf(() => ({ kind: "push", auth: { keyIn: "X-Token" }, key: () => "k", receive }))];
    const rig = await deployed('x = Text { value: "nothing" }', nodes);
    const calls = vi.spyOn(rig.service, "sync");
    const flood = await Promise.all(
      Array.from({ length: 200 }, (_, n) => pushTo(rig, `https://app.example/${n}`, "{}")),
    );
    expect(new Set(flood.map(({ status }) => status))).toEqual(new Set([404]));
    expect(calls.mock.calls.length).toBeLessThan(20);
    await rig.deploy("a = On");
    const url = `https://app.example${(await rig.status()).path}`;
    expect((await pushTo(rig, url, "{}", { "x-token": "k" })).status).toBe(200);
  });

  test("from Slack is checked over its bytes, and its address check answered", async () => {
    const rig = await deployed("a = On", [
      triggerOf(() => ({ kind: "push", auth: "slack", key: () => "signing", receive })),
    ]);
    const url = `https://app.example${(await rig.status()).path}`;
    const signed = (body, sent = body) => {
      const at = Math.floor(Date.now() / 1000);
      const signature = `v0=${createHmac("sha256", "signing").update(`v0:${at}:${body}`).digest("hex")}`;
      return pushTo(rig, url, sent, { "x-slack-signature": signature, "x-slack-request-timestamp": `${at}` });
    };
    expect(await (await signed('{"type":"url_verification","challenge":"abc"}')).text()).toBe("abc");
    const body = '{ "event_id":"e1",  "n": 1.0, "token": "verification" }';
    expect([(await signed(body, body.replace("1.0", "1"))).status, (await signed(body)).status]).toEqual([401, 200]);
    expect(await rig.events()).toEqual([{ event_id: "e1", n: 1, token: "[redacted]" }]);
  });
});
