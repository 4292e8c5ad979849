import type { Start } from "../engine/facts.ts";
import { isWire, type Member, type Plan, type PlanNode } from "../engine/plan.ts";
import type { Form } from "../engine/signals.ts";
import type { Type } from "../engine/types.ts";
import type { Value, Values } from "../engine/values.ts";

export type TriggerState = "off" | "turning_on" | "on" | "behind";
export type SourceKind = "topic" | "timer" | "poll" | "push" | "sse" | "websocket" | "form" | "route";

/** What an arrival meets at a trigger that was turned off: it is held, held with its tasks hidden too, or dropped. */
export type Door = "take" | "hide" | "refuse";

/** An event inside the project, for the triggers that listen on its topic. */
export interface Published {
  topic: string;
  /** Each trigger starts one run for an id, however often it is published. */
  id: string;
  event: Value;
  /** Triggers may filter by it, and it becomes the `meta` of their runs. */
  meta?: Values;
}

/** One trigger, all of a program's, or all of the project's. */
export interface Selection {
  program?: string;
  node?: string;
}

export const isSelected = ({ program, node }: Selection, it: Required<Selection>): boolean =>
  (program ?? it.program) === it.program && (node ?? it.node) === it.node;

export interface TriggerStatus {
  program: string;
  node: string;
  type: string;
  /** Unknown until it has been set up. */
  source?: SourceKind;
  state: TriggerState;
  /** Why it is not simply on, or what last went wrong, with the fix. */
  reason?: string;
  /** It is off because something is wrong, and not by anyone's choice. */
  faulty?: true;
  /** Set when a person turned it off. */
  door?: Door;
  /** It waits for a person to turn it on, as `WEFT_SCHEDULES` is off. */
  startsOff?: boolean;
  /** The version that its events run on. */
  version?: string;
  /** Events that are stored and have no run yet. */
  held: number;
  /** Events that were dropped since it was turned off. */
  refused?: number;
  setupRun?: string;
  lastRun?: { id: string; at: number };
  /** Firings that a schedule left out because the run before had not ended. */
  skipped?: number;
  /** Its next firings, or its next poll. */
  next?: number[];
  timezone?: string;
  /** Where callers or a provider reach it, from the leading slash. */
  path?: string;
  method?: string;
  form?: Form;
  /** The shape of its events. */
  firesWith?: Type;
}

/** What the Worker must know of a route. One that is not listed is open, unless it needs a setup run. */
export interface RouteDoor {
  /** `holding` stores the events of a route that answers no one. */
  shut?: "holding" | "off" | "gone";
  /** The values that its setup run found. */
  inputs?: Values;
}

/** By `triggerKey`. */
export type RouteDoors = Record<string, RouteDoor>;

/** An event that has its run's id, and no run yet. */
export interface Pending {
  run: string;
  event: Value;
  /** Whatever else the run starts with. */
  more?: Partial<Pick<Start, "meta" | "keepForMs" | "unrecorded">>;
  secrets?: Values;
}

/** How to know that a push is its provider's: a kind of route auth, a scheme, or `{keyIn: <header>}`. */
export interface PushCheck {
  auth: string | Values;
  key: string;
}

export const triggerKey = (program: string, node: string): string => `${program}/${node}`;

/** Why a schedule or a poll is off in a runtime that lasts for one command. */
export const NEEDS_DEV = "It is on only while `weft dev` runs.";

/** A firing on the clock of its own zone, as in `Mon 2027-01-04 08:30:00`. */
export function showFiringTime(at: number, timeZone = "UTC"): string {
  const day = new Date(at).toLocaleDateString("en", { timeZone, weekday: "short" });
  // Swedish writes dates as ISO 8601 does.
  return `${day} ${new Date(at).toLocaleString("sv", { timeZone })}`;
}

export const pushPath = (address: string): string => `/_weft/pushes/${address}`;

export function triggersIn({ members }: Plan): PlanNode[] {
  return members.filter((member): member is PlanNode => member.kind === "node" && member.role === "trigger");
}

/** Whether anything has to run before a trigger's inputs, and whether its gates are open, are known. */
export function needsSetup({ members }: Plan, trigger: PlanNode): boolean {
  const isGated = (member: Member | undefined): boolean =>
    !!member && (!!member.gate || (!!member.parent && isGated(members.find(({ id }) => id === member.parent))));
  return isGated(trigger) || trigger.inputs.some(({ driver }) => isWire(driver));
}

/** The project's one Triggers object. */
export interface TriggersApi {
  /** Brings the triggers in line with the deployed programs. Slow setups carry on afterwards. */
  sync(): Promise<void>;
  /** Starts the object again, once, if it holds other programs than the Worker that calls. */
  expect(release: string): Promise<void>;
  /** Resolves once the events are stored for every trigger that wants them. */
  publish(events: Published[]): Promise<void>;
  status(selection: Selection): Promise<TriggerStatus[]>;
  /** Waits a little for the setup of the trigger with the key `awaited`. */
  routeDoors(awaited?: string): Promise<RouteDoors>;

  /** Runs the setup and keeps its snapshot. A trigger that is off stays off. */
  bake(selection: Selection): Promise<Baked[]>;
  activate(selection: Selection, held: "run" | "drop"): Promise<void>;
  deactivate(selection: Selection, door: Door, held: "keep" | "drop", by: string): Promise<void>;
  /** Sets triggers up again though nothing in the source has changed. */
  resync(selection: Selection): Promise<void>;
  /** Looks again at which connections are picked and working, and which infrastructure answers. */
  connectionsChanged(): Promise<void>;

  /** Stores one event for one trigger. False if the trigger takes none. */
  take(key: string, pending: Pending): Promise<boolean>;
  /** Starts a run now, whether the trigger is on or off. Gives what stops that, if anything does. */
  test(key: string, pending: Pending): Promise<string | undefined>;
  /** Keeps a node's push address or line open, and waits a little to see whether it works. */
  listen(listener: Listener): Promise<{ url?: string; problem?: string }>;
  pushAddresses(): Promise<string[]>;
  /** Undefined if nothing listens at the address. */
  pushCheck(address: string): Promise<PushCheck | undefined>;
  /** Stores a push that has passed its check. */
  push(address: string, body: Value, headers: [string, string][]): Promise<void>;
}

/** A node that is no trigger, but whose waits are ended by a source's arrivals. */
export interface Listener {
  program: string;
  version: string;
  node: string;
  type: string;
  package?: string;
  inputs: Values;
}

export interface Baked {
  program: string;
  node: string;
  setupRun?: string;
  inputs?: Values;
  error?: string;
}
