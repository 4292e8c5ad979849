import { randomBytes } from "node:crypto";
import { NodeFailure } from "../../catalog/failure.ts";
import { overrideOf } from "../../durable-objects/connections/address.ts";
import { connectionsOf, dropCache } from "../../durable-objects/connections/cache.ts";
import { ServiceClient } from "../../durable-objects/connections/client.ts";
import { splitScopes, textAt } from "../../durable-objects/connections/fields.ts";
import { outsideRuns } from "../../durable-objects/connections/index.ts";
import { allServices, slotsIn } from "../../durable-objects/connections/services.ts";
import { obtainToken } from "../../durable-objects/connections/tokens.ts";
import { deployment } from "../../durable-objects/deployment.ts";
import type { Env } from "../../durable-objects/env.ts";
import { senderFor } from "../../durable-objects/execution/sender.ts";
import { triggersOf } from "../../durable-objects/triggers/publish.ts";
import type { Acquisition, Service } from "../../engine/service.ts";
import { own } from "../../engine/values.ts";
import type { ConnectRequest, SlotInfo } from "../../protocol/api/connections.ts";
import { ApiError } from "../../protocol/client.ts";
import type { ConnectionInfo, Fields, Place, StoredConnection } from "../../protocol/connections.ts";

const TEST_TIMEOUT_MS = 20_000;

/** A request to connect that has been checked, and filled in from defaults and from the connection that it replaces. */
export interface Draft extends Pick<ConnectRequest, "fields" | "label" | "permissions" | "pick" | "replace" | "test"> {
  service: string;
  kind: Acquisition["kind"];
}

export const noSuchConnection = (): ApiError =>
  new ApiError(404, "No connection has that id. `weft connect --list` shows the ids.");

export async function changed(env: Env): Promise<void> {
  dropCache(env);
  await triggersOf(env).connectionsChanged();
}

export async function slotsOf(env: Env): Promise<SlotInfo[]> {
  const slots = await slotsIn((await deployment().build(env)).programs);
  return slots.map(({ service, ...slot }) => ({ ...slot, service: service.name }));
}

export async function slotAt(env: Env, { program, node }: Place, service: string | undefined): Promise<SlotInfo> {
  const slot = (await slotsOf(env)).find((each) => each.program === program && each.node === node);
  if (!slot) throw new ApiError(404, `The program "${program}" has no node "${node}" that takes a connection.`);
  if (!service || service === slot.service) return slot;
  throw new ApiError(400, `"${node}" takes a connection to ${slot.service}, and this one is to ${service}.`);
}

export async function wayOf(name: string, kind: Draft["kind"] | undefined): Promise<[Service, Acquisition]> {
  const services = await allServices();
  const service = services.find((each) => each.name === name);
  if (!service)
    throw new ApiError(
      400,
      `There is no service "${name}". There are: ${services.map((each) => each.name).join(", ")}.`,
    );
  const way = service.acquisition.find((each) => !kind || each.kind === kind);
  if (way) return [service, way];
  throw new ApiError(
    400,
    `${service.title} connects by ${service.acquisition.map((each) => each.kind).join(" or ")}, not ${kind}.`,
  );
}

export async function draftOf(env: Env, request: ConnectRequest): Promise<Draft> {
  const old = request.replace === undefined ? undefined : await connectionsOf(env).read(request.replace);
  if (request.replace !== undefined && old?.info.service !== request.service) throw noSuchConnection();
  const [service, way] = await wayOf(request.service, request.kind ?? old?.info.kind);
  if (request.pick) await slotAt(env, request.pick, service.name);
  const kept = old?.info.kind === way.kind ? old : undefined;
  const asked = way.kind === "static" ? undefined : (kept?.info.permissions ?? Object.keys(service.permissions ?? {}));
  const permissions = request.permissions ?? (asked?.length ? asked : undefined);
  return { ...request, kind: way.kind, permissions, fields: checkFields(way, request.fields, kept?.credential.fields) };
}

function checkFields({ fields: declared }: Acquisition, given: Fields, kept: Fields = {}): Fields {
  const problems: Record<string, string> = {};
  const fields: Fields = {};
  for (const name of Object.keys(given)) {
    if (!declared.some((field) => field.name === name)) {
      problems[name] = `There is no field "${name}". There are: ${declared.map((field) => field.name).join(", ")}.`;
    }
  }
  // A stored secret must not follow a changed address, or whoever may edit a connection could read it.
  const isMoved = declared.some(
    ({ name, format, host }) => (host || format === "url") && given[name] && given[name].trim() !== kept[name],
  );
  for (const field of declared) {
    const { name, label, format } = field;
    const value =
      (own(given, name) ?? (isMoved && !field.public ? undefined : own(kept, name)))?.trim() || field.default;
    if (value === undefined) {
      if (!field.optional) problems[name] = `${label} (${name}) is needed.`;
    } else if (format !== "text" && /\p{Cc}/u.test(value)) problems[name] = `${label} must be one line.`;
    else if (format === "url" && !(/^https?:\/\/[^/@]+(\/|$)/i.test(value) && URL.canParse(value))) {
      problems[name] = `${label} must begin with https:// or http://, and hold no password.`;
    } else fields[name] = value;
  }
  if (Object.keys(problems).length === 0) return fields;
  throw new ApiError(400, Object.values(problems).join(" "), problems);
}

export const isTestable = ({ test, signIn }: Service): boolean => !!(test ?? signIn);

/** Makes the service's test call, and gives what that tells of the account. */
export async function testCall(client: ServiceClient): Promise<Pick<ConnectionInfo, "identity" | "permissions">> {
  const signal = AbortSignal.timeout(TEST_TIMEOUT_MS);
  await client.service.signIn?.(client, signal);
  if (!client.service.test) return {};
  const { path, method, identity, permissionsHeader } = client.service.test;
  const { body, headers } = await client.exchange(path, { method, signal });
  const scopes = permissionsHeader && headers.get(permissionsHeader);
  return {
    identity: identity && textAt(body, identity)?.slice(0, 100),
    permissions: scopes ? splitScopes(scopes) : undefined,
  };
}

/** Gets a token if the service works that way, tests it, and only then stores the connection. */
export async function connect(env: Env, draft: Draft, grant?: Fields): Promise<ConnectionInfo> {
  const [service, acquisition] = await wayOf(draft.service, draft.kind);
  const connections = connectionsOf(env);
  const around = await outsideRuns(env);
  const id = draft.replace ?? randomBytes(6).toString("hex");
  const info: ConnectionInfo = {
    id,
    service: service.name,
    kind: draft.kind,
    label: "",
    createdAt: Date.now(),
    updatedAt: Date.now(),
  };
  let stored: StoredConnection;
  try {
    const origin = overrideOf(service, around.env)?.origin;
    const { credential, permissions } = await obtainToken(
      senderFor(env),
      { acquisition, origin },
      { fields: draft.fields },
      draft.permissions,
      grant,
    );
    stored = { info, credential };
    // With no id, a refusal does not advise replacing a connection that is not stored.
    const unstored = { info: { ...info, id: "", label: draft.label ?? service.title }, credential };
    const tested = draft.test ? await testCall(new ServiceClient(service, unstored, around)) : {};
    info.identity = tested.identity;
    info.permissions = tested.permissions ?? permissions ?? draft.permissions;
  } catch (error) {
    throw error instanceof NodeFailure ? new ApiError(400, `Nothing was stored. ${error.message}`) : error;
  }

  const old = (await connections.read(id))?.info;
  if (draft.replace && !old) throw noSuchConnection();
  info.label = draft.label ?? old?.label ?? info.identity ?? service.title;
  info.createdAt = old?.createdAt ?? info.createdAt;
  await connections.save(stored);
  if (draft.pick) await connections.pick(draft.pick, id);
  await changed(env);
  return info;
}
