import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

test("no command calls process.exit, which can hang", () => {
  const calls = (path) => /process\.exit\(/.test(readFileSync(join(import.meta.dirname, path), "utf8"));
  expect(globSync("**/*.ts", { cwd: import.meta.dirname }).filter(calls)).toEqual(["exit.ts"]);
});
