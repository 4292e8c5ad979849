import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { Option } from "commander";
import { answer, command, type Globals, wholeNumber } from "../command.ts";
import { OWNER_ONLY, replaceFile } from "../disk.ts";
import { CommandError } from "../errors.ts";

type Options = Globals & { port: number; listen: string; dir: string; network?: string };

const SHORTEST_TOKEN = 32;

/** `WEFT_HOST_TOKEN`, or else the one in the file, which is made at the first start. */
function tokenFor(file: string): { token: string; isNew: boolean } {
  const given = process.env.WEFT_HOST_TOKEN?.trim();
  const isNew = !given && !existsSync(file);
  if (isNew) replaceFile(file, randomBytes(32).toString("base64url"), OWNER_ONLY);
  const token = given || readFileSync(file, "utf8").trim();
  if (token.length >= SHORTEST_TOKEN) return { token, isNew };
  throw new CommandError(`The host's token needs at least ${SHORTEST_TOKEN} characters.`);
}

export const host = command(
  "host",
  "Run a deployment's containers on this server, on Docker or Podman",
  "host --port 8790",
)
  .option("--port <number>", "the port to listen on", wholeNumber(0, 65_535), 8790)
  .option("--listen <address>", "the address to listen on; put TLS in front of it", "127.0.0.1")
  .addOption(
    new Option("--dir <folder>", "where it keeps its token and what it runs").default(
      join(homedir(), ".weft-host"),
      "~/.weft-host",
    ),
  )
  .addOption(
    new Option("--network <name>", "one network for all containers, in place of one for each node").env(
      "WEFT_HOST_NETWORK",
    ),
  )
  .action(async (options: Options) => {
    const { port, listen: address, dir, network } = options;
    const [{ Engine }, { startDaemon }, { tryLock }] = await Promise.all([
      import("../../host/engine.ts"),
      import("../../host/daemon.ts"),
      import("../lock.ts"),
    ]);
    const refuse = ({ code, message }: NodeJS.ErrnoException): never => {
      throw new CommandError(code === "EADDRINUSE" ? `Port ${port} is in use. Choose another with --port.` : message);
    };
    await new Engine().ping().catch(refuse);
    const file = join(dir, "token");
    const release = tryLock(join(dir, "lock"));
    if (!release) throw new CommandError(`Another weft host is using ${dir}.`);
    process.once("exit", release);
    const { token, isNew } = tokenFor(file);
    const { url } = await startDaemon({ dir, token, address, port, network }).catch(refuse);
    const where = process.env.WEFT_HOST_TOKEN ? "that of this process's WEFT_HOST_TOKEN" : `in ${file}`;
    answer(options, { url, ...(isNew && { token }) }, () =>
      [
        `The container host listens at ${url}. Ctrl-C stops it and leaves the containers running.`,
        isNew ? `Its token is ${token}, and is kept in ${file}.` : `Its token is ${where}.`,
        "Give that to the deployment with: npx wrangler secret put WEFT_HOST_TOKEN",
      ].join("\n"),
    );
    await new Promise(() => {});
  });
