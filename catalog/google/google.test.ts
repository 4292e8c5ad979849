import { hash, randomBytes } from "node:crypto";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { startGoogle, textPart } from "../../test/fakes/google.ts";
import { crashAfterRequest, fileOf, serviceRig } from "../../test/service-rig.ts";

const google = await startGoogle();
const { call, start, listen } = serviceRig({
  access: "GoogleAccess",
  service: "google",
  fields: { clientId: "app", token: "ya29.token" },
  stored: { info: { kind: "oauth2" }, credential: { refreshToken: "1//refresh" } },
  url: () => google.fake.url,
});
afterAll(google.fake.stop);

describe("Sheets", () => {
  const spreadsheet = "https://docs.google.com/spreadsheets/d/sheet-1/edit?gid=77#gid=77";
  const sheets = (type, inputs = {}) => call(`GoogleSheets${type}`, { spreadsheet, ...inputs });
  let grid: unknown[][];
  beforeEach(() => {
    grid = [
      ["Leads of 2027"],
      [],
      [" Name ", "Phone", "", "Phone"],
      ["Ann", "007", "x"],
      [],
      ['B "o"\nb', "", "", "2"],
      ["ann "],
    ];
    Object.assign(google, { tabs: { First: [["other"]], "Jo's/tab": grid }, isShared: false });
  });

  test("a sheet as people keep it reads alike by name, by address and by its shared link", async () => {
    const read = await sheets("Read", { maxRows: 2 });
    expect(read).toEqual({
      rows: [
        { Name: "Ann", Phone: "007", C: "x", "Phone (D)": "" },
        { Name: 'B "o"\nb', Phone: "", C: "", "Phone (D)": "2" },
      ],
      rowNumbers: [4, 6],
      nextOffset: 2,
      hasMore: true,
    });
    expect(await sheets("Read", { spreadsheet: "sheet-1", tab: "Jo's/tab", maxRows: 2 })).toEqual(read);
    expect((await sheets("Read", { account: undefined })).error).toContain("Share it with anyone");
    google.isShared = true;
    expect(await sheets("Read", { account: undefined, maxRows: 2 })).toEqual(read);
    expect(await sheets("Read", { offset: 2 })).toMatchObject({ rowNumbers: [7], hasMore: false });
    expect(await sheets("Read", { spreadsheet: "sheet-1", hasHeader: false })).toMatchObject({
      rows: [{ A: "other" }],
    });
  });

  test("a lookup ignores case and spaces, and names the columns if its own is wrong", async () => {
    expect(await sheets("Lookup", { column: "name", value: "ANN" })).toMatchObject({ rowNumbers: [4, 7], found: true });
    expect(await sheets("Lookup", { column: "Phone", value: 7 })).toEqual({ rows: [], rowNumbers: [], found: false });
    expect((await sheets("Lookup", { column: "Mail", value: "" })).error).toContain("Its columns: Name, Phone");
  });

  test("a row goes below the last, a text is no formula, and an update leaves other cells alone", async () => {
    expect(await sheets("Append", { row: { phone: "+49 30", Name: "=1+1" } })).toEqual({ rowNumber: 8, done: true });
    await sheets("Append", { row: [null, 2, { a: 1 }] });
    await sheets("Append", { row: { Phone: "last" } });
    await sheets("Update", { rowNumber: 4, row: { Phone: "=A1" } });
    await sheets("Update", { range: "B7:C7", row: [true, "c"] });
    expect(grid.slice(6)).toEqual([
      ["ann ", true, "c"],
      ["=1+1", "+49 30"],
      ["", 2, '{"a":1}'],
      ["", "last"],
    ]);
    expect(grid[3]).toEqual(["Ann", "=A1", "x"]);
    expect((await sheets("Append", { row: { Mail: "x" } })).error).toContain('no column "Mail"');
    expect((await sheets("Update", { range: "First!A1", row: ["x"] })).error).toContain("no tab in it");
  });

  test("only rows added at the end are new, however the rest is edited meanwhile", async () => {
    const rig = await listen("GoogleSheetsNewRow", { spreadsheet });
    await rig.idle();
    for (const edit of [
      () => grid.push(["one"], ["one"]),
      () => grid.at(-1).push("edited"),
      () => grid.splice(3, 1) && grid.push(["two"]),
      () => grid.splice(3, 0, ["put in above"]),
      () => grid.splice(-2),
      () => grid.push(["three"]),
    ]) {
      edit();
      await rig.poll();
    }
    const heard = await rig.heard();
    expect(heard.map(({ row }) => row.Name)).toEqual(["one", "one", "two", "three"]);
    expect(heard[0]).toMatchObject({ cells: ["one"], rowNumber: 8 });
  });
});

describe("Gmail", () => {
  beforeEach(() => void Object.assign(google, { messages: [], sent: [] }));

  test("an answer stays in its thread, with its attachment and its Bcc", async () => {
    google.receive("m1", 1);
    const mail = { to: "jo@example.com", bcc: ["b@example.com"], subject: "Re: Hello", text: "Grüße", replyTo: "m1" };
    expect(await call("GmailSend", mail)).toEqual({ id: "s1", threadId: "t-m1" });
    await call("GmailSend", { ...mail, attachments: fileOf("a\nb", "é.csv") });
    const expected = {
      threadId: "t-m1",
      inReplyTo: "<m1@example.com>",
      bcc: [{ address: "b@example.com" }],
      text: expect.stringMatching(/^Grüße\n?$/),
    };
    expect(google.sent).toMatchObject([expected, { ...expected, attachments: [{ filename: "é.csv" }] }]);
    expect(Buffer.from(google.sent[1].attachments[0].content).toString()).toBe("a\nb");
  });

  test("a crash sends no second mail", async () => {
    const sending = (more) => start("GmailSend", { to: "jo@example.com", subject: "Once", html: "<p>1</p>" }, more);
    expect((await crashAfterRequest(google.fake, sending)).error).toContain("interrupted");
    expect(google.sent).toHaveLength(1);
  });

  test("a message gives its text, its labels by name, and its files byte for byte", async () => {
    google.attachments.a1 = randomBytes(300_001);
    const parts = [
      { mimeType: "multipart/alternative", parts: [textPart("text/html", "<p>Caf&eacute;</p>")] },
      { mimeType: "application/pdf", filename: "bill.pdf", body: { attachmentId: "a1" } },
    ];
    google.receive("m1", 0, { parts });
    expect(await call("GmailLabel", { id: "m1", add: "paid", remove: ["UNREAD"] })).toEqual({
      labels: ["INBOX", "Paid"],
    });
    expect((await call("GmailLabel", { id: "m1", add: "Due" })).error).toContain('no label "Due"');
    expect((await call("GmailGet", { id: "../labels" })).error).toContain("not a Gmail message's id");

    const run = await start("GmailGet", { id: "m1" }, { rest: "show = Debug { data: it.attachments }" });
    expect(run.view().nodes.it.outputs).toMatchObject({
      from: "jo@example.com",
      body: "Café",
      date: "1970-01-01T00:00:00.000Z",
      labels: ["INBOX", "Paid"],
      attachments: [{ filename: "bill.pdf", mimeType: "application/pdf" }],
    });
    const [{ bytes }] = run.object.bindings.objects.values();
    expect(hash("sha1", bytes)).toBe(hash("sha1", google.attachments.a1));
  });

  test.each([
    ["koi8-r", [0xc4, 0xc1], "да"],
    ["unknown-8bit", [0x43, 0x61, 0x66, 0xe9], "Café"],
  ])("a text in %s is read", async (charset, bytes, body) => {
    const headers = [{ name: "Content-Type", value: `text/plain; charset=${charset}` }];
    google.receive("m1", 0, { parts: [{ ...textPart("text/plain", bytes), headers }] });
    expect(await call("GmailGet", { id: "m1" })).toMatchObject({ body });
  });

  test("each new message in the inbox starts one run, after an outage of hours or a slow index too", async () => {
    const rig = await listen("GmailNewEmail", { query: "from:jo OR from:al", intervalSecs: 7200 });
    await rig.idle();
    expect(google.fake.requests.at(-1).query.q).toMatch(/^\(from:jo OR from:al\) in:inbox after:\d+$/);
    for (const id of ["a", "b", "c"]) google.receive(id, rig.now + 1000);
    google.receive("own", rig.now + 1000, { labelIds: ["SENT"] });
    google.fake.intercept = () => new Response("", { status: 503 });
    await rig.poll();
    await rig.poll();
    google.receive("late", rig.now - 600_000);
    await rig.poll();
    expect((await rig.heard()).map(({ body }) => body)).toEqual(["a", "b", "c", "late"]);
  });
});
