import { InvalidArgumentError, Option } from "commander";
import { overlay, type RunParams } from "../../engine/pieces/params.ts";
import { withoutLostPorts } from "../../engine/pieces/supply.ts";
import { isObject } from "../../engine/values.ts";
import type { RunRequest } from "../../protocol/api/pieces.ts";
import { AGENT_PROGRAM } from "../../protocol/board/records.ts";
import type { Build, Program } from "../../protocol/build.ts";
import type { Example } from "../../protocol/example.ts";
import { parseKeepFor } from "../../protocol/retention.ts";
import { triggersIn } from "../../protocol/triggers.ts";
import { answer, command, duration, list } from "../command.ts";
import { CommandError, EXIT } from "../errors.ts";
import { type FollowOptions, followRun } from "../following/follow.ts";
import { Examples } from "../pieces/examples.ts";
import { fieldsFlag, fireFlag, groupFlag, valuesByNode } from "../pieces/flags.ts";
import { locateProject, programsNamed } from "../project/project.ts";
import { type Session, withSession } from "../session.ts";
import { buildOrReport } from "../terminal/diagnostics.ts";
import { count, mark } from "../terminal/format.ts";
import { note, oneLine, say } from "../terminal/output.ts";
import { showNames, showSeed } from "../terminal/seed.ts";
import { type WorkflowOptions, withWorkflowOptions, workflowBody } from "../workspaces/options.ts";

interface Options extends FollowOptions, WorkflowOptions, Omit<RunRequest, "contents"> {
  detach?: boolean;
  keepFor?: { ms: number | null };
  check?: boolean;
  save?: string;
  clear?: string[];
  answers?: boolean;
}

export const run = command(
  "run [example]",
  "Run a program, a piece of it or a saved example, and follow it",
  `run --from classify='{"text": "Where is my order?"}' --target draft --seed`,
)
  .option("--program <name>", "which program, if the project has several")
  .optionsGroup("Choosing a piece:")
  .option("--target <node>", "run this node and its ancestors (repeatable)", list)
  .option("--before <node>", "run only this node's ancestors (repeatable)", list)
  .option("--from <node[=json]>", "run this node and its descendants, with these inputs (repeatable)", valuesByNode)
  .option("--emit <node=json>", "take these as the node's outputs, and run its descendants (repeatable)", valuesByNode)
  .option("--group <group[=json]>", "run one group, loop or included file alone, with these inputs", groupFlag)
  .option("--fire <trigger[=json]>", "give one trigger this event; a Cron needs none", fireFlag)
  .option("--check", "only say whether it could start")
  .optionsGroup("Reusing results:")
  .option("--seed [run]", "reuse what is unchanged from an ended run: the latest by hand, or --seed=ID")
  .option("--seed-until <node>", "reuse only this node and its ancestors (repeatable)", list)
  .option("--seed-before <node>", "reuse only this node's ancestors, so that it runs again (repeatable)", list)
  .optionsGroup("Examples:")
  .option("--save <name>", "write these parameters to examples/<name>.json")
  .option("--clear <field>", "drop one of the example's parameters, such as target (repeatable)", fieldsFlag)
  .addOption(new Option("--answers", "give questions the answers that the example recorded").conflicts("detach"))
  .optionsGroup("Following:")
  .option("--until-idle", "return once the run parks on a person, a timer or an event")
  .option("--detach", "print the run's id once it is stored, without following it")
  .option("--timeout <time>", "stop following after this long, such as 10m", duration)
  .option("--keep-for <time>", "how long to keep the ended run, such as 12h, 30d or forever", retention)
  .action(async (name: string | undefined, options: Options) => {
    const built = await buildOrReport(options);
    if (!built) return;
    const examples = new Examples(locateProject(options.project), options.program);
    // In `weft run --seed NAME` the example's name is taken for the seed's.
    if (name === undefined && examples.list().some((place) => place.name === options.seed)) {
      [name, options.seed] = [options.seed as string, true];
    }
    const place = name === undefined ? undefined : examples.find(name);
    const example = place && examples.read(place);
    if (!example && (options.answers || options.clear))
      throw new CommandError("--answers and --clear need an example's name.");
    const program = chooseProgram(built.build, place?.program.name ?? options.program);
    const params = paramsFor(program, example, options);
    const target = examples.placeFor(program.name, options.save ?? "unsaved");
    const { contentsOf } = await import("../pieces/contents.ts");
    const contents = await contentsOf(examples.project, target.program, params);
    const { seed, seedUntil, seedBefore } = options;
    const request = {
      program: program.name,
      ...params,
      contents,
      seed,
      seedUntil,
      seedBefore,
      ...(await workflowBody(options)),
    };
    const save = (): void => {
      if (options.save === undefined) return;
      examples.save(target, params);
      note(`Saved these parameters in ${target.file}.`);
    };
    const work = options.check ? check : start;
    await withSession(options, (session) => work(session, request, options, save, example), built.compilation);
  });
withWorkflowOptions(run);

function paramsFor({ plan }: Program, example: Example | undefined, options: Options): RunParams {
  const { target, before, from, emit, group, fire, clear = [] } = options;
  const kept = Object.entries(example?.params ?? {}).filter(([field]) => !clear.includes(field));
  const saved = withoutLostPorts(plan, Object.fromEntries(kept));
  for (const port of saved.lost)
    note(`warning: the example gives ${oneLine(port)}, which no longer exists. It is left out.`);
  const params = overlay(saved.params, { target, before, from, emit, group, fire: withTimes(plan, fire) });
  const trigger = plan.members.find((member) => member.kind === "node" && member.role === "trigger");
  if (trigger && Object.keys(params).length === 0) {
    const event = isSchedule(plan, trigger.id) ? "" : "='{…}'";
    note(`This fires no trigger, so what depends on one is skipped. Fire one with --fire ${trigger.id}${event}.`);
  }
  return params;
}

const isSchedule = (plan: Program["plan"], node: string): boolean =>
  triggersIn(plan).some(({ id, type }) => id === node && type === "Cron");

/** A schedule fires now unless told otherwise. The time goes among the parameters, so that an example keeps it. */
function withTimes(plan: Program["plan"], fire: RunParams["fire"]): RunParams["fire"] {
  if (!fire || !isObject(fire.event) || !isSchedule(plan, fire.node)) return fire;
  const { scheduledTime = new Date().toISOString() } = fire.event;
  return { ...fire, event: { scheduledTime, actualTime: scheduledTime, ...fire.event } };
}

async function check({ api }: Session, body: RunRequest, options: Options, save: () => void): Promise<void> {
  const result = await api("POST /runs/check", { body });
  const { ok, problems, nodes, seed } = result;
  if (ok) save();
  else process.exitCode = EXIT.command;
  answer(options, result, () => {
    if (!ok)
      return [`${mark("failed")} It cannot start:`, ...problems.map((each) => `  ${oneLine(each, 1000)}`)].join("\n");
    return `${mark("completed")} It can start, with ${count(nodes.length, "node")}: ${showNames(nodes)}.${seed ? `\n${showSeed(seed)}` : ""}`;
  });
}

async function start(
  session: Session,
  request: RunRequest,
  options: Options,
  save: () => void,
  example?: Example,
): Promise<void> {
  const { seed, ...view } = await session.api("POST /runs", { body: { ...request, keepForMs: options.keepFor?.ms } });
  save();
  if (seed) (options.json || options.detach ? note : say)(showSeed(seed));
  if (options.detach) answer(options, { ...view, seed }, () => view.id);
  else await followRun(session, view.id, { ...options, recorded: options.answers ? example?.answers : [] }, { seed });
}

function retention(text: string): { ms: number | null } {
  const ms = parseKeepFor(text);
  if (ms === undefined) throw new InvalidArgumentError("Give a time such as 12h or 30d, or forever.");
  return { ms };
}

function chooseProgram({ programs }: Build, wanted: string | undefined): Program {
  const left = programsNamed(programs, wanted);
  const [chosen, rival] = left.length > 1 ? left.filter(({ name }) => name !== AGENT_PROGRAM) : left;
  if (chosen && !rival) return chosen;
  throw new CommandError(
    `The project has several programs. Give --program one of: ${programs.map(({ name }) => name).join(", ")}.`,
  );
}
