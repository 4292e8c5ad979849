import { isWire, type PlanNode } from "../engine/plan.ts";
import type { SecretRef, Value, Values } from "../engine/values.ts";
import type { Program } from "./build.ts";

/** First path segments that belong to the API and the web app. */
export const RESERVED_SEGMENTS: readonly string[] = ["_weft", "app"];

/** The inputs of a Route that the Worker acts on, defaults included. */
export type RouteSettings = {
  path: string;
  method?: string;
  dataType: "json" | "text" | "bytes";
  auth?: string | Values;
  secretEnv?: string;
  dedupeHeader?: string;
  outlivesCaller: boolean;
  maxSessionSecs?: number;
  maxInboundMb: number;
  callsPerMinutePerCaller?: number;
  callsPerMinute?: number;
  callsAtOnce?: number;
  recorded: boolean;
  keepRunsFor?: string;
};

export interface Segment {
  /** The literal text, or the capture's name. */
  text: string;
  capture: boolean;
}

export interface RouteEntry {
  program: string;
  node: string;
  /** In capitals. Undefined serves every method. */
  method: string | undefined;
  /** As written, without slashes at its ends. */
  path: string;
  segments: Segment[];
  trigger: PlanNode;
  settings: RouteSettings;
}

/** A request as data: the event that fires a Route. */
export type RouteEvent = {
  method: string;
  path: string;
  params: Record<string, string>;
  query: Record<string, string>;
  headers: Record<string, string>;
  caller: Values | null;
  credentials: Record<string, SecretRef>;
  /** Parsed JSON, a form's fields, or text. Absent when a `json` route got none. */
  body?: Value;
};

export interface ExactLimits {
  perMinute: number;
  atOnce: number;
}

/** An admitted call counts as in flight until its `slot` is disposed, or the request that holds it ends. */
export type Admission = { slot: Disposable } | { retryAfterSecs: number };

/** The Gate object, one for each route that sets an exact limit. A limit of 0 is none. */
export interface GateApi {
  enter(limits: ExactLimits): Promise<Admission>;
}

export interface RouteConflict {
  code: string;
  severity: "error";
  message: string;
  hint: string;
  program: string;
  file: string;
  line: number;
  column: number;
}

export function parsePath(path: string): Segment[] {
  const trimmed = path.replace(/^\/|\/$/g, "");
  return trimmed.split("/").map((part) => {
    const name = /^\{(.*)\}$/.exec(part)?.[1];
    return { text: name ?? part, capture: name !== undefined };
  });
}

/** The same for any two paths that match the same requests. */
export function pathShape(segments: readonly Segment[]): string {
  return segments.map(({ text, capture }) => (capture ? "{}" : text)).join("/");
}

function routeEntry(program: string, trigger: PlanNode, inputs: Values): RouteEntry {
  const settings = inputs as RouteSettings;
  const segments = parsePath(settings.path);
  const path = segments.map(({ text, capture }) => (capture ? `{${text}}` : text)).join("/");
  const method = trigger.type === "Socket" ? "GET" : settings.method?.toUpperCase();
  return { program, node: trigger.id, method, path, segments, trigger, settings };
}

export function writtenInputs({ inputs }: PlanNode): Values {
  return Object.fromEntries(
    inputs.flatMap(({ name, driver }) => (driver && !isWire(driver) ? [[name, driver.value]] : [])),
  );
}

/** Whether it is a trigger that callers reach by its path. */
export function isCalled({ type }: { type: string }): boolean {
  return type === "Route" || type === "Socket";
}

export function routesOf({ name, plan }: Pick<Program, "name" | "plan">): RouteEntry[] {
  return plan.members.flatMap((member) =>
    member.kind === "node" && isCalled(member) ? [routeEntry(name, member, writtenInputs(member))] : [],
  );
}

/** Every route that answers the same requests as an earlier one, in any program. */
export function routeConflicts(programs: readonly Pick<Program, "name" | "plan" | "entry">[]): RouteConflict[] {
  const byShape = new Map<string, RouteEntry[]>();
  const conflicts: RouteConflict[] = [];
  for (const program of programs) {
    for (const route of routesOf(program)) {
      const shape = pathShape(route.segments);
      const earlier = byShape.get(shape) ?? [];
      const rival = earlier.find(({ method }) => !method || !route.method || method === route.method);
      byShape.set(shape, [...earlier, route]);
      if (!rival) continue;
      conflicts.push({
        code: "rule-structural",
        severity: "error",
        message: `"${route.node}" and "${rival.node}" of program "${rival.program}" both answer ${route.method ?? rival.method ?? "requests to"} /${route.path}.`,
        hint: "Give them different paths or methods. All programs of a project share one set of routes.",
        program: program.name,
        ...(route.trigger.at ?? { file: program.entry, line: 1, column: 1 }),
      });
    }
  }
  return conflicts;
}

/** Whether its `auth` comes from an access node, and so from its setup run. */
export function hasWiredAuth({ inputs }: PlanNode): boolean {
  return inputs.some(({ name, driver }) => name === "auth" && isWire(driver));
}
