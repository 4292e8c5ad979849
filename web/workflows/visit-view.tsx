import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { CircleCheck, CircleX, FolderOpen, MessagesSquare, Play, TriangleAlert, Workflow } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { hasEnded } from "../../engine/trace.ts";
import type { Value } from "../../engine/values.ts";
import type { RunView } from "../../engine/view.ts";
import { END, type StateMachine } from "../../engine/workflow.ts";
import { describeEnding, type Ending, type Turn } from "../../protocol/workspaces.ts";
import { api } from "../lib/api.ts";
import { isCut } from "../lib/cut.ts";
import { useMediaQuery } from "../lib/hooks.ts";
import { runPath } from "../lib/paths.ts";
import { withoutTicks } from "../lib/words.ts";
import type { NodeState } from "../shell/contract.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Scroller } from "../ui/scroller.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { type Status, StatusIcon } from "../ui/status.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { Conversation, type Place, TurnFrame } from "./conversation.tsx";
import { Files } from "./files.tsx";
import { StateChart } from "./state-chart.tsx";

interface VisitViewProps extends Place {
  machine: StateMachine;
  session: string | undefined;
  task: Value | undefined;
  /** The workflow's loop of turns, at the moment shown. Inside another loop it may be that of another visit. */
  loop: NodeState | undefined;
  inLoop: boolean;
  isProgram: boolean;
  run: RunView;
}

const PANEL = "flex min-h-0 flex-1 flex-col data-[state=inactive]:hidden";
const COLUMN = "mx-auto flex w-full max-w-3xl flex-1 flex-col gap-5 p-4";

export function VisitView(props: VisitViewProps): ReactNode {
  const { workspace, visit, machine, loop, inLoop, run } = props;
  const known = useRef<Turn[]>([]);
  const query = useQuery({
    queryKey: ["GET /workspaces/{id}/turns", visit, inLoop ? run.seq : [loop?.iterations, loop?.status]],
    async queryFn() {
      const before = known.current;
      const page = await api("GET /workspaces/{id}/turns", {
        params: { id: workspace },
        query: { visit, after: before.length },
      });
      const turns = [...before, ...page.turns];
      if (turns.length > known.current.length) known.current = turns;
      return { ...page, turns };
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });
  const hasSide = useMediaQuery("(width >= 80rem)");
  const [picked, pick] = useState("conversation");
  const tab = hasSide && picked === "states" ? "conversation" : picked;

  return (
    <Loaded query={query}>
      {({ state, base, turns: all }) => {
        const finished = (loop?.iterations ?? 0) - (loop?.status === "completed" ? 0 : 1);
        const turns = inLoop ? all : all.slice(0, Math.max(0, finished));
        const last = turns.at(-1);
        const current = last ? (last.transition?.to ?? last.state) : state;
        const stopped: Ending = { reason: "stopped", success: false, detail: run.error };
        const ending = last?.ending ?? (hasEnded(run.status) && !query.isPlaceholderData ? stopped : undefined);
        const status = ending ? statusOf(ending) : run.status;
        const agent = machine.agents.find(
          ({ name }) => name === machine.states.find((each) => each.name === current)?.agent,
        );
        const chart = (
          <Scroller className="bg-sunken px-2 py-5">
            <StateChart machine={machine} turns={turns} lit={{ state: current, status }} />
          </Scroller>
        );
        return (
          <div className="flex min-h-0 flex-1">
            {hasSide && <div className="flex w-72 shrink-0 flex-col border-r 2xl:w-88">{chart}</div>}
            <Tabs value={tab} onValueChange={pick} className="flex min-w-0 flex-1 flex-col">
              <div className="flex items-center justify-between gap-2 border-b px-3 py-1.5">
                <TabList aria-label="Parts of the workflow">
                  <Tab value="conversation">
                    <MessagesSquare />
                    Conversation
                  </Tab>
                  {!hasSide && (
                    <Tab value="states">
                      <Workflow />
                      States
                    </Tab>
                  )}
                  <Tab value="files">
                    <FolderOpen />
                    Files
                  </Tab>
                </TabList>
                {props.session && (
                  <Badge className="min-w-0 shrink max-md:hidden">
                    <span className="truncate">session {props.session}</span>
                  </Badge>
                )}
              </div>
              <TabPanel value="conversation" className={PANEL} tabIndex={-1}>
                {/* Reversed, it starts at the latest turn and stays there as more come. */}
                <Scroller className="flex-col-reverse">
                  <div className={COLUMN}>
                    <Task task={props.task} />
                    <Conversation workspace={workspace} visit={visit} turns={turns}>
                      {!ending && agent && current !== END && (
                        <TurnFrame turn={turns.length + 1} agent={agent.name} state={current}>
                          <p role="status" className="flex items-center gap-1.5 text-muted">
                            <StatusIcon status={status} />
                            {agent.type === "human" ? "Waiting for a person's answer" : "Working…"}
                          </p>
                        </TurnFrame>
                      )}
                    </Conversation>
                    {ending && (
                      <EndingNotice
                        ending={ending}
                        resume={props.isProgram && hasEnded(run.status) ? run.id : undefined}
                      />
                    )}
                  </div>
                </Scroller>
              </TabPanel>
              <TabPanel value="states" className={PANEL} tabIndex={-1}>
                {chart}
              </TabPanel>
              <TabPanel value="files" className={PANEL} tabIndex={-1}>
                <Scroller>
                  <div className={COLUMN}>
                    <Files workspace={workspace} head={last ? last.head : base} />
                  </div>
                </Scroller>
              </TabPanel>
            </Tabs>
          </div>
        );
      }}
    </Loaded>
  );
}

function statusOf(ending: Ending): Status {
  if (!ending.success) return ending.reason === "stopped" ? "cancelled" : "failed";
  return describeEnding(ending).finished ? "completed" : "stuck";
}

function Task({ task }: { task: Value | undefined }): ReactNode {
  // A live event carries only the start of a long value.
  const text = isCut(task) ? `${task.preview}…` : task;
  return text ? (
    <div className="rounded-xl border bg-sunken px-3.5 py-2.5">
      <h2 className="font-medium text-muted text-xs">Task</h2>
      <p className="wrap-anywhere whitespace-pre-wrap">{String(text).trim()}</p>
    </div>
  ) : null;
}

/** `resume` is the run's id, if it is a workflow that could go on as a new run. */
function EndingNotice({ ending, resume }: { ending: Ending; resume: string | undefined }): ReactNode {
  const navigate = useNavigate();
  const goOn = useMutation({
    mutationFn: (id: string) => api("POST /runs/{id}/resume", { params: { id }, body: {} }),
    onSuccess: ({ id }) => navigate({ to: runPath(id) }),
  });
  const { text, finished } = describeEnding(ending);
  const [tone, icon, title] = !ending.success
    ? (["danger", CircleX, ending.reason === "stopped" ? "Stopped" : "Failed"] as const)
    : finished
      ? (["success", CircleCheck, ending.saved ? "Saved" : "Finished"] as const)
      : (["warning", TriangleAlert, "Unfinished"] as const);
  const action = resume && (ending.saved || !ending.success) && (
    <Button size="sm" icon={Play} busy={goOn.isPending} onClick={() => goOn.mutate(resume)}>
      Go on from here
    </Button>
  );
  return (
    <Notice tone={tone} icon={icon} title={title} action={action}>
      {withoutTicks(text)}
    </Notice>
  );
}
