// Every case here comes from the API's own table, so a new route or socket is tested as soon as it exists.
import { afterAll, describe, expect, test, vi } from "vitest";
import { endpoints } from "../protocol/api/index.ts";
import { BOARD_PROTOCOL } from "../protocol/board/messages.ts";
import { api } from "../worker/api/index.ts";
import { app as worker } from "../worker/app.ts";
import { startModelServer } from "./model-server.ts";
import { newPerson, signedIn, visitor, withToken } from "./people.ts";
import { startRuntime } from "./runtime.ts";

/** In the name of everything that belongs to the team or the operators. */
const SECRET = "Classified";

const model = await startModelServer();
model.always(`${SECRET} reply`);
const app = await startRuntime({
  env: model.env,
  files: {
    "main.weft": `ask = HumanQuery { title: "${SECRET}", assignee: "${SECRET}", fields: [{"kind": "text_input", "key": "a"}] }`,
    "programs/form/main.weft": `form = HumanTrigger { title: "${SECRET}", fields: [{"kind": "text_input", "key": "a"}] }`,
  },
});
afterAll(() => Promise.all([app.stop(), model.stop()]));

const root = withToken(app, app.token);
const newTeam = async (name) => (await root.call("POST /teams", { body: { name } })).id;
const team = await newTeam(SECRET);
const insider = await newPerson(app, "Insider", { teamId: team });
const outsider = await newPerson(app, "Outsider", { teamId: await newTeam("Elsewhere") });
const taskToken = withToken(app, (await root.call("POST /tokens", { body: { tags: ["other"] } })).token);

const board = (await insider.call("POST /boards", { body: { name: SECRET } })).id;
const onBoard = { params: { id: board } };
const card = (await insider.call("POST /boards/{id}/cards", { ...onBoard, body: { title: SECRET } })).id;
const { runId } = await insider.call("POST /boards/{id}/requests", {
  ...onBoard,
  body: { requestId: "r", kind: "summary" },
});
const programRun = (await root.call("POST /runs", { body: { program: "main", wait: true } })).id;
await vi.waitFor(async () => {
  expect((await insider.call("GET /tasks")).tasks).toHaveLength(1);
  expect((await insider.call("GET /cards")).cards).toHaveLength(1);
  expect((await insider.call("GET /boards/{id}/requests", onBoard)).requests[0].status).toBe("done");
}, 30_000);

/** What `{id}` is, by how a path begins. All are the team's or its member's. */
const IDS = {
  "/boards": board,
  "/teams": team,
  "/tasks": (await insider.call("GET /tasks")).tasks[0].id,
  "/invitations": (await insider.call("POST /invitations", { body: { teamId: team } })).id,
  "/me/tokens": (await insider.call("POST /me/tokens", { body: { name: SECRET } })).id,
};

/** Bodies that fit, so that a refusal is for who is asking and not for what they sent. */
const BODIES = {
  "POST /boards": { name: "Planted", team },
  "POST /boards/{id}/cards": { title: "Planted" },
  "POST /boards/{id}/cards/{card}/comments": { text: "Planted" },
  "POST /boards/{id}/edits": { op: { type: "archive", cardId: card } },
  "POST /boards/{id}/requests": { requestId: "planted", kind: "summary" },
  "POST /boards/{id}/requests/{run}/answer": { question: "q", answer: "Planted" },
  "POST /forms/{program}/{node}/fire": { answers: {} },
  "POST /infra/{program}/{node}/press": { action: "unpair" },
  "POST /invitations": { teamId: team },
  "POST /tasks/{id}/answer": { answers: {} },
};

const PUBLIC = [
  "GET /health",
  "GET /auth/options",
  ...["set-up", "sign-in/email", "sign-in/local", "sign-up/email", "link", "reset-password"].map(
    (path) => `POST /auth/${path}`,
  ),
  // Each of these carries its proof in its address.
  "GET /task-links/{code}",
  "POST /task-links/{code}/answer",
  "GET /file-links/{proof}/{name}",
  "GET /oauth/callback",
  "POST /callbacks/{token}",
  "PUT /callbacks/{token}",
  "POST /pushes/{address}",
];

/** These name nothing, and concern only whoever calls them. */
const OWN = [
  ...["openapi.json", "me", "me/tokens", "tasks", "tasks/counts", "teams", "invitations"].map((path) => `GET /${path}`),
  ...["boards", "cards", "notifications", "forms"].map((path) => `GET /${path}`),
  ...["accept-invitation", "change-password", "sign-out"].map((path) => `POST /auth/${path}`),
  ...["me/tokens", "teams", "notifications/read"].map((path) => `POST /${path}`),
  "PATCH /me",
];

const keys = (access) => Object.keys(endpoints).filter((key) => endpoints[key].access === access);
const isSocket = (key) => endpoints[key].statuses?.[101] !== undefined;
const namesAThing = (key) => key.includes("{") || key in BODIES;

/** These are for operators, but an agent's run is its team's. */
const ofRuns = keys(undefined).filter((key) => key.includes(" /runs/{"));
/** These are for operators, and for a token that names the node. */
const ofPanels = keys("signed-in").filter((key) => key.includes(" /infra/"));
const ofTheTeam = [...keys("signed-in").filter((key) => namesAThing(key) && !ofPanels.includes(key)), ...ofRuns];

function partsFor(key, run = runId) {
  const id = Object.entries({ ...IDS, "/runs": run }).find(([start]) => key.includes(` ${start}/`))?.[1] ?? "unknown";
  const named = { id, card, run: runId, user: insider.id, program: "form", node: "form", name: "main" };
  const params = Object.fromEntries(
    [...key.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, named[name] ?? "unknown"]),
  );
  const query = key === "GET /boards/{id}/live" ? { v: BOARD_PROTOCOL } : {};
  return { params, query, body: BODIES[key] };
}

async function expectRefused(who, key, statuses, parts = partsFor(key), isHidden = true) {
  if (isSocket(key)) expect(await who.socket(key, parts), key).toBeUndefined();
  const { status, text } = await who.send(key, parts);
  expect([...statuses, ...(isSocket(key) ? [426] : [])], `${key} gave ${text}`).toContain(status);
  if (isHidden) expect(text, key).not.toContain(SECRET);
}

test("the Worker has no route but those of the table, the web app and the programs", () => {
  const served = (hono) => [...new Set(hono.routes.map(({ method, path }) => `${method} ${path}`))].sort();
  const declared = Object.keys(endpoints).map((key) => key.replace(" ", " /_weft").replace(/\{(\w+)\}/g, ":$1"));
  expect(served(api)).toEqual([...declared, "ALL /_weft/*"].sort());
  expect(served(worker)).toEqual(["ALL /*", "ALL /_weft/*", "GET /", "GET /*", "GET /app/*"]);
});

test("nothing is public but what is listed here", () => {
  expect(keys("public").sort()).toEqual(PUBLIC.sort());
});

test("what is open to members is listed here, or is tried below on something that exists", () => {
  expect(
    keys("signed-in")
      .filter((key) => !namesAThing(key))
      .sort(),
  ).toEqual(OWN.sort());
  for (const key of ofTheTeam) expect(Object.values(partsFor(key).params), key).not.toContain("unknown");
});

test.each([
  ["a visitor", visitor(app)],
  ["a made-up token", withToken(app, `${app.token}x`)],
  ["a made-up cookie", visitor(app, { cookie: insider.headers.cookie.replace("=", "=x") })],
])("%s gets 401 from everything else", async (_, who) => {
  for (const key of [...keys(undefined), ...keys("signed-in")]) await expectRefused(who, key, [401]);
  expect(await who.status("GET /nowhere")).toBe(401);
});

test("a visitor who has no proof learns nothing from what is public", async () => {
  for (const key of PUBLIC) expect((await visitor(app).send(key, partsFor(key))).text, key).not.toContain(SECRET);
});

test("a visitor's large body is refused unread, and a member's is not parsed if it would fill the memory", async () => {
  for (const key of PUBLIC.filter((key) => endpoints[key].body)) {
    expect(await visitor(app).status(key, { ...partsFor(key), body: { code: "x".repeat(2 ** 20) } }), key).toBe(413);
  }
  expect(await insider.status("POST /teams", { body: Array(1_250_001).fill([]) })).toBe(413);
});

test("a task's link opens that task, and nothing else", async () => {
  const { url } = await root.call("POST /tasks/{id}/link", { params: { id: IDS["/tasks"] }, body: { name: "Guest" } });
  const code = url.split("/").at(-1);
  expect((await visitor(app).call("GET /task-links/{code}", { params: { code } })).title).toBe(SECRET);
  const [head, claims, signature] = code.split(".");
  const renamed = Buffer.from(Buffer.from(claims, "base64url").toString().replace("Guest", "Insider")).toString(
    "base64url",
  );
  for (const key of PUBLIC.filter((key) => key.includes("{"))) {
    const proof = key.includes("task-links") ? [head, renamed, signature].join(".") : code;
    const params = { code: proof, proof, token: proof, address: proof, name: "a" };
    await expectRefused(visitor(app), key, [403, 404], {
      params,
      body: key.startsWith("GET") ? undefined : { answers: {} },
    });
  }
  await expectRefused(withToken(app, code), "GET /tasks/{id}", [401]);
});

test("a member who does not own the team can change neither it nor who is on it", async () => {
  const member = await newPerson(app, "Plain", { teamId: team });
  const ofOwners = ofTheTeam.filter((key) => / \/(teams|invitations)/.test(key) || key === "DELETE /boards/{id}");
  for (const key of ofOwners) await expectRefused(member, key, [403, 404], partsFor(key), false);
});

test("a member gets 403 from all that is for operators, and cannot see a program's run", async () => {
  for (const key of keys(undefined)) await expectRefused(insider, key, [403], partsFor(key, programRun));
  for (const key of ofRuns.filter((key) => !key.startsWith("GET"))) await expectRefused(insider, key, [403]);
});

test("a live panel is refused to members, and to a token that does not name its node", async () => {
  expect(ofPanels).toHaveLength(2);
  for (const who of [insider, taskToken]) for (const key of ofPanels) await expectRefused(who, key, [403]);
});

describe.each([
  ["a member of another team", outsider],
  ["a token for other tasks", taskToken],
])("%s", (_, who) => {
  test("gets 403 from all that is for operators", async () => {
    for (const key of keys(undefined)) await expectRefused(who, key, [403], partsFor(key, programRun));
  });

  test("is refused whatever names a thing of the team's", async () => {
    for (const key of ofTheTeam) await expectRefused(who, key, [403, 404]);
  });

  test("finds nothing of the team's in any list or search", async () => {
    for (const key of keys("signed-in").filter((key) => key.startsWith("GET") && !namesAThing(key))) {
      expect((await who.send(key)).text, key).not.toMatch(new RegExp(`${SECRET}|${board}|${team}|${insider.id}`));
    }
    expect((await who.send("GET /cards", { query: { q: SECRET, board } })).text).not.toContain(card);
  });
});

test("the team's own member reads all of those, unchanged", async () => {
  for (const key of ofTheTeam.filter((key) => key.startsWith("GET"))) {
    if (!isSocket(key)) await insider.call(key, partsFor(key));
    else {
      const { ws, messages } = await insider.socket(key, partsFor(key));
      await expect.poll(() => messages.length).toBeGreaterThan(0);
      ws.close();
    }
  }
  expect((await insider.call("GET /boards/{id}", onBoard)).cards).toMatchObject([{ title: SECRET, comments: 0 }]);
  expect((await insider.call("GET /boards")).boards).toHaveLength(1);
  expect((await insider.call("GET /tasks")).tasks).toHaveLength(1);
});

test("an operator who is not on the team sees neither its board nor its agent's runs", async () => {
  const operator = await newPerson(app, "Operator", { operator: true });
  for (const key of ofTheTeam.filter((key) => / \/(boards|runs)\//.test(key)))
    await expectRefused(operator, key, [403, 404]);
  const naming = {
    "POST /runs": { program: "board-agent", seed: runId },
    "POST /runs/check": { program: "board-agent", seed: runId },
    "POST /runs/diff": { a: programRun, b: runId },
    "PUT /programs/{name}/examples/{example}": { run: runId },
  };
  for (const [key, body] of Object.entries(naming)) {
    expect((await operator.send(key, { ...partsFor(key), body })).text, key).toContain(`no run \\"${runId}`);
  }
  for (const key of ["GET /boards", "GET /cards", "GET /runs"])
    expect((await operator.send(key)).text, key).not.toMatch(new RegExp(`${board}|${runId}`));
});

test.each([
  ["signing out", "signedOut", (person) => person.call("POST /auth/sign-out")],
  [
    "leaving the team",
    "removed",
    ({ id }) => insider.call("DELETE /teams/{id}/members/{user}", { params: { id: team, user: id } }),
  ],
  ["losing the account", "removed", ({ id }) => root.call("DELETE /users/{id}", { params: { id } })],
])("%s closes that person's socket to the board, and no other", async (what, reason, end) => {
  const key = "GET /boards/{id}/live";
  const person = await newPerson(app, what.split(" ")[0], { teamId: team });
  const [theirs, other] = [
    await person.socket(key, partsFor(key)),
    await (await signedIn(app, insider.email)).socket(key, partsFor(key)),
  ];
  await end(person);
  await expect.poll(() => theirs.messages.at(-1)).toBe(JSON.stringify({ type: "closed", why: reason }));
  expect(theirs.messages.join()).toContain(SECRET);
  await expectRefused(person, key, [401, 403, 404]);
  other.ws.send("ping");
  await expect.poll(() => other.messages).toContain("pong");
  other.ws.close();
});

test("a member reads the agent's program, and no other by its version", async () => {
  const read = async (id) => {
    const { version } = await root.call("GET /runs/{id}", { params: { id } });
    return insider.status("GET /programs/{name}", { params: { name: "board-agent" }, query: { version } });
  };
  expect([await read(runId), await read(programRun)]).toEqual([200, 404]);
});
