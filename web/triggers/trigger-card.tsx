import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import {
  Cable,
  CalendarClock,
  ClipboardList,
  FlaskConical,
  type LucideIcon,
  Power,
  Radio,
  RefreshCw,
  Webhook,
  Zap,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { type SourceKind, showFiringTime, type TriggerState, type TriggerStatus } from "../../protocol/triggers.ts";
import { api, refresh } from "../lib/api.ts";
import { DAY, plural, shortId } from "../lib/format.ts";
import { programPath, runPath } from "../lib/paths.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { NodeCard } from "../ui/node-card.tsx";
import { Time } from "../ui/time.tsx";
import { TestDialog } from "./test-dialog.tsx";
import { TurnOffDialog } from "./turn-off-dialog.tsx";

const ICONS: Record<SourceKind, LucideIcon> = {
  route: Webhook,
  push: Webhook,
  timer: CalendarClock,
  poll: RefreshCw,
  sse: Radio,
  websocket: Cable,
  form: ClipboardList,
  topic: Zap,
};

const STATES: Record<TriggerState, [string, Tone]> = {
  on: ["On", "success"],
  turning_on: ["Turning on", "info"],
  behind: ["On, from an older version", "warning"],
  off: ["Off", "danger"],
};

const DOORS = {
  take: "What arrives is held.",
  hide: "What arrives is held, and its open tasks are hidden.",
  refuse: "What arrives is dropped.",
};

function noteOn({ reason, door, source }: TriggerStatus): string | undefined {
  const arrivals = door && source !== "timer" && source !== "form" ? ` ${DOORS[door]}` : "";
  // The button takes the place of the command.
  return reason && reason.replace(/ [^.]*: weft activate .*$/, "") + arrivals;
}

export function TriggerCard({ trigger }: { trigger: TriggerStatus }): ReactNode {
  const { program, node, type, source, state, door, held } = trigger;
  const [dialog, setDialog] = useState<"off" | "test" | "drop">();
  const close = (): void => setDialog(undefined);
  const turnOn = (held: "run" | "drop"): Promise<void> =>
    api("POST /triggers/activate", { body: { program, node, held } }).then(() =>
      refresh("GET /triggers", "GET /forms"),
    );
  const activate = useMutation({ mutationFn: turnOn });

  const [label, tone] = STATES[state];
  const isOn = state !== "off";
  const badge = (
    <Badge role="status" tone={door ? "neutral" : tone}>
      {label}
    </Badge>
  );
  const actions = (
    <>
      {source !== "route" && (
        <Button size="sm" icon={FlaskConical} onClick={() => setDialog("test")}>
          Test
        </Button>
      )}
      {type === "Route" && (
        <Button asChild size="sm" icon={FlaskConical}>
          <Link to={programPath(program, "routes")}>Test</Link>
        </Button>
      )}
      {(!isOn || state === "behind") && (
        <Button
          size="sm"
          variant="primary"
          icon={Power}
          busy={activate.isPending}
          onClick={() => activate.mutate("run")}
        >
          {door || trigger.startsOff ? "Turn on" : "Try again"}
        </Button>
      )}
      {!door && !trigger.startsOff && (
        <Button size="sm" icon={Power} onClick={() => setDialog("off")}>
          Turn off
        </Button>
      )}
    </>
  );
  return (
    <NodeCard
      icon={ICONS[source ?? "topic"]}
      node={node}
      type={type}
      badge={badge}
      actions={actions}
      note={noteOn(trigger)}
    >
      <Details trigger={trigger} onDrop={() => setDialog("drop")} />
      {dialog === "off" && <TurnOffDialog trigger={trigger} onClose={close} />}
      {dialog === "test" && <TestDialog trigger={trigger} onClose={close} />}
      {dialog === "drop" && (
        <ConfirmDialog
          onClose={close}
          title={`Drop ${plural(held, "held event")}?`}
          description="They will start no run, and cannot be brought back."
          action="Drop and turn on"
          onConfirm={() => turnOn("drop")}
        />
      )}
    </NodeCard>
  );
}

function Details({ trigger, onDrop }: { trigger: TriggerStatus; onDrop(): void }): ReactNode {
  const { type, source, state, path, method, held, refused, skipped, next = [], timezone, lastRun, setupRun } = trigger;
  const origin = type === "Socket" ? location.origin.replace(/^http/, "ws") : location.origin;
  return (
    <>
      {path && <Snippet text={origin + path} label="Copy the address" />}
      <Facts className="empty:hidden">
        {method && <Fact name="Method">{method}</Fact>}
        {held > 0 && (
          <Fact name="Held">
            {plural(held, "event")}, to run oldest first.{" "}
            <button type="button" className="inline-link" onClick={onDrop}>
              Drop…
            </button>
          </Fact>
        )}
        {!!refused && <Fact name="Dropped">{plural(refused, "event")}</Fact>}
        {timezone && <Fact name="Time zone">{timezone}</Fact>}
        {source === "timer" && (
          <Fact name={state === "off" ? "Would fire" : "Next"}>
            {next.length === 0 && "Never again"}
            {next.map((at, index) => (
              <div key={at} className="flex flex-wrap gap-x-3 tabular-nums">
                {showFiringTime(at, timezone)}
                {index === 0 && at - Date.now() < DAY && <Time at={at} className="text-faint" />}
              </div>
            ))}
          </Fact>
        )}
        {source === "poll" && next[0] && (
          <Fact name="Next poll">
            <Time at={next[0]} />
          </Fact>
        )}
        {!!skipped && <Fact name="Skipped">{plural(skipped, "firing")}, as the run before had not ended</Fact>}
        {lastRun && (
          <Fact name="Last run">
            <Link to={runPath(lastRun.id)} className="inline-link">
              <Time at={lastRun.at} />
            </Link>
          </Fact>
        )}
        {setupRun && (
          <Fact name="Setup run">
            <Link to={runPath(setupRun)} className="inline-link font-mono text-xs">
              {shortId(setupRun)}
            </Link>
          </Fact>
        )}
      </Facts>
    </>
  );
}
