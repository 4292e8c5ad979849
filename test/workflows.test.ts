import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { finalContent } from "../protocol/workspaces.ts";
import { startModelServer } from "./model-server.ts";
import { REPO } from "./runtime.ts";
import { compileWorkflow, edit, report, Workspaces } from "./workflow-rig.ts";

const pauses = vi.hoisted((): number[] => []);
vi.mock("../catalog/script/quota.ts", async (original) => ({
  ...(await original()),
  sleep: async (ms: number) => void (ms && pauses.push(ms)),
}));

const model = await startModelServer();
afterAll(() => model.stop());
let world: Workspaces;
beforeEach(() => {
  world = new Workspaces();
  model.reset();
});

const run = (project, replies, options = {}) => {
  model.reply(...replies);
  return world.run(project, { env: model.env, ...options });
};
const sent = (call: number): string[] => model.requests.at(call).body.messages.map(({ content }) => content);
const filesOf = (folder: string, names: string[]) =>
  Object.fromEntries(names.map((name) => [name, readFileSync(join(REPO, folder, name), "utf8")]));

const PAIR = `
name: pair
initial_message: Make soup
agents: [{name: cook, role: Loves salt.}, {name: taster, type: ask}]
states:
  - {name: stir, agent: cook, prompt: "{{initial_message}}", transitions: [{to: taste}]}
  - name: taste
    agent: taster
    prompt: "{{last_agent_content}}"
    transitions: [{to: END, condition: good}, {to: stir}]
`;
const solo = (transitions = "[]", more = "") =>
  `name: solo\nagents: [{name: a}]\nstates: [{name: s, agent: a, transitions: ${transitions}}]\n${more}`;

const cases = join(import.meta.dirname, "conformance/workflows");

test.each(readdirSync(cases))("%s", async (name) => {
  const read = (file: string) => readFileSync(join(cases, name, file), "utf8");
  const { error, files = {}, ...fields } = JSON.parse(read("expect.json"));
  if (error) {
    const errors = compileWorkflow(read("workflow.yaml")).diagnostics.filter(({ severity }) => severity === "error");
    return expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining(error)]);
  }
  expect(existsSync(join(cases, name, "replies.json"))).toBe(true);
  const replies = JSON.parse(read("replies.json"));
  const rig = await run(read("workflow.yaml"), replies);
  expect(await rig.result()).toMatchObject({ ...fields, files });
  expect(model.requests).toHaveLength(replies.length);
  expect(rig.view().status).toBe(fields.success === false ? "failed" : "completed");
});

describe("prompts", () => {
  test("an agent is shown its role, its own past, the current files and then the prompt", async () => {
    const first = edit("collab/soup.md", "", "water") + edit("notes.md", "", "secret spice") + report("Boiled.");
    const second = edit("collab/soup.md", "water", "broth") + report("Richer.");
    await run(PAIR, [first, report("Thin.", { good: false }), second, report("Fine.", { good: true })]);
    const [system, ...rest] = sent(2);
    expect(system).toMatch(/You are cook.*Loves salt.*<<<<<<< SEARCH.*"decisions"/s);
    expect(rest).toEqual(
      [
        "Make soup",
        first,
        "The files as they are now:\n\ncollab/soup.md\n```\nwater\n```\n\ncook/notes.md\n```\nsecret spice\n```\n\nMake soup",
      ].map((text) => expect.stringContaining(text.trim())),
    );
    expect(sent(3).at(-1)).toBe("The files as they are now:\n\ncollab/soup.md\n```\nbroth\n```\n\nRicher.");
    expect(sent(3).join()).not.toMatch(/secret spice|SEARCH|notes\.md/);
  });

  test("variables and blocks are filled in once, and what is unknown stays", async () => {
    const prompt =
      "{{ last_agent_name }}|{{last_agent_content}}|{{last_agent_decisions}}|{{turn_count}}|{{turn_count_a_s}}|{x}{{nope}}|" +
      "{% if last_agent_name == '' %}first{% elif n > 1 %}{% if NOT odd %}even{% endif %}{% else %}other{% endif %}";
    const yaml = `name: x\nmax_turns: 3\nagents: [{name: a}]\nstates: [{name: s, agent: a, prompt: "${prompt}", transitions: [{to: s}]}]`;
    const rig = await run(yaml, [report("{{turn_count}}", { n: 1 }), report("b", { n: 2, odd: false }), report("c")]);
    expect([0, 1, 2].map((call) => sent(call).at(-1).split("\n\n")[1])).toEqual([
      "||{}|0|0|{x}{{nope}}|first",
      'a|{{turn_count}}|{"n":1}|1|1|{x}{{nope}}|other',
      'a|b|{"n":2,"odd":false}|2|2|{x}{{nope}}|even',
    ]);
    expect(await rig.result()).toMatchObject({
      end_reason: "max_turns",
      metadata: { warnings: [expect.stringContaining("nope")] },
    });
  });

  test("past the budget, every path is listed, named files come first and old turns are dropped", async () => {
    const files = Object.fromEntries(["a", "b", "c"].map((name) => [`src/${name}.js`, `${name.repeat(1200)}\n`]));
    const yaml = solo("[{to: s}]", "max_turns: 5")
      .replace("name: a", "name: a, context_tokens: 1000")
      .replace("agent: a", "agent: a, prompt: Fix src/c.js.");
    await run(
      yaml,
      [1, 2, 3, 4, 5].map((n) => report(`${n}`.repeat(600))),
      { inputs: { files } },
    );
    const last = sent(4);
    expect(last.at(-1)).toMatch(/collab\/src\/c\.js\n```\nc{1200}.*\ncollab\/src\/a\.js\ncollab\/src\/b\.js/s);
    expect(last.slice(1, -1).map((text) => text.slice(0, 13))).toEqual([
      "Fix src/c.js.",
      '{"content":"3',
      "Fix src/c.js.",
      '{"content":"4',
    ]);
  });

  test("among more files than can be listed, an agent gets one by naming it, and can edit one unseen", async () => {
    const files = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`src/file${i}.js`, `// ${i}\n`]));
    const yaml = solo("[{to: s}]", "max_turns: 2").replace("name: a", "name: a, context_tokens: 1000");
    const replies = [
      report("请给我collab/src/file98.js看看"),
      edit("collab/src/file99.js", "// 99", "x") + report("Done."),
    ];
    const rig = await run(yaml, replies, { inputs: { files } });
    expect([0, 1].map((call) => sent(call).at(-1).includes("// 98"))).toEqual([false, true]);
    expect(sent(1).at(-1)).toMatch(/… and 4\d\d more/);
    expect((await rig.result()).files["collab/src/file99.js"]).toBe("x\n");
  });

  test("the same replies bring the same requests", async () => {
    const replies = [edit("collab/a.md", "", "x"), report("Done."), report("Yes.", { good: true })];
    await run(PAIR, replies);
    await run(PAIR, replies);
    expect(model.requests.slice(3).map(({ body }) => body)).toEqual(model.requests.slice(0, 3).map(({ body }) => body));
  });

  test("each agent has its own model and provider", async () => {
    const yaml = PAIR.replace("role:", "model: big, role:").replace("type: ask", "provider: anthropic, model: small");
    await run(yaml, [report("a"), report("b", { good: true })]);
    expect(model.requests.map(({ service, body }) => [service, body.model])).toEqual([
      ["openai", "big"],
      ["anthropic", "small"],
    ]);
  });
});

describe("turns", () => {
  test("a repair names each fault, the closest lines and what not to send again", async () => {
    const reply = edit("collab/ok.md", "", "x") + edit("collab/a.md", "salt 20 g", "y") + edit("a.md", "flour", "z");
    await run(solo("[{condition: done}]"), [reply, report("ok", { done: true })], {
      inputs: { files: { "a.md": "flour\nsalt 15 g\n" } },
    });
    expect(sent(1).at(-1)).toMatch(
      /block 2 \(collab\/a\.md\) failed.*salt 20 g.*salt 15 g.*Did you mean collab\/a\.md.*do not send them again: block 1.*no control block.*give: done/s,
    );
  });

  test("an empty reply is repaired, and thoughts are no part of a reply", async () => {
    const thought = `<think>${edit("collab/a.md", "", "x")}${report("no", { done: false })}</think>`;
    const rig = await run(solo("[{condition: done}]"), [
      "",
      `${thought}Plain words.\r\n\`\`\`json\n{decisions: {done: True}}\n\`\`\``,
    ]);
    const { files, metadata } = await rig.result();
    expect([files, metadata.execution_history]).toMatchObject([
      {},
      [{ calls: 2, content: "Plain words.", commit: null }],
    ]);
    expect(files).toEqual({});
  });

  test("passing errors get three attempts, with pauses that double", async () => {
    pauses.length = 0;
    const busy = { status: 503, error: "busy" };
    const rig = await run(solo("[{to: s}]"), [busy, busy, report("a"), busy, busy, busy]);
    expect(pauses.map((ms) => Math.floor(ms / 1000))).toEqual([1, 2, 1, 2]);
    expect(await rig.result()).toMatchObject({
      success: false,
      end_reason: "error",
      error_message: expect.stringContaining("503"),
      metadata: { error_state: "s", execution_history: [{ calls: 1 }, { failed: true, decisions: {} }] },
    });
  });

  test("after a failed turn only conditions on the error are tried, and a later turn can make the run succeed", async () => {
    const yaml = PAIR.replace("[{to: taste}]", "[{to: END}, {to: taste, condition: error_occurred}]");
    const rig = await run(yaml, [{ status: 400, error: "too spicy" }, report("ok", { good: true })]);
    expect(sent(1).at(-1)).toContain("too spicy");
    expect(await rig.result()).toMatchObject({ success: true, states: ["stir", "taste"], error_message: null });
  });

  test("a turn that changed files makes one commit, even if it failed", async () => {
    const replies = [
      edit("collab/a.md", "", "one") + edit("collab/.hidden", "", "h") + report("Began.\nMore."),
      edit("collab/z/b.md", "", "two"),
      "",
      "",
      "",
    ];
    const rig = await run(solo("[{to: s}]"), replies);
    const log = await rig.workspace().log(10);
    expect(log).toMatchObject([
      { author: "a", files: 1 },
      { author: "a", message: "s: Began.", files: 2 },
    ]);
    const { files, metadata } = await rig.result();
    expect(metadata.execution_history.map(({ commit }) => commit)).toEqual([log[1].id, log[0].id]);
    expect(finalContent(files)).toBe("=== a.md ===\none\n\n=== z/b.md ===\ntwo");
  });

  test("a crash at any point repeats no recorded call, edit or commit", async () => {
    const script = [
      edit("collab/a.md", "", "one\ntwo"),
      edit("collab/a.md", "one", "1") + edit("collab/old.md", "", "more") + report("Stirred."),
      report("No.", { good: false }),
      edit("collab/a.md", "two", "2") + report("Again."),
      report("Yes.", { good: true }),
    ];
    // Which reply is due follows from the request, as a crash may lose the answer to one.
    const asked: string[] = [];
    let tick: (where: string) => unknown;
    model.always(async ({ body }) => {
      const question = JSON.stringify(body);
      if (!asked.includes(question)) asked.push(question);
      await tick("call");
      return script[asked.indexOf(question)];
    });
    const crashes: string[] = [];
    for (let point = 1; crashes.length === point - 1; point++) {
      world = new Workspaces();
      model.requests.length = 0;
      tick = () => {};
      const rig = await run(PAIR, [], { inputs: { files: { "old.md": "x\n" } }, settle: false });
      let left = point;
      tick = (where) => {
        if (--left !== 0) return;
        crashes.push(where);
        rig.object.crash();
        return new Promise(() => {});
      };
      world.watch = (method, moment) => tick(`${moment} ${method}`);
      const isOver = () => left <= 0 || rig.object.reports.at(-1)?.status === "completed";
      await expect.poll(isOver, { interval: 2 }).toBe(true);
      await rig.crash();
      expect((await rig.result()).files, crashes.at(-1)).toEqual({
        "collab/a.md": "1\n2\n",
        "collab/old.md": "x\nmore\n",
      });
      expect(await rig.workspace().log(10)).toHaveLength(3);
      expect(model.requests).toHaveLength(script.length + Number(left <= 0 && crashes.at(-1) === "call"));
    }
    expect(asked).toHaveLength(script.length);
    expect(crashes).toEqual(expect.arrayContaining(["call", "before record", "after record", "after briefing"]));
  });
});

describe("routers", () => {
  const routed = (router: string, yaml = solo("[{to: END, condition: 'ready AND always'}, {to: s}]")) => ({
    "workflow.yaml": yaml,
    "router.ts": router,
  });

  test("conditions beat decisions, see the run, and hooks hear of each step", async () => {
    const router = `import { bar } from "./bar.ts";
      const tell = (name: string) => (ctx) => console.log(name, ctx.totalTurns, ctx.content);
      export default {
        conditions: { ready: (ctx) => (ctx.decisions.n >= bar && console.log(JSON.stringify(ctx)), ctx.decisions.n >= bar) },
        onWorkflowStart: tell("start"), onStateEnter: tell("enter"), onStateExit: tell("exit"),
        onWorkflowEnd(ctx) { ctx.decisions.n = 0; throw new Error("late " + ctx.decisions.n); },
      };`;
    const project = { ...routed(router), "bar.ts": "export const bar: number = 2;" };
    const rig = await run(project, [report("one", { n: 1, ready: true }), report("two", { n: 2 })], {
      inputs: { message: "Go" },
    });
    const logs = rig.events().flatMap(({ kind, data }) => (kind === "log" ? data.message.trim() : []));
    expect(logs.slice(0, -1)).toEqual(["start 0", "enter 0", "exit 1 one", "enter 1 one", "exit 2 two"]);
    expect(JSON.parse(logs.at(-1))).toMatchObject({
      state: "s",
      agent: "a",
      error: null,
      counters: { turn_count_a_s: 1 },
      history: [{ content: "one" }, { content: "two" }],
      workflowName: "solo",
      initialMessage: "Go",
    });
    const { success, metadata } = await rig.result();
    expect([success, metadata.warnings]).toEqual([
      true,
      [expect.stringMatching(/onWorkflowEnd threw: (late 2|.*read-only)/)],
    ]);
  });

  test.each([
    ['() => { throw new Error("no luck"); }', "no luck"],
    ["async () => true", "async"],
  ])("%s ends the run with an error", async (condition, words) => {
    const rig = await run(routed(`export default { conditions: { ready: ${condition} } };`), [report("a")]);
    expect(rig.view().status).toBe("failed");
    expect(await rig.result()).toMatchObject({ end_reason: "error", error_message: expect.stringContaining(words) });
  });

  test("one that throws does no harm where it is not reached", async () => {
    const project = routed(
      "export default { conditions: { ready: (ctx) => ctx.decisions.a.b } };",
      solo("[{condition: 'a AND ready'}]"),
    );
    expect(await (await run(project, [report("a")])).result()).toMatchObject({ success: true, end_reason: "no_match" });
  });

  test("the coder and the reviewer of the example agree in the end", async () => {
    const project = filesOf("examples/coder-and-reviewer", ["workflow.yaml", "router.ts"]);
    const round = (score: number, blockers: string[]) => [report("Wrote it."), report("Accents!", { score, blockers })];
    const rig = await run(project, [...round(9, ["é"]), ...round(7, []), ...round(7, [])]);
    expect(await rig.result()).toMatchObject({ end_reason: "end", total_turns: 6, metadata: { warnings: [] } });
    expect(sent(2).at(-1)).toContain("Accents!");
  });
});

describe("sessions", () => {
  const yaml = solo().replace("agent: a", "agent: a, prompt: '{{initial_message}} [{{last_agent_name}}]'");
  const inSession = (message: string, replies: unknown[], more = {}) =>
    run(yaml, replies, { inputs: { session: "s1", message }, ...more });

  test("a later run has the files and histories, until those are cleared", async () => {
    await inSession("one", [`${edit("collab/a.md", "", "x")}Made.`]);
    const second = await inSession("two", ["Seen."]);
    expect(sent(1).slice(1)).toEqual([
      "one []",
      expect.stringContaining("Made."),
      expect.stringMatching(/a\.md.*two \[\]/s),
    ]);
    expect(await second.workspace().summary()).toEqual({ agents: [{ name: "a", messages: 4 }], files: 1 });
    await second.workspace().clearHistories();
    await inSession("three", ["Who?"]);
    expect(sent(2).slice(1)).toEqual([expect.stringContaining("a.md")]);
    await run(yaml, ["Empty."]);
    expect(sent(3).slice(1)).toEqual(["There are no files yet.\n\n[]"]);
  });

  test("runs take turns in order, and one that is stopped lets the next begin", async () => {
    const first = await inSession("one", [() => new Promise(() => {})], { settle: false });
    await expect.poll(() => model.requests.length).toBe(1);
    const second = await inSession("two", ["b", "c"]);
    const third = await inSession("three", []);
    expect([second.view().status, third.view().status, model.requests.length]).toEqual(["waiting", "waiting", 1]);
    await first.refresh();
    expect(await first.workspace().clearHistories()).toEqual({ ok: false, refused: expect.stringContaining("run-1") });
    await first.act((service) => service.cancel("enough"));
    await first.workspace().alarm();
    await expect.poll(async () => (await third.object.service.view()).status).toBe("completed");
    expect(sent(2).slice(1, 3)).toEqual(["two []", "b"]);
  });
});

describe("people and graphs", () => {
  test("a person's turn is a form made from the conditions, and bad edits are asked for again", async () => {
    const yaml = solo(`[{to: END, condition: 'ok AND size > 3 AND pick.colour == "red"'}, {to: s}]`).replace(
      "name: a",
      "name: a, type: human, assignee: kim@example.com",
    );
    const rig = await run(yaml, []);
    const [{ wait, form }] = rig.tasks();
    expect(form).toMatchObject({
      assignee: "kim@example.com",
      fields: [
        { key: "reply" },
        { key: "ok", kind: "approve_reject" },
        { key: "size", kind: "text_input" },
        { key: "pick.colour", options: ["red", "something else"] },
      ],
    });
    const answers = { ok: true, size: "4", "pick.colour": "red" };
    await rig.answer(wait, { ...answers, reply: edit("collab/a.md", "missing", "x") });
    expect(rig.tasks()[0].form.description).toContain("does not exist");
    await rig.answer(rig.tasks()[0].wait, { ...answers, reply: `${edit("collab/a.md", "", "x")}Fine.` });
    expect(await rig.result()).toMatchObject({
      end_reason: "end",
      files: { "collab/a.md": "x\n" },
      metadata: { execution_history: [{ content: "Fine.", by: "tester", decisions: { pick: { colour: "red" } } }] },
    });
  });

  test("the release notes example publishes what was approved", async () => {
    const project = filesOf("examples/release-notes", ["main.weft", "notes/workflow.yaml"]);
    expect(compileWorkflow(project).diagnostics).toEqual([]);
    const rig = await run(project, [
      edit("collab/notes.md", "", "CSV!") + report("Drafted."),
      edit("collab/notes.md", "CSV!", "CSV.") + report("Calmer."),
    ]);
    expect(sent(0).at(-1)).toContain("Export invoices as CSV");
    expect(rig.tasks()[0].form.fields[0].value).toContain("CSV!");
    await rig.answer(rig.tasks()[0].wait, { reply: "Less shouting", approved: false });
    await rig.answer(rig.tasks()[0].wait, { reply: "", approved: true });
    expect(rig.view().nodes.publish.inputs.data).toBe("=== notes.md ===\nCSV.");
  });

  const including = (rest: string) => ({ "main.weft": `w = @include("w.yaml")\n${rest}`, "w.yaml": solo() });

  test("an included workflow that fails fails the run, unless its failure is read", async () => {
    const refusal = { status: 400, error: "no" };
    expect((await run(including("d = Debug { data: w.reply }"), [refusal])).view().status).toBe("failed");
    const { status, nodes } = (await run(including("d = Debug { data: w.error }"), [refusal])).view();
    expect([status, nodes.d.inputs.data]).toEqual(["completed", expect.stringContaining("400")]);
  });

  test("it is skipped when its message closes, and is typed", async () => {
    const rig = await run(including('w.message = Text { value: "x", _should_flow: false }.value'), []);
    expect([rig.view().nodes["w.begin"].status, model.requests]).toEqual(["skipped", []]);
    expect(compileWorkflow(including("w.message = 3")).diagnostics).toMatchObject([{ file: "main.weft", line: 2 }]);
  });

  test("in a loop each iteration has a workspace of its own", async () => {
    const loop = `each = Loop(task: List[String]) -> (out: List[String | Null]) {
      over: ["task"]
      w = @include("w.yaml")
      w.message = self.task
      self.out = w.content
    }
    each.task = ["a", "b"]`;
    const rig = await run({ "main.weft": loop, "w.yaml": solo() }, [
      edit("collab/a.md", "", "1"),
      edit("collab/b.md", "", "2"),
    ]);
    expect(rig.view().nodes.each.outputs.out).toEqual(["=== a.md ===\n1", "=== b.md ===\n2"]);
  });

  test("any graph can edit, commit and read, and no commit overwrites another unseen", async () => {
    const text = JSON.stringify(`${edit("a.md", "one", "two") + edit("b.md", "none", "x")}Done.`);
    const source = `open = Workspace
      seed = WorkspaceCommit { workspace: open.workspace, files: {"a.md": "one\\n"}, message: "Seed" }
      change = WorkspaceEdit { workspace: seed.committed, text: ${text} }
      save = WorkspaceCommit { workspace: seed.committed, files: change.files, message: change.rest }
      now = WorkspaceRead { workspace: save.committed }
      before = WorkspaceRead { workspace: seed.committed }
      stale = WorkspaceCommit { workspace: seed.committed, files: {"a.md": null}, message: "Late", _should_flow: now.files }`;
    const { nodes } = (await run({ "main.weft": source }, [])).view();
    expect([nodes.before.outputs.files, nodes.now.outputs.files]).toEqual([{ "a.md": "one\n" }, { "a.md": "two\n" }]);
    expect(nodes.change.outputs.failures).toContain("block 2 (b.md) failed");
    expect(nodes.stale.error).toContain("a.md has changed");
  });

  test("a file may have any name", async () => {
    const files = { refused: "no", ok: "" };
    const source = `seed = WorkspaceCommit { workspace: Workspace.workspace, files: ${JSON.stringify(files)}, message: "Seed" }
      read = WorkspaceRead { workspace: seed.committed }`;
    expect((await run({ "main.weft": source }, [])).view().nodes.read.outputs).toEqual({ files });
  });
});
