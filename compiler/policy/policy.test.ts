import { describe, expect, test } from "vitest";
import { defineNode, t } from "../../catalog/define.ts";
import { loadCatalog } from "../../catalog/index.ts";
import { isHostListed, isListed } from "../../engine/policy.ts";
import { compileWeft } from "../../test/rig.ts";
import { loadWorkflows } from "../compile.ts";
import { checkPolicy } from "./check.ts";
import { explain } from "./explain.ts";
import { misspellings } from "./read.ts";

const ports = { inputs: { text: t.json.optional() }, outputs: { text: t.string } };
const own = [
  defineNode({ name: "Pay", doc: "", effect: "effect", ...ports, run() {} }),
  defineNode({ name: "Tidy", doc: "", effect: "pure", ...ports, run() {} }),
];
const declarations = [...(await loadCatalog()), ...own];

function planOf(source, files) {
  const { plan, diagnostics } = compileWeft(source, { nodes: own, files });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return plan;
}
const faults = (source, policy, files) =>
  checkPolicy(planOf(source, files), "main.weft", policy, declarations).map(({ message }) => message);

const ask = (name, shown = '"Pay?"', more = "") =>
  `${name} = HumanQuery { shown: ${shown} ${more}
     fields: [{"kind": "display", "key": "shown"}, {"kind": "approve_reject", "key": "ok"}] }\n`;
const HOOK =
  'hook = Route -> (a: String, b: String, go: Boolean, list: List[String], user: { id: String, name: String }) { path: "hook" }\n';

describe("require_approval", () => {
  const policy = { require_approval: ["Pay"] };
  const start = HOOK + ask("q") + ask("r");
  const untilApproved = (seed) => `l = Loop -> (ok: Boolean) { carry: ["ok"] max_iters: 3 ${ask("q")}
    self.ok = q.ok_approved self.done = q.ok_approved } l.ok = ${seed} pay = Pay { _should_flow: l.ok }`;

  test.each([
    "pay = Pay { _should_flow: q.ok_approved }",
    "pay = Pay { _should_flow: All { a: hook.go, b: q.ok_approved }.yes }",
    "pay = Pay { _should_flow: FirstInOrder { a: q.ok_approved, b: r.ok_approved, c: false }.value }",
    'pay = Pay { text: Text { value: "x" _should_flow: q.ok_approved }.value }',
    "pay = Pay { _should_flow: Wait { seconds: 1 value: q.ok_approved }.value }",
    "g = Group { _should_flow: q.ok_approved h = Group { pay = Pay } }",
    "g = Group(ok: Boolean) { pay = Pay { _should_flow: self.ok } } g.ok = q.ok_approved",
    "l = Loop(ok: Boolean) { max_iters: 2 pay = Pay { _should_flow: self.ok } } l.ok = q.ok_approved",
    `l = Loop { max_iters: 2 ${ask("q")} pay = Pay { _should_flow: q.ok_approved } }`,
    'l = Loop(n: Generator[Number]) { over: ["n"] pay = Pay } l.n = Range { to: 2 _should_flow: q.ok_approved }.values',
    'part = @include("ask.weft") pay = Pay { _should_flow: part.ok }',
    untilApproved(false),
  ])("is proved for %s", (source) => {
    const files = { "ask.weft": `Group -> (ok: Boolean) { ${ask("q")} self.ok = q.ok_approved }` };
    expect(faults(start + source, policy, files)).toEqual([]);
  });

  test.each([
    "pay = Pay",
    "pay = Pay { _should_flow: q.ok_rejected }",
    "pay = Pay { _should_not_flow: q.ok_rejected }",
    "pay = Pay { _should_flow: q.answeredBy }",
    "pay = Pay { _should_flow: q._error }",
    "pay = Pay { _should_flow: FirstInOrder { a: q.ok_approved, b: hook.go }.value }",
    "pay = Pay { _should_flow: FirstInOrder { a: q.ok_approved, b: true }.value }",
    "pay = Pay { _should_flow: Not { value: FirstInOrder { a: q.ok_approved, b: false }.value }.value }",
    "pay = Pay { text: FirstInOrder { a: q.ok_approved, b: false }.value }",
    'pay = Pay { _should_flow: ExecJs -> (ok: Boolean) { a?: q.ok_approved code: "return { ok: true }" }.ok }',
    "g = Group(ok: Boolean) { pay = Pay } g.ok = q.ok_approved",
    "l = Loop(ok: Boolean) { max_iters: 2 pay = Pay } l.ok = q.ok_approved",
    'f = HumanQuery { fields: [{"kind": "text_input", "key": "ok_approved"}] } pay = Pay { _should_flow: f.ok_approved }',
    untilApproved(true),
  ])("is refused for %s", (source) => {
    expect(faults(start + source, policy)).toEqual([expect.stringContaining("nobody's approval")]);
  });

  test("shows the way around the question", () => {
    const source = `${start} either = FirstInOrder { a: q.ok_approved, b: hook.go }
      g = Group(ok: Boolean) { pay = Pay { _should_flow: self.ok } } g.ok = either.value`;
    expect(faults(source, policy)[0]).toContain(": hook.go → either.value → g.ok → g.pay.");
  });
});

describe("untrusted_never_reaches", () => {
  const policy = { untrusted_never_reaches: ["Pay.text"] };
  const gated = (text) => `pay = Pay { text: ${text} _should_flow: q.ok_approved }`;
  const wrapped = (text) => `Format { template: "<{{x}}>" x: ${text} }.text`;

  test.each([
    `pay = Pay { text: ${wrapped('"mine"')} _should_flow: hook.go }`,
    ask("q", "hook.a") + gated(wrapped("hook.a")),
    ask("q", "hook.user") + gated("hook.user.id"),
    `${ask("q", "hook.a")} g = Group(x: String) { _should_flow: q.ok_approved pay = Pay { text: self.x } } g.x = hook.a`,
    `l = Loop(list: List[String]) -> (out: List[String | Null]) { over: ["list"] ${ask("q", "self.list")}
       self.out = Text { value: self.list _should_flow: q.ok_approved }.value } l.list = hook.list pay = Pay { text: l.out }`,
    'f = HumanQuery { fields: [{"kind": "text_input", "key": "note"}] } pay = Pay { text: f.note }',
  ])("is proved for %s", (source) => {
    expect(faults(HOOK + source, policy)).toEqual([]);
  });

  test.each([
    'pay = Pay { text: HttpRequest { url: "https://example.com" }.body }',
    'pay = Pay { text: HttpRequest { url: "https://example.com" }._error }',
    'pay = Pay { text: LlmInference -> (response: String) { prompt: "Hi" provider: OpenAIProvider { model: "m" }.provider }.response }',
    'pay = Pay { text: ExecJs -> (x: String) { code: "return {}" }.x }',
    "pay = Pay { text: Tidy {}.text }",
    "pay = Pay { text: Cast -> (value: Number) { value: hook.a }._error }",
    ask("q", "hook.a") + gated("hook.b"),
    ask("q", "hook.user.name") + gated("hook.user.id"),
    ask("q", "hook.user.name") + gated("hook.user"),
    `${ask("q", "hook.a")} pay = Pay { text: hook.a }`,
    `${ask("q", "hook.a")}${ask("r", "hook.b")}
       pay = Pay { text: hook.a _should_flow: FirstInOrder { q: q.ok_approved, r: r.ok_approved }.value }`,
    `g = Group(user: { name: String, .. }) -> (ok: Boolean) { ${ask("q", "self.user")} self.ok = q.ok_approved }
       g.user = hook.user pay = Pay { text: hook.user.id _should_flow: g.ok }`,
    `l = Loop -> (last: String) { carry: ["last"] max_iters: 2 got = Tidy ${ask("q", "got.text")}
       ${gated("self.last")} self.last = got.text } l.last = ""`,
    'f = HumanQuery { fields: [{"kind": "editable_textarea", "key": "note"}] note: hook.a } pay = Pay { text: f.note }',
  ])("is refused for %s", (source) => {
    expect(faults(HOOK + source, policy)).toEqual([expect.stringContaining("Untrusted data can reach Pay.text")]);
  });

  test("shows the way that the data takes", () => {
    const source = `${HOOK} line = Format { template: "{{x}}" x: hook.a } pay = Pay { text: line.text }`;
    expect(faults(source, policy)[0]).toContain(": hook.a → line.text → pay.text.");
  });
});

describe("models", () => {
  const call = (provider = 'OpenAIProvider { model: "small" }.provider', more = "") =>
    `n = LlmInference { prompt: "Hi" provider: ${provider} ${more} }\n`;
  const over = (type, list, body = call()) => `l = Loop(x: ${type}) { over: ["x"] ${body} } l.x = ${list}`;

  test.each([
    [1, call()],
    [3, call(undefined, "_retry: 3")],
    [4, `l = Loop { max_iters: 4 ${call()} }`],
    [7, call() + over("List[Number]", "[1, 2, 3]", `m = Loop { max_iters: 2 ${call()} }`)],
    [2, HOOK + over("List[String]", "List { a: hook.a, b: hook.b }.list")],
    [5, HOOK + over("List[String]", "hook.list", `max_iters: 5 ${call()}`)],
    [4, over("Generator[Number]", "Range { from: 10 to: 0 step: -3 }.values")],
  ])("a run makes at most %d calls: %s", (most, source) => {
    expect(faults(source, { max_model_calls: most })).toEqual([]);
    expect(faults(source, { max_model_calls: most - 1 })[0]).toContain(`A run can make ${most} model calls`);
  });

  test.each([
    HOOK + over("List[String]", "hook.list"),
    `l = Loop { ${call()} self.done = Not { value: false }.value }`,
  ])("a loop with no bound is refused: %s", (source) => {
    expect(faults(source, { max_model_calls: 1e9 })[0]).toContain('the loop "l", which has no bound');
  });

  test("every model that can be asked must be written and listed", () => {
    const policy = { allow_models: ["sm*"] };
    const model = (name) => `OpenAIProvider { model: ${name} }.provider`;
    const either = `FirstInOrder { a: ${model('"small"')} b: ${model('"large"')} }.value`;
    expect(faults(`g = Group(p: LlmProvider) { ${call("self.p")} } g.p = ${model('"small"')}`, policy)).toEqual([]);
    expect(faults(call(either), policy)[0]).toContain("can ask large");
    expect(faults(HOOK + call(model("hook.a")), policy)[0]).toContain("only at run time");
    expect(faults(call("DefaultProvider {}.provider"), policy)[0]).toContain("only at run time");
  });

  test("a workflow asks its agents' models, at most four times a turn", async () => {
    await loadWorkflows();
    const under = (policy, agent) => {
      const yaml = `{name: W, max_turns: 5, agents: [{name: a, ${agent}}, {name: p, type: human}], states: [{name: s, agent: a}]}`;
      return faults('w = @include("w.yaml")', policy, { "w.yaml": yaml });
    };
    expect(under({ allow_models: ["small"], max_model_calls: 20 }, "model: small")).toEqual([]);
    expect(under({ max_model_calls: 19 }, "model: small")[0]).toContain("A run can make 20 model calls");
    expect(under({ allow_models: ["small"] }, "model: large")[0]).toContain("can ask large");
    expect(under({ allow_models: ["small"] }, "type: ask")[0]).toContain("only at run time");
    expect(under({ allow_models: [], max_model_calls: 0 }, "type: human")).toEqual([]);
  });

  test("of a board's nodes, only the one that asks its agent may call a model", () => {
    const source = 'card = CardCreate { board: "a/b", title: "T" } ask = BoardAsk { card: card.card, kind: "split" }';
    expect(faults(source, { max_model_calls: 0 })).toEqual([expect.stringContaining('"ask" (BoardAsk)')]);
  });
});

test("node types are allowed and denied by name or pattern", () => {
  const source = 'a = Text { value: "x" } b = Pay';
  expect(faults(source, { allow_nodes: ["Text", "P*"] })).toEqual([]);
  expect(faults(source, { allow_nodes: ["Text"] })).toEqual(['allow_nodes does not list "b" (Pay).']);
  expect(faults(source, { allow_nodes: ["*"], deny_nodes: ["Pay"] })).toEqual(['deny_nodes forbids "b" (Pay).']);
});

test("a written address must be on a listed host, and any other is left to the run", () => {
  const policy = { allow_hosts: ["*.example.com"] };
  expect(faults(`${HOOK} a = HttpRequest { url: hook.a }`, policy)).toEqual([]);
  expect(faults('a = HttpRequest { url: "https://API.example.com/x" }', policy)).toEqual([]);
  expect(faults('a = HttpRequest { url: "https://api.example.com@example.org/" }', policy)[0]).toContain("example.org");
});

test.each([{ allow_hosts: [] }, { allow_models: [] }, { max_model_calls: 9 }])(
  "under %j a node whose code is not known is refused, unless the project vouches for it",
  (policy) => {
    expect(faults("a = Tidy", policy)[0]).toContain("cannot be proved");
    expect(faults("a = Tidy", { ...policy, trust_nodes: ["Tidy"] })).toEqual([]);
    const plan = planOf('a = Text { value: "x" }');
    plan.members[0].package = "newcomer";
    expect(checkPolicy(plan, "main.weft", policy, declarations)[0].message).toContain("cannot be proved");
  },
);

test("patterns match whole names", () => {
  const names = ["ab", "aab", "abab", "ba", "a"];
  expect(names.filter((name) => isListed(name, ["a*b"]))).toEqual(["ab", "aab", "abab"]);
  expect(names.filter((name) => isListed(name, ["a*a*b", "a*a"]))).toEqual(["aab", "abab"]);
  const listed = (url) => isHostListed(new URL(url), ["*.example.com", "localhost:8080"]);
  expect(["https://a.example.com.:1", "http://localhost:8080"].map(listed)).toEqual([true, true]);
  expect(["https://example.com", "https://a.example.com.evil.test", "http://localhost"].some(listed)).toBe(false);
});

test("a rule that names nothing is a fault", () => {
  const policy = { require_approval: ["HttpReqest", "Pay"], untrusted_never_reaches: ["HttpRequest.ur", "ExecJs.x"] };
  expect(misspellings(policy, declarations).map(({ hint }) => hint)).toEqual([
    'Did you mean "HttpRequest"?',
    'Did you mean "url"?',
  ]);
});

test("a chain of 20,000 nodes is proved", () => {
  const links = Array.from({ length: 20_000 }, (_, i) => `n${i + 1} = Text { value: n${i}.value }`);
  const source = `${HOOK} n0 = Text { value: hook.a } ${links.join("\n")} pay = Pay { text: n20000.value }`;
  const found = faults(source, { require_approval: ["Pay"], untrusted_never_reaches: ["Pay.text"] });
  expect(found.map((message) => message.includes("→ … →"))).toEqual([true, true]);
});

test("a program is explained in plain words", () => {
  const source = `${HOOK} ${ask("q")}
    a = HttpRequest { url: "https://pay.example.com/x" method: "POST" _should_flow: q.ok_approved }
    b = HttpRequest { url: hook.a method: "DELETE" }
    c = HttpRequest { url: "https://pay.example.com/y" }
    l = Loop { max_iters: 3 n = LlmInference { prompt: "Hi" provider: OpenAIProvider { model: "small" }.provider } }`;
  const { sections, mostModelCalls } = explain(planOf(source), { deny_nodes: ["Pay"] }, declarations);
  expect(sections.flatMap(({ statements }) => statements.map(({ text, nodes }) => `${text} [${nodes}]`))).toEqual([
    "Anyone can start it, with any request to /hook. [hook]",
    "It calls pay.example.com. [a,c]",
    "It calls addresses that only a run knows, on any public host. [b]",
    "It calls a model provider. [l.n]",
    "A POST to pay.example.com happens only after a person approves. [a]",
    "A DELETE can happen with nobody's approval. [b]",
    "It asks small, at most 3 times. [l.n]",
    "Node types that are forbidden: Pay. []",
  ]);
  expect(mostModelCalls).toBe(3);
  const guarded = explain(planOf('r = Route { path: "a" auth: ApiKeyAuth {}.access }'), {}, declarations);
  expect(guarded.sections[0].statements[0].mark).toBe("guarded");
  expect(explain(planOf("a = Tidy"), {}, declarations).mostModelCalls).toBeNull();
});
