import { ListFilter } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useState } from "react";
import type { TraceEvent } from "../../engine/trace.ts";
import { formatDuration, formatMoment } from "../lib/format.ts";
import { useIsPhone } from "../lib/hooks.ts";
import { cn } from "../ui/cn.ts";
import { SearchInput } from "../ui/input.tsx";
import { Select } from "../ui/select.tsx";
import { EmptyState } from "../ui/states.tsx";
import { ROW, VirtualList } from "../ui/virtual-list.tsx";
import { useScene } from "./run-context.ts";
import { describeEvent, isProblem, iterationName } from "./words.ts";

const KINDS = [
  { value: "all", label: "All events", keeps: () => true },
  { value: "logs", label: "Logs", keeps: ({ kind }: TraceEvent) => kind === "log" },
  { value: "problems", label: "Problems", keeps: isProblem },
];

/** The journal, in words. Choosing an event takes the page to that moment. */
export default function EventList({ events }: { events: readonly TraceEvent[] }): ReactNode {
  const { picture, isPresent, seek, select } = useScene();
  const [kind, setKind] = useState("all");
  const [typed, setTyped] = useState("");
  const text = useDeferredValue(typed.trim().toLowerCase());
  const isPhone = useIsPhone();
  const count = events.length;
  const shown = useMemo(() => {
    const keeps = KINDS.find(({ value }) => value === kind)?.keeps;
    const mentions = (event: TraceEvent): boolean =>
      `${event.node ?? ""} ${describeEvent(event)}`.toLowerCase().includes(text);
    return events.slice(0, count).filter((event) => keeps?.(event) && (!text || mentions(event)));
  }, [events, count, kind, text]);
  const { seq, startedAt } = picture.view;
  return (
    <>
      <div className="flex gap-2 px-4 py-2">
        <SearchInput
          placeholder="Search the events"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          className="flex-1 md:max-w-64"
        />
        <Select aria-label="Kind of event" options={KINDS} value={kind} onChange={setKind} />
      </div>
      {shown.length === 0 ? (
        <EmptyState icon={ListFilter} title="No events match" />
      ) : (
        <VirtualList
          label="Events"
          items={shown}
          keyOf={(event) => event.seq}
          rowHeight={isPhone ? 40 : 30}
          reveal={isPresent ? undefined : shown.findLastIndex((event) => event.seq <= seq)}
        >
          {(event, tabIndex) => (
            <button
              type="button"
              tabIndex={tabIndex}
              aria-current={(!isPresent && event.seq === seq) || undefined}
              className={cn(ROW, "text-xs")}
              onClick={() => {
                seek(event.seq < count ? event.seq : undefined);
                select(event.node, event.iteration);
              }}
            >
              <span className="w-11 shrink-0 font-mono text-faint max-md:hidden">{event.seq}</span>
              <span className={cn("w-24 shrink-0 truncate font-medium md:w-40", event.seq > seq && "text-faint")}>
                {event.node} <span className="font-normal text-faint">{iterationName(event.iteration)}</span>
              </span>
              <span
                className={cn(
                  "flex-1 truncate",
                  event.seq > seq
                    ? "text-faint"
                    : isProblem(event)
                      ? "text-danger"
                      : event.node
                        ? "text-muted"
                        : "font-medium",
                )}
              >
                {describeEvent(event)}
              </span>
              <span className="text-faint tabular-nums" title={formatMoment(event.at)}>
                +{formatDuration(event.at - startedAt)}
              </span>
            </button>
          )}
        </VirtualList>
      )}
    </>
  );
}
