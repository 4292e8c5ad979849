import { afterAll, beforeEach, expect, test } from "vitest";
import { eventOf, SLACK, startSlack } from "../../test/fakes/slack.ts";
import { crashAfterRequest, fileOf, nodeSource, serviceRig, wire } from "../../test/service-rig.ts";

const slack = await startSlack();
const { call, start, listen } = serviceRig({
  access: "SlackAccess",
  service: "slack",
  fields: SLACK,
  url: () => slack.fake.url,
});
beforeEach(() => void Object.assign(slack, { messages: [], lacksScope: "" }));
afterAll(slack.fake.stop);

const send = (inputs, more?) => call("SlackSendMessage", { channel: "C1", text: "hi", ...inputs }, more);

test("a text mentions nobody unless it is said to be markup", async () => {
  const text = "<!channel> a & b";
  expect(await send({ text })).toEqual({
    channel: "C1",
    ts: slack.messages[0].ts,
    permalink: expect.stringContaining("/C1/"),
  });
  await send({ text, markup: true, channel: undefined, user: "U1" });
  expect(slack.messages).toMatchObject([{ text: "&lt;!channel&gt; a &amp; b" }, { text, channel: "D1" }]);
});

test("a scheduled message gives its id alone, and what cannot be sent says why", async () => {
  expect(await send({ postAt: Date.now() / 1000 + 60 })).toEqual({ channel: "C1", scheduledId: "Q1" });
  expect((await send({ postAt: 0 })).error).toContain("time_in_past");
  expect((await send({ user: "U1" })).error).toContain('exactly one of "channel" and "user"');
  expect((await send({ text: "x".repeat(40_001) })).error).toContain("Slack keeps 40000");
  expect((await send({}, { fields: { token: "xoxb-revoked" } })).error).toMatch(/invalid_auth.*--replace c1/);
  slack.lacksScope = "chat.postMessage";
  expect((await send({})).error).toContain("the scope some:scope");
  expect(slack.messages).toEqual([]);
});

test("a message goes once through a rate limit, a missing permalink or a crash", async () => {
  slack.fake.intercept = () =>
    Response.json({ ok: false, error: "ratelimited" }, { status: 429, headers: { "retry-after": "1" } });
  slack.lacksScope = "chat.getPermalink";
  expect(await send({ _retry: 3 })).toEqual({ channel: "C1", ts: slack.messages[0].ts });
  const sending = (more) => start("SlackSendMessage", { channel: "C1", text: "once", _retry: 3 }, more);
  expect((await crashAfterRequest(slack.fake, sending)).error).toContain("interrupted");
  expect(slack.messages.map(({ text }) => text)).toEqual(["hi", "once"]);
});

test("messages are read across pages, changed, reacted to and deleted", async () => {
  const { channel, ts } = await send({ blocks: [{ type: "divider" }] });
  for (const text of "abc") await send({ text, threadTs: ts });
  await call("SlackUpdateMessage", { channel, ts, text: "new" });
  const tooLong = await call("SlackUpdateMessage", { channel, ts, text: "x".repeat(4001) });
  expect(tooLong.error).toContain("has 4001 characters, and Slack keeps 4000.");
  expect(await call("SlackGetThread", { channel, ts })).toMatchObject({
    count: 4,
    messages: [{ text: "new", blocks: [] }, { text: "a" }, { text: "b" }, { text: "c" }],
  });
  for (const remove of [false, false, true, true]) {
    expect(await call("SlackReact", { channel, ts, emoji: ":tada:", remove })).toEqual({ done: true });
    expect(slack.reactions.has("tada")).toBe(!remove);
  }
  expect(await call("SlackDeleteMessage", { channel, ts })).toEqual({ done: true });
  expect((await call("SlackDeleteMessage", { channel, ts })).error).toContain("message_not_found");
});

test("channels and users are found", async () => {
  expect(await call("SlackFindChannel", { name: "#General" })).toEqual({ id: "C1", name: "general", private: false });
  expect(await call("SlackFindChannel", { name: "plans" })).toMatchObject({ private: true });
  expect((await call("SlackFindChannel", { name: "none" })).error).toContain("no channel #none");
  const user = await call("SlackFindUser", { email: "a+b@example.com" });
  expect(user).toMatchObject({ id: "U1", name: "Demo User", timezone: "Asia/Tokyo" });
  expect(await call("SlackFindUser", { id: "U1" })).toEqual(user);
});

test("a file goes up and comes down, and a sign-in page is not taken for it", async () => {
  const rest = nodeSource("down", "SlackDownloadFile", { fileId: wire("it.fileId") });
  const { nodes } = (await start("SlackUploadFile", { file: fileOf("é,b", "a.csv"), channel: "C1" }, { rest })).view();
  expect(nodes.it.outputs).toEqual({ fileId: "F1", permalink: "https://demo.slack.com/files/F1" });
  expect(nodes.down.outputs).toMatchObject({ filename: "a.csv", mimeType: "text/csv", sizeBytes: 4 });
  slack.lacksScope = "download";
  expect((await call("SlackDownloadFile", { fileId: "F1" })).error).toContain("sign-in page");
});

test("triggers share one address, and each starts runs only for what passes its filters", async () => {
  const rest = [
    nodeSource("picky", "SlackReceiveMessage", {
      channel: "C1",
      pattern: "^(a+)+ #\\d$",
      fromUser: "U1",
      replies: "top_level",
    }),
    nodeSource("all", "SlackAppMessages", { includeBots: true, keyword: "BOT" }),
    nodeSource("liked", "SlackOnReaction", { emoji: ":+1:" }),
    nodeSource("file", "SlackOnFileShared", { channel: "C1" }),
  ].join("\n");
  const rig = await listen("SlackReceiveMessage", { channel: "C1" }, { rest });
  await expect.poll(async () => (await rig.status("it")).state).toBe("on");
  const said = (text, more = {}) => eventOf({ type: "message", channel: "C1", user: "U1", ts: "2", text, ...more });
  const reaction = {
    type: "reaction_added",
    reaction: "+1::skin-tone-2",
    user: "U2",
    item: { channel: "C9", ts: "2" },
  };
  const first = said("aa #1");
  const payloads = [
    first,
    first,
    said("aa #2", { thread_ts: "1" }),
    said(`${"a".repeat(60)}&lt;`),
    said("elsewhere", { channel: "C2" }),
    said("joined", { subtype: "channel_join" }),
    { ...said("a bot", { bot_id: "B1", user: undefined }), team_id: "T2" },
    eventOf(reaction),
    eventOf(reaction, { team_id: "T2" }),
    eventOf({ ...reaction, type: "reaction_removed" }),
    eventOf({ type: "file_shared", file_id: "F1", channel_id: "C1", user_id: "U1" }),
  ];
  for (const payload of payloads) await rig.service.push((await rig.status("it")).path.split("/").at(-1), payload, []);

  expect(await rig.heard()).toMatchObject([
    { text: "aa #1", thread: "2" },
    { thread: "1" },
    { text: `${"a".repeat(60)}<` },
  ]);
  expect(await rig.heard("picky")).toMatchObject([{ text: "aa #1" }]);
  expect(await rig.heard("all")).toMatchObject([{ user: "B1", workspace: "T2" }]);
  expect(await rig.heard("liked")).toMatchObject([{ user: "U2", channel: "C9", type: "reaction_added" }]);
  expect(await rig.heard("file")).toEqual([{ fileId: "F1", channel: "C1", user: "U1" }]);
});

test.each([
  [{}, { fields: { signingSecret: undefined } }, "--set-env signingSecret="],
  [{}, { fields: { appToken: undefined }, isLocal: true }, "--set-env appToken="],
  [{ pattern: "(" }, {}, '"pattern" must be a regular expression'],
])("a trigger that cannot work says why: %j %j", async (inputs, more, reason) => {
  const rig = await listen("SlackReceiveMessage", { channel: "C1", ...inputs }, more);
  await expect.poll(() => rig.status()).toMatchObject({ state: "off", reason: expect.stringContaining(reason) });
});

test("once the token is found to be revoked, pushes are still checked, and held until it is replaced", async () => {
  const rig = await listen("SlackReceiveMessage", { channel: "C1" });
  const address = (await rig.status()).path.split("/").at(-1);
  const say = (text) => rig.service.push(address, eventOf({ type: "message", channel: "C1", ts: "1", text }), []);
  const revoked = () => {
    slack.fake.intercept = revoked;
    return { ok: false, error: "token_revoked" };
  };
  slack.fake.intercept = revoked;
  await say("first");
  await rig.service.connectionsChanged();
  await say("second");
  expect((await rig.service.pushCheck(address)).key).toBe(SLACK.signingSecret);
  expect(await rig.status()).toMatchObject({ state: "off", held: 1, reason: expect.stringContaining("token_revoked") });
  slack.fake.intercept = undefined;
  await rig.reconnect();
  expect((await rig.heard()).map(({ text }) => text)).toEqual(["first", "second"]);
});
