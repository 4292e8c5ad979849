import { afterAll, beforeEach, expect, test } from "vitest";
import { startTelegram } from "../../test/fakes/telegram.ts";
import { crashAfterRequest, fileOf, nodeSource, serviceRig } from "../../test/service-rig.ts";

const bot = await startTelegram();
const { token } = bot;
const { call, start, listen } = serviceRig({
  access: "TelegramAccess",
  service: "telegram",
  fields: { token },
  url: () => bot.fake.url,
});
beforeEach(() => void Object.assign(bot, { token, sent: [], updates: [], webhook: undefined }));
afterAll(bot.fake.stop);

test("a message goes as plain text, with its buttons and what it answers", async () => {
  const buttons = [{ label: "Open", url: "https://example.com" }];
  expect(await call("TelegramSendMessage", { chatId: "7", text: "*a* <b>", buttons, replyTo: 3 })).toEqual({
    messageId: 1,
  });
  expect(bot.sent).toEqual([
    {
      chat_id: "7",
      text: "*a* <b>",
      reply_markup: { inline_keyboard: [[{ text: "Open", url: "https://example.com" }]] },
      reply_parameters: { message_id: 3, allow_sending_without_reply: true },
    },
  ]);
});

test("refusals are quoted, and a revoked token says how to mend it", async () => {
  expect((await call("TelegramSendMessage", { chatId: "9", text: "x" })).error).toContain("chat not found");
  bot.token = "other";
  const { error } = await call("TelegramSendMessage", { chatId: "7", text: "x" });
  expect(error).toContain("weft connect --replace c1");
  expect(error).not.toContain(token);
});

test("flood control is waited out if short, and fails the node if long", async () => {
  const flood = (retry_after) => () => bot.refuse(429, "Too Many Requests", { parameters: { retry_after } });
  bot.fake.intercept = flood(0.01);
  expect(await call("TelegramSendMessage", { chatId: "7", text: "x" })).toEqual({ messageId: 1 });
  bot.fake.intercept = flood(600);
  expect((await call("TelegramSendMessage", { chatId: "7", text: "x" })).error).toContain("429");
  expect(bot.sent).toHaveLength(1);
});

test("a crash never sends a message twice, and an edit is simply made again", async () => {
  const send = (more) => start("TelegramSendMessage", { chatId: "7", text: "once", _retry: 3 }, more);
  expect((await crashAfterRequest(bot.fake, send)).error).toContain("interrupted");
  const edit = (more) => start("TelegramEditMessage", { chatId: "7", messageId: 1, text: "new" }, more);
  expect((await crashAfterRequest(bot.fake, edit)).outputs).toEqual({ done: true });
  expect(bot.sent).toMatchObject([{ text: "new" }]);
});

test("a file is uploaded under its name", async () => {
  const file = fileOf("a,b\r\n--x", 'é "q".csv');
  expect(await call("TelegramSendMedia", { chatId: "7", file, caption: "two\r\nlines" })).toEqual({ messageId: 1 });
  const [{ document, caption }] = bot.sent;
  expect([document.name, await document.text(), caption]).toEqual(['é "q".csv', "a,b\r\n--x", "two\r\nlines"]);
});

test("locally, triggers share one poll, which loses nothing to a revoked token, a crash or ids that start again", async () => {
  bot.say("before");
  const rest = nodeSource("picky", "TelegramReceiveMessage", { chatId: "8", keyword: "HELP" });
  const rig = await listen("TelegramReceiveMessage", {}, { isLocal: true, rest });
  await rig.poll();
  bot.token = "other";
  for (const [text, chat] of [
    ["help", 7],
    ["Help me", 8],
    [undefined, 8],
  ])
    bot.say(text, { chat });
  await rig.poll();
  expect(await rig.status("it")).toMatchObject({ state: "off", reason: expect.stringContaining("--replace c1") });
  bot.token = token;
  await rig.reconnect();
  rig.crash();
  await rig.poll();
  await rig.poll();
  bot.say("a week later", { id: 4 });
  await rig.poll();
  expect((await rig.heard()).map(({ text }) => text)).toEqual(["help", "Help me", "", "a week later"]);
  expect(await rig.heard("picky")).toMatchObject([{ text: "Help me", chatId: "8", user: "demo_user" }]);
});

test("a local poll leaves a deployment's webhook alone", async () => {
  bot.webhook = { url: "https://deployed.example" };
  const rig = await listen("TelegramReceiveMessage", {}, { isLocal: true });
  await expect.poll(async () => (await rig.status()).reason).toContain("a bot of its own");
  expect(bot.webhook).toBeDefined();
});

test("a deployment sets the webhook, runs each update once, sets it again for a new token, and takes it away", async () => {
  const rig = await listen("TelegramReceiveMessage");
  await expect.poll(async () => (await rig.status()).state).toBe("on");
  const address = bot.webhook.url.split("/").at(-1);
  expect((await rig.service.pushCheck(address)).key).toBe(bot.webhook.secret_token);
  const update = bot.say("hello");
  for (const body of [update, update, { update_id: 1, edited_message: {} }]) await rig.service.push(address, body, []);
  expect(await rig.heard()).toMatchObject([{ text: "hello", chatId: "7" }]);

  bot.webhook = undefined;
  await rig.service.connectionsChanged();
  await expect.poll(() => bot.webhook?.url).toContain(address);
  await rig.deploy("acc = TelegramAccess");
  await expect.poll(() => bot.webhook).toBeUndefined();
});
