import { existsSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { expectAccessible, openPage, screenshots, textOf } from "./browser.ts";
import { type Runtime, scratchProject, startRuntime } from "./runtime.ts";
import { box, button, mintToken } from "./web-programs.ts";

const SHARED = `\uFEFF# Greets someone.\r
who = Text { value: "Ada" } # the name\r
\r
line = Format { template: "Hello, {{name}}", name: who.value }\r
\r
show = Debug { data: line.text }\r
`;
const ORDERS = `hook = Route -> (order: { id: Number, buyer: { city: String } }) { path: "orders", method: "POST" }
label = Group(city: String) -> (text: String) {
  loud = Shout { text: self.city }
  self.text = loud.text
}
label.city = hook.order.buyer.city
send = Reply { body: label.text }
`;
const HELLO = `text = Text { value: "world" }

format = Format { value: text.value, template: "Hello, {{value}}!" }

shout = Shout { text: format.text }
`;
const SORTING = `sort = Switch { value: 1, cases: [{ "kind": "otherwise", "port": "rest" }] }
show = Debug { data: sort.rest }
`;
const SHOUT = `import { defineNode, t } from "weft-edge";
export default defineNode({
  name: "Shout", doc: "Says it loudly.", effect: "pure", inputs: { text: t.string }, outputs: { text: t.string },
  run: ({ text }) => ({ text: text.toUpperCase() }),
});`;

let app: Runtime;

beforeAll(async () => {
  const files = {
    "programs/shared/main.weft": SHARED,
    "programs/orders/main.weft": ORDERS,
    "programs/sorting/main.weft": SORTING,
    "nodes/shout/node.ts": SHOUT,
  };
  app = await startRuntime({ files });
  await fetch(`${app.url}/app/`);
});
afterAll(() => app?.stop());

const onDisk = (path: string) => expect.poll(() => readFileSync(join(app.dir, path), "utf8"));
const source = (page: Page) => page.getByRole("textbox", { name: /^Source of/ });
const panel = (page: Page) => page.getByRole("region", { name: "Node" });
const pin = (page: Page, id: string, port: string) => box(page, id).locator(`[data-handleid="${port}"]`);
const standing = (page: Page, id: string) => expect.poll(() => box(page, id).getAttribute("aria-label"));
const select = (page: Page, id: string) => box(page, id).locator(".graph-title").click();
const pick = (page: Page, name: string) =>
  page
    .getByRole("option")
    .filter({ has: page.getByText(name, { exact: true }) })
    .click();

async function drag(from: Locator, to: Locator | { x: number; y: number }) {
  const { mouse } = from.page();
  await from.hover();
  await mouse.down();
  const target = "x" in to ? { ...to, width: 0, height: 0 } : await to.boundingBox();
  await mouse.move(target.x + target.width / 2, target.y + target.height / 2, { steps: 3 });
  await mouse.up();
}

async function fill(page: Page, input: string, text: string) {
  await panel(page).getByLabel(input, { exact: true }).fill(text);
  await panel(page).getByLabel(input, { exact: true }).blur();
}

async function runMenu(page: Page, item: string | RegExp) {
  await button(page, "More ways to run").click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("a program is built from empty with the mouse, and run", async () => {
  const file = "programs/hello/main.weft";
  const page = await openPage(app, "/app/programs");
  await button(page, "New program").click();
  await page.getByLabel("Name").fill("Hello");
  await button(page, "Create").click();
  await button(page, "Add the first node").waitFor();
  await screenshots(page, "editor-empty");
  await button(page, "Add the first node").click();
  await screenshots(page, "editor-palette");
  await pick(page, "Text");
  await fill(page, "value", "world");

  // A wire that is let go over nothing asks what comes next.
  await drag(pin(page, "text", "source:value"), { x: 700, y: 650 });
  await pick(page, "Format");
  await fill(page, "template", "Hello, {{value}}!");
  await button(page, "Add").click();
  await pick(page, "Not");
  await drag(pin(page, "format", "source:text"), pin(page, "not", "target:value"));
  await page.getByRole("alert").getByText("takes Boolean, but is wired to String").waitFor();
  await screenshots(page, "editor-refusal");
  await button(page, "Delete").click();
  await button(page, "Add").click();
  await pick(page, "Shout");
  await drag(pin(page, "format", "source:text"), pin(page, "shout", "target:text"));
  await onDisk(file).toBe(HELLO);
  await textOf(source(page)).toContain("shout = Shout { text: format.text }");

  await button(page, "Run to here").click();
  await standing(page, "shout").toBe("shout, Shout, Completed");
  await page.getByRole("tab", { name: "In this run" }).click();
  await panel(page).getByText("HELLO, WORLD!", { exact: true }).waitFor();
  expect(existsSync(join(app.dir, "layouts"))).toBe(false);
});

test("a run is frozen, run again with what is unchanged reused, and compared", async () => {
  await app.update({ "programs/hello/main.weft": HELLO });
  const { id } = await (await app.api("/runs", { json: { program: "hello", wait: true } })).json();
  await expect.poll(async () => (await (await app.api("/runs?program=hello")).json()).runs[0]?.id).toBe(id);
  const page = await openPage(app, "/app/programs/hello");
  await standing(page, "shout").toBe("shout, Shout, Completed");
  await runMenu(page, "Freeze this run");
  await page.getByRole("dialog").getByLabel("Name").fill("first");
  await button(page, "Freeze").click();
  await page.getByText("Frozen in programs/hello/examples/first.json").waitFor();

  await select(page, "format");
  await fill(page, "template", "Bye, {{value}}!");
  await page.getByText("before your edits").waitFor();
  await button(page, "More ways to run").click();
  await page.getByRole("menuitemcheckbox", { name: "Reuse" }).click();
  await page.getByRole("menuitem", { name: "Run first" }).click();
  await standing(page, "text").toBe("text, Text, Reused");
  await standing(page, "shout").toBe("shout, Shout, Completed");
  await expectAccessible(page);
  await screenshots(page, "editor");
  await runMenu(page, "Compare this run");
  await textOf(page.getByRole("region", { name: "shout.text" })).toMatch(/HELLO, WORLD!.*BYE, WORLD!/s);
  await screenshots(page, "editor-compare");
});

test("the source and the graph follow each other and outside edits, and undo leaves those alone", async () => {
  const file = "programs/shared/main.weft";
  const stamp = () => statSync(join(app.dir, file)).mtimeMs;
  const before = stamp();
  const page = await openPage(app, "/app/programs/shared");
  await select(page, "who");
  await source(page).waitFor();
  expect(stamp()).toBe(before);

  await fill(page, "Name", "person");
  const renamed = SHARED.replaceAll("who", "person");
  await onDisk(file).toBe(renamed);
  await app.update({ [file]: `${renamed}outside = Text { value: "x" }\r\n` });
  await box(page, "outside").waitFor();
  await button(page, "Undo").click();
  await onDisk(file).toBe(`${SHARED}outside = Text { value: "x" }\r\n`);

  await source(page).focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("loud = Sho");
  await page.getByRole("option", { name: "Shout" }).click();
  await standing(page, "loud").toMatch(/`loud.text`|`text`/);
  await page.locator(".cm-lintRange-error").waitFor();
  await button(page, "Run").click();
  await page.getByText(`Fix ${file}, line 8 first`).waitFor();
  await source(page).focus();
  await page.keyboard.type(" { text: line.text }");
  await onDisk(file).toContain('"x" }\r\nloud = Shout { text: line.text }');
  await page.getByRole("img", { name: "Wire from line.text to loud.text" }).waitFor({ state: "attached" });
  await app.update({ [file]: SHARED });
});

test("a stale tab overwrites nothing, and is told of the edit that no longer applies", async () => {
  const file = "programs/shared/main.weft";
  await app.update({ [file]: SHARED });
  let stale = false;
  const page = await openPage(app, "/app/programs/shared", {
    allow: [/status of 409/],
    // A stale tab hears nothing until one of its saves is refused.
    async prepare(page) {
      await page.route("**/editor?known=*", (route) =>
        stale ? route.fulfill({ json: { editable: true } }) : route.continue(),
      );
      await page.route("**/editor/edits", async (route) => {
        const response = await route.fetch();
        stale = false;
        await route.fulfill({ response });
      });
    },
  });
  const behindItsBack = async (text: string) => {
    await textOf(page.getByRole("status", { name: "State of the files" })).toBe("Saved");
    stale = true;
    await page.waitForRequest("**/editor?known=*");
    await app.update({ [file]: text });
  };
  await select(page, "who");
  const theirs = SHARED.replace("Hello", "Welcome");
  await behindItsBack(theirs);
  await fill(page, "value", "Grace");
  await onDisk(file).toBe(theirs.replace("Ada", "Grace"));

  const last = theirs.replace("Ada", "Edsger");
  await behindItsBack(last);
  await fill(page, "value", "Barbara");
  await page.getByText(`Your edit to ${file} was not saved`).waitFor();
  await textOf(source(page)).toContain("Edsger");
  await screenshots(page, "editor-conflict");
  await button(page, "Show my version").click();
  await textOf(page.getByRole("dialog")).toContain("Barbara");
  await page.keyboard.press("Escape");

  await drag(box(page, "show").locator(".graph-title"), { x: 600, y: 650 });
  await expect.poll(() => existsSync(join(app.dir, "layouts/shared.json"))).toBe(true);
  await onDisk("layouts/shared.json").toMatch(/"positions": \{\n +"show": \[-?\d+, \d+\]\n +\}/);
  await onDisk(file).toBe(last);
  await expect.poll(async () => (await (await app.api("/programs/shared")).json()).positions).toHaveProperty("show");
  await button(page, "Tidy up").click();
  await expect.poll(() => existsSync(join(app.dir, "layouts/shared.json"))).toBe(false);
});

test("a piece runs from a made-up event or alone, and a locked run keeps its own graph", async () => {
  const page = await openPage(app, "/app/programs/orders");
  await button(page, "Run").click();
  const event = page.getByLabel("Event, as JSON");
  expect(JSON.parse(await event.inputValue())).toEqual({ body: { order: { id: 0, buyer: { city: "" } } } });
  await event.fill('{"body": {"order": {"id": 1, "buyer": {"city": "Oslo"}}}}');
  await button(page, "Start the run").click();
  await standing(page, "send").toBe("send, Reply, Completed");

  await button(page, "Fold label").click();
  await box(page, "label.loud").waitFor({ state: "detached" });
  await select(page, "label");
  await runMenu(page, "Run label alone");
  expect(JSON.parse(await page.getByLabel("Inputs, as JSON").inputValue())).toHaveProperty("city");
  await button(page, "Start the run").click();
  await standing(page, "send").toBe("send, Reply, Outside the run");
  await standing(page, "label").toBe("label, Group, Completed");

  await button(page, "Following").click();
  await page.getByRole("menuitemradio", { name: "Lock on this run" }).click();
  await app.update({ "programs/orders/main.weft": ORDERS.replace("send =", "answer =") });
  await page.getByText("This is the version that the run used").waitFor();
  await standing(page, "send").toBe("send, Reply, Outside the run");
  await button(page, "Locked").click();
  await page.getByRole("menuitemradio", { name: "Show no run" }).click();
  await standing(page, "answer").toBe("answer, Reply");
});

test("a Switch's cases are added, filled in and renamed, and keys in a dialog leave the graph alone", async () => {
  const file = "programs/sorting/main.weft";
  const page = await openPage(app, "/app/programs/sorting");
  await select(page, "sort");
  await button(page, "Add a case").click();
  await page.getByRole("menuitem", { name: "Is one of" }).click();
  await fill(page, "port", "small");
  await panel(page).getByLabel("value", { exact: true }).last().fill("1\ntwo");
  await screenshots(page, "editor-cases");
  await button(page, "rest Otherwise").click();
  await fill(page, "port", "large");
  await onDisk(file).toMatch(
    /"in", "port": "small", "value": \[1, "two"\].*"otherwise", "port": "large".*sort\.large/s,
  );

  await button(page, "Add").click();
  await page.getByRole("dialog").getByRole("combobox").press("Control+d");
  await page.keyboard.press("Escape");
  await select(page, "show");
  expect(await page.locator(".react-flow__node").count()).toBe(2);
});

test("the undo list outlasts a change of someone's standing, which reads everything else afresh", async () => {
  const users = [{ id: "pat", name: "Pat", email: "pat@example.com", operator: false, confirmed: true }];
  const page = await openPage(app, "/app/programs/sorting", {
    prepare: (page) => page.route(/_weft\/users/, (route) => route.fulfill({ json: { users } })),
  });
  await select(page, "show");
  await fill(page, "Name", "print");
  for (const name of ["Settings", "People"]) await page.getByRole("link", { name }).click();
  await button(page, "Manage Pat").click();
  const readAgain = page.waitForResponse("**/_weft/me");
  await page.getByRole("menuitem", { name: "Make an operator" }).click();
  await readAgain;
  await page.evaluate("history.go(-2)");
  await page.waitForResponse("**/_weft/editor?known=*");
  await button(page, "Undo").click();
  await onDisk("programs/sorting/main.weft").toContain("show = Debug");
});

test("a deployment's graph and source can be read and not changed", async () => {
  const page = await openPage(app, "/app/programs/shared", {
    prepare: (page) => page.route("**/_weft/editor", (route) => route.fulfill({ json: { editable: false } })),
  });
  await select(page, "show");
  await page.keyboard.press("Delete");
  await source(page).press("x");
  await textOf(page.getByRole("status", { name: "State of the files" })).toBe("Read-only");
  await textOf(source(page)).toMatch(/^# Greets.*\nshow = Debug \{ data: line.text \}\s*$/s);
  expect(await page.getByRole("button", { name: /^(Add|Delete|Undo)$/ }).count()).toBe(0);
});

test("only an operator saves, and only to a program's own files inside the project", async () => {
  const { draft } = await (await app.api("/editor")).json();
  const file = "programs/shared/main.weft";
  const { revision } = draft.files[file];
  const changes = [{ start: 0, end: 0, text: "# x\n" }];
  const save = async (json: object, headers = {}) => (await app.api("/editor/edits", { json, headers })).status;
  for (const path of [".env", "../main.weft", "weft.toml"])
    expect(await save({ files: [{ path, revision, changes }] })).toBe(404);
  const member = { authorization: `Bearer ${await mintToken(app, { name: "Member" })}` };
  expect(await save({ files: [{ path: file, revision, changes }] }, member)).toBe(403);
  expect(await save({ files: [{ path: file, revision, changes: [{ start: 5, end: 9999, text: "" }] }] })).toBe(400);
  const other = { path: "programs/orders/main.weft", revision: "old", changes };
  expect(await save({ files: [{ path: file, revision, changes }, other] })).toBe(409);
  for (const [name, status] of [
    ["../up", 400],
    ["shared", 409],
  ]) {
    expect((await app.api("/editor/programs", { json: { name } })).status).toBe(status);
  }

  const elsewhere = scratchProject({});
  onTestFinished(() => rmSync(elsewhere, { recursive: true }));
  symlinkSync(elsewhere, join(app.dir, "programs/linked"));
  expect((await app.api("/editor/programs", { json: { name: "linked" } })).status).toBe(403);
  expect((await (await app.api("/editor")).json()).draft.files).toEqual(draft.files);
});
