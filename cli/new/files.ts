import { stringify } from "smol-toml";
import { wranglerConfig } from "../package.ts";
import { missingTables } from "../project/bindings.ts";

const MAIN = `# Each line declares a node, and \`node.output\` is a wire. Run it with: npx weft run
who = Text { value: "world" }
greeting = Format { template: "Hello, {{name}}!", name: who.value }
show = Debug { data: greeting.text }
`;

const readme = (name: string): string => `# ${name}

A Weft project. Its program is \`src/main.weft\`.

| Command           | What it does                                    |
| ----------------- | ----------------------------------------------- |
| \`npx weft run\`    | Runs the program once                           |
| \`npx weft dev\`    | Serves it with the web app, and reloads edits   |
| \`npx weft test\`   | Replays the frozen examples, with no network    |
| \`npx weft deploy\` | Releases it to your Cloudflare account          |

The manual is in \`node_modules/weft-edge/docs/\`. Start with \`tutorial.md\`. Commit \`vendor/\`, which holds the copy of
weft-edge that this project installs.
`;

/** What is taken over from the package's own file. Its account, domain and storage are not. */
const INHERITED = "main compatibility_date compatibility_flags no_bundle rules limits triggers observability assets";

export function wranglerToml(name: string): string {
  const inherited = Object.entries(wranglerConfig()).filter(([key]) => INHERITED.split(" ").includes(key));
  const build = { command: "node node_modules/weft-edge/bin/weft.js build" };
  const tables = missingTables({ env: { staging: {} } });
  const isStaging = (table: string): boolean => table.includes("[env.staging.");
  const parts = [
    "# `weft build` says what to add here when a later weft-edge needs more.",
    stringify({ name, build, ...Object.fromEntries(inherited) }).trim(),
    ...tables.filter((table) => !isStaging(table)),
    "# `weft deploy --env staging` is a second Worker with storage of its own, so it repeats every binding.",
    '[env.staging.vars]\nWEFT_SCHEDULES = "off"',
    ...tables.filter(isStaging),
  ];
  return `${parts.join("\n\n")}\n`;
}

/** A new project's files by path. `tarball` is where it keeps the package. */
export function projectFiles(name: string, tarball: string): Record<string, string> {
  const manifest = {
    name,
    private: true,
    type: "module",
    scripts: { start: "weft dev", test: "weft test", deploy: "weft deploy" },
    dependencies: { "weft-edge": `file:${tarball}` },
  };
  return {
    "src/main.weft": MAIN,
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    "weft.toml": `[package]\nname = "${name}"\n`,
    "wrangler.toml": wranglerToml(name),
    "README.md": readme(name),
    ".env": "# Variables for local runs. This file is neither committed nor deployed.\n# OPENAI_API_KEY=\n",
    ".gitignore": "node_modules/\n.weft/\n.wrangler/\n.env\n.dev.vars\n",
  };
}
