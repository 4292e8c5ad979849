import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Ban, CirclePause, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "../accounts/session.ts";
import { apiQuery } from "../lib/api.ts";
import { formatCount, formatMoment, plural, shortId } from "../lib/format.ts";
import { programPath } from "../lib/paths.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { Fact, Facts } from "../ui/facts.tsx";
import { Notice } from "../ui/states.tsx";
import { STATUSES, type Status, StatusIcon } from "../ui/status.tsx";
import { Duration } from "../ui/time.tsx";
import { PanelBody, PanelSection } from "./panel.tsx";
import type { Firing } from "./picture.ts";
import { EventValue } from "./ports.tsx";
import { useClockStop, useScene } from "./run-context.ts";
import { hasCosts, Spend } from "./spend.tsx";
import { describeSignal, iterationName, lastOf, nameOf, statusOf } from "./words.ts";

/** The run as a whole, shown while no step is chosen. */
export function RunSummary(): ReactNode {
  const { picture, select } = useScene();
  const { program, version, trigger, startedAt, endedAt } = picture.view;
  const { response } = picture;
  const stop = useClockStop();
  const { operator } = useSession();
  const deployed = useQuery({ ...apiQuery("GET /programs"), enabled: operator }).data?.programs;
  const counts = new Map<Status, number>();
  for (const firing of picture.firings.values()) counts.set(statusOf(firing), (counts.get(statusOf(firing)) ?? 0) + 1);
  return (
    <>
      <h2 className="flex h-11 shrink-0 items-center border-b px-4 font-semibold max-lg:sr-only">About this run</h2>
      <PanelBody>
        <Attention most={5} />
        <Facts>
          <Fact name="Program">
            {operator ? (
              <Link to={programPath(program)} className="inline-link">
                {program}
              </Link>
            ) : (
              program
            )}
          </Fact>
          <Fact name="Version">
            <span className="mr-2 font-mono text-xs">{shortId(version)}</span>
            {deployed && !deployed.some((other) => other.version === version) && <Badge>No longer deployed</Badge>}
          </Fact>
          <Fact name="Trigger">
            {trigger ? (
              <button type="button" className="inline-link" onClick={() => select(trigger)}>
                {trigger}
              </button>
            ) : (
              "Started by hand"
            )}
          </Fact>
          <Fact name="Started">{formatMoment(startedAt)}</Fact>
          <Fact name={endedAt === undefined ? "So far" : "Took"}>
            <Duration from={startedAt} to={endedAt ?? stop} />
          </Fact>
          {hasCosts(picture) && (
            <Fact name="Cost">
              <Spend usd={picture.usd} unpricedCalls={picture.unpricedCalls} />
            </Fact>
          )}
          {picture.tags.size > 0 && (
            <Fact name="Tags">
              {!operator
                ? [...picture.tags].join(", ")
                : [...picture.tags].map((tag) => (
                    <Link key={tag} to="/runs" search={{ tag }} className="inline-link mr-2">
                      {tag}
                    </Link>
                  ))}
            </Fact>
          )}
          {counts.size > 0 && (
            <Fact name="Steps">
              <ul className="grid gap-1.5">
                {[...counts].map(([status, count]) => (
                  <li key={status} className="flex items-center gap-1.5 tabular-nums">
                    <span aria-hidden>
                      <StatusIcon status={status} className="size-3.5" />
                    </span>
                    {formatCount(count)} {STATUSES[status].label.toLowerCase()}
                  </li>
                ))}
              </ul>
            </Fact>
          )}
        </Facts>
        {response && (
          <PanelSection
            title="Answer to the caller"
            action={<Badge tone={response.data.status < 400 ? "success" : "danger"}>{response.data.status}</Badge>}
          >
            {response.data.body === undefined ? (
              <p className="text-faint">It was streamed.</p>
            ) : (
              <EventValue event={response} name="body" />
            )}
          </PanelSection>
        )}
        <p className="mt-auto text-faint text-xs max-lg:hidden">Choose a step to see what went in and what came out.</p>
      </PanelBody>
    </>
  );
}

/** What someone opening the run should know first: what failed, and what it waits for. */
export function Attention({ most, className }: { most: number; className?: string }): ReactNode {
  const { picture, isPresent, select } = useScene();
  const { status, error } = picture.view;
  const firings = [...picture.failed.slice(0, most), ...picture.waiting].slice(0, most);
  const more = picture.failed.length + picture.waiting.size - firings.length;
  const ending = status === "cancelled" || status === "stuck" || (status === "failed" && picture.failed.length === 0);
  if (firings.length === 0 && !ending) return null;

  function notice(firing: Firing): ReactNode {
    const name = `${nameOf(firing.member)} ${iterationName(firing.iteration)}`.trim();
    const signal = firing.status === "waiting" ? lastOf(firing, "wait_registered")?.data.signal : undefined;
    const verb = signal?.kind === "form" && isPresent ? "Answer" : "Show";
    const action = (
      <Button size="sm" aria-label={`${verb} ${name}`} onClick={() => select(firing.member.id, firing.iteration)}>
        {verb}
      </Button>
    );
    return (
      <Notice
        key={firing.key}
        tone={signal ? "warning" : "danger"}
        icon={signal ? CirclePause : CircleX}
        title={`${name} ${signal ? "is waiting" : "failed"}`}
        action={action}
      >
        <span className="line-clamp-3">{signal ? describeSignal(signal) : firing.error}</span>
      </Notice>
    );
  }

  return (
    <div className={cn("grid grid-cols-1 gap-2", className)}>
      {ending && (
        <Notice
          tone={status === "cancelled" ? "neutral" : "danger"}
          icon={status === "cancelled" ? Ban : TriangleAlert}
          title={{ cancelled: "The run was cancelled", stuck: "The run is stuck", failed: "The run failed" }[status]}
        >
          {error}
        </Notice>
      )}
      {firings.map(notice)}
      {more > 0 && (
        <p className="px-1 text-faint text-xs">
          And {plural(more, "more step")} that failed or {more === 1 ? "waits" : "wait"}.
        </p>
      )}
    </div>
  );
}
