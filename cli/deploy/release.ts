import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { own } from "../../engine/values.ts";
import type { Build } from "../../protocol/build.ts";
import { connectCommand, type Pick } from "../../protocol/connections.ts";
import { rootToken } from "../../protocol/keys.ts";
import { answer, type Globals } from "../command.ts";
import { OWNER_ONLY, replaceFile } from "../disk.ts";
import { CommandError } from "../errors.ts";
import { wranglerToml } from "../new/files.ts";
import { projectName } from "../new/project.ts";
import { checkBindings, type Environment, readWrangler } from "../project/bindings.ts";
import type { Compilation } from "../project/compile.ts";
import { locateProject, type Project } from "../project/project.ts";
import { logIn, tokenFor } from "../remote/logins.ts";
import { reach } from "../remote/reach.ts";
import { addTarget, findTarget, originOf, requireTarget, type Target } from "../remote/targets.ts";
import { mark } from "../terminal/format.ts";
import { isInteractive, note, oneLine, paint } from "../terminal/output.ts";
import { userConfigPath } from "../user-config.ts";
import { missingConnections, missingSettings, type Need, readGrants, type Stored, slotsOf } from "./needs.ts";
import { Wrangler } from "./wrangler.ts";

export interface DeployOptions extends Globals {
  env?: string;
  dryRun?: boolean;
  force?: boolean;
  grant?: string[];
}

const ARRIVAL_MS = 90_000;
const POLL_MS = 1000;

export async function release(compilation: Compilation, options: DeployOptions): Promise<void> {
  const project = locateProject(options.project);
  const environment = environmentOf(project, options.env);
  const wrangler = new Wrangler(project.root, options.env);
  const stdout = options.json ? 2 : 1;
  if (options.dryRun) {
    wrangler.deploy(true, stdout);
    const unchecked = "Settings and connections are checked only by a real release.";
    return answer(options, { dryRun: true }, () => `${mark("completed")} Nothing was uploaded. ${unchecked}`);
  }

  const name = options.env ?? "production";
  const known = findTarget(project, name);
  note(`Checking what ${name} has…`);
  const have = [...wrangler.secrets(), ...Object.keys(environment.vars ?? {}), ...(environment.ai ? ["AI"] : [])];
  const isFirst = !have.includes("WEFT_SECRET");
  const grants = await checkFirst(project, compilation, { name, have, isFirst }, options);

  const address = wrangler.deploy(false, stdout);
  const made = isFirst ? makeSecret(wrangler, compilation.build.project, name) : undefined;
  const target = known ?? (address === undefined ? undefined : { name, url: originOf(address) });
  if (target && !known) addTarget(project, target);
  if (target && made) {
    await arrival(target, rootToken(made.secret), compilation.build);
    await logIn(target, made.secret);
  }
  if (target && grants.length > 0) await grant(target, compilation.build, grants);

  const setUp = made && `${target?.url ?? "<its address>"}/app/set-up`;
  const toConnect = made ? slotsOf(compilation).filter(({ without }) => !without) : [];
  answer(options, { target: name, url: target?.url, setUp, secretFile: made?.file }, () =>
    [
      `${mark("completed")} Released to ${target?.url ?? name}.`,
      setUp && `Make your account, with the secret: ${paint("cyan", setUp)}`,
      ...toConnect.map((slot) => `Connect ${slot.service.title}: ${connectCommand(slot)} --on ${name}`),
      target ? `See how it stands: weft status --on ${name}` : `To act on it from here: weft login ${name} <address>`,
    ]
      .filter(Boolean)
      .join("\n"),
  );
}

function environmentOf(project: Project, env: string | undefined): Environment {
  const config = readWrangler(project) ?? addWrangler(project);
  const environment = env === undefined ? config : own(config.env ?? {}, env);
  if (!environment) throw new CommandError(`wrangler.toml has no [env.${env}]. Leave --env out for the main Worker.`);
  checkBindings(project);
  return environment;
}

/** For a folder that `npm install` made a project, rather than `weft new`. */
function addWrangler(project: Project): Environment {
  const { root, loneFile } = project;
  if (loneFile || !existsSync(join(root, "node_modules", "weft-edge"))) {
    throw new CommandError(
      `${root} is not set up to deploy. Make a project with \`weft new\`, and copy your programs in.`,
    );
  }
  if (["json", "jsonc"].some((type) => existsSync(join(root, `wrangler.${type}`)))) {
    throw new CommandError(`${root} is another Worker's. Make a project of its own with \`weft new\`.`);
  }
  const name = projectName(root);
  replaceFile(join(root, "wrangler.toml"), wranglerToml(name));
  note(`Wrote wrangler.toml, for a Worker named ${name}.`);
  return readWrangler(project) as Environment;
}

/** Stops a release that would lack something, and gives the picks to make after it. */
async function checkFirst(
  project: Project,
  compilation: Compilation,
  { name, have, isFirst }: { name: string; have: string[]; isFirst: boolean },
  options: DeployOptions,
): Promise<Pick[]> {
  const slots = slotsOf(compilation);
  const needs: Need[] = [];
  let stored: Stored | undefined;
  // A first release has nowhere to keep a connection yet.
  if (!isFirst && slots.length > 0) {
    try {
      const target = requireTarget(project, name);
      stored = await reach(target, tokenFor(target), (api) => api("GET /connections"));
    } catch (error) {
      needs.push({ problem: "Its connections could not be checked.", fix: (error as Error).message });
    }
  }
  const seen = stored ?? { connections: [], slots: [] };
  const grants = needs.length > 0 && !options.force ? [] : readGrants(options.grant ?? [], slots, seen);
  const flag = options.env ? ` --env ${options.env}` : "";
  const lacking = [
    ...missingSettings(compilation, seen, grants, have),
    ...(stored ? missingConnections(slots, stored, grants, name) : []),
  ];
  needs.push(
    ...lacking.map((need) => ({ ...need, fix: need.fix.replace(/weft deploy|secret put \S+/g, `$&${flag}`) })),
  );
  const listed = needs.map(({ problem, fix }) => `  ${oneLine(problem, 1000)}\n    ${oneLine(fix, 1000)}`).join("\n");
  if (listed && !options.force)
    throw new CommandError(
      `Nothing was released, as ${name} is not ready:\n${listed}\nTo release anyway, add --force.`,
    );
  if (listed) note(`warning: ${name} is not ready:\n${listed}`);
  return grants;
}

/** Cloudflare never shows a secret again, so it is on disk before it is set. A log is no place for it. */
function makeSecret(wrangler: Wrangler, project: string, target: string): { secret: string; file: string } {
  const secret = randomBytes(32).toString("hex");
  const file = userConfigPath(`secrets/${encodeURIComponent(project)}-${target}-${Date.now()}.txt`);
  replaceFile(file, `${secret}\n`, OWNER_ONLY);
  wrangler.putSecret("WEFT_SECRET", secret);
  note(`WEFT_SECRET${isInteractive() ? ` is ${paint("bold", secret)}, and` : ""} is saved in ${file}.`);
  note("Move it to your password manager: it makes the first account, and opens all that is stored sealed.");
  return { secret, file };
}

/** A release and its secret take some seconds to reach the edge, and a new address to resolve. */
async function arrival(target: Target, token: string, { programs }: Build): Promise<void> {
  note(`Waiting for ${target.url}…`);
  for (const deadline = Date.now() + ARRIVAL_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const signal = AbortSignal.timeout(10 * POLL_MS);
    const served = await reach(target, token, (api) => api("GET /programs", { signal })).catch(() => undefined);
    if (programs.every(({ version }) => served?.programs.some((each) => each.version === version))) return;
  }
  throw new CommandError(
    `It is released, but ${target.url} does not serve it yet. Once it does, a first release needs /app/set-up and \`weft login ${target.name}\`, and each --grant needs \`weft connect\`.`,
  );
}

async function grant(target: Target, build: Build, picks: Pick[]): Promise<void> {
  const token = tokenFor(target);
  await arrival(target, token, build);
  for (const body of picks) await reach(target, token, (api) => api("PUT /connection-picks", { body }));
}
