import { existsSync } from "node:fs";
import { type ApiClient, createClient } from "../protocol/client.ts";
import type { Globals } from "./command.ts";
import { CommandError, EXIT } from "./errors.ts";
import type { Compilation } from "./project/compile.ts";
import { ProjectFiles } from "./project/files.ts";
import { findPrograms, locateProject } from "./project/project.ts";
import { note } from "./terminal/output.ts";

/** A way to a runtime's API. */
export interface Session {
  url: string;
  token: string;
  api: ApiClient;
  /** Whether the runtime stays up after this command. */
  lasting: boolean;
}

const QUIET_WAIT_MS = 1500;

const WAITING_FOR = {
  guests: "Another weft command is using this command's runtime. Waiting for it…",
  runs: "A run is at work and no `weft dev` is up to carry it on. Waiting until it ends or parks…",
};

/**
 * Does some work against the deployment that `--on` names, or else the project's runtime: the one that is up, or one
 * started for the purpose. Pass `compilation` when the work depends on the programs as they are now.
 */
export async function withSession(
  globals: Globals,
  work: (session: Session) => Promise<void>,
  compilation?: Compilation,
): Promise<void> {
  const project = locateProject(globals.project);
  if (globals.on !== undefined) {
    return (await import("./remote/session.ts")).withDeployment(project, globals.on, work, compilation);
  }
  if (!existsSync(project.stateDir) && findPrograms(project, new ProjectFiles(project)).length === 0) {
    throw new CommandError(`There is no project in ${project.root}. Go to its folder, or name it with -C.`);
  }
  const [{ takeTurn }, { projectId, startHost }, { sendLocally }] = await Promise.all([
    import("./local/turn.ts"),
    import("./local/host.ts"),
    import("./local/send.ts"),
  ]);
  const turn = await takeTurn(project.stateDir, (host) => {
    const serves = !compilation || host.project === projectId(project);
    if (serves || !host.lasting) return serves;
    throw new CommandError(`weft dev is serving ${host.project} from ${project.stateDir}. Set another WEFT_STATE_DIR.`);
  });
  const open = ({ url, token }: { url: string; token: string }, lasting: boolean): Promise<void> =>
    work({ url, token, lasting, api: createClient(url, token, sendLocally) }).catch((error) => {
      if (!(error instanceof TypeError && error.cause)) throw error;
      throw new CommandError(`The runtime at ${url} stopped answering. Its runs are kept, so try again.`);
    });
  if ("leave" in turn) return open(turn, turn.lasting).finally(turn.leave);

  // Stored runs carry their own version, so they can be read and continued while today's sources are broken.
  const { compileProject } = await import("./project/compile.ts");
  const host = await startHost({ project, claim: turn, compilation: compilation ?? (await compileProject(project)) });
  try {
    await open(host, false);
  } finally {
    const quietUntil = Date.now() + QUIET_WAIT_MS;
    let told: string | undefined;
    if (process.exitCode === EXIT.timedOut) await host.stop();
    else {
      await host.finish((what) => {
        if (told === what || Date.now() < quietUntil) return;
        told = what;
        note(WAITING_FOR[what]);
      });
    }
  }
}
