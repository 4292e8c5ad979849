import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { afterAll, expect, test } from "vitest";
import { scratchProject } from "../test/runtime.ts";
import { readJson, rewriteFile } from "./disk.ts";
import { streamToFile } from "./transfer.ts";

const dir = scratchProject({ shared: "before", "cut.json": '{"for', "out/kept": "before" });
afterAll(() => rmSync(dir, { recursive: true }));

test("a user's file keeps its link and its permissions", () => {
  const [file, link] = [join(dir, "shared"), join(dir, "link")];
  chmodSync(file, 0o666);
  symlinkSync(file, link);
  rewriteFile(link, "after");
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["after", 0o666]);
});

test("a damaged file of weft's own is named", () => {
  expect(() => readJson(join(dir, "cut.json"))).toThrow("cut.json is damaged. Delete it");
});

test("a stream that breaks off changes nothing", async () => {
  const path = join(dir, "out", "kept");
  async function* broken() {
    yield "half";
    throw new Error("cut");
  }
  await expect(streamToFile(path, (file) => pipeline(broken, file))).rejects.toThrow("cut");
  expect([readdirSync(join(dir, "out")), readFileSync(path, "utf8")]).toEqual([["kept"], "before"]);
});
