import { type Command, Option } from "commander";
import type { ApiClient } from "../../protocol/client.ts";
import { type Door, NEEDS_DEV, type Selection, type TriggerStatus } from "../../protocol/triggers.ts";
import { answer, command, type Globals } from "../command.ts";
import { EXIT } from "../errors.ts";
import { withSession } from "../session.ts";
import { buildOrReport } from "../terminal/diagnostics.ts";
import type { Standing } from "../terminal/triggers.ts";

type Options = Globals & { program?: string; trigger?: string };

const selecting = (made: Command): Command =>
  made.option("--program <name>", "only this program's triggers").option("--trigger <name>", "only this trigger");

const choice = (flags: string, description: string, choices: string[]): Option =>
  new Option(flags, description).choices(choices).default(choices[0]);

const selection = ({ program, trigger }: Options): Selection => ({ program, node: trigger });

/** Acts on the triggers of the programs as they are now, and shows how they then stand. */
async function show(
  options: Options,
  act: (api: ApiClient) => Promise<Standing>,
  isFailure: (trigger: TriggerStatus, lasting: boolean) => boolean = () => false,
): Promise<void> {
  const built = await buildOrReport(options);
  if (!built) return;
  const { showTriggers } = await import("../terminal/triggers.ts");
  await withSession(
    options,
    async ({ api, url, lasting }) => {
      const result = await act(api);
      answer(options, result, () => showTriggers(result, lasting ? url : ""));
      if (result.triggers.some((trigger) => isFailure(trigger, lasting))) process.exitCode = EXIT.command;
    },
    built.compilation,
  );
}

const didNotTurnOn = ({ state, reason }: TriggerStatus, lasting: boolean): boolean =>
  state === "behind" || (state === "off" && (lasting || reason !== NEEDS_DEV));

const status = selecting(
  command("status", "Show how triggers and infrastructure stand, and which connections are missing", "status"),
).action((options: Options) => show(options, (api) => api("GET /status", { query: selection(options) })));

const activate = selecting(command("activate", "Set triggers up and turn them on", "activate --trigger nightly"))
  .addOption(choice("--held <what>", "what becomes of the events that were held", ["run", "drop"]))
  .action((options: Options & { held: "run" | "drop" }) =>
    show(
      options,
      (api) => api("POST /triggers/activate", { body: { ...selection(options), held: options.held } }),
      didNotTurnOn,
    ),
  );

const deactivate = selecting(command("deactivate", "Turn triggers off", "deactivate --trigger orders --door refuse"))
  .addOption(choice("--door <what>", "hold what arrives; also hide open tasks; or drop it", ["take", "hide", "refuse"]))
  .addOption(choice("--held <what>", "what becomes of held events and waiting runs", ["keep", "drop"]))
  .addOption(choice("--running <what>", "let runs that are at work finish, or cancel them", ["wait", "cancel"]))
  .action(async (options: Options & { door: Door; held: "keep" | "drop"; running: "wait" | "cancel" }) => {
    const { door, held, running } = options;
    const { showTriggers } = await import("../terminal/triggers.ts");
    // Not compiled first: a trigger must be stoppable while its source is being mended.
    await withSession(options, async ({ api }) => {
      const result = await api("POST /triggers/deactivate", { body: { ...selection(options), door, held, running } });
      answer(options, result, () => showTriggers(result, ""));
    });
  });

const resync = selecting(command("resync", "Set triggers up again, though their source is unchanged", "resync")).action(
  (options: Options) =>
    show(
      options,
      (api) => api("POST /triggers/resync", { body: selection(options) }),
      (trigger, lasting) => !trigger.door && didNotTurnOn(trigger, lasting),
    ),
);

const bake = selecting(command("bake", "Run what is upstream of the triggers, and keep their inputs", "bake")).action(
  async (options: Options) => {
    const built = await buildOrReport(options);
    if (!built) return;
    const { showBaked } = await import("../terminal/triggers.ts");
    await withSession(
      options,
      async ({ api }) => {
        const result = await api("POST /triggers/bake", { body: selection(options) });
        answer(options, result, () => showBaked(result.triggers));
        if (result.triggers.some(({ error }) => error)) process.exitCode = EXIT.command;
      },
      built.compilation,
    );
  },
);

export const triggerCommands: Command[] = [status, activate, deactivate, resync, bake];
