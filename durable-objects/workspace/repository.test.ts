import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { unbundle } from "../../cli/workspaces/pull.ts";
import { isRefused } from "../../protocol/workspaces.ts";
import { scratchProject } from "../../test/runtime.ts";
import { Workspaces } from "../../test/workflow-rig.ts";

const scratch = scratchProject({});
afterAll(() => rmSync(scratch, { recursive: true }));
const git = (dir: string, ...args: string[]) =>
  execFileSync("git", ["-C", join(scratch, dir), ...args], { encoding: "utf8", stdio: "pipe" }).trim();

async function open() {
  const workspace = new Workspaces().get("w");
  await workspace.open({ run: "r", firing: "f", workflow: "main" });
  let key = 0;
  const commit = (changes, more = {}) =>
    workspace.commit({ key: `${key++}`, changes, author: "作者", message: `Change ${key}`, ...more });
  return { workspace, commit };
}

test("any changes give the files of a plain map, and a history that git accepts", async () => {
  const { workspace, commit } = await open();
  const path = fc
    .array(fc.constantFrom("a", "a.b", "a-", "a0", "诗", "😀", "\uffee", "a b", "__proto__"), {
      minLength: 1,
      maxLength: 3,
    })
    .map((parts) => parts.join("/"));
  const text = fc.option(fc.constantFrom("", "x\n", "\uFEFF诗\r\n", "y".repeat(5000)), { freq: 2 });
  let files = new Map<string, string>();
  const known = new Map<string, object>();
  for (const pairs of await fc.sample(fc.array(fc.tuple(path, text), { minLength: 1, maxLength: 4 }), {
    seed: 1,
    numRuns: 150,
  })) {
    const next = new Map([...new Map([...files, ...pairs])].filter(([, text]) => text !== null));
    const clashes = [...next.keys()].some((one) => [...next.keys()].some((other) => other.startsWith(`${one}/`)));
    const answer = await commit(Object.fromEntries(pairs), { author: "<a>\nb" });
    expect(isRefused(answer)).toBe(clashes);
    if (!clashes) files = next;
    if (answer.head) known.set(answer.head, Object.fromEntries(files));
  }
  for (const [id, then] of known) expect(await workspace.read(id)).toEqual(then);
  const [first, then] = [...known][5];
  expect(await workspace.read((await workspace.restore(first, "kim")).head)).toEqual(then);

  writeFileSync(join(scratch, "all.bundle"), await buffer(await workspace.bundle()));
  git("", "clone", "all.bundle", "cloned");
  expect(git("cloned", "fsck", "--strict", "--full")).toBe("");
  expect(git("cloned", "log", "--format=%H").split("\n")).toEqual((await workspace.log(1000)).map(({ id }) => id));
});

test("a key commits once, and a change of nothing not at all", async () => {
  const { workspace, commit } = await open();
  const first = await commit({ "a.md": "1\n2\n" }, { key: "k" });
  expect([await commit({ "a.md": "3\n" }, { key: "k" }), await commit({ "a.md": "1\n2\n", "b.md": null })]).toEqual([
    first,
    first,
  ]);
  const { head } = await commit({ "a.md": "1\n4\n", "c.md": "new\n" });
  expect(await workspace.diff(head)).toEqual([
    { path: "a.md", status: "changed", hunks: [{ oldStart: 1, newStart: 1, lines: [" 1", "-2", "+4"] }] },
    { path: "c.md", status: "added", hunks: [{ oldStart: 1, newStart: 1, lines: ["+new"] }] },
  ]);
  expect(await commit({ "ok.md": "x", "big.md": "诗".repeat(400_000) })).toEqual({
    ok: false,
    refused: expect.stringContaining("big.md is larger"),
  });
  expect(await workspace.list(head)).toEqual({ "a.md": 4, "c.md": 4 });
});

test("a workspace that was never opened, or is erased, is empty and takes nothing", async () => {
  const { workspace, commit } = await open();
  await commit({ "a.md": "x" });
  await workspace.erase();
  expect([await workspace.log(5), await workspace.bundle(), await commit({ "a.md": "x" })]).toEqual([
    [],
    undefined,
    { ok: false, refused: expect.stringContaining("deleted") },
  ]);
});

test("pulling makes a clean repository, brings it up to date, and overwrites nobody's work", async () => {
  const { workspace, commit } = await open();
  const pull = async (dir: string) => unbundle(await buffer(await workspace.bundle()), join(scratch, dir));
  await commit({ "collab/诗.md": "一\r\n", "collab/old.md": "x\n", "collab/.gitignore": "*.md\n" });
  await pull("pulled");
  await commit({ "collab/诗.md": "二\r\n", "collab/old.md": null, "collab/new.txt": "n\n" });
  expect(await pull("pulled")).toMatchObject({ commits: 2 });
  expect([git("pulled", "fsck", "--strict"), git("pulled", "status", "--porcelain", "--ignored")]).toEqual(["", ""]);
  expect(git("pulled", "log", "--format=%an: %s")).toBe("作者: Change 2\n作者: Change 1");

  writeFileSync(join(scratch, "pulled/collab/诗.md"), "三\r\n");
  await commit({ "collab/诗.md": "四\n" });
  await expect(pull("pulled")).rejects.toThrow("changes of its own");
  expect(readFileSync(join(scratch, "pulled/collab/诗.md"), "utf8")).toBe("三\r\n");
  await expect(pull("")).rejects.toThrow("not empty");
});
