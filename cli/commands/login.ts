import { text } from "node:stream/consumers";
import { answer, command, type Globals } from "../command.ts";
import { CommandError } from "../errors.ts";
import { locateProject } from "../project/project.ts";
import { mark } from "../terminal/format.ts";
import { isInteractive, note, oneLine } from "../terminal/output.ts";
import { ask } from "../terminal/prompt.ts";

/** Never from an argument, which a shell would keep. */
async function readCredential(url: string): Promise<string> {
  if (!isInteractive()) return (await text(process.stdin)).trim();
  note(`Give a token from Settings at ${url}/app, or the deployment's WEFT_SECRET.`);
  return ask("Token or secret: ", true);
}

export const login = command(
  "login <target> [address]",
  "Log in to a deployment, so that commands can act on it with --on <target>",
  "login production https://hello.example.com",
).action(async (name: string, address: string | undefined, options: Globals) => {
  const [{ addTarget, findTarget, originOf, requireTarget }, { logIn }, { Refused }] = await Promise.all([
    import("../remote/targets.ts"),
    import("../remote/logins.ts"),
    import("../remote/reach.ts"),
  ]);
  const project = locateProject(options.project);
  const known = findTarget(project, name);
  const target = address === undefined ? requireTarget(project, name) : { name, url: originOf(address) };
  if (known && known.url !== target.url) throw new CommandError(`${name} is ${known.url}. Change that in weft.toml.`);
  const credential = await readCredential(target.url);
  if (!credential) throw new CommandError("Give a token or WEFT_SECRET: type it in a terminal, or pipe it in.");
  const who = await logIn(target, credential).catch((error) => {
    throw error instanceof Refused ? new CommandError(`That is not a token or the secret of ${target.url}.`) : error;
  });
  if (!known) addTarget(project, target);
  const trial = `weft ${who.operator ? "runs" : "tasks"} --on ${target.name}`;
  answer(
    options,
    { target: target.name, url: target.url, ...who },
    () => `${mark("completed")} Logged in to ${target.url} as "${oneLine(who.name)}". Try: ${trial}`,
  );
});

export const logout = command("logout <target>", "Forget the login to a deployment", "logout production").action(
  async (name: string, options: Globals) => {
    const [{ requireTarget }, { logOut }] = await Promise.all([
      import("../remote/targets.ts"),
      import("../remote/logins.ts"),
    ]);
    const target = requireTarget(locateProject(options.project), name);
    const problem = await logOut(target);
    if (problem) note(`warning: its token was not revoked. ${oneLine(problem, 1000)}`);
    answer(options, { target: target.name, url: target.url }, () => `Logged out of ${target.url}.`);
  },
);
