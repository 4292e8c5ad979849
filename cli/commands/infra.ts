import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Values } from "../../engine/values.ts";
import type { ApiClient } from "../../protocol/client.ts";
import type { InfraStatus } from "../../protocol/infra.ts";
import type { Selection } from "../../protocol/triggers.ts";
import { answer, command, type Globals, jsonObject, wholeNumber } from "../command.ts";
import { CommandError, EXIT } from "../errors.ts";
import { withSession } from "../session.ts";
import { compileOrReport } from "../terminal/diagnostics.ts";
import { nameOf, showInfra, showPanel } from "../terminal/infra.ts";
import { note, oneLine, paint, plain } from "../terminal/output.ts";
import { confirm, confirmDeleting } from "../terminal/prompt.ts";

type Options = Globals & { program?: string; infra?: string };

const FOLLOW_MS = 200;

const selecting = (...args: Parameters<typeof command>): Command =>
  command(...args)
    .option("--program <name>", "only this program's infrastructure")
    .option("--infra <node>", "only this node");

const selection = ({ program, infra }: Options): Selection => ({ program, node: infra });

const list = async (api: ApiClient, options: Options): Promise<InfraStatus[]> =>
  (await api("GET /infra", { query: selection(options) })).infra;

const show = (options: Options, infra: InfraStatus[]): void => answer(options, { infra }, () => showInfra(infra));

/** The one started node that the options leave. */
async function only(api: ApiClient, options: Options): Promise<{ program: string; node: string }> {
  const started = (await list(api, options)).filter(({ state }) => state !== "not_started");
  const [first, second] = started;
  if (!first) throw new CommandError("Nothing has been started. Run `weft infra start`.");
  if (second) throw new CommandError(`Choose one with --infra and --program: ${started.map(nameOf).join(", ")}.`);
  return { program: first.program, node: first.node };
}

/** Asks for containers as the source now has them, and follows that until each is up or has failed. */
async function provision(verb: "start" | "upgrade", options: Options): Promise<void> {
  const compilation = await compileOrReport(options);
  if (!compilation) return;
  const follow = async ({ api }: { api: ApiClient }): Promise<void> => {
    let { infra } = await api(`POST /infra/${verb}`, { body: selection(options) });
    const told = new Set<string>();
    while (infra.some(({ state }) => state === "provisioning")) {
      for (const each of infra.filter(({ state, reason }) => state === "provisioning" && reason)) {
        const line = `${nameOf(each)}: ${oneLine(each.reason ?? "")}`;
        if (!told.has(line)) note(paint("dim", line));
        told.add(line);
      }
      await sleep(FOLLOW_MS);
      infra = await list(api, options);
    }
    show(options, infra);
    if (infra.some(({ state }) => state === "failed")) process.exitCode = EXIT.command;
  };
  await withSession(options, follow, compilation);
}

const status = selecting("status", "Show how each infrastructure node stands", "infra status").action(
  (options: Options) => withSession(options, async ({ api }) => show(options, await list(api, options))),
);

const start = selecting("start", "Start the containers that are not running", "infra start --infra db").action(
  (options: Options) => provision("start", options),
);

const upgrade = selecting("upgrade", "Replace the running containers whose spec changed", "infra upgrade").action(
  (options: Options) => provision("upgrade", options),
);

const stop = selecting("stop", "Stop containers and keep their disks", "infra stop").action((options: Options) =>
  withSession(options, async ({ api }) => {
    show(options, (await api("POST /infra/stop", { body: selection(options) })).infra);
  }),
);

const terminate = selecting("terminate", "Delete containers and their disks", "infra terminate --infra db")
  .option("--yes", "do not ask first")
  .action((options: Options & { yes?: boolean }) =>
    withSession(options, async ({ api }) => {
      const doomed = (await list(api, options)).filter(({ state }) => state !== "not_started");
      const what = doomed.map((each) => `${nameOf(each)}${each.volumes.length ? " with all its data" : ""}`);
      if (doomed.length && !options.yes) await confirmDeleting(what.join(" and "));
      for (const { program, node } of doomed) {
        await api("POST /infra/terminate", { body: { program, node, confirm: true } });
      }
      show(options, await list(api, { program: options.program }));
    }),
  );

const logs = selecting("logs", "Print what a node's containers printed", "infra logs --infra db --lines 20")
  .option("--lines <number>", "how many of the last lines", wholeNumber(1, 5000), 100)
  .action((options: Options & { lines: number }) =>
    withSession(options, async ({ api }) => {
      const request = { params: await only(api, options), query: { lines: options.lines } };
      const result = await api("GET /infra/{program}/{node}/logs", request);
      const parts = Object.entries(result.logs).map(
        ([unit, text]) => `${paint("bold", unit)}\n${plain(text.trimEnd())}`,
      );
      answer(options, result, () => parts.join("\n\n"));
    }),
  );

const showLive = selecting("show", "Show a node's live panel, such as a QR code to scan", "infra show --infra whatsapp")
  .option("--reveal", "show secrets too")
  .action((options: Options & { reveal?: boolean }) =>
    withSession(options, async ({ api }) => {
      const { items } = await api("GET /infra/{program}/{node}/live", { params: await only(api, options) });
      const shown = items.map((item) => (item.type === "secret" && !options.reveal ? { ...item, data: "" } : item));
      answer(options, { items: shown }, () => showPanel(items, !!options.reveal));
    }),
  );

const press = selecting(
  "press <action>",
  "Press a button of a node's live panel",
  "infra press unpair --infra whatsapp",
)
  .option("--payload <json>", "a JSON object to send with it", jsonObject)
  .option("--yes", "do not ask first")
  .action((action: string, options: Options & { payload?: Values; yes?: boolean }) =>
    withSession(options, async ({ api }) => {
      const params = await only(api, options);
      const { items } = await api("GET /infra/{program}/{node}/live", { params });
      const buttons = items.flatMap((item) => item.action ?? []);
      const button = buttons.find(({ actionKind }) => actionKind === action);
      const has = buttons.map(({ actionKind }) => actionKind).join(", ") || "none";
      if (!button) throw new CommandError(`The panel has no button "${action}". It has: ${has}.`);
      if (button.confirm && !options.yes) await confirm(oneLine(button.confirm, 500));
      const result = await api("POST /infra/{program}/{node}/press", {
        params,
        body: { action, payload: options.payload },
      });
      answer(options, result, () => "Done.");
    }),
  );

export const infra = command("infra", "Start, stop and look at the containers of infrastructure nodes", "infra start");
for (const each of [status, start, stop, upgrade, terminate, logs, showLive, press]) infra.addCommand(each);
