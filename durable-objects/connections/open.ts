import type { Expectation } from "../../catalog/connection.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import type { Service } from "../../engine/service.ts";
import type { AccessRef } from "../../engine/values.ts";
import { howToReconnect, type StoredConnection } from "../../protocol/connections.ts";
import type { Env } from "../env.ts";
import { overrideOf } from "./address.ts";
import { connectionsOf, dropCache, readConnection } from "./cache.ts";
import { type Refresh, ServiceClient, type Surroundings } from "./client.ts";

/** A token that runs out sooner than this is renewed before it is used. */
const EARLY_MS = 60_000;

/** Opens a connection for a run, or for whatever else surrounds it. */
export async function openIn(
  around: Surroundings,
  env: Env,
  ref: AccessRef,
  service: Service,
  { service: expected = ref.service, needs = [], evenIfRefused }: Expectation,
): Promise<ServiceClient> {
  const name = `The ${service.title} connection "${ref.label}"`;
  if (expected !== ref.service)
    throw new NodeFailure("mistake", `${name} was given, but this needs one to ${expected}.`);

  const usable = (stored: StoredConnection | undefined): StoredConnection => {
    if (stored?.info.service !== service.name) {
      throw new NodeFailure(
        "work",
        `${name} has been removed. Pick another with \`weft connect\`, and start a new run.`,
      );
    }
    if (!stored.info.problem || evenIfRefused) return stored;
    throw new NodeFailure("work", `${name} no longer works. ${stored.info.problem} (${howToReconnect(ref.$access)})`);
  };

  /** A 401 may be about one call only, so a key counts as revoked once the service's test call is refused too. */
  const readAgain = async ({ info }: StoredConnection): Promise<StoredConnection | undefined> => {
    const now = await connectionsOf(env).read(info.id);
    if (now?.info.updatedAt !== info.updatedAt || now.info.problem) return now;
    const refusal = await new ServiceClient(service, now, around).refusalOfKey();
    return refusal ? connectionsOf(env).markRevoked(now.info, refusal) : now;
  };

  const refresh: Refresh = async (current, refused) => {
    const { info, credential } = current;
    const acquisition = service.acquisition.find(({ kind }) => kind === info.kind);
    const canRenew = acquisition && info.kind !== "static" && (info.kind !== "oauth2" || credential.refreshToken);
    const left = (credential.expiresAt ?? Number.POSITIVE_INFINITY) - Date.now();
    if (!refused && !(canRenew && left < EARLY_MS)) return current;

    const origin = overrideOf(service, around.env)?.origin;
    const renewed = await (canRenew
      ? connectionsOf(env).renew(info.id, { acquisition, origin, stale: credential.fields.token })
      : readAgain(current));
    dropCache(env);
    if (!renewed || !("passing" in renewed)) return usable(renewed);
    if (!refused && left > 0) return current;
    throw new NodeFailure("passing", `${name} could not be renewed. ${renewed.passing}`);
  };

  const stored = usable(await readConnection(env, ref.$access, needs));
  const { permissions } = stored.info;
  const lacking = permissions ? needs.filter((need) => !permissions.includes(need)) : [];
  if (lacking.length > 0) {
    const command = `weft connect --replace ${ref.$access} --permissions ${[...(permissions ?? []), ...lacking].join(",")}`;
    throw new NodeFailure("work", `${name} lacks the permission ${lacking.join(", ")}. Add it with \`${command}\`.`);
  }
  return new ServiceClient(service, await refresh(stored, false), around, refresh);
}
