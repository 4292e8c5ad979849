import { readFileSync } from "node:fs";
import { join } from "node:path";

import { afterAll, afterEach, expect, test } from "vitest";
import { signInLink } from "../cli/local/welcome.ts";
import { expectAccessible, openPage, PHONE, screenshots, scriptBytes, textOf } from "./browser.ts";
import { chunk } from "./model-server/replies.ts";
import { startModelServer } from "./model-server.ts";
import { PASSWORD, signedIn, withToken } from "./people.ts";
import { startRuntime } from "./runtime.ts";

const model = await startModelServer();
const app = await startRuntime({
  env: model.env,
  files: {
    "main.weft": `made = CardCreate { board: "demo/website", title: "Refund for Sam" }
    ask = HumanQuery {
      title: "Send the refund?"
      card: made.card
      fields: [{"kind": "approve_reject", "key": "send"}]
    }`,
  },
});
afterAll(() => Promise.all([app.stop(), model.stop()]));
const root = withToken(app, app.token);
await root.call("POST /demo/seed", { body: { password: PASSWORD } });
// The first request builds the web app.
await (await fetch(`${app.url}/app/`)).text();
afterEach(() => model.reset());

const BOARD = "demo-launch";
const params = { id: BOARD };
const WIDE = { width: 1500, height: 900 };
const cookies = {
  maya: (await signedIn(app, "maya@example.com")).headers.cookie,
  theo: (await signedIn(app, "theo@example.com")).headers.cookie,
};

/** A person's own browser, on a board. */
async function open(who, path = BOARD, options = {}) {
  const [name, value] = cookies[who].split("=");
  const prepare = (page) => page.context().addCookies([{ name, value, domain: "127.0.0.1", path: "/_weft" }]);
  const page = await openPage(app, `/app/boards/${path}`, { token: null, viewport: WIDE, prepare, ...options });
  await page.locator("[data-column]").first().waitFor();
  return page;
}

const column = (page, status) => page.locator(`[data-column=${status}]`);
const tile = (within, title) => within.locator("[data-card]", { hasText: title });
const button = (within, name) => within.getByRole("button", { name, exact: true });
const titles = (page, status) =>
  expect.poll(() => column(page, status).locator("[data-card] > .font-medium.line-clamp-2").allTextContents());
const stored = async (title, id = BOARD) =>
  (await root.call("GET /boards/{id}", { params: { id } })).cards.find((card) => card.title === title);
const agent = (page) => page.getByRole("complementary", { name: "Agent" });
const gate = () => Promise.withResolvers<void>();

async function newBoard(...cards) {
  const { id } = await root.call("POST /boards", { body: { name: "Scratch", team: "demo" } });
  for (const card of cards)
    await root.call("POST /boards/{id}/cards", {
      params: { id },
      body: typeof card === "string" ? { title: card } : card,
    });
  return id;
}

test("the link that weft dev prints opens the demo board, in under 200 KB of script", async () => {
  const link = signInLink(app.url, readFileSync(join(app.dir, ".weft/secret"), "utf8"), true);
  const page = await openPage(app, link, { token: null, viewport: WIDE });
  await page.getByRole("heading", { name: "Spring launch" }).waitFor();
  await tile(page, "Group bookings").waitFor();
  await expectAccessible(page);
  expect(await scriptBytes(page)).toBeLessThan(200_000);
});

test("two people watch the agent triage, stream its reply and skip what one of them is editing, then undo and stop it", async () => {
  const [maya, theo] = await Promise.all([open("maya"), open("theo")]);
  const inbox = (await root.call("GET /boards/{id}", { params })).cards.filter(({ status }) => status === "inbox");
  const calls = [
    ["urgent", "bug", "demo-theo", "People are losing money, so this comes first."],
    ["medium", "feature", "demo-maya", "Often asked for, but needs a product decision."],
    [null, null, null, `Duplicate of ${inbox[0].ref}.`, "done"],
    ["medium", "design", "demo-ines", "An accessibility fault in the badges."],
    ["high", "ops", "demo-theo", "Nine days left."],
    ["low", "qa", "demo-ravi", "The clocks change in March."],
  ].map(([priority, label, assigneeId, note, status = "next"], index) => ({
    name: "update_card",
    arguments: { cardId: inbox[index].ref, status, priority, label, assigneeId, note },
  }));
  const [half, rest] = [gate(), gate()];
  model.reply({ toolCalls: calls.slice(0, 3) }, () => half.promise.then(() => ({ toolCalls: calls.slice(3) })), {
    chunks: [
      chunk({ content: "Triaged **six** cards in all" }),
      rest.promise,
      chunk({ content: ", one a duplicate." }),
      chunk({}, "stop"),
    ],
  });

  await button(agent(maya), "Triage 6").click();
  await tile(theo, "Test booking across").click();
  await tile(maya, "Test booking across").getByText("Theo has this open").waitFor();
  await maya.getByRole("button", { name: /3 of 6/ }).waitFor();
  await tile(column(maya, "done"), "Double tap on Pay").getByText("Duplicate of").waitFor();
  if (process.env.WEFT_SCREENSHOTS)
    await maya.mouse.move(0, 0).then(() => maya.screenshot({ path: join(process.env.WEFT_SCREENSHOTS, "board.png") }));
  await theo.keyboard.press("Escape");
  half.resolve();
  await agent(theo).locator("strong", { hasText: "six" }).waitFor();
  expect(await agent(theo).innerText()).not.toContain("one a duplicate");
  rest.resolve();
  await agent(theo).getByText("Triaged six cards in all, one a duplicate.").waitFor();
  await titles(theo, "inbox").toEqual([]);

  // Undoing the run spares what a person has changed since.
  await button(agent(theo), "Undo this step").first().click();
  await titles(maya, "inbox").toEqual([inbox[0].title]);
  await tile(theo, inbox[1].title).press("p");
  await theo.getByRole("option", { name: "Urgent" }).click();
  await tile(maya, inbox[1].title).getByLabel("Urgent priority").waitFor();
  await button(agent(maya), "Undo run").click();
  await titles(theo, "inbox").toEqual(inbox.map(({ title }) => title));
  expect(await stored(inbox[1].title)).toMatchObject({ priority: "urgent", label: null });

  const { ref } = await stored("Group bookings");
  const write = { toolCalls: [{ name: "write_description", arguments: { cardId: ref, brief: "Groups" } }] };
  for (const page of [maya, theo]) await tile(page, "Group bookings").click();
  await button(theo, "Edit the description").click();
  await maya.getByText("Theo is editing the description").waitFor();
  model.reply(write, "Theo is on it.");
  await button(maya, "Draft").click();
  await expect
    .poll(() => maya.locator("aside[aria-label=Agent]").textContent())
    .toMatch(/Theo is editing.*Theo is on it/);
  await theo.keyboard.press("Escape");

  model.reply(write, {
    chunks: [chunk({ content: "Let one person book for" }), gate().promise],
  });
  await maya.getByRole("dialog").getByText("Theo is editing the description").waitFor({ state: "hidden" });
  await button(maya, "Draft").click();
  await theo.getByText("Let one person book for").waitFor();
  await theo.getByText("Weft is writing this").waitFor();
  expect(await button(theo, "Edit the description").count()).toBe(0);
  await maya.keyboard.press("Escape");
  await button(agent(maya), "Stop").click();
  await agent(maya).getByText("Stopped by Maya after 0 changes.").waitFor();
  await theo.getByText("Add a description…").waitFor();

  // The run opens in the inspector for a member who is no operator.
  await theo.keyboard.press("Escape");
  await agent(theo).getByRole("link", { name: "Inspect" }).click();
  await textOf(theo.getByLabel("Status of the run")).toContain("Cancelled");
  await theo.getByRole("heading", { name: "About this run" }).waitFor();
  await screenshots(theo, "board-run");
});

test("a drag by pointer or keyboard reaches the other browser, and an offline one catches up", async () => {
  const id = await newBoard(
    "Alpha",
    "Beta",
    "Gamma",
    { title: "Delta", status: "next" },
    { title: "Echo", status: "next" },
  );
  const [maya, theo] = await Promise.all([
    open("maya", id),
    open("theo", id, { allow: [/ERR_INTERNET_DISCONNECTED|WebSocket/] }),
  ]);
  await maya.getByRole("listitem", { name: "Theo is on the board" }).waitFor();
  const [from, to] = [await tile(maya, "Alpha").boundingBox(), await tile(maya, "Echo").boundingBox()];
  await maya.mouse.move(from.x + 40, from.y + 20);
  await maya.mouse.down();
  await maya.mouse.move(to.x + 40, to.y + 20, { steps: 8 });
  await titles(maya, "next").toEqual(["Delta", "Alpha", "Echo"]);
  await maya.mouse.up();
  await titles(theo, "next").toEqual(["Delta", "Alpha", "Echo"]);
  expect(maya.url()).not.toContain("card=");

  await tile(theo, "Beta").focus();
  for (const key of ["Space", "ArrowRight", "ArrowRight", "Escape", "ArrowDown", "Space", "ArrowRight"])
    await theo.keyboard.press(key);
  await theo.getByText("Up next, position 2 of 4.").waitFor({ state: "attached" });
  for (const key of ["ArrowUp", "Enter"]) await theo.keyboard.press(key);
  await titles(maya, "next").toEqual(["Gamma", "Delta", "Alpha", "Echo"]);
  await theo.keyboard.press("Control+z");
  await titles(maya, "inbox").toEqual(["Beta", "Gamma"]);

  await theo.context().setOffline(true);
  await theo.getByText("Offline. Reconnecting…").waitFor();
  for (const [page, title] of [
    [theo, "Made offline"],
    [maya, "Made meanwhile"],
  ]) {
    await page.keyboard.press("n");
    await page.getByLabel("Title of the new card").fill(title);
    for (const key of ["Enter", "Escape"]) await page.keyboard.press(key);
  }
  await tile(maya, "Beta").press("Delete");
  await theo.getByText("1 change will be sent then.").waitFor();
  await titles(theo, "inbox").toEqual(["Made offline", "Beta", "Gamma"]);
  await expect.poll(() => stored("Beta", id)).toBeUndefined();
  await theo.context().setOffline(false);
  for (const page of [maya, theo]) await titles(page, "inbox").toEqual(["Made offline", "Made meanwhile", "Gamma"]);
});

test("a card keeps both texts of a clash, shows markup as text, and says when it is deleted", async () => {
  const id = await newBoard("Shared");
  const path = `${id}?card=${(await stored("Shared", id)).ref}`;
  const [maya, theo] = await Promise.all([open("maya", path), open("theo", path)]);
  const texts = [
    [maya, "**Hers** <img src=x onerror=alert(1)>\n\n- [x] one"],
    [theo, "His"],
  ];
  for (const [page, text] of texts) {
    await button(page, "Edit the description").click();
    await page.getByRole("textbox", { name: "Description" }).fill(text);
  }
  await maya.keyboard.press("Control+Enter");
  await expect.poll(() => stored("Shared", id)).toMatchObject({ description: texts[0][1] });
  await theo.keyboard.press("Control+Enter");
  expect([await theo.getByLabel("Theirs").inputValue(), await theo.getByLabel("Yours").inputValue()]).toEqual([
    texts[0][1],
    "His",
  ]);
  await screenshots(theo, "board-clash");
  await button(theo, "Keep theirs").click();
  await theo.getByText("Hers <img src=x onerror=alert(1)>").waitFor();

  await theo.getByLabel("Add a subtask").fill("A part");
  await theo.keyboard.press("Enter");
  await maya.getByLabel("A part is done").check();
  await theo.getByText("1 of 1 done").waitFor();
  await theo.getByRole("textbox", { name: "Comment" }).fill("Over to you @ma");
  for (const key of ["Enter", "Control+Enter"]) await theo.keyboard.press(key);
  await maya.getByText("Over to you @Maya").waitFor();
  await expectAccessible(maya);
  await screenshots(maya, "board-card");

  await maya.getByRole("textbox", { name: "Title" }).fill("Still typing");
  await button(theo, "Delete card").click();
  await button(theo.getByRole("alertdialog"), "Delete card").click();
  await maya.getByText("This card was deleted").waitFor({ state: "attached" });
  await button(maya, "Restore the card and save").click();
  await tile(theo, "Still typing").waitFor();
});

test("on a phone, a question on a card is answered there, and filters live in the address", async () => {
  const run = (await root.call("POST /runs", { body: { wait: true } })).id;
  const theo = await open("theo", "demo-website?q=REFUND", { viewport: PHONE, hasTouch: true });
  await titles(theo, "inbox").toEqual(["Refund for Sam"]);
  await tile(theo, "Needs an answer").click();
  await screenshots(theo, "board-question");
  await button(theo, "Approve").click();
  await expect
    .poll(async () => (await root.call("GET /runs/{id}", { params: { id: run } })).nodes.ask.outputs?.answeredBy)
    .toBe("theo@example.com");
});

test("an import is previewed first, draws only what is in sight, and is found by search and export", async () => {
  const id = await newBoard();
  const page = await open("theo", id, { allow: [/status of 400/] });
  const rows = Array.from({ length: 500 }, (_, index) => `Imported ${index};Ideas;3/4/2027`);
  await button(page, "Board menu").click();
  await page.getByRole("menuitem", { name: /Import/ }).click();
  await page.locator("input[type=file]").setInputFiles({
    name: "cards.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(["Title;Status;Due", ...rows].join("\r\n")),
  });
  await page.getByRole("button", { name: /Day first/ }).click();
  await page.getByLabel("Column for Ideas").selectOption("doing");
  await page.getByRole("list", { name: "Preview" }).getByLabel("In progress").first().waitFor();
  await screenshots(page, "board-import");
  expect(await stored("Imported 0", id)).toBeUndefined();
  await button(page, "Import 500 cards").click();
  await tile(column(page, "doing"), "Imported 0").press("End");
  await textOf(page.locator("[data-card]:focus")).toMatch(/Imported 499.*Apr 3/s);
  expect(await page.locator("[data-card]").count()).toBeLessThan(40);

  await button(page, "Board menu").click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("menuitem", { name: "Export as CSV" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toContain("Imported 499");
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill("certificate");
  await page.getByRole("option", { name: /Renew the API/ }).click();
  await page.getByRole("dialog", { name: "Renew the API's TLS certificate" }).waitFor();
});

test("another team's board is not found", async () => {
  const team = (await root.call("POST /teams", { body: { name: "Others" } })).id;
  const { id } = await root.call("POST /boards", { body: { name: "Theirs", team } });
  const page = await open("theo", BOARD, { allow: [/WebSocket/] });
  await page.goto(`/app/boards/${id}`);
  await page.getByText("Board not found").waitFor();
});

test("a member sees the graph of an agent's run, and no link to a page for operators", async () => {
  model.always("All is well.");
  const parts = { params: { id: await newBoard("One") } };
  const body = { requestId: "r", kind: "summary" };
  const { runId } = await root.call("POST /boards/{id}/requests", { ...parts, body });
  const page = await open("theo", parts.params.id);
  await page.goto(`/app/runs/${runId}`);
  await page.locator(".react-flow__node").first().waitFor();
  await textOf(page.getByRole("status", { name: "Status of the run" })).toContain("Completed");
  expect(await page.locator('a[href^="/app/programs"], a[href="/app/runs"]').count()).toBe(0);
  await screenshots(page, "member-run");
});
