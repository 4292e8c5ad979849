import { authOfConnection } from "../../catalog/api/auth-schemes.ts";
import type { Env } from "../../durable-objects/env.ts";
import { logWarning } from "../../durable-objects/log.ts";
import { knownDoors } from "../../durable-objects/triggers/doors.ts";
import { triggersOf } from "../../durable-objects/triggers/publish.ts";
import { announceRelease } from "../../durable-objects/triggers/release.ts";
import { isWire } from "../../engine/plan.ts";
import type { AccessRef, Values } from "../../engine/values.ts";
import { hasWiredAuth } from "../../protocol/routes.ts";
import type { RouteDoor } from "../../protocol/triggers.ts";
import type { RouteContext } from "./call.ts";
import { Refusal } from "./responses.ts";
import type { ServedRoute } from "./table.ts";

/** An isolate asks again behind a request after the first, and ahead of one after the second. */
const FRESH_MS = 3000;
const TRUSTED_MS = 30_000;
/** A door that is shut is asked about sooner, so that turning it on shows at once. */
const SHUT_MS = 500;
const PATIENCE_MS = 2000;

const OPEN: RouteDoor = {};
let askedAt = 0;

export const triggerOff = (): Refusal =>
  new Refusal(503, "This route is off. Try again later.", { "retry-after": "5" });

/** Never rejects. While the object cannot be reached, as during a deploy, what was last heard stands. */
async function ask(env: Env, awaited?: string): Promise<void> {
  const at = Date.now();
  askedAt = at;
  try {
    if (awaited) await announceRelease(env);
    const doors = await triggersOf(env).routeDoors(awaited);
    if (knownDoors.at <= at) Object.assign(knownDoors, { doors, at });
  } catch (error) {
    logWarning("triggers_unread", error);
  }
}

/** A snapshot from an earlier version will do, unless this one has gained a wire. */
const isSetUp = ({ needsSetup, trigger }: ServedRoute, { inputs }: RouteDoor): boolean =>
  !needsSetup || (!!inputs && trigger.inputs.every(({ name, driver }) => !isWire(driver) || name in inputs));

/** How a route stands. For one that is on, this is a look into memory on all but an idle isolate's first request. */
export function doorOf(c: RouteContext, route: ServedRoute): RouteDoor | Promise<RouteDoor> {
  const now = Date.now();
  const door = knownDoors.doors[route.triggerKey] ?? OPEN;
  const isReady = isSetUp(route, door);
  const age = now - knownDoors.at;
  if (!isReady || age > (door.shut ? SHUT_MS : TRUSTED_MS)) return freshDoor(c, route, isReady);
  if (age > FRESH_MS && now - askedAt > FRESH_MS) c.executionCtx.waitUntil(ask(c.env));
  return door;
}

async function freshDoor(c: RouteContext, route: ServedRoute, isReady: boolean): Promise<RouteDoor> {
  const asking = ask(c.env, isReady ? undefined : route.triggerKey);
  c.executionCtx.waitUntil(asking);
  await (isReady ? Promise.race([asking, scheduler.wait(PATIENCE_MS)]) : asking);
  const door = knownDoors.doors[route.triggerKey] ?? OPEN;
  return isSetUp(route, door) || door.shut === "gone" ? door : { shut: "off" };
}

/** A route with the auth that its setup run found. One whose auth is not what it should be serves no one. */
export function withSetup(route: ServedRoute, inputs: Values): ServedRoute {
  if (!hasWiredAuth(route.trigger)) return { ...route, keys: inputs.keys as AccessRef | undefined };
  const auth = authOfConnection(inputs.auth);
  if (!auth) throw triggerOff();
  return { ...route, auth, keys: inputs.auth as AccessRef };
}
