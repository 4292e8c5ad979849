import { authOfConnection } from "../../catalog/api/auth-schemes.ts";
import type { TimerSource } from "../../catalog/trigger.ts";
import { PAUSED } from "../../protocol/backup.ts";
import { hasWiredAuth, isCalled, writtenInputs } from "../../protocol/routes.ts";
import { NEEDS_DEV, pushPath, type RouteDoors, type TriggerStatus } from "../../protocol/triggers.ts";
import { variable } from "../variables.ts";
import { dueAt } from "./feeds.ts";
import type { Trigger } from "./records.ts";
import { isFeed, type Registry } from "./registry.ts";

const PREVIEWED_FIRINGS = 5;

type Standing = Pick<TriggerStatus, "state" | "reason" | "faulty">;

export function standing(registry: Registry, trigger: Trigger): Standing {
  const { id, program, node, choice, live, setup, pause } = trigger;
  const flags = `--program ${program} --trigger ${node}`;
  const off = (reason: string): Standing => ({ state: "off", reason });
  const fault = (reason: string): Standing => ({ ...off(reason), faulty: true });
  const { source, error, channel = "" } = registry.resolve(live);
  const wanted = registry.deployed.get(id);
  const failure = setup?.error && `${setup.error} After a fix, run: weft activate ${flags}`;

  if (!wanted) return off(`It is no longer in the program. To run its held events: weft activate ${flags}`);
  if (choice?.on === false) return off(failure ?? `${choice.by} turned it off. To turn it on: weft activate ${flags}`);
  if (registry.pause) return off(PAUSED);
  if (wanted.lacks) return fault(wanted.lacks);
  if (error) return fault(error);
  if (live?.setupRun && isCalled(live) && hasWiredAuth(wanted.node) && !authOfConnection(live.inputs.auth)) {
    return fault("A wire into its auth must come from ApiKeyAuth, HmacAuth or JwtAuth.");
  }
  if (failure && !live) return setup?.failures ? fault(failure) : off(failure);
  if (registry.startsOff(trigger)) return off(`WEFT_SCHEDULES is off here. To turn it on: weft activate ${flags}`);
  if (registry.isTransient && (isFeed(source) || (!live && !setup))) return off(NEEDS_DEV);
  if (!live) return { state: "turning_on", reason: "Its setup run has not ended." };

  const feed = isFeed(source) ? registry.feeds.get(channel) : undefined;
  if (feed?.problem && !feed.problem.passing) return fault(`${feed.problem.message} It keeps trying.`);
  const trouble = feed?.problem?.message ?? (pause?.error && `A run could not be started: ${pause.error}`);
  const reason = failure ?? (trouble && `${trouble} It keeps trying.`);
  if (isFeed(source) && !feed?.started) return { state: "turning_on", reason };
  if (live.signature === wanted.signature) return { state: "on", reason };
  return { state: "behind", reason: reason ?? "Its new setup run has not ended." };
}

function firings(source: TimerSource, now: number, since: number): number[] {
  const times: number[] = [];
  for (
    let at = source.next(now, since);
    at !== undefined && times.length < PREVIEWED_FIRINGS;
    at = source.next(at, since)
  ) {
    times.push(at);
  }
  return times;
}

export function statusOf(registry: Registry, trigger: Trigger): TriggerStatus {
  const { id, program, node, type, choice, live, setup, lastRun, skipped } = trigger;
  const { source, channel = "" } = registry.resolve(live);
  const status: TriggerStatus = {
    program,
    node,
    type,
    source: source?.kind,
    ...standing(registry, trigger),
    door: choice?.on === false ? choice.door : undefined,
    startsOff: registry.startsOff(trigger) || undefined,
    version: live?.version,
    held: trigger.tail - trigger.head,
    refused: choice?.on === false ? choice.refused : undefined,
    setupRun: setup?.run ?? live?.setupRun,
    lastRun,
    skipped,
    firesWith: registry.definition(type)?.firesWith,
  };
  const feed = registry.feeds.get(channel);
  const now = registry.host.now();
  const deployed = registry.deployed.get(id)?.node;
  if (deployed && isCalled(deployed)) {
    const { path, method, secretEnv } = writtenInputs(deployed) as {
      path: string;
      method?: string;
      secretEnv?: string;
    };
    if (secretEnv && !variable(registry.host.env, secretEnv)?.trim()) {
      status.reason ??= `It refuses all calls, as ${secretEnv} is not set. Add it to .env, or run \`wrangler secret put ${secretEnv}\`.`;
    }
    // Calls go straight to their runs, so this object knows only of those that it held.
    return {
      ...status,
      lastRun: undefined,
      source: "route",
      path: `/${path.replace(/^\//, "")}`,
      method: method?.toUpperCase(),
    };
  }
  switch (source?.kind) {
    case "timer":
      return { ...status, next: firings(source, now, feed?.since ?? now), timezone: source.timezone };
    case "poll":
      return feed?.triedAt ? { ...status, next: [dueAt(registry, feed, source) as number] } : status;
    case "push":
      return { ...status, path: pushPath(channel), method: "POST" };
    case "form":
      return { ...status, form: source.form };
    default:
      return status;
  }
}

export function routeDoors(registry: Registry): RouteDoors {
  const doors: RouteDoors = {};
  for (const trigger of registry.triggers.values()) {
    const { id, choice, live, setup } = trigger;
    if (!isCalled(trigger)) continue;
    const inputs = live?.setupRun ? live.inputs : undefined;
    if (choice?.on === false && choice.door === "refuse") doors[id] = { shut: choice.dropped ? "gone" : "off" };
    else if (registry.pause && (registry.pause.empty || !live)) doors[id] = { shut: "off" };
    else if (!live) doors[id] = setup?.error || registry.deployed.get(id)?.lacks ? { shut: "off" } : {};
    else if (!registry.flows(trigger)) doors[id] = { shut: "holding", inputs };
    else if (inputs) doors[id] = { inputs };
  }
  return doors;
}
