import { setTimeout as sleep } from "node:timers/promises";
import type { SlotInfo } from "../../protocol/api/connections.ts";
import { ApiError, type ApiResponse } from "../../protocol/client.ts";
import { type ConnectionInfo, connectCommand, type Place } from "../../protocol/connections.ts";
import { answer } from "../command.ts";
import type { ConnectOptions } from "../commands/connect.ts";
import { CommandError } from "../errors.ts";
import type { Session } from "../session.ts";
import { mark, table } from "../terminal/format.ts";
import { isInteractive, note, oneLine, paint } from "../terminal/output.ts";
import { choose, confirmDeleting } from "../terminal/prompt.ts";
import { askFields, givenFields } from "./fields.ts";

type Overview = ApiResponse<"GET /connections">;

const CONSENT_POLL_MS = 300;

const placeOf = ({ program, node }: Place): Place => ({ program, node });
const nameOf = ({ label, id }: ConnectionInfo): string => `"${oneLine(label)}" (${id})`;

export async function runConnect(session: Session, node: string | undefined, options: ConnectOptions): Promise<void> {
  const { api } = session;
  const overview = await api("GET /connections");
  const stored = (given: string): ConnectionInfo => findConnection(overview, given);

  if (options.forget !== undefined) {
    const connection = stored(options.forget);
    if (!options.yes) await confirmDeleting(`the connection ${nameOf(connection)}`);
    await api("DELETE /connections/{id}", { params: connection });
    return answer(options, { connection }, () => `Forgot ${nameOf(connection)}. Revoke its key at the service too.`);
  }
  if (options.check !== undefined) {
    const connection = stored(options.check);
    const { tested, problem } = await api("POST /connections/{id}/test", { params: connection });
    if (problem) throw new CommandError(oneLine(problem, 1000));
    const verdict = tested ? "works" : "is stored, but its service has no free call to test it with";
    return answer(options, { connection, tested }, () => `${nameOf(connection)} ${verdict}.`);
  }
  const { grant, disconnect, replace, service, set, setEnv } = options;
  if (options.list || !(node ?? grant ?? disconnect ?? replace ?? service ?? set ?? setEnv)) {
    return answer(options, overview, () => showOverview(overview));
  }

  const slot = node === undefined && (replace ?? service) ? undefined : findSlot(overview, node, options.program);
  if (slot && disconnect) {
    const picked = await api("PUT /connection-picks", { body: { ...placeOf(slot), connection: null } });
    return answer(
      options,
      { slot: picked },
      () => `${slot.node} now has no connection. The one it had is still stored.`,
    );
  }
  let connection = grant === undefined ? slot && (await offerStored(overview, slot, options)) : stored(grant);
  if (slot && connection) await api("PUT /connection-picks", { body: { ...placeOf(slot), connection: connection.id } });
  if (grant !== undefined && !slot) throw new CommandError("Name the node to pick it for.");
  connection ??= await store(session, overview, slot, options);
  const done = slot ? `${slot.node} now uses ${nameOf(connection)}` : `Stored ${nameOf(connection)}`;
  answer(
    options,
    { connection, slot: slot && { ...slot, connection: connection.id } },
    () => `${mark("completed")} ${done}.`,
  );
}

/** By its id, the start of that, or its label. */
function findConnection({ connections }: Overview, given: string): ConnectionInfo {
  const [found, other] = connections.filter(({ id, label }) => given && (id.startsWith(given) || label === given));
  if (found && !other) return found;
  // What was given may be a key, so it is not repeated.
  throw new CommandError(
    `${found ? "Several connections go" : "No connection goes"} by that. \`weft connect --list\` shows the ids.`,
  );
}

function findSlot({ slots }: Overview, node: string | undefined, program: string | undefined): SlotInfo {
  const candidates = slots.filter((slot) => program === undefined || slot.program === program);
  const [found, other] = candidates.filter((slot) => node === undefined || slot.node === node);
  if (found && !other) return found;
  if (found && node) throw new CommandError(`Several programs have a node "${node}". Choose with --program.`);
  const others = candidates.map((slot) => `\n  ${connectCommand(slot)}`).join("");
  const fault = node ? `No node "${node}" takes a connection.` : "Name the node.";
  throw new CommandError(
    `${fault} ${others ? `These do:${others}` : "Add an access node or a model provider, and check that the program compiles."}`,
  );
}

async function offerStored(
  { connections }: Overview,
  slot: SlotInfo,
  options: ConnectOptions,
): Promise<ConnectionInfo | undefined> {
  const fitting = connections.filter(({ service }) => service === slot.service);
  const wantsNew = options.set ?? options.setEnv ?? options.replace ?? options.kind ?? options.label;
  if (wantsNew || fitting.length === 0 || !isInteractive()) return undefined;
  return fitting[await choose(`Which connection should ${slot.node} use?`, [...fitting.map(nameOf), "A new one"])];
}

async function store(
  { api, lasting }: Session,
  overview: Overview,
  slot: SlotInfo | undefined,
  options: ConnectOptions,
): Promise<ConnectionInfo> {
  const old = options.replace === undefined ? undefined : findConnection(overview, options.replace);
  const name = old?.service ?? options.service ?? slot?.service;
  const service = overview.services.find((each) => each.name === name);
  if (!service)
    throw new CommandError(
      `There is no service "${name}". There are: ${overview.services.map((each) => each.name).join(", ")}.`,
    );

  const { ways, title, help } = service;
  const kind = options.kind ?? old?.kind;
  const mayAsk = isInteractive() && !options.set && !options.setEnv;
  const index =
    !kind && mayAsk && ways.length > 1
      ? await choose(
          `How should ${title} be connected?`,
          ways.map((way) => way.title),
        )
      : 0;
  const way = kind ? ways.find((each) => each.kind === kind) : ways[index];
  if (!way) throw new CommandError(`${title} connects by --kind ${ways.map((each) => each.kind).join(" or ")}.`);
  if (isInteractive() && help) note(paint("dim", help));
  if (way.kind === "oauth2") {
    note(`The OAuth app must allow this redirect address: ${overview.redirectUri}`);
    if (!lasting) note("Its port is new each time. For a steady one, keep `weft dev` running.");
  }

  const fields = await askFields(way.fields, givenFields(way.fields, options), old?.kind === way.kind);
  const { label, permissions, test } = options;
  const body = {
    service: service.name,
    kind: way.kind,
    fields,
    label,
    permissions,
    test,
    replace: old?.id,
    pick: slot && placeOf(slot),
  };
  let { connection, consent, refusal } = await api("POST /connections", { body }).catch(withWayOut);
  if (consent) note(`Open this address and agree:\n\n  ${consent.url}\n\nWaiting…`);
  while (consent && !connection && !refusal) {
    await sleep(CONSENT_POLL_MS);
    ({ connection, refusal } = await api("GET /consents/{id}", { params: consent }));
  }
  if (!connection) throw new CommandError(oneLine(refusal ?? "", 1000));
  if (way.kind === "static" && !service.testable) note("This was not tested, so a mistake will show at its first use.");
  return connection;
}

/** A test can fail for a reason that passes, such as a server that is not up yet. */
function withWayOut(error: Error): never {
  const wasTested = error instanceof ApiError && error.message.startsWith("Nothing was stored.");
  throw wasTested ? new CommandError(`${error.message}\nTo store it untested, add --no-test.`) : error;
}

function showOverview({ connections, slots }: Overview): string {
  const stored = connections.map(({ id, service, label, problem }) => [
    id,
    service,
    oneLine(label),
    problem ? paint("red", `${oneLine(problem, 80)} Run: weft connect --replace ${id}`) : "",
  ]);
  const nodes = slots.map((slot) => {
    const picked = connections.find(({ id }) => id === slot.connection);
    const none = slot.without ? paint("dim", slot.without) : paint("yellow", `None. Run: ${connectCommand(slot)}`);
    return [slot.program, slot.node, slot.service, picked ? nameOf(picked) : none];
  });
  return [
    stored.length > 0 ? table(stored, ["CONNECTION", "SERVICE", "LABEL", ""]) : "No connections are stored.",
    nodes.length > 0 ? table(nodes, ["PROGRAM", "NODE", "SERVICE", "USES"]) : "No node takes a connection.",
  ].join("\n\n");
}
