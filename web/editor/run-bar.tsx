import { useMutation, useQuery } from "@tanstack/react-query";
import {
  ArrowRightFromLine,
  ArrowRightToLine,
  ChevronDown,
  FlaskConical,
  GitCompare,
  Group,
  History,
  Play,
  Snowflake,
  Zap,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { isWire, type Member, type Plan } from "../../engine/plan.ts";
import type { Value, Values } from "../../engine/values.ts";
import type { RunRequest } from "../../protocol/api/pieces.ts";
import { FLOATING_BAR } from "../graph/canvas.tsx";
import { titleOf } from "../graph/looks.tsx";
import { api, apiQuery } from "../lib/api.ts";
import { useHotkey } from "../lib/keys.ts";
import { preference, usePreference } from "../lib/preference.ts";
import { sampleBodyFor, sampleOf } from "../lib/sample.ts";
import { withoutTicks } from "../lib/words.ts";
import { needsTrigger } from "../programs/start-run.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { Menu, MenuCheckItem, MenuItem, MenuLabel, MenuSeparator } from "../ui/menu.tsx";
import { Tooltip } from "../ui/tooltip.tsx";
import { useWorkbench } from "./gestures.ts";
import { CompareDialog, FreezeDialog, ValuesDialog, type ValuesRequest } from "./run-dialogs.tsx";
import type { ShownRun } from "./use-shown-run.ts";
import type { Editing } from "./workspace.ts";

const REUSE = preference("reuse", ["no", "yes"]);

interface RunBarProps {
  program: string;
  plan: Plan;
  selected: readonly string[];
  editing: Editing | undefined;
  shown: ShownRun;
}

/** While the files have errors the last good build is served, and running that would mislead. */
async function requireServed({ store }: Editing): Promise<void> {
  await store.sync();
  const { unsaved, saved } = store.state();
  const [error] = saved.errors;
  if (unsaved) throw new Error("Your changes are not saved yet, so they cannot be run.");
  if (error) throw new Error(`Fix ${error.file}, line ${error.line} first: ${withoutTicks(error.message)}`);
}

/** The ways to run the program or a piece of it, and to keep or compare what a run gave. */
export function RunBar({ program, plan, selected, editing, shown }: RunBarProps): ReactNode {
  const { analysis } = useWorkbench();
  const reuses = usePreference(REUSE) === "yes";
  const [asked, ask] = useState<ValuesRequest>();
  const [dialog, setDialog] = useState<"freeze" | "compare">();
  const examples =
    useQuery(apiQuery("GET /programs/{name}/examples", { params: { name: program } })).data?.examples ?? [];

  const begin = async (request: RunRequest): Promise<void> => {
    if (editing) await requireServed(editing);
    const run = await api("POST /runs", { body: { program, ...request, ...(reuses && { seed: true }) } });
    shown.started(run);
  };
  const start = useMutation({ mutationFn: begin });

  const members = new Map(plan.members.map((member) => [member.id, member]));
  /** A loop cannot be cut, so it stands for whatever is selected inside it. */
  const outsideLoops = (id: string): Member | undefined =>
    plan.members.find((member) => member.kind === "loop" && id.startsWith(`${member.id}.`)) ?? members.get(id);
  const chosen = [...new Set(selected.flatMap((id) => outsideLoops(id) ?? []))];
  const triggers = plan.members.filter((member) => member.kind === "node" && member.role === "trigger");
  const target = chosen.filter((member) => !triggers.includes(member)).map(({ id }) => id);
  const one = target.length === 1 ? members.get(target[0] as string) : undefined;

  const askInputs = (member: Member, title: string, request: (inputs: Values) => RunRequest): void => {
    const last = shown.picture?.firings.get(member.id)?.inputs ?? {};
    const wired = member.inputs.filter(({ driver }) => isWire(driver));
    const sample = Object.fromEntries(wired.map(({ name, type }) => [name, wholeOr(last[name], sampleOf(type))]));
    ask({
      key: `${program} ${member.id}`,
      title,
      label: "Inputs, as JSON",
      sample,
      run: (value) => begin(request(value as Values)),
    });
  };
  const askEvent = (trigger: Member, more: RunRequest = {}): void => {
    const shape = trigger.kind === "node" ? analysis.nodeTypes.get(trigger.type)?.firesWith : undefined;
    const body = sampleBodyFor(trigger.outputs.filter(({ added }) => added));
    ask({
      key: `${program} ${trigger.id}`,
      title: `Send ${titleOf(trigger)} a made-up event`,
      label: "Event, as JSON",
      sample: shape ? sampleOf(shape) : { body },
      run: (event) => begin({ ...more, fire: { node: trigger.id, event } }),
    });
  };
  /** Without an event, all that depends on a trigger would be skipped. */
  const runPiece = (piece: RunRequest, meant: string[], picked?: Member): void => {
    const isSound = !editing || analysis.plan !== undefined;
    const trigger = picked ?? (isSound ? needsTrigger(plan, meant) : undefined);
    if (trigger) askEvent(trigger, piece);
    else start.mutate(piece);
  };
  const run = (): void => {
    // A value that is still being typed counts.
    if (document.activeElement instanceof HTMLTextAreaElement) document.activeElement.blur();
    runPiece(
      target.length ? { target } : {},
      target,
      chosen.find((member) => triggers.includes(member)),
    );
  };
  useHotkey("mod+enter", run);
  const isDone = shown.picture?.view.status === "completed";
  if (plan.members.length === 0) return null;

  return (
    <div className={cn(FLOATING_BAR, "top-3 right-3")}>
      <Tooltip content={target.length ? "Run the selection and what it needs" : "Run the program"} hotkey="mod+enter">
        <Button variant="primary" size="sm" icon={Play} busy={start.isPending} onClick={run}>
          <span>Run{target.length > 0 && <span className="max-md:sr-only"> to here</span>}</span>
        </Button>
      </Tooltip>
      <Menu
        align="end"
        trigger={
          <Button variant="ghost" size="sm" icon={reuses ? History : ChevronDown} aria-label="More ways to run" />
        }
      >
        <MenuItem icon={Play} onSelect={() => runPiece({}, [])}>
          Run everything
        </MenuItem>
        {one && (
          <>
            <MenuItem icon={ArrowRightToLine} onSelect={() => runPiece({ before: target }, target)}>
              Run what comes before {titleOf(one)}
            </MenuItem>
            <MenuItem
              icon={ArrowRightFromLine}
              onSelect={() => askInputs(one, `Run from ${titleOf(one)}`, (inputs) => ({ from: { [one.id]: inputs } }))}
            >
              Run from {titleOf(one)}…
            </MenuItem>
          </>
        )}
        {one && one.kind !== "node" && (
          <MenuItem
            icon={Group}
            onSelect={() =>
              askInputs(one, `Run ${titleOf(one)} alone`, (inputs) => ({ group: { node: one.id, inputs } }))
            }
          >
            Run {titleOf(one)} alone…
          </MenuItem>
        )}
        {triggers.map((trigger) => (
          <MenuItem key={trigger.id} icon={Zap} onSelect={() => askEvent(trigger)}>
            Send {titleOf(trigger)} an event…
          </MenuItem>
        ))}
        <MenuCheckItem checked={reuses} onCheckedChange={(on) => REUSE.set(on ? "yes" : "no")}>
          <History className="text-faint" />
          Reuse unchanged results
        </MenuCheckItem>
        <MenuSeparator />
        {examples.length > 0 && <MenuLabel>Examples</MenuLabel>}
        {examples.map(({ name, params, contents }) => (
          <MenuItem key={name} icon={FlaskConical} onSelect={() => start.mutate({ ...params, contents })}>
            Run {name}
          </MenuItem>
        ))}
        {editing && (
          <MenuItem icon={Snowflake} disabled={!isDone} onSelect={() => setDialog("freeze")}>
            Freeze this run…
          </MenuItem>
        )}
        <MenuItem icon={GitCompare} disabled={!shown.picture} onSelect={() => setDialog("compare")}>
          Compare this run…
        </MenuItem>
      </Menu>
      {asked && <ValuesDialog request={asked} onClose={() => ask(undefined)} />}
      {dialog === "freeze" && shown.id && (
        <FreezeDialog program={program} run={shown.id} examples={examples} onClose={() => setDialog(undefined)} />
      )}
      {dialog === "compare" && shown.id && (
        <CompareDialog
          program={program}
          run={shown.id}
          recent={shown.recent}
          examples={examples}
          onClose={() => setDialog(undefined)}
        />
      )}
    </div>
  );
}

/** What a viewer gets in place of a large value, a secret or a bus must not be sent back as the value. */
function wholeOr(value: Value | undefined, otherwise: Value): Value {
  return value === undefined || /"\$(cut|secret|bus)":/.test(JSON.stringify(value)) ? otherwise : value;
}
