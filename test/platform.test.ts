// What Cloudflare does and the local runtime does not: many isolates, resets under a call, and refused writes.
import { readFileSync } from "node:fs";
import { parse } from "smol-toml";
import { afterEach, describe, expect, test, vi } from "vitest";
import { defineNode, t } from "../catalog/define.ts";
import { runScript } from "../catalog/script/sandbox.ts";
import { compileScript } from "../catalog/script/script.ts";
import { projectFiles } from "../cli/new/files.ts";
import { Allowance } from "../durable-objects/board/allowance.ts";
import { pickedFor, readConnection } from "../durable-objects/connections/cache.ts";
import { outsideRuns } from "../durable-objects/connections/index.ts";
import { ConnectionStore } from "../durable-objects/connections/store.ts";
import { install, keepProgram } from "../durable-objects/deployment.ts";
import { senderFor } from "../durable-objects/execution/sender.ts";
import { maintained } from "../durable-objects/maintenance/maintained.ts";
import { noteOrigin, publicOrigin } from "../durable-objects/origin.ts";
import { retrying } from "../durable-objects/retry.ts";
import { Shard } from "../durable-objects/store/shard.ts";
import { limitWrites } from "../worker/local-limits.ts";
import { connected, memoryKv, memorySql, SECRET } from "./fake-storage.ts";
import { runWeft } from "./rig.ts";

const DAY_MS = 86_400_000;
const marked = (marks) => Object.assign(new Error("The object was reset."), marks);

afterEach(() => {
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
  vi.useRealTimers();
});

test("the first requests of a release all get through, though R2 takes one write a second to a key", async () => {
  class Bucket {
    objects = new Map();
    head = async (key) => this.objects.has(key);
    get = async (key) => (this.objects.has(key) ? new Response(this.objects.get(key)) : null);
    async put(key, text) {
      await new Promise((resolve) => setTimeout(resolve, 5));
      this.objects.set(key, text);
    }
  }
  const env = { FILES: new Bucket() };
  limitWrites(env.FILES);
  const first = () => [keepProgram(env, { version: "v" }), noteOrigin(env, new Request("https://weft.example/"))];
  await Promise.all([first(), first(), first()].flat());
  expect(await env.FILES.head("programs/v.json")).toBe(true);
  expect(await publicOrigin(env)).toBe("https://weft.example");
  await expect(env.FILES.put("programs/v.json", "")).rejects.toThrow(/one write a second/);
});

describe("an object that fails under a call", () => {
  test.each([
    [{ retryable: true }, 3],
    [{ retryable: true, overloaded: true }, 1],
    [{}, 1],
  ])("with %j is called %i times", async (marks, times) => {
    const call = vi.fn(() => Promise.reject(marked(marks)));
    await expect(retrying(call)).rejects.toThrow(/reset/);
    expect(call).toHaveBeenCalledTimes(times);
  });

  test.each([
    ["repeatable", "completed", 2],
    ["effect", "failed", 1],
  ])("leaves the run of a node that is %s %s", async (effect, status, times) => {
    const run = vi.fn(async () => ({ done: true })).mockRejectedValueOnce(marked({ retryable: true }));
    const nodes = [defineNode({ name: "Call", doc: "Calls an object.", effect, outputs: { done: t.boolean }, run })];
    expect((await runWeft("call = Call", { nodes })).view().status).toBe(status);
    expect(run).toHaveBeenCalledTimes(times);
  });
});

test("a connection that was picked or mended through another isolate is found at once", async () => {
  const env = await connected("mail", { key: "k" }, [], { info: { problem: "Revoked.", permissions: ["read"] } });
  const stored = await readConnection(env, "c1");
  expect(await pickedFor(env, "main", "send")).toBeUndefined();
  await env.connections.pick({ program: "main", node: "send" }, "c1");
  expect(await pickedFor(env, "main", "send")).toMatchObject({ $access: "c1" });

  const mend = (permissions) =>
    env.connections.save({ ...stored, info: { ...stored.info, problem: undefined, permissions } });
  await mend(["read"]);
  expect((await readConnection(env, "c1")).info.problem).toBeUndefined();
  await mend(["read", "write"]);
  expect((await readConnection(env, "c1", ["write"])).info.permissions).toContain("write");
});

test("allow_hosts holds for a token's renewal, which does not end the connection, and for calls outside a run", async () => {
  install({ build: () => ({ policy: { allow_hosts: ["api.example.com"] } }), nodes: [] });
  vi.stubGlobal("fetch", vi.fn());
  const store = new ConnectionStore(memoryKv(), { WEFT_SECRET: SECRET }, senderFor({}));
  await store.save({ info: { id: "c1" }, credential: { fields: { token: "old" }, refreshToken: "again" } });
  const acquisition = { kind: "oauth2", fields: [], tokenUrl: "https://auth.example.com/token" };
  expect(await store.renew("c1", { acquisition, stale: "old" })).toEqual({
    passing: expect.stringContaining("auth.example.com: allow_hosts"),
  });
  await expect((await outsideRuns({})).fetch("https://jobs.example.com/")).rejects.toThrow(/allow_hosts/);
  expect(fetch).not.toHaveBeenCalled();
});

describe("the store", () => {
  test("passes a lock on by its alarm, never within a call, and until the next run has heard", async () => {
    const storage = memorySql();
    const wake = vi.fn(async () => {}).mockRejectedValueOnce(marked({}));
    const shard = new Shard(storage, wake, () => 1000);
    for (const run of ["first", "second"]) await shard.join({ queue: "q", run, at: 1, wakeKey: "turn" });
    await shard.leave("q", "first", 2);
    expect([wake.mock.calls, await storage.getAlarm()]).toEqual([[], 1000]);
    const alarms = [];
    for (let rings = 0; rings < 3; rings++) alarms.push(await shard.alarm().then(storage.getAlarm));
    expect(alarms).toEqual([6000, 1000 + DAY_MS, 1000 + DAY_MS]);
    expect(wake.mock.calls).toEqual(Array(2).fill(["second", "turn"]));
  });

  test("does not count again what a run spent before a long wait, and forgets it a week after its end", async () => {
    let now = 0;
    const storage = memorySql();
    const shard = new Shard(storage, vi.fn(), () => now);
    await shard.spend("run", { usd: 5, unpricedCalls: 0 });
    now += 30 * DAY_MS;
    await shard.alarm();
    await shard.spend("run", { usd: 6, unpricedCalls: 0 }, true);
    expect((await shard.spentToday()).usd).toBe(1);
    now += 8 * DAY_MS;
    await shard.alarm();
    expect(await storage.getAlarm()).toBeNull();
  });
});

/** A `fetch` that notes how many of its requests were open at once. */
function countingFetch() {
  let [open, most] = [0, 0];
  const fetch = vi.fn(async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve));
    open--;
    return new Response();
  });
  return { fetch, mostOpen: () => most };
}

test("requests left for later that would not fit in their row fail the node, and the others are sent", async () => {
  const job = defineNode({
    name: "Job",
    doc: "Leaves large requests behind.",
    effect: "effect",
    async run(_, ctx) {
      for (;;) ctx.afterNode({ url: "https://jobs.example/", method: "POST", body: "x".repeat(100_000) });
    },
  });
  const { fetch, mostOpen } = countingFetch();
  const rig = await runWeft("job = Job", { nodes: [job], fetch });
  expect(rig.view().nodes.job.error).toContain("750 KB");
  await expect.poll(() => fetch.mock.calls.length).toBe(7);
  expect(mostOpen()).toBe(6);
});

test("a person's messages to a board are limited, and not by what others send", () => {
  const allowance = new Allowance(1000, 50);
  const taken = (person, now) => Array.from({ length: 5000 }).filter(() => allowance.take(person, now)).length;
  expect([taken("a", 0), taken("b", 0), taken("a", 1000)]).toEqual([1000, 1000, 50]);
});

test("this repository and a new project ask for the subrequests and CPU time that a long loop needs", () => {
  const own = readFileSync(new URL("../wrangler.toml", import.meta.url), "utf8");
  for (const text of [own, projectFiles("hello", "")["wrangler.toml"]]) {
    expect(parse(text).limits).toEqual({ cpu_ms: 300_000, subrequests: 1_000_000 });
  }
});

test("an alarm that keeps failing is set again before the platform gives up on it", async () => {
  const storage = { ...memorySql(), kv: memoryKv() };
  class Failing {
    ctx = { storage };
    alarm() {
      throw new Error("D1 is down.");
    }
  }
  const object = new (maintained(Failing))();
  vi.spyOn(console, "error").mockImplementation(() => {});
  await expect(object.alarm({ retryCount: 0 })).rejects.toThrow("D1 is down.");
  await object.alarm({ retryCount: 5 });
  expect(await storage.getAlarm()).toBeGreaterThan(Date.now());
});

describe("with six requests waiting for headers, and the others queued", () => {
  /** Each takes a second, but those to `/silent` get no answer. */
  function sixAtOnce(sent: string[]) {
    const lanes = Array.from({ length: 6 }, () => Promise.resolve());
    let joined = 0;
    return (url, { signal }) =>
      new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        const lane = joined++ % 6;
        lanes[lane] = lanes[lane].then(async () => {
          if (signal.aborted) return;
          sent.push(url);
          await new Promise((end) =>
            url.endsWith("silent") ? signal.addEventListener("abort", end) : setTimeout(end, 1000),
          );
          resolve(new Response());
        });
      });
  }

  test.each([
    ["slow", 0],
    ["silent", 200],
  ])("a fan-out of 200 %s calls sends them all, and %i time out", async (path, timedOut) => {
    const call = (_, n) => `n${n} = HttpRequest { url: "https://a.example/${path}", _timeout: 3 }
      e${n} = Debug { data: n${n}._error }`;
    const sent = [];
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const rig = await runWeft(Array.from({ length: 200 }, call).join("\n"), { fetch: sixAtOnce(sent), settle: false });
    await vi.advanceTimersByTimeAsync(120_000);
    await rig.refresh();
    const errors = Object.values(rig.view().nodes).filter(({ error }) => error?.includes("timed out"));
    expect([rig.view().status, sent.length, errors.length]).toEqual(["completed", 200, timedOut]);
  });
});

test("a loop that does not wait for its 2,000 requests hands the platform 256 at a time", async () => {
  const { fetch, mostOpen } = countingFetch();
  const rig = await runWeft('l = Loop { max_iters: 2000  h = HttpRequest { url: "https://a.example/" } }', { fetch });
  expect([rig.view().status, fetch.mock.calls.length, mostOpen()]).toEqual(["completed", 2000, 256]);
});

test("scripts in a row let other events in, though the clock stands still", async () => {
  vi.spyOn(Date, "now").mockReturnValue(Date.now());
  const script = compileScript([], "for (let i = 0; i < 5e5; i++);");
  const host = { runId: "run", signal: new AbortController().signal };
  let heard = false;
  setTimeout(() => (heard = true));
  for (let steps = 0; steps < 50 && !heard; steps++) await runScript(script, [], host);
  expect(heard).toBe(true);
});
