import { Handle, type Node, type NodeProps, Position, useConnection } from "@xyflow/react";
import { ChevronsDownUp, ChevronsUpDown, CircleAlert } from "lucide-react";
import { createContext, memo, type ReactNode, use } from "react";
import { typeText } from "../../compiler/service/ports.ts";
import { fits } from "../../engine/fit.ts";
import { holds, type Type } from "../../engine/types.ts";
import { formatCount, formatDuration } from "../lib/format.ts";
import type { NodeState } from "../shell/contract.ts";
import { cn } from "../ui/cn.ts";
import { portColor } from "../ui/port-color.ts";
import { STATUSES, type Status, StatusIcon } from "../ui/status.tsx";
import { type Box, HEADER, type Pin, ROW } from "./drawing.ts";
import { KindIcon, kindOfMember, subtitleOf, titleOf } from "./looks.tsx";

/** How a member stands in the run that is shown. Undefined when none is. */
export type Standing = NodeState | "outside" | undefined;

export type BoxNode = Node<{ box: Box; standing: Standing; problem: string | undefined }, "box">;

export const FoldContext = createContext<(id: string, open: boolean) => void>(() => {});

function statusOfState({ status, reused }: NodeState): Status {
  return reused ? "reused" : status;
}

export function describeStanding(standing: Standing): string | undefined {
  return standing === "outside" ? "Outside the run" : standing && STATUSES[statusOfState(standing)].label;
}

/** A quick guess, for marking ports while a wire is dragged. The compiler has the last word. */
export function mayFit(source: Type, target: Type): boolean {
  const isOpen = (type: Type): boolean => holds(type, ({ kind }) => kind === "variable" || kind === "MustOverride");
  return isOpen(source) || isOpen(target) || fits(source, target);
}

function PinView({ pin, box, connectable }: { pin: Pin; box: Box; connectable: boolean }): ReactNode {
  const { id, role, label, type, x, y, wired, isGate, end } = pin;
  const held = useConnection<BoxNode, Pin | undefined>(({ fromNode, fromHandle }) =>
    fromNode?.data.box.pins.find(({ id }) => id === fromHandle?.id),
  );
  const [source, target] = role === "source" ? [pin, held] : [held, pin];
  const suits = source && target && held?.role !== role && (target.isGate || mayFit(source.type, target.type));
  const twin = end.self && box.pins.some((other) => !other.end.self && other.y === y && other.role !== role);
  const shared = !box.open && box.pins.some((other) => other !== pin && other.y === y);
  return (
    <>
      {!twin && (
        <span
          className={cn(
            "graph-detail absolute truncate text-muted text-xs",
            role === "source" && "text-right",
            isGate && "pr-0.5 italic",
          )}
          style={{
            top: y - 9,
            maxWidth: box.open ? 68 : shared ? 88 : 176,
            ...((role === "target") === !end.self ? { left: 11 } : { right: 11 }),
          }}
        >
          {label}
        </span>
      )}
      <Handle
        id={id}
        type={role}
        position={role === "source" ? Position.Right : Position.Left}
        isConnectable={connectable}
        title={isGate ? label : `${label}: ${typeText(type)}`}
        className="graph-pin"
        data-shape={isGate ? "gate" : type.kind === "List" || type.kind === "Generator" ? "many" : undefined}
        data-wired={wired || undefined}
        data-suits={held && held !== pin ? !!suits : undefined}
        style={{ left: x, top: y, color: portColor(type) }}
      />
    </>
  );
}

function runNote({ status, firings, failures, iterations, startedAt, endedAt, reused }: NodeState): string | undefined {
  if (failures > 0 && firings > 1) return `${formatCount(failures)} of ${formatCount(firings)} failed`;
  if (iterations !== undefined || firings > 1) return `${formatCount(iterations ?? firings)}×`;
  if (reused || status !== "completed")
    return status === "pending" ? undefined : STATUSES[reused ? "reused" : status].label;
  return startedAt === undefined || endedAt === undefined ? undefined : formatDuration(endedAt - startedAt);
}

export const BoxView = memo(({ data: { box, standing, problem }, selected, isConnectable }: NodeProps<BoxNode>) => {
  const fold = use(FoldContext);
  const { member, open, pins, facts, factsTop } = box;
  const state = standing === "outside" ? undefined : standing;
  const status = state && statusOfState(state);
  const Fold = open ? ChevronsDownUp : ChevronsUpDown;
  return (
    <div
      className="graph-box"
      data-kind={member.kind}
      data-open={open || undefined}
      data-selected={selected || undefined}
      data-status={status ?? standing}
      data-faulty={problem ? true : undefined}
    >
      <div className="graph-head flex items-center gap-2 px-2.5" style={{ height: HEADER }}>
        <KindIcon kind={kindOfMember(member)} className="graph-icon" />
        <div className="min-w-0 flex-1">
          <div className="graph-title truncate font-semibold leading-4.5">{titleOf(member)}</div>
          <div className="graph-kind truncate text-2xs text-faint">{subtitleOf(member)}</div>
        </div>
        {member.kind !== "node" && (
          <button
            type="button"
            aria-label={`${open ? "Fold" : "Unfold"} ${titleOf(member)}`}
            className="nodrag grid size-6 shrink-0 place-items-center rounded text-faint hover:bg-active hover:text-ink"
            onClick={(event) => {
              event.stopPropagation();
              fold(member.id, !open);
            }}
          >
            <Fold />
          </button>
        )}
      </div>
      {pins.map((pin) => (
        <PinView key={pin.id} pin={pin} box={box} connectable={isConnectable} />
      ))}
      {!open && facts.length > 0 && (
        <div className="graph-detail absolute inset-x-0 border-t px-2.5 pt-0.75 text-2xs" style={{ top: factsTop }}>
          {facts.map(({ name, text }) => (
            <div key={name} className="flex items-center gap-2" style={{ height: ROW }}>
              <span className="max-w-24 shrink-0 truncate text-faint">{name}</span>
              <span className="ml-auto truncate font-mono">{text}</span>
            </div>
          ))}
        </div>
      )}
      {problem ? (
        <span className="graph-badge text-danger" title={problem}>
          <CircleAlert className="stroke-2" />
          <span className="graph-detail">Needs a fix</span>
        </span>
      ) : (
        status && (
          <span className="graph-badge text-muted" title={state.error}>
            <StatusIcon status={status} />
            <span className="graph-detail empty:hidden">{runNote(state)}</span>
          </span>
        )
      )}
    </div>
  );
});
