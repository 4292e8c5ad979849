// What a release would lack on its deployment.
import type { ConnectionSlot } from "../../engine/service.ts";
import type { ApiResponse } from "../../protocol/client.ts";
import { connectCommand, type Pick, type Place } from "../../protocol/connections.ts";
import { routesOf } from "../../protocol/routes.ts";
import { CommandError } from "../errors.ts";
import type { Compilation } from "../project/compile.ts";
import { variablesRead } from "../project/variables.ts";

export interface Need {
  problem: string;
  fix: string;
}

export type Slot = Place & ConnectionSlot;
export type Stored = Omit<ApiResponse<"GET /connections">, "services" | "redirectUri">;

const nameOf = ({ program, node }: Place): string => (program === "main" ? node : `${program}/${node}`);
const at =
  (place: Place) =>
  (other: Place): boolean =>
    nameOf(place) === nameOf(other);

export function slotsOf({ build, nodes }: Compilation): Slot[] {
  const declared = new Map(nodes.map(({ name, connection }) => [name, connection]));
  return build.programs.flatMap(({ name: program, plan }) =>
    plan.members.flatMap((member) => {
      const slot = member.kind === "node" && declared.get(member.type);
      return slot ? { ...slot, program, node: member.id } : [];
    }),
  );
}

/** Reads each `--grant node=connection`. */
export function readGrants(grants: string[], slots: Slot[], { connections }: Stored): Pick[] {
  return grants.map((grant) => {
    const [name, id] = grant.split("=");
    const slot = slots.find((each) => nameOf(each) === name);
    if (!slot) throw new CommandError(`--grant ${grant}: name one of ${slots.map(nameOf).join(", ") || "no nodes"}.`);
    if (connections.some((each) => each.id === id && each.service === slot.service.name))
      return { program: slot.program, node: slot.node, connection: id as string };
    throw new CommandError(`--grant ${grant}: the deployment has no ${slot.service.title} connection with that id.`);
  });
}

function pickedFor(slot: Slot, stored: Stored, grants: Pick[]): Stored["connections"][number] | undefined {
  const id = (grants.find(at(slot)) ?? stored.slots.find(at(slot)))?.connection;
  return stored.connections.find((each) => each.id === id && each.service === slot.service.name);
}

export function missingConnections(slots: Slot[], stored: Stored, grants: Pick[], on: string): Need[] {
  return slots.flatMap((slot): Need | [] => {
    const [name, { service }] = [nameOf(slot), slot];
    const picked = pickedFor(slot, stored, grants);
    if (picked?.problem)
      return { problem: `${name}: ${picked.problem}`, fix: `weft connect --replace ${picked.id} --on ${on}` };
    if (picked) return [];

    // A pick belongs to a node's id, so a renamed node loses it, and may quietly fall back on another key.
    const isDeployed = stored.slots.some((each) => at(slot)(each) && each.service === service.name);
    const gone = stored.slots.filter(
      (each) => each.connection && each.service === service.name && !slots.some(at(each)),
    );
    if (gone.length > 0 && !isDeployed) {
      return {
        problem: `${name} has no ${service.title} connection. Was it ${gone.map(nameOf).join(" or ")}, which had one?`,
        fix: gone.map(({ connection }) => `weft deploy --grant ${name}=${connection}`).join("  or  "),
      };
    }
    if (slot.without) return [];
    const forNew = `weft connect --service ${service.name} --on ${on}, then weft deploy --grant ${name}=<its id>`;
    return {
      problem: `${name} has no ${service.title} connection.`,
      fix: isDeployed ? `${connectCommand(slot)} --on ${on}` : forNew,
    };
  });
}

/** `have` names the deployment's secrets, variables and `AI` binding. */
export function missingSettings(compilation: Compilation, stored: Stored, grants: Pick[], have: string[]): Need[] {
  const readers = new Map<string, string>();
  for (const program of compilation.build.programs) {
    const keys = routesOf(program).flatMap(({ settings }) => settings.secretEnv ?? []);
    for (const name of keys) readers.set(name, `the program ${program.name}`);
    for (const [name, reader] of variablesRead(program, have)) readers.set(name, reader);
  }
  for (const slot of slotsOf(compilation)) {
    const [key] = /\w+_API_KEY/.exec(slot.without ?? "") ?? [];
    if (key && !pickedFor(slot, stored, grants)) readers.set(key, `the node ${nameOf(slot)}`);
  }
  return [...readers]
    .filter(([name]) => !have.includes(name))
    .map(([name, reader]) => ({
      problem: `${name} is not set, and ${reader} reads it.`,
      fix: `npx wrangler secret put ${name}`,
    }));
}
