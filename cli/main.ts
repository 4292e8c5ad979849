import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { ApiError } from "../protocol/client.ts";
import { commands } from "./commands/index.ts";
import { CommandError, EXIT } from "./errors.ts";
import { exitNow, exitSoon } from "./exit.ts";
import { refuseMisplaced } from "./misplaced.ts";
import { note, paint, plain, printJson } from "./terminal/output.ts";

/** The commands that use no runtime of a target's, where `--on` would otherwise pass unnoticed. */
const LOCAL =
  "new validate fmt lsp dev host build deploy programs explain describe-nodes examples test-node openapi assistant mcp login logout".split(
    " ",
  );

const weft = new Command("weft")
  .description(manifest.description)
  .version(manifest.version)
  .option("-C, --project <path>", "the project's folder, or a lone .weft file")
  .option("--json", "print the result as JSON, and all else on stderr")
  .option("--on <target>", "act on a deployment, after `weft login`")
  .hook("preAction", (_, action) => {
    refuseMisplaced(action);
    const name = (action.parent === weft ? action : (action.parent as Command)).name();
    const staysHere = LOCAL.includes(name) || (name === "test" && !action.opts().live);
    if (staysHere && weft.opts().on !== undefined) throw new CommandError(`weft ${name} takes no --on.`);
    for (const [name, value] of Object.entries(weft.opts())) action.setOptionValue(name, value);
  });
for (const each of commands) weft.addCommand(each);
configure(weft);

function configure(command: Command): void {
  command.exitOverride().allowExcessArguments().configureHelp({ showGlobalOptions: true });
  command.commands.forEach(configure);
}

/** Says what went wrong, and gives the exit code. Only a fault in weft itself is shown with its stack. */
function report(error: Error): number {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return EXIT.ok;
  const message = isUsage ? error.message.replace(/^error: /, "") : error.message;
  const isExpected = error instanceof CommandError || error instanceof ApiError || "syscall" in error;
  if (process.argv.includes("--json")) printJson({ error: message });
  if (!isUsage) note(`${paint("red", "error:")} ${plain(isExpected ? message : (error.stack ?? message))}`);
  return EXIT.command;
}

// Exiting by a signal's default action would skip the exit handlers, which stop workerd.
for (const [signal, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 })) {
  process.on(signal, () => exitNow(code));
}
// The reader has gone, as with `weft events | head`.
process.stdout.on("error", () => exitNow());

try {
  await weft.parseAsync();
} catch (error) {
  process.exitCode = report(error as Error);
}
process.stderr.write("", () => process.stdout.write("", exitSoon));
