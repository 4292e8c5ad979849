import { afterAll, afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { cleanName, mimeTypeOf } from "../../protocol/file-types.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { storageBindings } from "../../test/fake-storage.ts";
import { runWeft } from "../../test/rig.ts";
import { PNG, startServiceServer } from "../../test/service-server.ts";
import { filesOf, serveFile, storeIn } from "./index.ts";
import { fileIndexOf } from "./keys.ts";
import { readProof } from "./links.ts";

const server = await startServiceServer();
let env: ReturnType<typeof storageBindings>;

beforeEach(() => {
  env = storageBindings();
  server.reset();
  server.routes["/pixel.png"] = () => new Response(PNG);
});
afterEach(() => vi.useRealTimers());
afterAll(() => server.stop());

const run = (source, options = {}) => runWeft(source, { bindings: env, ...options });
const fire = async (source) => (await run(source)).view().nodes.n;
const names = () => [...env.objects.values()].map(({ customMetadata }) => customMetadata.filename).sort();

async function afterDays(days) {
  vi.setSystemTime(Date.now() + days * DAY_MS);
  await fileIndexOf(env).sweep();
}

describe("nodes", () => {
  test("a text goes into a file and comes back", async () => {
    const made = 'made = TextToFile { text: "naïve 🙂" }\n';
    expect((await fire(`${made}n = FileToText { file: made.file }`)).outputs).toEqual({ text: "naïve 🙂" });
    expect((await fire(`${made}n = TextPreview { file: made.file }`)).outputs.chars).toBe(7);
  });

  test.each([
    ["/pixel.png", "image/png, which is not text"],
    ["/latin.txt", "not text in UTF-8"],
  ])("FileToText refuses %s", async (path, fault) => {
    server.routes["/latin.txt"] = () => new Response(Buffer.from("café", "latin1"));
    const { error } = await fire(`n = FileToText { file: FetchToStorage { url: "${server.url}${path}" }.file }`);
    expect(error).toContain(fault);
  });

  test("a script reads a file by its link, and passes on the marker alone", async () => {
    const { outputs } = await fire(`n = ExecJs(f: File) -> (text: String, same: File) {
      code: "return { text: await (await fetch(f.internalUrl)).text(), same: f }"
      f: TextToFile { text: "inside" }.file
    }`);
    expect(outputs.text).toBe("inside");
    expect(Object.keys(outputs.same)).toEqual(["$file", "mimeType", "filename", "sizeBytes"]);
  });

  test("an identity is downloaded once for its scope", async () => {
    const source = `n = FetchToStorage { url: "${server.url}/pixel.png"  scope: "project"  identity: "logo" }`;
    const [first, second] = [await fire(source), await fire(source)];
    expect(first.outputs).toMatchObject({ filename: "pixel.png", mimeType: "image/png", sizeBytes: PNG.length });
    expect(second.outputs).toEqual(first.outputs);
    expect(server.requests).toHaveLength(1);
  });

  test("a download that breaks off stores nothing", async () => {
    server.routes["/a"] = (_, response) =>
      void response.writeHead(200, { "content-length": 999 }).write("x".repeat(99), () => response.destroy());
    expect((await fire(`n = FetchToStorage { url: "${server.url}/a" }`)).error).toContain("broke off");
    expect(names()).toEqual([]);
  });

  test("HttpRequest stores what is not text, unless only its body is read", async () => {
    server.routes["/a"] = () => new Response(PNG, { headers: { "content-type": "image/png" } });
    const call = `n = HttpRequest { url: "${server.url}/a" }\n`;
    expect((await fire(call)).outputs.file).toMatchObject({ mimeType: "image/png", sizeBytes: PNG.length });
    expect((await fire(`${call}show = Debug { data: n.body }`)).error).toContain("Wire `file`");
  });
});

describe("lifetimes", () => {
  const source = `
    plain = TextToFile { text: "a"  filename: "plain" }
    lasting = TextToFile { text: "b"  filename: "project"  scope: "project" }
    kept = KeepFile { file: TextToFile { text: "c"  filename: "kept" }.file  ttl_days: 2 }
    spared = KeepFile { file: lasting.file  ttl_days: 1 }`;

  test("a run's files go with its record, and a kept one once it has been idle", async () => {
    const rig = await run(source);
    const { file } = rig.view().nodes.kept.outputs;
    await rig.object.service.erase();
    expect(names()).toEqual(["kept", "project"]);
    await afterDays(1.5);
    await filesOf(env, "other").bytes(file);
    await afterDays(1.5);
    expect(names()).toEqual(["kept", "project"]);
    await afterDays(1);
    expect(names()).toEqual(["project"]);
    await expect(filesOf(env, "other").get(file)).rejects.toThrow('"kept" is not stored');
  });

  test("an unrecorded run's files outlast the links in its reply", async () => {
    const rig = await run('n = TextToFile { text: "a" }', { start: { unrecorded: true } });
    await rig.advance(1000);
    expect(names()).toEqual(["text.txt"]);
    await afterDays(0.02);
    expect(names()).toEqual([]);
  });

  test("asking for an identity again never shortens its life", async () => {
    const project = storeIn(env, "project");
    await project.put("a", { identity: "x", filename: "a", ttlDays: 1 });
    await project.put("a", { identity: "x" });
    await project.put("a", { identity: "x", ttlDays: 1 });
    await afterDays(9);
    expect(names()).toEqual(["a"]);
  });
});

describe("storage", () => {
  test("the scope governs listing and deleting, and reading follows the key", async () => {
    const [mine, theirs] = [filesOf(env, "run"), filesOf(env, "run-2")];
    const stored = [await mine.put("one"), await mine.put("two"), await theirs.put("three")];
    const first = await mine.list({ limit: 1 });
    expect([first.files, await mine.list({ cursor: first.next })]).toEqual([[stored[1]], { files: [stored[0]] }]);
    expect(await new Response((await mine.get(stored[2], { offset: 1, length: 2 })).body).text()).toBe("hr");
    await expect(mine.delete(stored[2])).rejects.toThrow("cannot change it");
    await expect(mine.get({ ...stored[0], $file: "../programs/v1.json" })).rejects.toThrow("not stored");
  });

  test("two puts of one identity at once leave one file", async () => {
    const [a, b] = await Promise.all(["a", "b"].map((text) => filesOf(env, "run").put(text, { identity: "same" })));
    expect([a, env.objects.size]).toEqual([b, 1]);
  });

  test.each([
    [`data:image/png;base64,${PNG.toString("base64")}`, "image/png", PNG.length],
    [PNG.toString("base64url").replace(/.{20}/g, "$&\r\n"), "image/png", PNG.length],
    ["data:text/csv,a%2Cb é", "text/csv", 6],
    [`data:image/png;base64,${btoa("<html>")}`, "application/octet-stream", 6],
  ])("takes in %s", async (source, mimeType, sizeBytes) => {
    expect(await filesOf(env, "run").internalize(source)).toMatchObject({ mimeType, sizeBytes });
  });

  test.each(["not base64!", "https://example.com/a.png"])("a caller's %s is no file", async (source) => {
    await expect(filesOf(env, "run").internalize(source)).rejects.toThrow("base64 or a data: URL");
  });

  test("a link proves its key and its time, and nothing else", async () => {
    const files = filesOf(env, "run");
    const file = await files.put("a", { filename: "a b.txt" });
    const { list } = await files.externalize({ list: [file] }, 60);
    expect(list).toEqual([
      {
        url: expect.stringMatching(/^https:\/\/weft.example\/.*\/a%20b.txt$/),
        filename: "a b.txt",
        mimeType: "text/plain",
        sizeBytes: 1,
      },
    ]);
    const proof = list[0].url.split("/").at(-2);
    expect(readProof(env, proof)).toEqual({ key: file.$file, expiresAt: expect.closeTo(Date.now() + 60_000, -4) });
    for (const forged of [proof.replace("1.1", "1.9"), proof.replace("~run~", "~ran~"), ""])
      expect(readProof(env, forged)).toBeUndefined();
    await expect(files.link(file, 8 * 86_400)).rejects.toThrow("7 days");
  });

  test.each([
    ["bytes=1-2", 206, "bc"],
    ["bytes=2-", 206, "cd"],
    ["bytes=-3", 206, "bcd"],
    ["bytes=3-99", 206, "d"],
    ["bytes=4-", 416, ""],
    ["lines=1", 200, "abcd"],
  ])("serves the range %s", async (range, status, text) => {
    const file = await filesOf(env, "run").put("abcd", { filename: "page.html" });
    const response = await serveFile(env, file, new Request("https://weft.example", { headers: { range } }));
    expect([response.status, await response.text()]).toEqual([status, text]);
    expect(response.headers.get("content-security-policy")).toMatch(/^sandbox;/);
  });
});

test.each([
  ["binary/octet-stream", "DATA.CSV", "text/csv"],
  ["Text/Plain; charset=utf-8", "a.png", "text/plain"],
  ["nonsense", "notes.md", "text/markdown"],
  [undefined, "a.constructor", "application/octet-stream"],
])("the type %s and the name %s make %s", (stated, name, type) =>
  expect(mimeTypeOf(Buffer.from("a"), stated, name)).toBe(type),
);

test.each([
  ["../../etc/passwd", "passwd"],
  ["C:\\photos\\a\r\n.png", "a.png"],
  ["..", "file.png"],
  [undefined, "file.png"],
])("the name %j is stored as %s", (name, clean) => expect(cleanName(name, "image/png")).toBe(clean));
