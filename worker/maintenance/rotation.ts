import { migrated } from "../../db/migrate.ts";
import { dropCache } from "../../durable-objects/connections/cache.ts";
import type { Env } from "../../durable-objects/env.ts";
import { maintenanceOf } from "../../durable-objects/maintenance/classes.ts";
import { hasEnded } from "../../engine/trace.ts";
import type { ApiResponse } from "../../protocol/client.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { keyIdsOf } from "./backup.ts";
import { fromCursor, nextObjects, toCursor, type Walk } from "./walk.ts";

/** The longest life of a file link. Senders stop repeating a webhook sooner. */
const GRACE_MS = 7 * DAY_MS;
const STEPS = 8;

/** When these two secrets were first seen together. */
async function rotatedAt(env: Env): Promise<number> {
  const key = `settings/rotation.1/${keyIdsOf(env).join(".")}`;
  return ((await env.FILES.head(key)) ?? (await env.FILES.put(key, "")))?.uploaded.getTime() ?? Date.now();
}

async function isOpen(env: Env, run: string): Promise<boolean> {
  const view = await env.EXECUTION.getByName(run).view();
  return !!view && !hasEnded(view.status);
}

export async function resealSome(env: Env, cursor: string | undefined): Promise<ApiResponse<"POST /reseal">> {
  const d1 = await migrated(env.DB);
  const found = { resealed: 0, unreadable: [] as string[], callbacks: [] as string[] };
  let walk: Walk | undefined = fromCursor(cursor, { at: 0 });
  for (let step = 0; walk && step < STEPS; step++) {
    const next = await nextObjects(d1, walk);
    const resealing = next?.objects.map(async ({ class: className, name }) => {
      const { resealed, unreadable, oldCallback } = await maintenanceOf(env, className, name).resealSecrets();
      found.resealed += resealed;
      if (unreadable) found.unreadable.push(`${className} ${name}`);
      if (oldCallback && (await isOpen(env, name))) found.callbacks.push(name);
    });
    await Promise.all(resealing ?? []);
    walk = next?.walk;
  }
  dropCache(env);
  const graceEndsAt = (await rotatedAt(env)) + GRACE_MS;
  return { ...found, hasPrevious: !!env.WEFT_SECRET_PREVIOUS, graceEndsAt, next: walk && toCursor(walk) };
}
