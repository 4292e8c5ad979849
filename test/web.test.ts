import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { expectAccessible, openPage, PHONE, screenshots, scriptBytes, textOf } from "./browser.ts";
import { chunk } from "./model-server/replies.ts";
import { type ModelServer, startModelServer } from "./model-server.ts";
import { type Runtime, startRuntime } from "./runtime.ts";
import { box, button, mintToken, PROGRAMS, run, sendTicket } from "./web-programs.ts";

let app: Runtime;
let model: ModelServer;

beforeAll(async () => {
  model = await startModelServer();
  app = await startRuntime({ files: PROGRAMS, env: model.env });
  await fetch(`${app.url}/app/`);
});
afterAll(() => Promise.all([app?.stop(), model?.stop()]));

const read = async (path: string) => (await app.api(path)).json();
const status = (page: Page) => page.getByRole("status", { name: "Status of the run" });
const inspector = (page: Page) => page.getByRole("region", { name: "Inspector" });
const step = (page: Page, name: string) => page.getByRole("list", { name: "Steps" }).getByText(name, { exact: true });
const see = (page: Pick<Page, "getByText">, text: string | RegExp) => page.getByText(text).first().waitFor();
const openRun = (id: string, query = "", options = {}) => openPage(app, `/app/runs/${id}?view=steps&${query}`, options);

async function look(page: Page, name: string) {
  await expectAccessible(page);
  await screenshots(page, name);
}

/** Passes connections on to the runtime, until the test cuts them. */
async function unreliableNetwork() {
  const sockets = new Set<Socket>();
  let down = false;
  const server = createServer((near) => {
    if (down) return near.destroy();
    const far = connect(Number(new URL(app.url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => {
    down = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  const mend = () => {
    down = false;
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token: app.token, cut, mend };
}

describe("the shell", () => {
  test("a new deployment's pages say why they are empty, and the first loads under 200 KB of script", async () => {
    const page = await openPage(app, "/app/overview");
    await see(page, "No runs in the last 24 hours");
    const bytes = await scriptBytes(page);
    expect(bytes).toBeGreaterThan(50_000);
    expect(bytes).toBeLessThan(200_000);
    await look(page, "overview-empty");

    await page.keyboard.type("gr");
    await see(page, "No runs yet");
    await page.keyboard.type("gt");
    await see(page, "All caught up");
    await screenshots(page, "tasks-empty");
    await page.goto("/app/nowhere");
    await see(page, "There is no page here");
  });

  test("the palette finds a program and sets the theme, which outlasts a reload", async () => {
    const page = await openPage(app, "/app/programs");
    await see(page, "POST /tickets");
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill("nightly");
    await page.getByRole("option", { name: "nightly-sync" }).waitFor();
    await look(page, "palette");
    await page.keyboard.press("Enter");
    await page.waitForURL("**/app/programs/nightly-sync");

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    await button(page, /Operator/).click();
    await page.getByRole("radio", { name: "Dark" }).check();
    await screenshots(page, "user-menu");
    await page.reload();
    await expect.poll(background).toBe("rgb(11, 11, 14)");
  });

  test("a member sees no operator's page, and asks the API for none of its data", async () => {
    const page = await openPage(app, "/app/runs", { token: await mintToken(app, { name: "Member" }) });
    await see(page, "This page is for operators");
    const links = await page.getByRole("navigation", { name: "Main" }).getByRole("link").allInnerTexts();
    expect(links).toContain("Tasks");
    for (const hidden of ["Overview", "Runs", "Programs"]) expect(links).not.toContain(hidden);
    await page.goto("/app/settings/tokens");
    await page.getByRole("heading", { level: 2 }).first().waitFor();
    expect(await page.getByText("API tokens").count()).toBe(0);
  });

  test("someone who is signed out is sent to make the first account, with the page that they wanted", async () => {
    const page = await openPage(app, "/app/runs?status=failed", { token: null, allow: [/status of 401/] });
    await page.waitForURL("**/app/set-up?**");
    expect(new URL(page.url()).searchParams.get("next")).toBe("/runs?status=failed");
  });

  test("a token is shown once, works, and stops working when revoked", async () => {
    const page = await openPage(app, "/app/settings/tokens");
    await button(page, "New token").click();
    await page.getByLabel("Name").fill("Nightly report");
    await page.getByRole("radio", { name: "Full access" }).check();
    await look(page, "new-token");
    await button(page, "Create token").click();
    const token = await page.getByRole("dialog").locator("code").innerText();
    const use = async () => (await app.api("/runs", { headers: { authorization: `Bearer ${token}` } })).status;
    expect(await use()).toBe(200);
    await button(page, "Done").click();
    expect(await page.content()).not.toContain(token);
    await expect.poll(() => page.evaluate("document.activeElement.innerText")).toBe("New token");

    await button(page, "Revoke Nightly report").click();
    await button(page, "Revoke token").click();
    await see(page, "Revoked “Nightly report”");
    expect(await use()).toBe(401);
  });
});

describe("a run", () => {
  test("from a webhook is watched live on its graph in one browser while a second approves it", async () => {
    const approver = await openPage(app, "/app/tasks", {
      token: await mintToken(app, { name: "Approver" }),
      viewport: PHONE,
    });
    await see(approver, "All caught up");
    const id = await sendTicket(app, "I want a refund");
    const watcher = await openPage(app, `/app/runs/${id}`);
    const standing = (id: string) => expect.poll(() => box(watcher, id).getAttribute("aria-label"));
    await standing("review").toBe("review, HumanQuery, Waiting");
    await standing("send").toBe("send, Reply, Not started");
    await see(inspector(watcher), "Asks a person: Approve a reply");

    await approver.getByRole("link", { name: /I want a refund/ }).click();
    await approver.getByLabel("Reply").fill("Refunded in full.");
    await button(approver, "Approve").click();
    await see(approver, "Answered by Approver");
    await look(approver, "task-answered");

    await standing("send").toBe("send, Reply, Completed");
    await standing("routine").toBe("routine, Text, Skipped");
    await box(watcher, "send").click();
    await see(inspector(watcher), "Refunded in full.");
    await box(watcher, "routine").press("Enter");
    await see(inspector(watcher), "It runs only when triage.sensitive is false");
    await look(watcher, "run");

    const { events } = await read(`/runs/${id}/events?kind=run_waiting`);
    await box(watcher, "review").click();
    await watcher.getByRole("slider").fill(`${events[0].seq}`);
    await standing("review").toBe("review, HumanQuery, Waiting");
    await see(inspector(watcher), "Asks a person: Approve a reply");
    expect(await button(watcher, "Approve").count()).toBe(0);
    await screenshots(watcher, "run-past");
    await button(watcher, "Replay").click();
    await see(inspector(watcher), "Answered by Approver");
    await watcher.getByRole("slider").fill("1");
    await see(inspector(watcher), "Not started yet");
    await button(watcher, "Back to now").click();
    await see(inspector(watcher), "Answered by Approver");
  });

  test("streams the same text to a viewer who reconnects midway as to one who never left", async () => {
    const [second, third] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    const say = (words: string) => words.split(/(?<= )/).map((content) => chunk({ content }));
    model.reply({
      chunks: [
        ...say("one two "),
        second.promise,
        ...say("three four "),
        third.promise,
        ...say("five"),
        chunk({}, "stop"),
      ],
    });
    const id = await run(app, "release-notes", false);
    const network = await unreliableNetwork();
    const resumedAfter: number[] = [];
    const dropped = await openPage(network, `/app/runs/${id}?view=steps&node=write`, {
      allow: [/WebSocket connection|net::ERR_/],
      prepare: (page) =>
        page.on("websocket", (socket) => resumedAfter.push(Number(new URL(socket.url()).searchParams.get("after")))),
    });
    const steady = await openRun(id, "node=write");
    const streamed = (page: Page) => textOf(page.getByRole("region", { name: "Streamed" }).locator("p"));
    await streamed(dropped).toBe("one two ");
    const { seq } = await read(`/runs/${id}`);

    network.cut();
    await see(dropped, "The connection was lost");
    second.resolve();
    await streamed(steady).toBe("one two three four ");
    await streamed(dropped).toBe("one two ");
    await screenshots(dropped, "run-reconnecting");
    network.mend();
    await streamed(dropped).toBe("one two three four ");
    third.resolve();

    for (const page of [dropped, steady]) {
      await textOf(status(page)).toBe("Completed");
      await streamed(page).toBe("one two three four five");
    }
    expect([...new Set(resumedAfter)]).toEqual([0, seq]);
    expect(await dropped.getByText("The connection was lost").count()).toBe(0);
  });

  test("gets a new socket when the old one falls silent without closing", async () => {
    const id = await sendTicket(app, "A refund, please");
    const unheard: unknown[] = [];
    let sockets = 0;
    let silent = false;
    const page = await openRun(id, "", {
      async prepare(page: Page) {
        await page.clock.install();
        await page.routeWebSocket(/live/, (socket) => {
          const isFirst = ++sockets === 1;
          socket
            .connectToServer()
            .onMessage((message) => (silent && isFirst ? unheard.push(message) : socket.send(message)));
        });
      },
    });
    await textOf(status(page)).toBe("Waiting");
    silent = true;
    await page.clock.fastForward(15_000);
    await expect.poll(() => unheard).toContain("pong");
    await page.clock.fastForward(10_000);
    await expect.poll(() => sockets).toBe(2);
    await app.api(`/runs/${id}/stop`, { json: {} });
    await textOf(status(page)).toBe("Cancelled");
  });

  test("that failed in a loop shows the iteration, and resumes with outputs given by hand", async () => {
    const id = await run(app, "nightly-sync");
    const page = await openRun(id.slice(0, 10), "", { allow: [/status of 400/] });
    await button(page, "Show each.convert #3").click();
    await see(inspector(page), "No exchange rate for XTS");
    await see(inspector(page), "Converting A-1043");
    await look(page, "run-failed");
    await button(page, "Next iteration").click();
    await see(inspector(page), "Converting A-1044");

    await button(page, "Resume").click();
    await page.getByRole("checkbox").check();
    const outputs = page.getByRole("textbox", { name: "Outputs" });
    await outputs.fill('{"usd": "plenty"}');
    await button(page, "Resume the run").click();
    await textOf(page.getByRole("dialog").getByRole("alert")).toContain("usd");
    await outputs.fill('{"usd": 7}');
    await button(page, "Resume the run").click();
    await textOf(status(page)).toBe("Completed");
    expect((await read(`/runs/${id}`)).nodes.report.inputs.data).toEqual([180, 64.5, 7, 27]);
    await step(page, "convert #3").click();
    await see(inspector(page), "Its outputs were given by root.");
  });

  test("is flagged in the list as soon as a step fails, and can be woken, run again and stopped", async () => {
    const page = await openPage(app, "/app/runs?program=follow-up");
    await see(page, "No runs match");
    const id = await run(app, "follow-up");
    await page.getByRole("link", { name: /A step failed.*no such customer/ }).click();
    await button(page, "Show pause").click();
    await button(page, "Wake now").click();
    await textOf(status(page)).toBe("Failed");

    await button(page, "Run again").click();
    await button(page, "Start a new run").click();
    await page.waitForURL((url) => !url.pathname.includes(id));
    await textOf(status(page)).toBe("Waiting");
    await button(page, "Stop").click();
    await button(page, "Stop the run").click();
    await textOf(status(page)).toBe("Cancelled");
    await see(inspector(page), "Stopped by root.");
  });

  test("shows markup as text, and a value of megabytes a part at a time", async () => {
    const page = await openRun(await run(app, "markup"), "node=page");
    const outputs = page.getByRole("region", { name: "Outputs" });
    await see(outputs, '<img src=x onerror="document.title=1"><script>');
    await see(page.getByRole("region", { name: "Logs" }), "<b>bold log</b>");
    expect(await page.locator("main img, main script, main b").count()).toBe(0);

    await button(outputs, /Load all of it/)
      .first()
      .click();
    await button(outputs, "Show more (2,999,407 characters left)").waitFor();
    await button(outputs, /Load all of it/).click();
    await button(outputs, "Show more (19,980 left)").waitFor();
    await button(outputs, "3: 2 fields").click();
    await see(outputs, '"row 3"');

    await page.getByRole("tab", { name: "Events" }).click();
    await page.getByLabel("Kind of event").selectOption("logs");
    await expect.poll(() => page.getByRole("list", { name: "Events" }).getByRole("listitem").count()).toBe(1);
    await look(page, "run-events");
  });

  test("shows who else is watching, for as long as they do", async () => {
    const id = await sendTicket(app, "Cancel my plan");
    const page = await openRun(id);
    await textOf(status(page)).toBe("Waiting");
    const other = await openRun(id, "", { token: await mintToken(app, { name: "On call", operator: true }) });
    const watcher = page.getByRole("img", { name: "Also watching: On call" });
    await watcher.waitFor();
    await other.getByRole("img", { name: "Also watching: root" }).waitFor();
    await screenshots(page, "run-watched");
    await other.close();
    await watcher.waitFor({ state: "detached" });
    await app.api(`/runs/${id}/stop`, { json: {} });
  });

  test("from a webhook runs again with the same event, unless the program has lost that trigger", async () => {
    const id = await sendTicket(app, "How do I sign in?", "again@example.com");
    const again = () => app.api(`/runs/${id}/again`, { method: "POST" });
    const second = await read(`/runs/${(await (await again()).json()).id}?wait=30`);
    expect(second.id).not.toBe(id);
    expect(second).toMatchObject({ status: "completed", trigger: "ticket" });
    expect(second.nodes.answer.outputs.object).toMatchObject({ to: "again@example.com", topic: "account" });

    const file = "programs/support-desk/main.weft";
    await app.update({ [file]: PROGRAMS[file].replace(/\bticket\b/g, "request") });
    const refused = await again();
    expect([refused.status, (await refused.json()).error]).toEqual([409, expect.stringContaining('"ticket"')]);
    await app.update({ [file]: PROGRAMS[file] });
  });

  test("lists its steps with under 200 KB of script", async () => {
    const page = await openRun(await sendTicket(app, "Hello"));
    await step(page, "send").waitFor();
    expect(await scriptBytes(page)).toBeLessThan(200_000);
  });

  test("stays on the page when a part of it cannot be fetched", async () => {
    const page = await openRun(await sendTicket(app, "Hello"), "", {
      allow: [/net::ERR_/],
      prepare: (page: Page) => page.route("**/event-list-*.js", (route) => route.abort()),
    });
    await page.getByRole("tab", { name: "Events" }).click();
    await textOf(page.getByRole("alert")).toContain("could not be loaded");
    await page.getByRole("tab", { name: "Steps" }).click();
    await step(page, "send").waitFor();
  });

  test("that does not exist says so", async () => {
    const page = await openRun("0".repeat(32), "", { allow: [/404/] });
    await textOf(page.getByRole("alert")).toContain("There is no run");
  });

  test("starts from a route's test form", async () => {
    const page = await openPage(app, "/app/programs/support-desk/routes");
    await see(page, `${app.url}/tickets`);
    const body = page.getByLabel("Body, as JSON");
    expect(JSON.parse(await body.inputValue())).toEqual({ email: "", message: "" });
    await body.fill('{"email": "sam@example.com", "message": "I lost my password"}');
    await button(page, "Send").click();
    await see(page, "You can reset your password");
    await look(page, "routes");
    await page.getByRole("link", { name: "Open the run" }).click();
    await textOf(status(page)).toBe("Completed");
  });
});

describe("the list of runs", () => {
  test("keeps its filters in the address, pages as it scrolls, and follows the keyboard", async () => {
    const oldest = await sendTicket(app, "Hello");
    await Promise.all(Array.from({ length: 110 }, () => sendTicket(app, "Hello")));
    const all = async () => (await read("/runs?program=support-desk&status=completed&limit=1000")).runs;
    await expect.poll(async () => (await all()).length).toBeGreaterThan(110);

    const page = await openPage(app, "/app/runs?program=support-desk");
    await button(page, "Status").click();
    await page.getByRole("menuitemcheckbox", { name: "Completed" }).click();
    await page.keyboard.press("Escape");
    await page.waitForURL("**/runs?program=support-desk&status=completed");
    const rows = page.getByRole("list", { name: "Runs" }).getByRole("link");
    await look(page, "runs");
    expect(await rows.count()).toBeLessThan(40);

    const last = (await all()).at(-1).id;
    await rows.first().focus();
    const toEnd = async () => {
      await page.keyboard.press("End");
      return page.evaluate("document.activeElement.href");
    };
    await expect.poll(toEnd).toContain(last);

    await page.keyboard.press("/");
    await page.keyboard.type(oldest.slice(0, 12));
    await expect.poll(() => rows.count()).toBe(1);
    await page.reload();
    await rows.press("Enter");
    await page.waitForURL(`**/runs/${oldest}`);
  });

  test("is counted in the overview, which recovers from a failed request", async () => {
    await run(app, "nightly-sync");
    const { runs } = await read("/runs?program=nightly-sync");
    const failed = runs.filter((run: { status: string }) => run.status === "failed").length;
    const page = await openPage(app, "/app/overview?program=nightly-sync", {
      allow: [/status of 400/],
      prepare: (page) =>
        page.route("**/_weft/overview?*", (route) =>
          route.fulfill({ status: 400, json: { error: "The index is busy." } }),
        ),
    });
    await see(page, "The index is busy.");
    await screenshots(page, "error");
    await page.unrouteAll();
    await button(page, "Try again").click();
    const figure = (name: string) => textOf(page.getByRole("region", { name, exact: true }).locator(".text-2xl"));
    await figure("Runs").toBe(`${runs.length}`);
    await figure("Failures").toBe(`${failed}`);
    await see(page, "No exchange rate for XTS");
    await look(page, "overview");
    await page.getByRole("slider", { name: "Runs by period" }).press("Home");
    await figure("Runs").toBe("0");
  });
});

test("the list of files pages as it scrolls, and takes any media type", async () => {
  const file = (n) => ({
    key: `project/${n}`,
    filename: `file ${n}`,
    mimeType: "constructor/x",
    sizeBytes: n,
    createdAt: 0,
  });
  const page = await openPage(app, "/app/files", {
    prepare: (page) =>
      page.route("**/_weft/files?*", (route) => {
        const isFirst = !route.request().url().includes("cursor=");
        const files = Array.from({ length: 100 }, (_, n) => file(isFirst ? n : 100 + n));
        return route.fulfill({ json: { files, next: isFirst ? "more" : undefined } });
      }),
  });
  const rows = page.getByRole("list", { name: "Files" }).getByRole("button");
  await rows.first().focus();
  await expect.poll(() => page.keyboard.press("End").then(() => rows.last().innerText())).toContain("file 199");
  expect(await rows.count()).toBeLessThan(40);
});

describe("a task", () => {
  test("takes every kind of answer, keeps a draft over a reload, and says what is missing", async () => {
    const id = await run(app, "onboarding");
    const page = await openPage(app, `/app/tasks/${id}.1`);
    await see(page, "<i>Example</i> Ltd");
    await page.getByLabel("Contact").fill("Sam");
    await page.getByLabel("Notes").fill("Two\nlines");
    await page.getByLabel("Single sign-on").check();
    await page.reload();
    await button(page, "Submit").click();
    await expect.poll(() => page.getByRole("alert").allInnerTexts()).toEqual(Array(3).fill("Choose one to go on."));
    await look(page, "task-form");

    await page.keyboard.press("ArrowDown");
    for (const option of ["No trial", "Americas", "German", "English"]) await page.getByLabel(option).check();
    await button(page, "Submit").click();
    await see(page, "Answered by root");
    expect((await read(`/tasks/${id}.1`)).outcome.answers).toEqual({
      contact: "Sam",
      notes: "Two\nlines",
      subject: "Welcome aboard",
      welcome: "Hello,\nyour workspace is ready.",
      plan: "Team",
      extras: ["Single sign-on"],
      trial: false,
      region: "Americas",
      languages: ["English", "German"],
    });
  });

  test("that is assigned is answered by its assignee alone, and others see who decided what", async () => {
    const id = await run(app, "refund");
    const token = await mintToken(app, { name: "Finance desk", assignees: ["finance"] });
    expect(await read("/tasks/counts")).toEqual({ open: 1, answerable: 0 });
    const operator = await openPage(app, "/app/tasks");
    await see(operator, "1 task is waiting for other people.");
    await operator.getByRole("link", { name: "Everyone's" }).click();
    await operator.getByRole("link", { name: /Refund over the limit/ }).click();
    await see(operator, "Only finance can answer this");
    expect(await button(operator, "Approve").count()).toBe(0);
    await screenshots(operator, "task-assigned");

    const finance = await openPage(app, `/app/tasks/${id}.1`, { token });
    const count = textOf(finance.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Tasks" }));
    await count.toMatch(/^Tasks\s+1$/);
    await finance.getByLabel("Reason").fill("A duplicate");
    await finance.keyboard.press("Enter");
    await button(finance, "Reject").click();
    await count.toBe("Tasks");
    await see(operator, "Answered by Finance desk");
    await textOf(operator.getByRole("article")).toMatch(/A duplicate\s+Pay it\?\s+Reject/);
  });

  test("can be skipped or have its run cancelled, and a late answer is not used", async () => {
    const ids = [];
    for (const message of ["refund one", "refund two", "refund three"]) ids.push(await sendTicket(app, message));
    await expect.poll(() => read("/tasks/counts")).toEqual({ open: 3, answerable: 3 });
    const page = await openPage(app, `/app/tasks/${ids[0]}.1`, { allow: [/status of 410/] });
    await button(page, "Skip this question").click();
    await button(page, "Skip it").click();
    await see(page, "Skipped by root");

    await page.getByRole("link", { name: "Next task" }).click();
    await button(page, "Cancel the run").click();
    await button(page, "Stop the run").click();
    await see(page, "This question was withdrawn");
    expect((await read(`/runs/${ids[1]}`)).status).toBe("cancelled");

    await page.route("**/answer", async (route) => {
      await app.api(`/tasks/${ids[2]}.1/answer`, { json: { answers: { send: "reject" } } });
      await route.continue();
    });
    await page.getByRole("link", { name: "Next task" }).click();
    await button(page, "Approve").click();
    await see(page, "your answer was not used");
    await textOf(page.getByRole("article")).toMatch(/Send it\?\s+Reject/);
  });
});
