import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from "react";
import type { TraceEvent } from "../../engine/trace.ts";
import { formatCount, formatDuration } from "../lib/format.ts";
import { useHotkey } from "../lib/keys.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { useScene } from "./run-context.ts";
import { describeEvent, iterationName } from "./words.ts";

const MOST_TICKS = 120;
const PLAY_STEP_MS = 220;
/** However long the run, playing it takes no more steps than this. */
const MOST_PLAY_STEPS = 120;

/** How an event marks the track. Where several share a tick, the last in this list shows. */
const MARKS: [kinds: string[], look: string][] = [
  [[], "h-1.5 bg-idle/70"],
  [["node_skipped", "node_cancelled", "run_cancelled"], "h-3 bg-idle"],
  [["node_started", "loop_started", "loop_iteration", "run_started", "run_resumed", "bus_window"], "h-3 bg-running"],
  [["node_completed", "loop_ended", "run_completed"], "h-3 bg-completed"],
  [["wait_registered", "wait_resolved", "run_waiting", "node_retrying"], "h-4 bg-waiting"],
  [["node_failed", "run_failed", "run_stuck"], "h-5 bg-failed"],
];
const RANKS = new Map(MARKS.flatMap(([kinds], rank) => kinds.map((kind) => [kind, rank])));

function ticksOf(events: readonly TraceEvent[], count: number): number[] {
  const ticks = new Array<number>(Math.min(count, MOST_TICKS)).fill(0);
  for (let index = 0; index < count; index++) {
    const tick = Math.floor((index * ticks.length) / count);
    ticks[tick] = Math.max(ticks[tick] ?? 0, RANKS.get(events[index]?.kind ?? "") ?? 0);
  }
  return ticks;
}

interface TimelineProps {
  events: readonly TraceEvent[];
  /** Undefined is the present. */
  seq: number | undefined;
  live: boolean;
}

/** The run's events as a track, along which the whole page can be taken back. */
export function Timeline({ events, seq, live }: TimelineProps): ReactNode {
  const { seek } = useScene();
  const count = events.length;
  const at = seq ?? count;
  const go = (to: number): void => seek(to >= count ? undefined : Math.max(1, to));
  const ticks = useMemo(() => ticksOf(events, count), [events, count]);

  const [playing, setPlaying] = useState(false);
  if (playing && seq === undefined) setPlaying(false);
  const playOn = useEffectEvent(() => go(at + Math.ceil(count / MOST_PLAY_STEPS)));
  useEffect(() => {
    if (!playing) return;
    const timer = setInterval(playOn, PLAY_STEP_MS);
    return () => clearInterval(timer);
  }, [playing]);
  const stopAt = (to: number): void => {
    setPlaying(false);
    go(to);
  };
  useHotkey("[", () => stopAt(at - 1));
  useHotkey("]", () => stopAt(at + 1));

  const event = events[at - 1] as TraceEvent;
  const who = event.node && `${event.node} ${iterationName(event.iteration)}`.trim();
  const what = describeEvent(event);
  const share = count > 1 ? (at - 1) / (count - 1) : 1;
  return (
    <section
      aria-label="Timeline"
      className={cn("shrink-0 border-t px-3 pt-2 pb-1.5", seq !== undefined && "bg-accent/5")}
    >
      <div className="relative mx-1.5 flex h-7 items-center rounded outline-accent outline-offset-4 has-focus-visible:outline-2">
        <div className="absolute inset-x-0 border-t" />
        <div className="relative flex flex-1 items-center justify-between">
          {ticks.map((rank, tick) => (
            <span
              // biome-ignore lint/suspicious/noArrayIndexKey: a tick is its position
              key={tick}
              className={cn(
                "rounded-full xl:w-[3px]",
                ticks.length > 60 ? "w-px" : "w-[3px]",
                MARKS[rank]?.[1],
                (tick * count) / ticks.length >= at && "opacity-25",
              )}
            />
          ))}
        </div>
        <span
          className="absolute inset-y-0 w-1 -translate-x-1/2 rounded-full bg-ink ring-2 ring-surface"
          style={{ left: `${share * 100}%` }}
        />
        <input
          type="range"
          aria-label="Moment in the run"
          aria-valuetext={`Event ${at} of ${count}. ${who ?? ""} ${what}`}
          min={1}
          max={count}
          value={at}
          onChange={({ target }) => stopAt(target.valueAsNumber)}
          className="absolute -inset-x-2 inset-y-0 cursor-ew-resize opacity-0"
        />
      </div>
      <div className="mt-0.5 flex items-center text-xs">
        <IconButton
          size="sm"
          icon={playing ? Pause : Play}
          label={playing ? "Pause" : "Replay"}
          onClick={() => {
            if (seq === undefined) seek(1);
            setPlaying(!playing);
          }}
        />
        <IconButton size="sm" icon={ChevronLeft} label="Previous event" hotkey="[" onClick={() => stopAt(at - 1)} />
        <IconButton size="sm" icon={ChevronRight} label="Next event" hotkey="]" onClick={() => stopAt(at + 1)} />
        <p className="mx-2 min-w-0 flex-1 truncate text-muted">
          {who && <span className="mr-1.5 font-medium text-ink">{who}</span>}
          {what}
        </p>
        <span className="mr-2 whitespace-nowrap text-faint tabular-nums max-md:hidden">
          +{formatDuration(event.at - (events[0]?.at ?? 0))} · {formatCount(at)} of {formatCount(count)}
        </span>
        {seq !== undefined ? (
          <Button variant="primary" size="sm" onClick={() => seek(undefined)}>
            Back to now
          </Button>
        ) : (
          live && (
            <span className="flex items-center gap-1.5 px-1 font-medium text-success">
              <span className="size-1.5 rounded-full bg-completed motion-safe:animate-pulse" />
              Live
            </span>
          )
        )}
      </div>
    </section>
  );
}
