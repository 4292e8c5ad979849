import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowUp, LoaderCircle, Play, ScrollText, Server, Square, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { InfraState, InfraStatus } from "../../protocol/infra.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog, Dialog } from "../ui/dialog.tsx";
import { NodeCard } from "../ui/node-card.tsx";
import { Loaded } from "../ui/states.tsx";
import { LivePanel, type Place } from "./live-panel.tsx";
import { isChanging } from "./use-infra.ts";

type Verb = "start" | "upgrade" | "stop";

const STATES: Record<InfraState, [string, Tone]> = {
  not_started: ["Not started", "neutral"],
  provisioning: ["Starting", "info"],
  running: ["Running", "success"],
  flaky: ["Flaky", "warning"],
  stopping: ["Stopping", "info"],
  stopped: ["Stopped", "neutral"],
  failed: ["Failed", "danger"],
};

const DRIFTS = {
  changed: "Its source has changed since it was started.",
  removed: "It is no longer in the source, and stays until it is terminated.",
};

function noteOn({ state, reason, drift }: InfraStatus): string {
  if (state === "not_started") return "Runs and triggers that need it wait until it is started.";
  return [reason, drift && DRIFTS[drift]].filter(Boolean).join(" ");
}

export function InfraCard({ infra }: { infra: InfraStatus }): ReactNode {
  const { program, node, type, state, ready, drift, volumes, hasPanel } = infra;
  const place = { program, node };
  const [dialog, setDialog] = useState<"terminate" | "logs">();
  const close = (): void => setDialog(undefined);
  const onSettled = (): Promise<void> => refresh("GET /infra", "GET /triggers");
  const act = useMutation({ mutationFn: (verb: Verb) => api(`POST /infra/${verb}`, { body: place }), onSettled });
  const doing = (verb: Verb) => ({ busy: act.isPending && act.variables === verb, onClick: () => act.mutate(verb) });
  const [label, tone] = state === "running" && !ready ? ["Not ready", "warning" as const] : STATES[state];
  const isDown = state === "not_started" || state === "stopped" || state === "failed";

  const badge = (
    <Badge role="status" tone={tone}>
      {isChanging(infra) && <LoaderCircle className="motion-safe:animate-spin" />}
      {label}
    </Badge>
  );
  const actions = (
    <>
      {isDown && drift !== "removed" && (
        <Button size="sm" variant="primary" icon={Play} {...doing("start")}>
          Start
        </Button>
      )}
      {drift === "changed" && (
        <Button size="sm" variant="primary" icon={ArrowUp} {...doing("upgrade")}>
          Upgrade
        </Button>
      )}
      {!isDown && (
        <Button size="sm" icon={Square} {...doing("stop")}>
          Stop
        </Button>
      )}
      {state !== "not_started" && (
        <>
          <Button size="sm" icon={ScrollText} onClick={() => setDialog("logs")}>
            Logs
          </Button>
          <Button size="sm" icon={Trash2} onClick={() => setDialog("terminate")}>
            Terminate
          </Button>
        </>
      )}
    </>
  );
  return (
    <NodeCard icon={Server} node={node} type={type} badge={badge} actions={actions} note={noteOn(infra)}>
      {hasPanel && ready && <LivePanel place={place} />}
      {dialog === "logs" && (
        <Dialog onClose={close} title={`Logs of ${node}`} className="md:max-w-3xl">
          <Logs place={place} />
        </Dialog>
      )}
      {dialog === "terminate" && (
        <ConfirmDialog
          onClose={close}
          title={`Terminate ${node}?`}
          description={
            volumes.length ? "Its containers and all its data are deleted, for good." : "Its containers are deleted."
          }
          action="Terminate"
          onConfirm={() => api("POST /infra/terminate", { body: { ...place, confirm: true } }).finally(onSettled)}
        />
      )}
    </NodeCard>
  );
}

function Logs({ place }: { place: Place }): ReactNode {
  const query = useQuery({ ...apiQuery("GET /infra/{program}/{node}/logs", { params: place }), refetchInterval: 3000 });
  return (
    <Loaded query={query}>
      {({ logs }) =>
        Object.entries(logs).map(([unit, text]) => (
          <section key={unit} aria-label={unit}>
            <h3 className="mb-1 font-medium text-muted">{unit}</h3>
            <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-sunken p-3 text-xs">
              {text || "It has printed nothing."}
            </pre>
          </section>
        ))
      }
    </Loaded>
  );
}
