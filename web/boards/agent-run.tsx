import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import {
  ArrowUpRight,
  CircleCheck,
  CircleStop,
  CircleX,
  Clock,
  Hand,
  LoaderCircle,
  MessageCircleQuestion,
  Pencil,
  Plus,
  RotateCw,
  Text,
  Undo2,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Activity, type AgentRun, BOARD_LIMITS, hasEnded } from "../../protocol/board/records.ts";
import { api } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { Lazy } from "../lib/lazy.tsx";
import { runPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Input } from "../ui/input.tsx";
import { Duration } from "../ui/time.tsx";
import { askAgent, edit } from "./actions.ts";
import { useBoard, useShared } from "./open-board.ts";

const loadMarkdown = () => import("./markdown.tsx");

const STATES = {
  queued: [Clock, "text-idle", "Queued"],
  running: [LoaderCircle, "text-violet motion-safe:animate-spin", "Running"],
  waiting: [MessageCircleQuestion, "text-waiting", "Waiting"],
  done: [CircleCheck, "text-completed", "Done"],
  failed: [CircleX, "text-failed", "Failed"],
  stopped: [CircleStop, "text-idle", "Stopped"],
} as const;

const KINDS = { triage: "Triage the Inbox", summary: "Standup", split: "Split", draft: "Draft", ask: "Ask" };

const isUndoable = ({ kind, undoneBy }: Activity): boolean => !undoneBy && ["create", "update", "write"].includes(kind);

export function RunItem({ run, isNewest }: { run: AgentRun; isNewest: boolean }): ReactNode {
  const { runId, kind, cardId, prompt, status, requester, startedAt, finishedAt } = run;
  const board = useBoard();
  const ref = useShared(({ cards }) => cards.get(cardId ?? "")?.ref);
  const [chosen, choose] = useState<boolean>();
  const expanded = status !== "queued" && (chosen ?? (isNewest || !hasEnded(run)));
  const stop = useMutation({
    mutationFn: () => api("POST /boards/{id}/requests/{run}/stop", { params: { id: board.id, run: runId } }),
  });
  const [Icon, color, word] = STATES[status];
  return (
    <li className={cn(status === "running" && "bg-violet/4")}>
      <div className="flex items-center pr-3">
        <button
          type="button"
          aria-expanded={expanded}
          onClick={() => choose(!expanded)}
          className="flex min-w-0 flex-1 gap-2 px-3 py-2.5 text-left -outline-offset-2"
        >
          <Icon className={cn("mt-0.5", color)} />
          <span className="min-w-0">
            <span className={cn("wrap-anywhere font-medium", expanded ? "line-clamp-6" : "line-clamp-1")}>
              {prompt ?? `${KINDS[kind]} ${ref ?? ""}`}
            </span>
            <span className="block truncate text-faint text-xs">
              {word} · {requester.name}
              {startedAt !== null && (
                <>
                  {" · "}
                  <Duration from={startedAt} to={finishedAt ?? undefined} />
                </>
              )}
            </span>
          </span>
        </button>
        {!hasEnded(run) && (
          <Button size="sm" busy={stop.isPending} onClick={() => stop.mutate()}>
            {status === "queued" ? "Cancel" : "Stop"}
          </Button>
        )}
      </div>
      {expanded && <RunDetail run={run} />}
    </li>
  );
}

function RunDetail({ run }: { run: AgentRun }): ReactNode {
  const { runId, kind, cardId, prompt, preview, status, error, stoppedBy, changes } = run;
  const board = useBoard();
  const steps = useShared((state) => state.steps[runId]) ?? [];
  const activity = useShared(({ agent }) => (agent?.runId === runId ? agent.activity : undefined));
  const reply = useShared(({ draft }) =>
    draft?.runId === runId && !draft.cardId && !hasEnded(run) ? draft.text : run.reply,
  );
  return (
    <div className="grid grid-cols-1 gap-2 px-3 pb-3">
      {steps.length > 0 && (
        <ol aria-label="Steps" className="grid grid-cols-1 gap-1">
          {steps.map((step) => (
            <Step key={step.id} step={step} />
          ))}
        </ol>
      )}
      {activity && !reply && <p className="wrap-anywhere pl-6 text-violet text-xs">{activity}…</p>}
      <AgentQuestion run={run} />
      {reply && status !== "stopped" && (
        <div className="rounded-lg bg-hover px-2.5 py-2">
          <Lazy
            load={loadMarkdown}
            props={{ text: reply }}
            fallback={<p className="wrap-anywhere whitespace-pre-line">{reply}</p>}
          />
        </div>
      )}
      {status === "failed" && <p className="wrap-anywhere rounded-lg bg-danger/10 px-2.5 py-2 text-danger">{error}</p>}
      {status === "stopped" && (
        <p className="text-muted">
          Stopped by {stoppedBy?.name ?? "an operator"} after {plural(changes, "change")}.
        </p>
      )}
      <div className="flex flex-wrap gap-1.5">
        {status === "failed" && (
          <Button size="sm" icon={RotateCw} onClick={() => askAgent(board, { kind, cardId, prompt, preview })}>
            Retry
          </Button>
        )}
        {hasEnded(run) && steps.some(isUndoable) && (
          <Button size="sm" icon={Undo2} onClick={() => edit(board, { type: "undoRun", runId })}>
            Undo run
          </Button>
        )}
        {run.startedAt !== null && (
          <Button asChild size="sm" variant="ghost" className="ml-auto">
            <Link to={runPath(runId)}>
              Inspect <ArrowUpRight />
            </Link>
          </Button>
        )}
      </div>
    </div>
  );
}

function Step({ step }: { step: Activity }): ReactNode {
  const { id, kind, cardId, summary, undoneBy } = step;
  const board = useBoard();
  const Icon = kind === "skip" ? Hand : kind === "create" ? Plus : kind === "write" ? Text : Pencil;
  return (
    <li className="group flex gap-2 text-muted text-xs motion-safe:animate-fade">
      <Icon className={cn("mx-px mt-0.5 size-3.5", kind === "skip" ? "text-warning" : "text-idle")} />
      <Link
        to="."
        search={(old: object) => ({ ...old, card: cardId })}
        className="wrap-anywhere min-w-0 flex-1 rounded hover:text-ink"
      >
        <span className={cn(undoneBy && "line-through")}>{summary}</span>
        {undoneBy && ` Undone by ${undoneBy.name}.`}
      </Link>
      {isUndoable(step) && (
        <IconButton
          size="sm"
          icon={Undo2}
          label="Undo this step"
          className="-my-1 h-6 pointer-fine:not-focus:not-group-hover:opacity-0"
          onClick={() => edit(board, { type: "undo", activityId: id })}
        />
      )}
    </li>
  );
}

/** The question that a run waits on, if it does. */
export function AgentQuestion({ run: { runId, question, status } }: { run: AgentRun }): ReactNode {
  const { id } = useBoard();
  const send = useMutation({
    mutationFn: (answer: string) =>
      api("POST /boards/{id}/requests/{run}/answer", {
        params: { id, run: runId },
        body: { question: question?.id ?? "", answer },
      }),
  });
  if (!question || status !== "waiting") return null;
  return (
    <form
      key={question.id}
      className="flex flex-wrap gap-1.5 rounded-lg border border-waiting/50 bg-waiting/6 p-2.5"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(`${new FormData(event.currentTarget).get("answer")}`);
      }}
    >
      <p className="wrap-anywhere mb-1 w-full whitespace-pre-line">{question.text}</p>
      {question.options.map((option) => (
        <Button
          key={option}
          size="sm"
          className="max-w-full"
          disabled={send.isPending}
          onClick={() => send.mutate(option)}
        >
          <span className="truncate">{option}</span>
        </Button>
      ))}
      {question.options.length === 0 && (
        <>
          <Input
            name="answer"
            aria-label="Your answer"
            required
            maxLength={BOARD_LIMITS.prompt}
            autoComplete="off"
            className="flex-1"
          />
          <Button type="submit" busy={send.isPending}>
            Answer
          </Button>
        </>
      )}
    </form>
  );
}
