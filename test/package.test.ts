// These run npm for real. It asks the registry only for what its cache lacks.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { projectName } from "../cli/new/project.ts";
import manifest from "../package.json" with { type: "json" };
import { REPO, scratchProject, writeFiles } from "./runtime.ts";

const SLOW = 600_000;
const dir = scratchProject({});
afterAll(() => rmSync(dir, { recursive: true }));

// Nothing of this checkout may be found by accident.
const PATH = process.env.PATH.split(":")
  .filter((folder) => !folder.startsWith(REPO))
  .join(":");
const npmSettings = Object.entries(process.env).filter(([name]) =>
  /^(npm_config_(registry|cache|userconfig)|\w+_proxy|node_extra_ca_certs)$/i.test(name),
);
const env = {
  ...Object.fromEntries(npmSettings),
  PATH,
  HOME: process.env.HOME,
  XDG_CONFIG_HOME: join(dir, "config"),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  // The add-ons that this would compile are optional, and belong to a dependency's SSH client.
  npm_config_node_gyp: "/dev/null",
  WRANGLER_SEND_METRICS: "false",
};

async function sh(folder: string, line: string, more = {}) {
  const cwd = join(dir, folder);
  mkdirSync(cwd, { recursive: true });
  return (await promisify(execFile)("sh", ["-c", line], { cwd, env: { ...env, REPO, ...more } })).stdout;
}

const listing = async (project: string) =>
  (await sh(project, "tar tzf vendor/*.tgz"))
    .split("\n")
    .filter((path) => !/-[\w-]{8}\.\w+$/.test(path))
    .sort();

test("from a tarball, a new project runs, serves the web app and would deploy", { timeout: SLOW }, async () => {
  // `weft new` loads no dependency, so unpacking stands in for one install.
  await sh("tarball", 'npm pack "$REPO" && tar xzf *.tgz');
  await sh("", "node tarball/package/bin/weft.js new hello --assistant cursor");
  await sh("", "mv hello moved && mv tarball gone");
  expect(await sh("moved", "node_modules/.bin/weft run")).toContain("Hello, world!");

  await sh("moved", "node_modules/.bin/weft new node WordCount");
  writeFiles(join(dir, "moved"), { "front/index.html": "<h1>Ours</h1>" });
  const dev = spawn("node_modules/.bin/weft", ["dev", "--port", "0", "--json"], { cwd: join(dir, "moved"), env });
  onTestFinished(async () => void (dev.kill() && (await once(dev, "exit"))));
  const { url } = JSON.parse((await once(createInterface(dev.stdout), "line"))[0]);
  const [script] = /\/app\/assets\/[^"]+\.js/.exec(await (await fetch(`${url}/app/`)).text());
  expect((await fetch(url + script)).headers.get("content-type")).toContain("javascript");

  expect(await sh("moved", "node_modules/.bin/wrangler deploy --dry-run --env staging")).toContain(
    'WEFT_SCHEDULES ("off")',
  );
  // As in a folder that only `npm install` has set up.
  rmSync(join(dir, "moved/wrangler.toml"));
  expect(await sh("moved", "node_modules/.bin/weft deploy --dry-run")).toMatch(
    /^(?![\s\S]*WEFT_SCHEDULES)[\s\S]*env\.EXECUTION/,
  );
  const shipped = globSync(join(dir, "moved/.weft/build/assets/asset/*"));
  expect(shipped.map((path) => readFileSync(path, "utf8"))).toEqual(["<h1>Ours</h1>"]);
});

test("a project is made whole or not at all", async () => {
  const create = (name: string, more = {}) => sh("failing", `node ../gone/package/bin/weft.js new ${name}`, more);
  const noPackages = { npm_config_offline: "true", npm_config_cache: join(dir, "empty-cache") };
  await expect(create("hello", noPackages)).rejects.toThrow("npm install failed");
  await expect(create("../moved")).rejects.toThrow("already exists");
  expect(readdirSync(join(dir, "failing"))).toEqual([]);
  expect(projectName("/home/Café Orders_2")).toBe("cafe-orders-2");
});

/** npm installs all of a git URL's packages to build it. These are the largest, and the build loads none. */
const NOT_FOR_BUILDING = [
  ...Object.keys(manifest.dependencies).filter((name) => name !== "esbuild"),
  ..."@biomejs/biome axe-core drizzle-kit fast-check playwright-core vitest".split(" "),
];

test("a git URL installs the same package", { timeout: SLOW }, async () => {
  const git = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false --git-dir=../source.git";
  const steps = [
    'cp "$REPO/package.json" "$REPO/package-lock.json" .',
    `npm uninstall --package-lock-only --ignore-scripts ${NOT_FOR_BUILDING.join(" ")}`,
    `${git} init -q --bare`,
    `${git} --work-tree="$REPO" add -A`,
    `${git} --work-tree=. add package.json package-lock.json`,
    `${git} --work-tree=. commit -qm "The working tree"`,
  ];
  await sh("manifest", steps.join(" && "));
  // Inside the first project, where it finds the packages that were left out.
  await sh("moved/tool", 'npm install --prefix . "git+file://$PWD/../../source.git"');
  await sh("", "moved/tool/node_modules/.bin/weft new second --no-install");
  expect(await listing("second")).toEqual(await listing("moved"));
  expect(await sh("second", "../moved/tool/node_modules/.bin/weft run")).toContain("Hello, world!");
  expect(readdirSync(join(dir, "second")), "the assistant is remembered").toContain(".cursor");
});
