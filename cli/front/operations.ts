import { triggerCover } from "../../engine/cover.ts";
import { link } from "../../engine/graph.ts";
import { isWire, type PlanNode } from "../../engine/plan.ts";
import type { Field, Type } from "../../engine/types.ts";
import type { Program } from "../../protocol/build.ts";
import { type RouteEntry, routesOf, writtenInputs } from "../../protocol/routes.ts";

type Coding = "json" | "text" | "bytes";

/** A route as its callers see it. */
export interface Operation {
  /** A JavaScript name, unique in the project. */
  name: string;
  route: RouteEntry;
  method: string;
  params: Field[];
  body?: { type: Type; as: Coding };
  /** None means that it answers 202 at once. A `status` that comes by wire is undefined. */
  answers: { status?: number; type?: Type; as: Coding | "stream" | "empty" }[];
}

const STRING: Type = { kind: "String" };

function bodyOf({ settings: { dataType: as }, trigger }: RouteEntry, params: Field[]): Operation["body"] {
  const added = trigger.outputs.filter(({ added, name }) => added && !params.some((each) => each.name === name));
  const whole = added.find(({ name }) => name === "body");
  const fields = added.map(({ name, type }): Field => ({ name, type, optional: true }));
  if (added.length > 0) return { as, type: as === "json" ? (whole?.type ?? { kind: "record", fields }) : STRING };
}

function answerOf(node: PlanNode, { settings }: RouteEntry): Operation["answers"] {
  const input = (name: string): PlanNode["inputs"][number] | undefined =>
    node.inputs.find((each) => each.name === name);
  const { status: written, answerAs = settings.dataType } = writtenInputs(node);
  const usual = node.type === "Close" && !input("reason")?.driver ? 204 : 200;
  const status = isWire(input("status")?.driver) ? undefined : ((written as number) ?? usual);
  if (node.type === "Reply") return [{ status, type: input("body")?.type, as: answerAs as Coding }];
  if (node.type === "Stream") return [{ status, as: "stream" }];
  return node.type === "Close" ? [{ status, as: status === 204 ? "empty" : "text", type: STRING }] : [];
}

/** The HTTP routes of these programs. Those of `main` are named by their node, and others by program and node. */
export function operationsOf(programs: readonly Program[]): Operation[] {
  const taken = new Set<string>();
  return programs.flatMap((program) => {
    const graph = link(program.plan);
    const routes = routesOf(program).filter(({ trigger }) => trigger.type === "Route");
    return routes.map((route) => {
      const words = `${program.name === "main" ? "" : program.name} ${route.node}`.match(/[A-Za-z0-9]+/g) ?? ["route"];
      const joined = words.map((word, i) => (i ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join("");
      let name = joined.replace(/^(\d|default$|RouteError$)/, "_$1");
      while (taken.has(name)) name += "_";
      taken.add(name);

      const typeOf = (name: string): Type =>
        route.trigger.outputs.find((each) => each.added && each.name === name)?.type ?? STRING;
      const params = route.segments.flatMap(({ text, capture }) => (capture ? { name: text, type: typeOf(text) } : []));
      const body = ["GET", "HEAD"].includes(route.method ?? "") ? undefined : bodyOf(route, params);
      const cover = triggerCover(graph, route.node);
      const answers = program.plan.members.flatMap((member) =>
        member.kind === "node" && cover.has(member.id) ? answerOf(member, route) : [],
      );
      return { name, route, method: route.method ?? (body ? "POST" : "GET"), params, body, answers };
    });
  });
}
