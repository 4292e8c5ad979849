import { ChevronLeft, ChevronRight, CircleDashed, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Member } from "../../engine/plan.ts";
import { hasEnded } from "../../engine/trace.ts";
import { formatCount, formatMoment, plural } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Input } from "../ui/input.tsx";
import { Paged } from "../ui/more.tsx";
import { EmptyState } from "../ui/states.tsx";
import { StatusBadge, StatusIcon } from "../ui/status.tsx";
import { Duration } from "../ui/time.tsx";
import { Calls, Logs, Streams } from "./activity.tsx";
import { Explanation } from "./explanation.tsx";
import { PanelBody, PanelSection } from "./panel.tsx";
import type { Firing } from "./picture.ts";
import { Inputs, Outputs, Settings } from "./ports.tsx";
import { useClockStop, useScene } from "./run-context.ts";
import { iterationName, nameOf, statusOf, typeOf } from "./words.ts";

/** One firing of a member: why it stands as it does, what went in and came out, and what it said on the way. */
export default function Inspector({ member, firing }: { member: Member; firing: Firing | undefined }): ReactNode {
  const { select } = useScene();
  return (
    <>
      <div className="flex h-11 shrink-0 items-center gap-2 border-b pr-2 pl-4 max-md:h-14">
        <h2 className="truncate font-semibold max-md:text-base">{nameOf(member)}</h2>
        <span className="min-w-0 flex-1 truncate text-faint text-xs">{typeOf(member)}</span>
        {firing && <StatusBadge status={statusOf(firing)} />}
        <Button variant="ghost" size="sm" icon={X} aria-label="Close the inspector" onClick={() => select(undefined)} />
      </div>
      <FiringView member={member} firing={firing} />
    </>
  );
}

export function FiringView({ member, firing }: { member: Member; firing: Firing | undefined }): ReactNode {
  return (
    <>
      {firing && firing.iteration.length > 0 && <IterationPicker firing={firing} />}
      <PanelBody key={firing?.key}>
        {firing ? <FiringDetails firing={firing} /> : member.kind !== "group" && <NotFired member={member} />}
        {member.kind !== "node" && <Inside holder={member} />}
      </PanelBody>
    </>
  );
}

function FiringDetails({ firing }: { firing: Firing }): ReactNode {
  const { startedAt, endedAt, rounds, status } = firing;
  const stop = useClockStop();
  return (
    <>
      <Explanation firing={firing} />
      {startedAt !== undefined && (
        <Facts>
          <Fact name="Started">{formatMoment(startedAt)}</Fact>
          {status !== "skipped" && (
            <Fact name={endedAt === undefined ? "So far" : "Took"}>
              <Duration from={startedAt} to={endedAt ?? stop} />
            </Fact>
          )}
          {rounds && <Fact name="Iterations">{formatCount(rounds.length)}</Fact>}
          <Calls firing={firing} />
        </Facts>
      )}
      <Streams firing={firing} />
      <Logs firing={firing} />
      <Inputs firing={firing} />
      <Outputs firing={firing} />
      <Settings firing={firing} />
    </>
  );
}

function NotFired({ member }: { member: Member }): ReactNode {
  const { picture } = useScene();
  const [title, why] = !picture.states().has(member.id)
    ? ["Not part of this run", "What started the run does not lead to this step."]
    : hasEnded(picture.view.status)
      ? ["It never started", "The run ended without reaching this step."]
      : ["Not started yet", "It starts once the steps before it have finished."];
  return (
    <EmptyState icon={CircleDashed} title={title}>
      {why}
    </EmptyState>
  );
}

/** The steps that a group or loop holds. */
function Inside({ holder }: { holder: Exclude<Member, { kind: "node" }> }): ReactNode {
  const { picture, select } = useScene();
  const states = picture.states();
  return (
    <PanelSection title="Steps inside">
      {holder.description && <p className="wrap-anywhere text-muted">{holder.description}</p>}
      <div>
        <Paged items={picture.plan.members.filter(({ parent }) => parent === holder.id)} first={50}>
          {(member) => {
            const state = states.get(member.id);
            return (
              <button
                key={member.id}
                type="button"
                className="flex h-8 w-full items-center gap-2 rounded-md px-1 text-left hover:bg-hover"
                onClick={() => select(member.id)}
              >
                {state && <StatusIcon status={state.status} />}
                <span className="flex-1 truncate">{nameOf(member)}</span>
                <span className="text-faint text-xs">
                  {state?.failures ? `${formatCount(state.failures)} failed` : typeOf(member)}
                </span>
              </button>
            );
          }}
        </Paged>
      </div>
    </PanelSection>
  );
}

function inOrder({ iteration: a }: Firing, { iteration: b }: Firing): number {
  const depth = a.findIndex((index, depth) => index !== b[depth]);
  return (a[depth] ?? 0) - (b[depth] ?? 0);
}

function IterationPicker({ firing }: { firing: Firing }): ReactNode {
  const { picture, select } = useScene();
  // In a parallel loop, firings begin in any order.
  const all = (picture.byNode.get(firing.member.id) ?? []).toSorted(inOrder);
  const [typed, setTyped] = useState<string>();
  const position = all.indexOf(firing);
  const show = (other: Firing | undefined): void => other && select(other.member.id, other.iteration);
  const failed = all.filter(({ status }) => status === "failed");
  return (
    <div className="flex shrink-0 items-center gap-1 border-b bg-sunken py-1.5 pr-2 pl-4 text-muted text-xs">
      <span className="mr-1">Iteration</span>
      <Input
        aria-label="Iteration"
        inputMode="numeric"
        autoComplete="off"
        value={typed ?? position + 1}
        onChange={({ target: { value } }) => {
          setTyped(value);
          show(all[Number(value) - 1]);
        }}
        onBlur={() => setTyped(undefined)}
        className="h-7 w-14 px-1 text-center text-ink tabular-nums max-md:h-8"
      />
      <span className="ml-1 flex-1 truncate tabular-nums">
        of {formatCount(all.length)} {firing.iteration.length > 1 && `(${iterationName(firing.iteration)})`}
      </span>
      {failed.length > 0 && (
        <Button
          variant="danger"
          size="sm"
          title="Show the next one"
          onClick={() => show(failed.find((other) => inOrder(other, firing) > 0) ?? failed[0])}
        >
          {plural(failed.length, "failure")}
        </Button>
      )}
      <IconButton size="sm" icon={ChevronLeft} label="Previous iteration" onClick={() => show(all.at(position - 1))} />
      <IconButton
        size="sm"
        icon={ChevronRight}
        label="Next iteration"
        onClick={() => show(all[(position + 1) % all.length])}
      />
    </div>
  );
}
