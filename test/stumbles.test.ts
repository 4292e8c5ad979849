import { afterAll, beforeAll, expect, test } from "vitest";
import { type Runtime, startRuntime } from "./runtime.ts";

const files = {
  "programs/hook/main.weft": `in = Route -> (n: Number) { path: "a/{id}", auth: "api_keys", secretEnv: "HOOK_KEYS" }
    boom = ExecJs { n: in.n, code: "throw new Error('valve ' + n + ' stuck')" }`,
  "programs/nightly/main.weft": `night = Cron { cron: "@yearly" }
    ask = LlmInference { provider: DefaultProvider.provider, prompt: night.scheduledTime }`,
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

test.each([
  [["run", "hello.weft"], "weft run -C hello.weft"],
  [["validate", "."], "weft validate -C ."],
  [["boards", "create", "Issues"], "such as acme/issues"],
  [["store", "get", "two", "words"], "Put a text with spaces in quotes"],
])("weft %j says what was meant", async (args, message) => {
  expect(await app.weft(...args)).toMatchObject({ code: 1, err: expect.stringContaining(message) });
});
