import { NodeFailure } from "../../catalog/failure.ts";
import { connectionsOf } from "../../durable-objects/connections/cache.ts";
import { outsideRuns } from "../../durable-objects/connections/index.ts";
import { openIn } from "../../durable-objects/connections/open.ts";
import { allServices } from "../../durable-objects/connections/services.ts";
import type { Acquisition, Service } from "../../engine/service.ts";
import type { connectionEndpoints, ServiceInfo } from "../../protocol/api/connections.ts";
import { refTo } from "../../protocol/connections.ts";
import {
  changed,
  connect,
  draftOf,
  isTestable,
  noSuchConnection,
  slotAt,
  slotsOf,
  testCall,
  wayOf,
} from "../connections/connect.ts";
import { askConsent, consentOutcome, finishConsent, redirectUriOf } from "../connections/consent.ts";
import type { Handlers } from "./handlers.ts";

const WAY_TITLES: Record<Acquisition["kind"], string> = {
  static: "Key",
  oauth2: "Sign in with OAuth",
  client_credentials: "OAuth client credentials",
  mint_jwt: "Private key",
};

function describe(service: Service): ServiceInfo {
  const { name, title, help, acquisition, permissions = {} } = service;
  const ways = acquisition.map(({ kind, title, fields }) => ({ kind, title: title ?? WAY_TITLES[kind], fields }));
  return { name, title, help, ways, permissions, testable: isTestable(service) };
}

export const connectionHandlers: Handlers<typeof connectionEndpoints> = {
  async "GET /connections"({ env }) {
    const [{ connections, picks }, slots, services] = await Promise.all([
      connectionsOf(env).list(),
      slotsOf(env),
      allServices(),
    ]);
    for (const slot of slots) {
      const picked = picks.find(({ program, node }) => program === slot.program && node === slot.node)?.connection;
      slot.connection = connections.find(({ id, service }) => id === picked && service === slot.service)?.id;
    }
    return { connections, slots, services: services.map(describe), redirectUri: await redirectUriOf(env) };
  },
  async "POST /connections"({ env, body }) {
    const draft = await draftOf(env, body);
    const [service, way] = await wayOf(draft.service, draft.kind);
    return way.kind === "oauth2" ? askConsent(env, draft, service, way) : { connection: await connect(env, draft) };
  },
  async "PATCH /connections/{id}"({ env, params, body }) {
    const renamed = await connectionsOf(env).rename(params.id, body.label);
    if (!renamed) throw noSuchConnection();
    await changed(env);
    return renamed;
  },
  async "DELETE /connections/{id}"({ env, params }) {
    const forgotten = await connectionsOf(env).forget(params.id);
    if (!forgotten) throw noSuchConnection();
    await changed(env);
    return forgotten;
  },
  async "POST /connections/{id}/test"({ env, params }) {
    const info = (await connectionsOf(env).read(params.id))?.info;
    if (!info) throw noSuchConnection();
    const [service] = await wayOf(info.service, info.kind);
    try {
      await testCall(await openIn(await outsideRuns(env), env, refTo(info), service, {}));
      return { tested: isTestable(service) };
    } catch (error) {
      if (error instanceof NodeFailure) return { tested: true, problem: error.message };
      throw error;
    }
  },
  async "PUT /connection-picks"({ env, body: { connection, ...place } }) {
    const connections = connectionsOf(env);
    const slot = await slotAt(
      env,
      place,
      connection === null ? undefined : (await connections.read(connection))?.info.service,
    );
    if (!(await connections.pick(place, connection))) throw noSuchConnection();
    await changed(env);
    return { ...slot, connection: connection ?? undefined };
  },
  "GET /consents/{id}": ({ env, params }) => consentOutcome(env, params.id),
  "GET /oauth/callback": ({ env, query }) => finishConsent(env, query),
};
