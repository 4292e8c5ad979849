import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { commands } from "../cli/commands/index.ts";
import { type Runtime, scratchProject, spawnWeft, startRuntime, weft, writeFiles } from "./runtime.ts";

const echo = (text: string) => `r = Route { path: "echo" }\nsend = Reply { body: "${text}", _should_flow: r.fired }\n`;

const PROGRAMS = {
  hello: 'a = Text { value: "hello" }\nshow = Debug { data: a.value }',
  echo: echo("one"),
  timer: 'pause = Wait { seconds: 3600 }\nafter = Text { value: "awake", _should_flow: pause.wokeAt }',
  failing: `boom = ExecJs -> (n: Number) { code: "console.log('about to'); throw new Error('valve stuck')" }
    show = Debug { data: boom.n }`,
  asking: 'ask = HumanQuery { title: "Ship it?", fields: [{ "kind": "approve_reject", "key": "ship" }] }',
  hostile: `make = ExecJs -> (text: String) {
      code: "const text = String.fromCharCode(27, 91, 50, 74, 155, 13, 7); console.log(text); return { text }"
    }
    fail = ExecJs { text: make.text, code: "throw new Error(text)" }
    ask = HumanQuery { title: make.text, shown: make.text, fields: [{ "kind": "display", "key": "shown" }] }`,
  // First by name, so that `weft dev` suggests it.
  basket: `r = Route -> (id: String, note: String, items: List[{ sku: String, count: Number }]) { path: "a/{id}", method: "PUT" }
    send = Reply { body: r.items }`,
};

let app: Runtime;
beforeAll(async () => {
  const files = Object.entries(PROGRAMS).map(([name, source]) => [`programs/${name}/main.weft`, source]);
  app = await startRuntime({ files: Object.fromEntries(files) });
});
afterAll(() => app?.stop());

const start = async (program: string) => (await app.api("/runs", { json: { program, wait: true } })).json();

test("every command's help has an example of it", () => {
  for (const command of commands.flatMap((each) => [each, ...each.commands])) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Example:\\n  weft (\\w+ )?${command.name()}`));
  }
});

describe.concurrent("commands", () => {
  test("with no weft dev, a detached run is not cut off, and commands share a runtime and leave the index complete", async ({
    onTestFinished,
  }) => {
    let calls = 0;
    const server = createServer((_, response) => setTimeout(() => response.end(`call ${++calls}`), 300));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const dir = scratchProject({ "lone.weft": `pay = HttpRequest { url: "${url}", method: "POST" }` });
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const lone = (...args: string[]) =>
      weft([...args, "-C", `${dir}/lone.weft`], { WEFT_STATE_DIR: `${dir}/elsewhere` });

    const id = (await lone("run", "--detach")).out.trim();
    const together = await Promise.all([["wait", id], ["run"], ["run"]].map((args) => lone(...args, "--json")));
    expect(together[0].json).toMatchObject({ status: "completed", nodes: { pay: { outputs: { body: "call 1" } } } });
    writeFiles(dir, { "lone.weft": "broken =" });
    const { runs } = (await lone("runs", "--status", "completed", "--json")).json;
    expect(runs.map(({ id }: { id: string }) => id).sort()).toEqual(together.map(({ json }) => json.id).sort());
  });

  test("run shows nodes as they finish, or prints the view", async () => {
    const shown = await app.weft("run", "--program", "hello");
    expect(shown.out).toMatch(/^✓ a +value: "hello"\n✓ show +data: "hello"\n✓ Run \w+ completed/);
    expect(await app.weft("run", "--program", "hello", "--json")).toMatchObject({
      code: 0,
      json: { program: "hello", status: "completed", nodes: { show: { inputs: { data: "hello" } } } },
    });
  });

  test.each([
    [["run"], /several programs.*hello/],
    [["run", "--bogus"], /unknown option '--bogus'/],
    [["wait", "ffffffffffff"], /no run/i],
    [["answer", "1.1", "{oops"], /not JSON/],
    [["clean", "--all"], /--yes/],
    [["describe-nodes", "--node", "Rout"], /Did you mean Route/],
  ])("%j is a command error", async (args, error) => {
    const { code, json, err } = await app.weft(...args, "--json");
    expect({ code, json }).toEqual({ code: 1, json: { error: expect.stringMatching(error) } });
    expect(err).not.toContain("    at ");
  });

  test("a timer parks, times out, and can be woken", async () => {
    const { code, json } = await app.weft("run", "--program", "timer", "--until-idle", "--json");
    expect(code).toBe(11);
    expect(await app.weft("wait", json.id, "--timeout", "0.2s", "--json")).toMatchObject({
      code: 12,
      json: { status: "waiting" },
    });
    const [waited] = await Promise.all([app.weft("wait", json.id.slice(0, 10)), app.weft("wake", json.id, "pause")]);
    expect(waited).toMatchObject({ code: 0, out: expect.stringContaining('value: "awake"') });
  });

  test("a stopped run is cancelled, and can be deleted", async () => {
    const { id } = await start("timer");
    const [followed, stopped] = await Promise.all([app.weft("follow", id), app.weft("stop", id, "--json")]);
    expect(stopped.json.status).toBe("cancelled");
    expect(followed.out).toMatch(/run_started[\s\S]*run_cancelled/);
    expect((await app.weft("clean", id, "--yes", "--json")).json).toEqual({ deleted: 1 });
    expect((await app.api(`/runs/${id}`)).status).toBe(404);
  });

  test("a failed run can be found, read and resumed", async () => {
    const { code, json } = await app.weft("run", "--program", "failing", "--json");
    expect(code).toBe(10);
    const [runs, logs, events] = await Promise.all([
      app.weft("runs", "--program", "failing", "--status", "failed", "--since", "1h"),
      app.weft("logs", json.id),
      app.weft("events", json.id, "--kind", "node_failed", "--json"),
    ]);
    expect(runs.out).toContain(json.id);
    expect(logs.out).toMatch(/about to[\s\S]*error +boom.*valve stuck[\s\S]*skipped show/);
    expect(events.json.events).toMatchObject([{ node: "boom" }]);
    expect(await app.weft("resume", json.id, "--emit", 'boom={"n": 4}', "--json")).toMatchObject({
      code: 0,
      json: { nodes: { show: { inputs: { data: 4 } } } },
    });
  });

  test("the command that tasks prints answers the task", async () => {
    const { id } = await start("asking");
    const [, task = "", answers = ""] =
      /weft answer (\S+) '(.*)'/.exec((await app.weft("tasks", "--run", id)).out) ?? [];
    expect((await app.weft("answer", task, answers)).code).toBe(0);
    const view = await (await app.api(`/runs/${id}?wait=30`)).json();
    expect(view.nodes.ask.outputs).toMatchObject({ ship_approved: true });
  });

  test("a run's data cannot drive the terminal", async () => {
    const { id } = await start("hostile");
    const uses = [
      ["wait", id, "--until-idle"],
      ["wait", id, "--until-idle", "--json"],
      ["logs", id],
      ["events", id, "--full"],
      ["tasks"],
      ["runs"],
    ];
    for (const { out, err } of await Promise.all(uses.map((args) => app.weft(...args)))) {
      expect(out).toContain("\\u009b");
      expect(out + err).not.toMatch(/[^\P{Cc}\n]/u);
    }
  });

  test("a minted token works until it is revoked", async () => {
    const { json: made } = await app.weft("token", "mint", "--operator", "--name", "ci", "--expires", "1h", "--json");
    const status = async () => (await app.api("/runs", { headers: { authorization: `Bearer ${made.token}` } })).status;
    expect(await status()).toBe(200);
    expect((await app.weft("token", "ls")).out).toMatch(/ci +the whole API/);
    await app.weft("token", "revoke", made.id);
    expect(await status()).toBe(401);
  });

  test("programs and node types are described", async () => {
    expect((await app.weft("programs", "--json")).json).toEqual(await (await app.api("/programs")).json());
    expect((await app.weft("describe-nodes", "--node", "Not", "--compact")).out).toBe(
      "Not(value: Boolean) -> (value: Boolean)\n",
    );
  });
});

describe("weft dev", () => {
  const served = async () => (await fetch(`${app.url}/echo`)).json();

  const trySuggestion = async () => {
    const [, method, url = "", body] = /curl -X (\w+) (\S+) .* -d '(.*)'/.exec(app.log()) ?? [];
    return (await fetch(url, { method, body, headers: { "content-type": "application/json" } })).json();
  };

  test("prints a request that fits its route", async () => {
    expect(await trySuggestion()).toEqual([{ sku: "Your sku", count: 1 }]);
  });

  test("keeps the last good build while a program is broken, and picks up the fix unasked", async () => {
    writeFiles(app.dir, { "programs/echo/main.weft": "send = Reply { body: missing.value }" });
    await expect.poll(app.log).toMatch(/unknown-source-node[\s\S]*last good build/);
    expect(await served()).toBe("one");
    expect(await app.weft("run", "--program", "hello", "--json")).toMatchObject({
      code: 2,
      json: { ok: false, diagnostics: [{ severity: "error", file: "programs/echo/main.weft", line: 1, column: 22 }] },
    });
    writeFiles(app.dir, { "programs/echo/main.weft": echo("two") });
    await expect.poll(served).toBe("two");
  });

  test("an edit leaves a request in flight alone", async () => {
    const slow = `r = Route { path: "echo" }
      ask = HttpRequest { url: "URL", method: "POST", _should_flow: r.fired }
      send = Reply { body: ask.body }`;
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    await app.update({
      "programs/echo/main.weft": slow.replace("URL", `http://127.0.0.1:${(server.address() as AddressInfo).port}`),
    });
    const inFlight = served();
    const [, response] = await once(server, "request");
    await app.update({ "programs/echo/main.weft": echo("three") });
    expect(await served()).toBe("three");
    response.end("old");
    expect(await inFlight).toBe("old");
    server.close().closeAllConnections();
  });

  test("refuses a second one, and a port that is in use", async () => {
    expect(await app.weft("dev")).toMatchObject({
      code: 1,
      err: expect.stringContaining(`already running for this project, at ${app.url}`),
    });
    const other = await weft(["dev", "-C", `${app.dir}/programs/hello`, "--port", new URL(app.url).port]);
    expect(other).toMatchObject({ code: 1, err: expect.stringMatching(/Port \d+ is in use/) });
  });

  test("starts over when its state is deleted", async () => {
    rmSync(`${app.dir}/.weft`, { recursive: true, maxRetries: 5 });
    await expect.poll(app.log).toContain("was deleted");
    expect(await (await app.api("/runs")).json()).toMatchObject({ runs: [] });
    expect(await served()).toBe("three");
    await app.update({ "programs/echo/main.weft": echo("four") });
    expect(await served()).toBe("four");
  });

  test("takes workerd with it, even on SIGKILL", async () => {
    process.kill(app.pid(), "SIGKILL");
    await expect.poll(() => fetch(app.url).then(Boolean, () => false)).toBe(false);
  });

  test("starts on the last good build if a program is broken", async () => {
    await app.update({ "programs/hello/main.weft": "half = Written" });
    expect((await app.weft("dev", "--json")).code).toBe(2);
    const again = spawnWeft(["dev", "-C", app.dir, "--port", new URL(app.url).port]);
    onTestFinished(async () => void (again.kill() && (await once(again, "exit"))));
    await expect.poll(() => trySuggestion().catch(() => {})).toHaveLength(1);
  });
});
