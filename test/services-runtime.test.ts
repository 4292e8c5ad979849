// What only workerd can show of the outside services: pushes, lines, polls, sockets and streamed bodies.
import { generateKeyPairSync, hash, randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startGoogle, textPart } from "./fakes/google.ts";
import { clickOn, eventOf, pushTo, SLACK, startSlack } from "./fakes/slack.ts";
import { startTelegram } from "./fakes/telegram.ts";
import { noMailServers, noMinio, startMailServers, startMinio } from "./real-servers.ts";
import { type Runtime, startRuntime } from "./runtime.ts";
import { serveFake } from "./service-rig.ts";

const [mailSkipped, minioSkipped] = [noMailServers(), noMinio()];
const [bot, slack, google, mail, minio] = await Promise.all([
  startTelegram(),
  startSlack(),
  startGoogle(),
  mailSkipped || startMailServers(),
  minioSkipped || startMinio(),
]);

let entries = "";
const feed = await serveFake(
  () =>
    new Response(
      Buffer.from(`<?xml version="1.0" encoding="windows-1252"?><rss><channel>${entries}</channel></rss>`, "latin1"),
    ),
);

const asking = (via) => `
  slack = SlackAccess
  ask = SlackAwaitAction { account: slack.access  channel: "C1"  text: "Ship ${via}?"  via: "${via}"
    buttons: [{"id": "yes", "label": "Yes", "style": "primary"}, {"id": "no", "label": "No"}] }`;

const programs = {
  echo: `
    bot = TelegramAccess
    heard = TelegramReceiveMessage { account: bot.access }
    say = TelegramSendMessage { account: bot.access  chatId: heard.chatId  text: heard.text }`,
  log: `
    slack = SlackAccess
    google = GoogleAccess
    heard = SlackReceiveMessage { account: slack.access  channel: "C1"  pattern: "^log "  via: "push" }
    add = GoogleSheetsAppend { account: google.access  spreadsheet: "sheet-1"  row: JsonObject { Said: heard.text }.object }`,
  rows: `
    google = GoogleAccess
    added = GoogleSheetsNewRow { account: google.access  spreadsheet: "sheet-1"  tab: "Orders" }
    show = Debug { data: added.row }`,
  gmail: `
    google = GoogleAccess
    got = GmailNewEmail { account: google.access }
    show = Debug { data: got.attachments }`,
  news: `got = RssFeed { feedUrl: "${feed.url}" }`,
  "ask-push": asking("push"),
  "ask-socket": asking("socket"),
  send: `
    box = EmailAccess
    out = SendEmail { account: box.access  to: "a@example.com"  subject: "From workerd"  body: "Grüße" }`,
  inbox: `
    box = EmailAccess
    got = ReceiveEmail { account: box.access }
    show = Debug { data: got.body }`,
  files: `
    s3 = S3Access
    bot = TelegramAccess
    slack = SlackAccess
    google = GoogleAccess
    in = Route -> (body: File) { path: "files"  dataType: "bytes" }
    put = S3PutObject { account: s3.access  bucket: "demo"  key: "a b+c.bin"  content: in.body }
    got = S3GetObject { account: s3.access  bucket: "demo"  key: "a b+c.bin"  _should_flow: put.etag }
    a = TelegramSendMedia { account: bot.access  chatId: "8"  file: got.file }
    b = SlackUploadFile { account: slack.access  channel: "C1"  file: got.file }
    c = GmailSend { account: google.access  to: "a@example.com"  subject: "File"  text: "Here"  attachments: got.file }
    out = Reply { body: JsonObject { a: a.messageId  b: b.fileId  c: c.id }.object }`,
};

let app: Runtime;
const read = async (path, json?) => (await app.api(path, { json })).json();
const eventually = (look) => expect.poll(look, { timeout: 15_000 });
const triggerOf = async (program) => (await read(`/triggers?program=${program}`)).triggers[0];
const resync = (program) => app.api("/triggers/resync", { json: { program } });
const ids = {};

/** Stores a service's one connection, or replaces it, and picks it for `node` in every program that has that node. */
async function connect(service, node, fields, kind?) {
  const answer = await read("/connections", { service, kind, fields, replace: ids[service] });
  expect(answer).toHaveProperty("connection");
  if (ids[service]) return;
  ids[service] = answer.connection.id;
  for (const [program, source] of Object.entries(programs)) {
    if (!source.includes(` ${node} = `)) continue;
    const picked = await app.api("/connection-picks", {
      method: "PUT",
      json: { program, node, connection: ids[service] },
    });
    expect(picked.ok).toBe(true);
  }
}

const privateKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});
const connectGoogle = () => connect("google", "google", { clientEmail: "demo@example.com", privateKey }, "mint_jwt");

beforeAll(async () => {
  google.tabs = { Log: [["Said"]], Orders: [["Item"], ["old"]] };
  app = await startRuntime({
    files: Object.fromEntries(Object.entries(programs).map(([name, source]) => [`programs/${name}/main.weft`, source])),
    env: {
      WEFT_TELEGRAM_BASE_URL: bot.fake.url,
      WEFT_SLACK_BASE_URL: slack.fake.url,
      WEFT_GOOGLE_BASE_URL: google.fake.url,
      ...(!mailSkipped && { NODE_EXTRA_CA_CERTS: mail.certificate }),
    },
  });
  await connect("telegram", "bot", { token: bot.token });
  await connect("slack", "slack", SLACK);
  await connectGoogle();
  for (const program of ["echo", "log", "rows", "gmail", "news"])
    await vi.waitUntil(async () => (await triggerOf(program)).state === "on", 15_000);
}, 90_000);

afterAll(async () => {
  await app?.stop();
  await Promise.all([bot.fake, slack.fake, google.fake, feed, mail, minio].map((each) => each.stop?.()));
});

test("a bot polls, and answers what was said while its token was revoked once that is replaced", async () => {
  bot.token = "12345:the-next-token";
  bot.say("anyone there?");
  await resync("echo");
  expect(await triggerOf("echo")).toMatchObject({
    state: "off",
    reason: expect.stringContaining("weft connect --replace"),
  });
  await connect("telegram", "bot", { token: bot.token });
  await eventually(() => bot.sent).toEqual([{ chat_id: "7", text: "anyone there?" }]);
}, 30_000);

test("a revoked grant holds pushes and keeps a poll's place, through a kill too", async () => {
  const url = app.url + (await triggerOf("log")).path;
  const said = (text) => eventOf({ type: "message", channel: "C1", user: "U1", ts: "1", text });
  expect(await (await pushTo(url, { type: "url_verification", challenge: "abc" })).text()).toBe("abc");
  expect((await pushTo(url, said("log forged"), "another secret")).status).toBe(401);
  const first = said("log one");
  for (const payload of [first, first, said("chat")]) expect((await pushTo(url, payload)).status).toBe(200);
  await eventually(() => google.tabs.Log).toEqual([["Said"], ["log one"]]);

  google.isRevoked = true;
  google.tabs.Orders.push(["tea"]);
  await resync("rows");
  await eventually(() => triggerOf("log")).toMatchObject({ state: "off", reason: expect.stringContaining("revoked") });
  expect((await pushTo(url, said("log two"))).status).toBe(200);
  await app.restart();
  expect(await triggerOf("log")).toMatchObject({ held: 1 });

  google.isRevoked = false;
  await connectGoogle();
  await eventually(() => google.tabs.Log).toEqual([["Said"], ["log one"], ["log two"]]);
  await eventually(async () => (await triggerOf("rows")).lastRun).toBeDefined();
  const { id } = (await triggerOf("rows")).lastRun;
  await eventually(async () => (await read(`/runs/${id}`)).nodes.added.outputs.row).toEqual({ Item: "tea" });
}, 60_000);

test("a feed and a Gmail inbox are polled", async () => {
  entries = "<item><title>Café</title><description>&lt;b&gt;Open&lt;/b&gt;</description></item>";
  google.attachments.a1 = randomBytes(1_000_001);
  const file = { mimeType: "application/pdf", filename: "bill.pdf", body: { attachmentId: "a1" } };
  google.receive("m1", Date.now(), { parts: [textPart("text/html", "<p>Hello</p>"), file] });
  const expected = {
    news: { title: "Café", summary: "Open" },
    gmail: { body: "Hello", attachments: [{ sizeBytes: 1_000_001 }] },
  };
  for (const [program, outputs] of Object.entries(expected)) {
    await resync(program);
    await eventually(
      async () => (await read(`/runs/${(await triggerOf(program)).lastRun?.id}`)).nodes?.got,
    ).toMatchObject({ outputs });
  }
}, 30_000);

test.each(["push", "socket"])(
  "a click that comes by %s ends the wait, and takes the buttons away",
  async (via) => {
    const { id, status } = await read("/runs", { program: `ask-${via}`, wait: true });
    expect(status).toBe("waiting");
    const message = slack.messages.at(-1);
    if (via === "push") await pushTo(app.url + (await triggerOf("log")).path, clickOn(message, "no"));
    else {
      slack.sendOverSocket("e1", clickOn(message, "no"));
      await eventually(() => slack.acknowledged).toEqual(["e1"]);
    }
    await eventually(async () => (await read(`/runs/${id}`)).nodes.ask.outputs).toEqual({
      action: "no",
      user: "U1",
      userName: "demo",
      ts: message.ts,
    });
    await eventually(() => message).toMatchObject({ blocks: [], text: `Ship ${via}?\n<@U1> chose *No*.` });
  },
  30_000,
);

test("a cancelled run takes its buttons away", async () => {
  const { id } = await read("/runs", { program: "ask-push", wait: true });
  await app.api(`/runs/${id}/stop`, { json: {} });
  await eventually(() => slack.messages.at(-1)).toMatchObject({
    blocks: [],
    text: expect.stringContaining("no longer waits"),
  });
});

test.for(["none", "tls", "starttls"])(
  "mail is sent and received with the security %s",
  { timeout: 30_000 },
  async (security, { skip }) => {
    skip(!!mailSkipped, mailSkipped || "");
    await connect("email", "box", mail.fields(security));
    await resync("inbox");
    const { state, reason, lastRun: before } = await triggerOf("inbox");
    expect({ state, reason }).toEqual({ state: "on" });
    const { out } = (await read("/runs", { program: "send", wait: true })).nodes;
    expect(out.error).toBeUndefined();
    await resync("inbox");
    await eventually(async () => (await triggerOf("inbox")).lastRun?.id).not.toBe(before?.id);
    const { id } = (await triggerOf("inbox")).lastRun;
    await eventually(async () => (await read(`/runs/${id}`)).nodes.got.outputs).toMatchObject({
      body: "Grüße",
      messageId: out.outputs.messageId,
    });
    expect(mail.find(out.outputs.messageId)).toMatchObject([{ isSeen: true }]);
  },
);

test.for(["imapHost", "smtpHost"])(
  "a wrong mail password is noticed on connecting, with no %s",
  async (none, { skip }) => {
    skip(!!mailSkipped, mailSkipped || "");
    const fields = { ...mail.fields("none"), [none]: undefined, password: "wrong-one" };
    const { error } = await read("/connections", { service: "email", fields });
    expect(error).toMatch(/^Nothing was stored.*refused the user name or password(?!.*--replace)/);
  },
);

test("a file streams through S3 to Telegram, Slack and Gmail unchanged", { timeout: 30_000 }, async ({ skip }) => {
  skip(!!minioSkipped, minioSkipped || "");
  await connect("s3", "s3", minio.fields);
  const body = randomBytes(6 * 2 ** 20);
  const answer = await fetch(`${app.url}/files`, { method: "POST", body });
  expect(await answer.text()).toContain('"b":"F1"');
  const copies = [
    await bot.sent.at(-1).document.bytes(),
    slack.files.F1.bytes,
    Buffer.from(google.sent[0].attachments[0].content),
  ];
  expect(copies.map((bytes) => hash("sha1", bytes))).toEqual(Array(3).fill(hash("sha1", body)));
});
