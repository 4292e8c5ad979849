import type { NodeDefinition } from "../../catalog/define.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import { loadCatalog } from "../../catalog/index.ts";
import type { ConnectionSlot, Service } from "../../engine/service.ts";
import type { Program } from "../../protocol/build.ts";
import type { Place } from "../../protocol/connections.ts";
import { definitionOf, deployment } from "../deployment.ts";

let catalog: NodeDefinition[] | undefined;

/** Every service that a node of the catalog or of the project declares. */
export async function allServices(): Promise<Service[]> {
  catalog ??= await loadCatalog();
  const services = [...catalog, ...deployment().nodes].flatMap(({ connection }) => connection?.service ?? []);
  return [...new Map(services.map((service) => [service.name, service])).values()];
}

export async function serviceNamed(name: string): Promise<Service> {
  const service = (await allServices()).find((each) => each.name === name);
  if (service) return service;
  throw new NodeFailure("work", `No deployed node declares a service named "${name}".`);
}

/** The nodes of these programs that take a connection. */
export async function slotsIn(programs: readonly Program[]): Promise<(Place & ConnectionSlot & { type: string })[]> {
  const slots: (Place & ConnectionSlot & { type: string })[] = [];
  for (const { name: program, plan } of programs) {
    for (const member of plan.members) {
      if (member.kind !== "node") continue;
      const slot = (await definitionOf(member))?.connection;
      if (slot) slots.push({ ...slot, program, node: member.id, type: member.type });
    }
  }
  return slots;
}
