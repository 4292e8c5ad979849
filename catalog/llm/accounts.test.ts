import { expect, test, vi } from "vitest";
import { connected } from "../../test/fake-storage.ts";
import { ask, model } from "../../test/model-server/rig.ts";
import { runWeft } from "../../test/rig.ts";

const call = 'ask = LlmInference -> (response: String) { provider: model.provider  prompt: "Hi" }';
const keyOf = (kind) => ({ apiKey: model.env[`${kind.toUpperCase()}_API_KEY`] });

test.each([
  ["openai", "OpenAI"],
  ["openrouter", "OpenRouter"],
  ["anthropic", "Anthropic"],
])("a connection to %s outranks the Worker's key, picked on the provider or shared", async (kind, name) => {
  model.always("Hello");
  const env = { ...model.env, [`${kind.toUpperCase()}_API_KEY`]: "wrong" };
  const bindings = await connected(kind, keyOf(kind), ["model", "key"]);
  const { outputs, run, dataOf } = await ask(kind, call, { env, bindings });
  expect(outputs.response).toBe("Hello");
  expect(dataOf("cost")).toHaveLength(1);
  expect(JSON.stringify([...run.object.rows])).not.toContain("sk-test");

  const shared = await runWeft(
    `key = ${name}Access {}\nmodel = ${name}Model { access: key.access  model: "m" }\n${call}`,
    { env, bindings },
  );
  expect(shared.view().nodes.ask.outputs.response).toBe("Hello");
});

test("a refused connection is marked, and named with its remedy", async () => {
  const bindings = await connected("openai", { apiKey: "sk-old-key" }, ["model"]);
  const { error } = await ask("openai", call, { bindings });
  expect((await bindings.connections.read("c1")).info.problem).toContain("401");
  expect(error).toMatch(/provided: \[secret\].*weft connect --replace c1/);
});

test("a custom server's key goes only to the address stored with it", async () => {
  model.always("Hello");
  const at = (baseUrl) => connected("custom_model", { baseUrl, apiKey: "sk-home-1" }, ["model"]);
  expect((await ask("custom", call, { bindings: await at("https://models.example/v1") })).error).toContain(
    "goes only to",
  );
  await ask("custom", call, { bindings: await at(model.url) });
  expect(model.requests).toMatchObject([{ headers: { authorization: "Bearer sk-home-1" } }]);
});

test("HttpRequest is metered on a model's account", async () => {
  model.reply({ body: { usage: { prompt_tokens: 3, completion_tokens: 4, cost: 0.25 } } });
  const body = '{ "model": "m", "messages": [{ "role": "user", "content": "Hi" }] }';
  const { dataOf } = await ask(
    "openrouter",
    `key = OpenRouterAccess {}\nask = HttpRequest { account: key.access  method: "POST"  url: "/chat/completions"  body: ${body} }`,
    { bindings: await connected("openrouter", keyOf("openrouter"), ["key"]) },
  );
  expect(dataOf("cost")).toEqual([
    { service: "openrouter", model: "m", usage: { inputTokens: 3, outputTokens: 4 }, usd: 0.25 },
  ]);
});

test("a call that is cancelled leaves a cost", async () => {
  model.reply(() => new Promise(() => {}));
  const { run, dataOf } = await ask("openai", call, { settle: false });
  await expect.poll(() => model.requests.length, { timeout: 5000 }).toBe(1);
  await run.act((service) => service.cancel("enough"));
  expect(dataOf("cost")).toMatchObject([{ service: "openai", usd: null }]);
});

const usage = { prompt_tokens: 3, completion_tokens: 1 };
const events = `data: {"response":"Hel"}\n\ndata: {"response":"lo"}\n\ndata: ${JSON.stringify({ response: "", usage })}\n\ndata: [DONE]\n\n`;

test.each([
  ["LlmInference", () => Response.json({ response: "Hello", tool_calls: [], usage })],
  ["LlmInference", () => Response.json({ choices: [{ message: { content: "Hello" }, finish_reason: "stop" }], usage })],
  ["LlmStream", () => new Response(events, { headers: { "content-type": "text/event-stream" } })],
])("with no key set, %s asks Workers AI through its binding", async (type, answer) => {
  const AI = { run: vi.fn(async () => answer()) };
  const run = await runWeft(`model = DefaultProvider { model: "@cf/a/b" }\n${call.replace("LlmInference", type)}`, {
    bindings: { AI },
  });
  expect(run.view().nodes.ask.outputs.response).toBe("Hello");
  expect(AI.run.mock.calls).toMatchObject([
    ["@cf/a/b", { messages: [{ role: "user", content: "Hi" }] }, { returnRawResponse: true }],
  ]);
});

test("Workers AI takes a connection, and with neither says what to do", async () => {
  model.reply("Hello");
  const source = `model = WorkersAIProvider { model: "@cf/a/b" }\n${call}`;
  const bindings = await connected("workers_ai", { accountId: "a1", apiKey: "cf-token" }, ["model"]);
  await runWeft(source, { bindings, env: { WEFT_WORKERS_AI_BASE_URL: model.url } });
  expect(model.requests).toMatchObject([{ headers: { authorization: "Bearer cf-token" }, body: { max_tokens: 4096 } }]);
  expect((await runWeft(source)).view().nodes.ask.error).toContain("weft connect");
});
