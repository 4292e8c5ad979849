// Connections outside a run: for triggers, routes, infrastructure and the API.

import type { Connection, Expectation } from "../../catalog/connection.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import type { AccessRef } from "../../engine/values.ts";
import type { Program } from "../../protocol/build.ts";
import { connectCommand, type Fields, type Place, refTo } from "../../protocol/connections.ts";
import { deployment } from "../deployment.ts";
import type { Env } from "../env.ts";
import { senderFor } from "../execution/sender.ts";
import { variable } from "../variables.ts";
import { connectionsOf, dropCache } from "./cache.ts";
import type { Surroundings } from "./client.ts";
import { openIn } from "./open.ts";
import { serviceNamed, slotsIn } from "./services.ts";

export { pickedFor } from "./cache.ts";

/** Nothing is metered, as there is no run to bear the cost. */
export async function outsideRuns(env: Env): Promise<Surroundings> {
  return {
    allowHosts: (await deployment().build(env)).allowHosts,
    fetch: (url, { trusted: _, ...init } = {}) =>
      senderFor(env)(url, init).catch((error: Error) => {
        if (error instanceof NodeFailure) throw error;
        throw new NodeFailure("passing", `${new URL(url).host} did not answer (${error.message}).`);
      }),
    env: (name) => variable(env, name),
    conceal() {},
    meter() {},
    mayRepeat: () => true,
    signal: new AbortController().signal,
  };
}

export async function openConnection(env: Env, ref: AccessRef, expectation: Expectation = {}): Promise<Connection> {
  return openIn(await outsideRuns(env), env, ref, await serviceNamed(ref.service), expectation);
}

export type MissingConnection = Place & { service: string; problem: string; fix: string };

/** The nodes that cannot run for want of a working connection, each with the command that mends it. */
export async function missingConnections(env: Env, programs: readonly Program[]): Promise<MissingConnection[]> {
  const slots = await slotsIn(programs);
  if (slots.length === 0) return [];
  const { connections, picks } = await connectionsOf(env).list();
  return slots.flatMap(({ program, node, service, without }) => {
    const id = picks.find((pick) => pick.program === program && pick.node === node)?.connection;
    const picked = connections.find((each) => each.id === id && each.service === service.name);
    const place = { program, node, service: service.name };
    if (picked?.problem) return { ...place, problem: picked.problem, fix: `weft connect --replace ${id}` };
    if (picked || without) return [];
    return { ...place, problem: `No ${service.title} connection is picked.`, fix: connectCommand(place) };
  });
}

/** Stores a connection to something that the deployment itself runs. The same `id` replaces it. */
export async function publishConnection(
  env: Env,
  id: string,
  service: string,
  fields: Fields,
  label: string,
): Promise<AccessRef> {
  const now = Date.now();
  const info = { id, service, kind: "static", label, createdAt: now, updatedAt: now } as const;
  await connectionsOf(env).save({ info, credential: { fields } });
  dropCache(env);
  return refTo(info);
}
