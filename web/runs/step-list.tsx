import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Member } from "../../engine/plan.ts";
import { hasEnded } from "../../engine/trace.ts";
import { formatDuration } from "../lib/format.ts";
import { useNow } from "../lib/hooks.ts";
import { cn } from "../ui/cn.ts";
import { STATUSES, StatusIcon } from "../ui/status.tsx";
import { ROW, VirtualList } from "../ui/virtual-list.tsx";
import type { Firing, Moment, Picture } from "./picture.ts";
import { useClockStop, useScene } from "./run-context.ts";
import { iterationName, nameOf, statusOf, summarize, typeOf } from "./words.ts";

/** A loop with more iterations than this starts folded. */
const MOST_UNFOLDED = 12;
const INDENT_PX = 22;

/** A member stands for a step that has not begun. */
type Row = Firing | Member;

function rowsOf(picture: Picture, isOpen: (loop: Firing) => boolean): Row[] {
  const rows: Row[] = [];
  const add = (firing: Firing): void => {
    rows.push(firing);
    if (firing.rounds && isOpen(firing)) for (const round of firing.rounds) for (const inner of round) add(inner);
  };
  for (const firing of picture.steps) add(firing);
  for (const member of picture.plan.members) {
    if (Object.hasOwn(picture.view.nodes, member.id) && !picture.firings.has(member.id)) rows.push(member);
  }
  return rows;
}

/**
 * Places moments between 0 and 1. The run's pauses share a third of the width however long they were, so that a wait
 * of days leaves room for steps of milliseconds.
 */
function useScale(picture: Picture): { place(moment: Moment | undefined): number; now: number } {
  const { status } = picture.view;
  const stop = useClockStop();
  const ticking = useNow(
    stop !== undefined ? undefined : status === "running" ? 250 : status === "waiting" ? 1000 : undefined,
  );
  const now = stop ?? ticking;
  const busyMs = picture.now.busyMs + (status === "running" ? Math.max(0, now - (picture.last?.at ?? now)) : 0);
  const pauses = picture.now.pauses + (status === "waiting" ? 1 : 0);
  const pauseMs = pauses && (busyMs || 1) / 2 / pauses;
  const whole = busyMs + pauses * pauseMs || 1;
  return { now, place: (moment) => (moment ? (moment.busyMs + moment.pauses * pauseMs) / whole : 1) };
}

/** Every firing in the order it began, with a bar for when it ran. Loops fold. */
export default function StepList({ selected }: { selected: Firing | undefined }): ReactNode {
  const { picture, select } = useScene();
  const [folds, setFolds] = useState<ReadonlyMap<string, boolean>>(new Map());
  const aroundSelected = new Set<Firing>();
  for (let loop = selected && picture.loopOf(selected); loop; loop = picture.loopOf(loop)) aroundSelected.add(loop);
  const isOpen = (loop: Firing): boolean =>
    folds.get(loop.key) ?? (aroundSelected.has(loop) || (loop.rounds?.length ?? 0) <= MOST_UNFOLDED);
  const rows = rowsOf(picture, isOpen);
  const { place, now } = useScale(picture);
  const hasLoops = picture.plan.members.some(({ kind }) => kind === "loop");

  return (
    <VirtualList
      label="Steps"
      items={rows}
      keyOf={(row) => ("key" in row ? row.key : row.id)}
      rowHeight={48}
      reveal={selected && rows.indexOf(selected)}
      className="py-1.5"
    >
      {(row, tabIndex) => {
        const firing = "key" in row ? row : undefined;
        const member = "key" in row ? row.member : row;
        const status = firing ? statusOf(firing) : "pending";
        const indent = (firing?.iteration.length ?? 0) * INDENT_PX;
        const ran = firing?.startedAt !== undefined && status !== "skipped";
        const [left, right] = ran ? [place(firing.from), place(firing.to)] : [0, 0];
        const open = firing?.rounds?.length ? isOpen(firing) : undefined;
        return (
          <>
            {firing && open !== undefined && (
              <button
                type="button"
                tabIndex={tabIndex}
                aria-expanded={open}
                aria-label={`Iterations of ${nameOf(member)}`}
                style={{ left: 6 + indent }}
                className="absolute inset-y-2.5 grid w-6 place-items-center rounded text-faint hover:bg-active hover:text-ink"
                onClick={() => setFolds(new Map(folds).set(firing.key, !open))}
              >
                <ChevronRight className={cn("size-3.5 transition-transform", open && "rotate-90")} />
              </button>
            )}
            <button
              type="button"
              tabIndex={tabIndex}
              aria-current={(firing && firing === selected) || undefined}
              className={cn(ROW, hasLoops && "pl-8")}
              onClick={() => select(member.id, firing?.iteration)}
            >
              <span className="flex min-w-0 flex-1 items-center gap-3" style={{ paddingLeft: indent }}>
                <StatusIcon status={status} />
                <span className="min-w-0">
                  <span className="flex items-baseline gap-2">
                    <span className={cn("truncate font-medium", !ran && "text-muted")}>
                      {indent ? nameOf(member).replace(`${picture.loopAround(member.id)}.`, "") : nameOf(member)}{" "}
                      {iterationName(firing?.iteration)}
                    </span>
                    <span className="shrink-[9] truncate text-faint text-xs">{typeOf(member)}</span>
                  </span>
                  <span
                    className={cn(
                      "block truncate text-xs",
                      status === "failed" || firing?.failedInside ? "text-danger" : ran ? "text-muted" : "text-faint",
                    )}
                  >
                    {firing ? summarize(firing) : hasEnded(picture.view.status) ? "Never started" : "Not started yet"}
                  </span>
                </span>
              </span>
              <span className="relative mr-1.5 ml-3 h-1.5 w-[28%] shrink-0 rounded-full bg-hover max-md:hidden">
                {ran && (
                  <span
                    className={cn("absolute inset-y-0 min-w-1.5 rounded-full", firing.rounds && "opacity-45")}
                    style={{
                      left: `${left * 100}%`,
                      width: `${(right - left) * 100}%`,
                      background: STATUSES[status].color,
                    }}
                  />
                )}
              </span>
              <span className="w-13 shrink-0 whitespace-nowrap text-right text-faint text-xs tabular-nums">
                {ran && formatDuration((firing.endedAt ?? now) - (firing.startedAt ?? 0))}
              </span>
            </button>
          </>
        );
      }}
    </VirtualList>
  );
}
