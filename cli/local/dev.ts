import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Globals } from "../command.ts";
import { CommandError } from "../errors.ts";
import type { Compilation } from "../project/compile.ts";
import { locateProject, type Project } from "../project/project.ts";
import { showDiagnostics } from "../terminal/diagnostics.ts";
import { mark, showTime } from "../terminal/format.ts";
import { isInteractive, note, oneLine, paint, printJson, say } from "../terminal/output.ts";
import { showRoutes, showTrial } from "../terminal/routes.ts";
import { buildWebApp } from "../web-app.ts";
import { type Host, startHost } from "./host.ts";
import { keepLastGood } from "./last-good.ts";
import type { Claim } from "./state.ts";
import { takeTurn } from "./turn.ts";
import { loadDemo, signInLink } from "./welcome.ts";

const USUAL_PORT = 8787;
/** Polling the few files that the compiler read also sees renames, new folders and mounted disks, unlike a watcher. */
const POLL_MS = 100;
const DELETION_SETTLE_MS = 500;
const STILL_SERVING = "The last good build is still being served.";

/** Serves a project until the process ends. */
export async function serve(first: Compilation, options: Globals & { port?: number; demo?: boolean }): Promise<never> {
  const project = locateProject(options.project);
  const tell = options.json ? note : say;
  let good = first;
  let url = "";
  const onCompiled = (compilation: Compilation): void => {
    showDiagnostics(compilation);
    if (!compilation.ok) {
      note(paint("yellow", STILL_SERVING));
      return;
    }
    const [before, now] = [good, compilation].map((each) => showRoutes(each, url));
    good = compilation;
    keepLastGood(project, good);
    tell(`${mark("completed")} Reloaded at ${showTime(Date.now()).slice(11)}.${now === before ? "" : `\n${now}`}`);
  };
  const start = (claim: Claim, port: number): Promise<Host> =>
    startHost({ project, claim, compilation: good, dev: { port, onCompiled } });

  let claim = await claimForDev(project);
  if (options.port && !(await isFree(options.port))) {
    throw new CommandError(
      `Port ${options.port} is in use. Choose another with --port, or any free one with --port 0.`,
    );
  }
  const isUsualTaken = options.port === undefined && !(await isFree(USUAL_PORT));
  let host = await start(claim, options.port ?? (isUsualTaken ? 0 : USUAL_PORT));
  url = host.url;
  if (first.ok) keepLastGood(project, first);
  else note(paint("yellow", STILL_SERVING));
  tell(paint("bold", `Serving ${oneLine(good.build.project)} at ${url}`));
  if (isUsualTaken) tell(paint("yellow", `Another program has port ${USUAL_PORT}. For a steady port, give --port.`));
  tell(`\n${showRoutes(good, url)}\n\n${showTrial(good.build, url)}\n`);
  if (options.demo) tell(await loadDemo(host, good.variables.DEMO_PASSWORD ?? process.env.DEMO_PASSWORD));
  tell(`Web app:   ${signInLink(url, claim.secret, !!options.demo)}`);
  if (options.json) printJson({ url, token: host.token });
  else {
    say(`API token: ${host.token}\n${paint("dim", "Saved edits go live. Ctrl-C stops.")}`);
    // A person is likely to open it. If the build fails, it has said why.
    if (isInteractive()) buildWebApp().catch(() => {});
  }

  for (; ; await sleep(POLL_MS)) {
    if (!claim.isIntact()) {
      await host.stop();
      await sleep(DELETION_SETTLE_MS);
      if (!existsSync(project.root)) throw new CommandError(`${project.root} is gone.`);
      claim = await claimForDev(project, claim.secret);
      host = await start(claim, Number(new URL(url).port));
      note(paint("yellow", `${project.stateDir} was deleted. Serving again, with no runs, boards or connections.`));
    }
    await host.refresh();
  }
}

async function claimForDev({ stateDir }: Project, secret?: string): Promise<Claim> {
  const turn = await takeTurn(stateDir, ({ lasting }) => lasting, secret);
  if ("leave" in turn) throw new CommandError(`weft dev is already running for this project, at ${turn.url}.`);
  return turn;
}

async function isFree(port: number): Promise<boolean> {
  const probe = createServer().listen(port, "127.0.0.1");
  try {
    await once(probe, "listening");
    await once(probe.close(), "close");
    return true;
  } catch {
    return false;
  }
}
