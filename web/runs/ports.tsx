import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { isWire, type PlanInput, type PlanOutput } from "../../engine/plan.ts";
import type { TraceEvent } from "../../engine/trace.ts";
import { showType } from "../../engine/types.ts";
import { own, type Value, type Values } from "../../engine/values.ts";
import { apiQuery, messageOf } from "../lib/api.ts";
import { isCut } from "../lib/cut.ts";
import { plural } from "../lib/format.ts";
import { showJson } from "../lib/json.ts";
import { CopyButton } from "../ui/copy.tsx";
import { FieldError } from "../ui/input.tsx";
import { More, Paged } from "../ui/more.tsx";
import { PortDot } from "../ui/port-dot.tsx";
import { ValueView } from "../ui/value.tsx";
import { PanelSection } from "./panel.tsx";
import type { Firing } from "./picture.ts";
import { useScene } from "./run-context.ts";
import { eventsOf, outputsOf, sourceOf } from "./words.ts";

interface EventValueProps {
  event: TraceEvent;
  /** The key in the event's data, or in its `inputs`. */
  name: string;
  mono?: boolean;
}

function valueIn({ data }: TraceEvent, name: string): Value {
  return own("inputs" in data ? data.inputs : (data as Values), name) ?? null;
}

/** A value that an event carries. One that came as a preview is fetched whole when asked for. */
export function EventValue({ event, name, mono }: EventValueProps): ReactNode {
  const { id } = useScene().picture.view;
  const whole = useQuery({
    ...apiQuery("GET /runs/{id}/events", { params: { id }, query: { after: event.seq - 1, limit: 1, full: true } }),
    enabled: false,
    gcTime: 0,
    structuralSharing: false,
  });
  const value = valueIn(whole.data?.events[0] ?? event, name);
  return (
    <div className="group relative rounded-lg border bg-sunken px-2.5 py-1.5">
      <ValueView value={value} mono={mono} onLoadWhole={whole.isFetching ? undefined : () => whole.refetch()} />
      {whole.error && <FieldError>{messageOf(whole.error)}</FieldError>}
      {!isCut(value) && (
        <CopyButton
          text={() => (typeof value === "string" ? value : showJson(value))}
          label="Copy the value"
          className="absolute top-0.5 right-0.5 bg-sunken opacity-0 focus-visible:opacity-100 group-hover:opacity-100 max-md:h-7"
        />
      )}
    </div>
  );
}

function PortName({
  port: { name, type },
  children,
}: {
  port: PlanInput | PlanOutput;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex min-w-0 items-center gap-1.5 text-xs">
      <PortDot type={type} />
      <span className="truncate font-medium">{name}</span>
      <span className="shrink-[9] truncate text-faint" title={showType(type)}>
        {showType(type)}
      </span>
      <span className="ml-auto flex min-w-0 max-w-[55%] shrink-0 pl-2 text-faint">{children}</span>
    </div>
  );
}

const isWritten = ({ driver }: PlanInput): boolean => driver !== undefined && !isWire(driver);
const isDefault = ({ driver }: PlanInput): boolean => !isWire(driver) && driver?.default === true;

function Input({ firing, port }: { firing: Firing; port: PlanInput }): ReactNode {
  const { select, picture } = useScene();
  const { name, driver, type } = port;
  const event = firing.events.find(({ data }) => "inputs" in data);
  return (
    <div className="grid grid-cols-1 gap-1">
      <PortName port={port}>
        {isWire(driver) ? (
          <button
            type="button"
            className="truncate rounded hover:text-link hover:underline"
            onClick={() => select(driver.from, picture.iterationSeenFrom(firing, driver.from))}
          >
            from {sourceOf(driver)}
          </button>
        ) : (
          isDefault(port) && "default"
        )}
      </PortName>
      {event && Object.hasOwn(firing.inputs, name) ? (
        <EventValue key={event.seq} event={event} name={name} mono={isWritten(port)} />
      ) : (
        <Absent>{type.kind === "Generator" ? "Read an item at a time" : "No value"}</Absent>
      )}
    </div>
  );
}

/** What came from other steps. */
export function Inputs({ firing }: { firing: Firing }): ReactNode {
  const ports = firing.member.inputs.filter(
    (port) => !isWritten(port) && (port.driver || Object.hasOwn(firing.inputs, port.name)),
  );
  if (ports.length === 0) return null;
  return (
    <PanelSection title="Inputs">
      {ports.map((port) => (
        <Input key={port.name} firing={firing} port={port} />
      ))}
    </PanelSection>
  );
}

/** The inputs that are written in the program, and so the same in every run. */
export function Settings({ firing }: { firing: Firing }): ReactNode {
  const [withDefaults, setWithDefaults] = useState(false);
  const written = firing.member.inputs.filter(isWritten);
  const ports = written.filter((port) => withDefaults || !isDefault(port));
  if (written.length === 0) return null;
  return (
    <PanelSection title="Settings">
      {ports.map((port) => (
        <Input key={port.name} firing={firing} port={port} />
      ))}
      {ports.length < written.length && (
        <More onClick={() => setWithDefaults(true)}>Show {plural(written.length - ports.length, "default")}</More>
      )}
    </PanelSection>
  );
}

export function Outputs({ firing }: { firing: Firing }): ReactNode {
  const { member, status, outputs } = firing;
  if (status === "skipped") return null;
  const emitted = Map.groupBy(eventsOf(firing, "port_emitted"), ({ data }) => data.port);
  const implicit = Object.keys(outputs).filter((name) => !member.outputs.some((port) => port.name === name));
  const ports = [
    ...outputsOf(member),
    ...implicit.map((name): PlanOutput => ({ name, type: { kind: name === "_error" ? "String" : "Boolean" } })),
  ];
  const silent = ports.filter(({ name }) => !emitted.has(name)).map(({ name }) => name);
  if (ports.length === 0) return null;
  return (
    <PanelSection title="Outputs">
      {ports.map((port) => {
        const events = emitted.get(port.name);
        return (
          events && (
            <div key={port.name} className="grid grid-cols-1 gap-1">
              <PortName port={port}>{events[0]?.data.item && plural(events.length, "item")}</PortName>
              <Paged items={events} first={5}>
                {(event) => <EventValue key={event.seq} event={event} name="value" />}
              </Paged>
            </div>
          )
        );
      })}
      {silent.length > 0 && (
        <Absent>
          {firing.endedAt === undefined ? "Still to come" : "No value"}: {silent.join(", ")}
        </Absent>
      )}
    </PanelSection>
  );
}

function Absent({ children }: { children: ReactNode }): ReactNode {
  return <p className="wrap-anywhere rounded-lg border border-dashed px-2.5 py-1.5 text-faint text-xs">{children}</p>;
}
