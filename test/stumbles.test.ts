import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { POSTGRES_BIN, startPostgres } from "./postgres-server.ts";
import { type Runtime, scratchProject, spawnWeft, startRuntime, weft } from "./runtime.ts";

const files = {
  "programs/hook/main.weft": `in = Route -> (n: Number) { path: "a/{id}", auth: "api_keys", secretEnv: "HOOK_KEYS" }
    boom = ExecJs { n: in.n, code: "throw new Error('valve ' + n + ' stuck')" }`,
  "programs/nightly/main.weft": `night = Cron { cron: "@yearly" }
    ask = LlmInference { provider: DefaultProvider.provider, prompt: night.scheduledTime }`,
  "programs/report/main.weft": `file = CardCreate { board: "acme/bug-reports", title: "The map is blank" }
    ask = HumanQuery { card: file.card, _should_flow: file.created, fields: [{ "kind": "approve_reject", "key": "ok" }] }`,
  "programs/limit/main.weft": 'most = Setting { name: "REFUND_LIMIT" }',
};

let app: Runtime;
beforeAll(async () => {
  app = await startRuntime({ files, env: { OPENAI_API_KEY: "unused", OPENAI_BASE_URL: "localhost:11434/v1" } });
});
afterAll(() => app.stop());

test("weft dev suggests a command that fires a keyed route, and tells when its run fails", async () => {
  const [, event = ""] = /weft run --program hook --fire '(.*)'/.exec(app.log()) ?? [];
  expect((await app.weft("run", "--program", "hook", "--fire", event)).code).toBe(10);
  await expect
    .poll(app.log, { timeout: 10_000 })
    .toMatch(/A run of hook failed: boom: .*valve 1 stuck.*\n.*weft logs \w+/);
});

test("weft status names the variable that a route lacks", async () => {
  expect((await app.weft("status")).out).toContain("refuses all calls, as HOOK_KEYS is not set");
});

test("a schedule fires with no event, and a model's address without a scheme is named", async () => {
  const { out } = await app.weft("run", "--program", "nightly", "--fire", "night");
  expect(out).toMatch(/scheduledTime: "\d{4}-/);
  expect(out).toContain("OPENAI_BASE_URL must be an address");
});

test("weft dev names a variable that is not set, before a run needs it", () => {
  expect(app.log()).toContain("Set REFUND_LIMIT in .env");
  expect(app.log()).not.toContain("Set OPENAI_API_KEY");
});

test("a board that a run lacks is made with one command, and whoever signs in can answer on it", async () => {
  const { json: failed } = await app.weft("run", "--program", "report", "--json");
  expect(failed.error).toContain("weft boards create");
  expect((await app.weft("boards", "create", "Acme/Bug reports")).out).toContain("Made acme/bug-reports.");
  expect((await app.weft("boards", "create", "acme/bug-reports")).err).toContain("acme/bug-reports exists");

  const { out } = await app.weft("resume", failed.id, "--until-idle");
  expect(out).toMatch(/^✓ file /);
  expect(out, "the failure is old news").not.toContain("There is no board");
  expect((await app.weft("tasks")).out).toContain("for the board's team");

  const waiting = spawnWeft(["wait", failed.id, "-C", app.dir]);
  const told = text(waiting.stderr);
  await once(waiting.stdout, "data");
  waiting.kill("SIGINT");
  expect(await told).toContain(`weft stop ${failed.id.slice(0, 8)}`);

  const [, code] = /enter#(\S+)/.exec(app.log());
  const signedIn = await app.api("/auth/sign-in/local", { json: { code } });
  const cookie = signedIn.headers.get("set-cookie").split(";")[0];
  const { tasks } = await (await fetch(`${app.url}/_weft/tasks`, { headers: { cookie } })).json();
  expect(tasks).toMatchObject([{ node: "ask", canAnswer: true }]);
  const { json } = await app.weft("boards", "create", "ops/pages", "--json");
  expect(json.team.members).toContainEqual(expect.objectContaining({ name: "Local operator", role: "owner" }));
});

test.skipIf(!POSTGRES_BIN)("a wrong Postgres password or certificate is noticed on connecting", async () => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const store = async (fields: object, replace?: string) =>
    (await app.api("/connections", { json: { service: "postgres", fields, replace } })).json();
  expect((await store({ ...server.fields, password: "wrong-one" })).error).toMatch(
    /^Nothing was stored.*password authentication failed for user "tester"\.$/,
  );
  expect((await store({ ...server.fields, sslmode: "require" })).error).toContain("Its certificate must");
  await expect.poll(app.log).toContain("The runtime says: TLS handshake failed");
  expect(app.log()).not.toContain("workerd@");
  const { connection } = await store(server.fields);
  expect((await app.weft("connect", "--check", connection.id)).out).toContain("works");
  expect((await store({ host: "localhost" }, connection.id)).error).toContain("Password (password) is needed");
});

test("a command outside any project says so, and leaves nothing there", async () => {
  const dir = scratchProject({});
  onTestFinished(() => rmSync(dir, { recursive: true }));
  expect((await weft(["runs", "-C", dir])).err).toContain("There is no project in");
  expect(readdirSync(dir)).toEqual([]);
});

test.concurrent.each([
  [["run", "hello.weft"], "weft run -C hello.weft"],
  [["validate", "."], "weft validate -C ."],
  [["boards", "add", "Issues"], 'weft boards has no command "add". It has: ls, create'],
  [["boards", "create", "Issues"], "such as acme/issues"],
  [["sessions", "delete", "shop"], "Pass --yes"],
  [["store", "get", "two", "words"], "Put a text with spaces in quotes"],
])("weft %j says what was meant", async (args, message) => {
  expect(await app.weft(...args)).toMatchObject({ code: 1, err: expect.stringContaining(message) });
});
