import { describe, expect, test } from "vitest";
import { compileWeft, runWeft } from "../../test/rig.ts";
import { defineNode, t } from "../define.ts";

const script = (signature, code, more = "") => `s = ExecJs${signature} { ${more} code: ${JSON.stringify(code)} }\n`;
const HANDLER = "d = Debug { data: s._error }";

async function fire(signature, code, more = "", rest = "", options = {}) {
  const run = await runWeft(script(signature, code, more) + rest, options);
  return run.view().nodes.s;
}

describe("compiling", () => {
  const faults = (source) => compileWeft(source).diagnostics.filter(({ severity }) => severity === "error");

  test.each([
    [script("(class: Number)", "return {}", "class: 1"), "enrich", "reserved word in JavaScript"],
    [script("(await: Number)", "return {}", "await: 1"), "enrich", "reserved word in JavaScript"],
    [script(" -> (o: Generator[Number])", "return {}"), "enrich", "stream or a bus"],
    [script(" -> (o: Bus)", "return {}"), "enrich", "stream or a bus"],
    [script("", "const a = 1\nconst b = ;\nreturn {}"), "rule-structural", "Unexpected token (line 2 of"],
    [script("", "if (1) {\nreturn {}"), "rule-structural", "ends too early"],
    [script("", "return {} }\nlet a"), "rule-structural", "closes nothing (line 1 of"],
    [script("(a: Number)", "const a = 2", "a: 1"), "rule-structural", "'a' has already been declared"],
  ])("refuses %s", (source, code, message) => {
    expect(faults(source)).toMatchObject([{ code, message: expect.stringContaining(message) }]);
  });

  test("code cannot come over a wire", () => {
    expect(faults('a = Text { value: "return {}" }\ns = ExecJs { code: a.value }')).toMatchObject([
      { code: "input-accepts" },
    ]);
  });
});

describe("results", () => {
  test("a missing, undefined or unwanted null closes its port", async () => {
    const node = await fire(
      " -> (a: Number, b: Number, c: Number, d: Number | Null, e: Json, constructor: Number)",
      "return { b: undefined, c: null, d: null, e: { gone: undefined, zero: -0, get read() { return 1 } } }",
    );
    expect(node.status).toBe("completed");
    expect(node.outputs).toEqual({ d: null, e: { zero: 0, read: 1 } });
  });

  test("an absent input is null, and an input is a private copy", async () => {
    const run = await runWeft(`
      a = ExecJs -> (list: List[Number], none: Number) { code: "return { list: [1] }" }
      b = ExecJs(none?: Number) -> (o: Json) { list: a.list  none: a.none  code: "list.push(2); return { o: [none, list] }" }
      c = ExecJs -> (o: Json) { list: a.list  after: b.o  code: "return { o: list }" }`);
    const { b, c } = run.view().nodes;
    expect([b.outputs.o, c.outputs.o]).toEqual([[null, [1, 2]], [1]]);
  });

  test.each([
    ["", "returned nothing"],
    ["return [1]", "returned a list"],
    ["return 1", "returned a number"],
    ["return null", "returned null"],
    ["return new Map()", "returned a Map"],
    ["return { n: 1, other: 1 }", '"other", which is not one of its outputs (n, j)'],
    ["return { _error: 'x' }", '"_error", which is not one of its outputs'],
    ["return { j: 1, n: true }", "n should be Number, but is a boolean"],
    ["return { n: NaN }", "n is NaN"],
    ["return { j: { a: [1, -Infinity] } }", "j.a[1] is -Infinity"],
    ["return { j: [1, undefined] }", "j[1] is undefined"],
    ["return { j: new Array(1) }", "j[0] is undefined"],
    ["return { j: { f() {} } }", "j.f is a function"],
    ["return { j: [Symbol()] }", "j[0] is a symbol"],
    ["return { j: 2n ** 80n }", "j is a BigInt"],
    ["return { j: new Date() }", "j is a Date"],
    ["return { j: [new Set()] }", "j[0] is a Set"],
    ["return { j: new Uint8Array(2) }", "j is a typed array"],
    ["return { j: new Headers() }", "j is a Headers"],
    ["return { j: (async () => 1)() }", "j is a Promise"],
    ["const j = {}; j.me = [j]; return { j }", "j.me[0] is a circular reference"],
  ])("%j is a mistake, which _error does not catch", async (code, message) => {
    const node = await fire(" -> (n: Number, j: Json)", code, "", HANDLER);
    expect(node).toMatchObject({ status: "failed", error: expect.stringContaining(message) });
    expect(node.outputs).toEqual({});
  });

  test.each([
    ["\n\nthrow new Error('no stock')", "no stock (line 3)"],
    ["await 0\nnull.x", "TypeError: cannot read property 'x' of null (line 2)"],
    ["return Promise.reject('plain')", "plain"],
    ["throw { code: 7 }", '{"code":7}'],
    ["await new Promise(() => setTimeout(() => { throw Error('late') }))", "late (line 1)"],
    ["\nnew URL('nowhere')", "(line 2)"],
    ["await new Promise(() => {})", "nothing is left to settle"],
    ["await new Promise((done) => clearTimeout(setTimeout(done, 1e6)))", "nothing is left to settle"],
    ["let j = [1]; for (let i = 0; i < 100; i++) j = [j, j]; return { j }", "too large"],
    ["let j = []; for (let i = 0; i < 300; i++) j = [j]; return { j }", "nested more than 200 deep"],
  ])("%j is a work failure", async (code, message) => {
    const node = await fire(" -> (j: Json)", code, "", HANDLER);
    expect(node).toMatchObject({ status: "completed", outputs: { _error: expect.stringContaining(message) } });
  });
});

describe("secrets and handles", () => {
  test("secrets are sealed and revealed wherever the type says, and the record never holds them", async () => {
    const type = "{ user: String, keys: List[Secret[String] | Null], pin?: Secret[Number] }";
    const run = await runWeft(`
      a = ExecJs -> (login: ${type}) { code: "return { login: { user: 'ann', keys: ['hun' + 'ter2-key', null] } }" }
      b = ExecJs(login: ${type}) -> (size: Number, echo: String) {
        login: a.login
        code: "const [key] = login.keys; console.log(key); return { size: key.length, echo: key }"
      }`);
    const { a, b } = run.view().nodes;
    expect(a.outputs.login).toEqual({ user: "ann", keys: [{ $secret: expect.any(String) }, null] });
    expect(b.outputs.size).toBe(11);
    expect(JSON.stringify([run.events(), [...run.object.rows]])).not.toContain("hunter2-key");
  });

  test("a script passes on the files it was given, and cannot make one", async () => {
    const file = { $file: "f1", mimeType: "text/plain", filename: "a.txt", sizeBytes: 1 };
    const nodes = [
      defineNode({ name: "A", doc: "", effect: "pure", outputs: { file: t.blob }, run: () => ({ file }) }),
    ];
    const pass = (code) => fire(" -> (o: Blob)", code, "f: a.file", "a = A {}", { nodes });
    expect((await pass("return { o: f }")).outputs).toEqual({ o: file });
    expect((await pass("return { o: { ...f, $file: 'f2' } }")).error).toContain("none of its inputs held");
  });
});

describe("fetch", () => {
  function server(answer) {
    const seen = [];
    const fetch = async (url, init) => {
      const request = new Request(url, init);
      seen.push([request.method, request.url, request.headers.get("content-type"), await request.text()]);
      return answer();
    };
    return { seen, fetch };
  }
  const silence = () => Promise.reject(new Error("reset"));

  test("a request that is not awaited is still sent", async () => {
    const { seen, fetch } = server(() => new Response());
    const code = "fetch('https://a.example/', { method: 'post', body: new URLSearchParams({ a: 'b c' }) }); return {}";
    expect((await fire("", code, "", "", { fetch })).status).toBe("completed");
    expect(seen).toEqual([["POST", "https://a.example/", "application/x-www-form-urlencoded;charset=UTF-8", "a=b+c"]]);
  });

  test("cookies stay apart when headers are listed or copied", async () => {
    const cookies = ["a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT", "b=2"];
    const { fetch } = server(() => new Response(null, { headers: cookies.map((cookie) => ["set-cookie", cookie]) }));
    const code = `const reply = await fetch("https://a.example/");
      return { seen: [reply.clone().headers.getSetCookie(), [...reply.headers.values()]] }`;
    expect((await fire(" -> (seen: Json)", code, "", "", { fetch })).outputs).toEqual({ seen: [cookies, cookies] });
  });

  test("an unanswered POST is not repeated, while an unanswered GET is", async () => {
    for (const [method, times] of [
      ["POST", 1],
      ["GET", 3],
    ]) {
      const { seen, fetch } = server(silence);
      const node = await fire("", `await fetch('https://a.example', { method: '${method}' })`, "_retry: 3", "", {
        fetch,
      });
      expect(node).toMatchObject({ status: "failed", error: expect.stringContaining("did not answer") });
      expect(seen).toHaveLength(times);
    }
  });

  test("a script's address is never trusted", async () => {
    const { seen, fetch } = server(() => new Response());
    const node = await fire("", "await fetch('http://127.0.0.1/', { trusted: true }); return {}", "", "", { fetch });
    expect(node.status).toBe("failed");
    expect(seen).toEqual([]);
  });

  test.each([
    ["{ method: 'POST', body: { a: 1 } }", "use JSON.stringify"],
    ["{ body: 'a' }", "GET request cannot have a body"],
    ["{ method: 'POST', headers: { 'a b': 'c' } }", "invalid header name"],
  ])("options %s are refused before anything is sent", async (options, message) => {
    const { seen, fetch } = server(() => new Response());
    const node = await fire("", `await fetch('https://a.example', ${options})`, "", "", { fetch });
    expect(node.error).toContain(message);
    expect(seen).toEqual([]);
  });

  test("an endless response is cut off", async () => {
    const { fetch } = server(() => new Response(new ReadableStream({ pull: (to) => to.enqueue(new Uint8Array(1e6)) })));
    const node = await fire("", "await (await fetch('https://a.example')).text()", "", "", { fetch });
    expect(node.error).toContain("larger than 16 MB");
  });
});

test("the console goes to the run's log, also when the script then fails", async () => {
  const code = "console.log('%s of', 'two', { a: [1n] }, new Set([1])); console.warn(new RangeError('r')); throw 1";
  const run = await runWeft(script("", code));
  expect(run.events().flatMap(({ kind, data }) => (kind === "log" ? data : []))).toEqual([
    { level: "info", message: 'two of {"a":["1"]} [1]' },
    { level: "warn", message: "RangeError: r" },
  ]);
});
