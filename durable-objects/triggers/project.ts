import { createHash } from "node:crypto";
import { memberIds, triggerCover, upstream } from "../../engine/cover.ts";
import { link, type Vertex } from "../../engine/graph.ts";
import type { PlanNode } from "../../engine/plan.ts";
import type { Build, Program } from "../../protocol/build.ts";
import type { Place } from "../../protocol/connections.ts";
import { needsSetup, triggerKey, triggersIn } from "../../protocol/triggers.ts";
import { connectionsOf } from "../connections/cache.ts";
import { missingConnections } from "../connections/index.ts";
import { slotsIn } from "../connections/services.ts";
import { definitionOf } from "../deployment.ts";
import type { Env } from "../env.ts";
import { infraNeeds } from "../infra/directory.ts";

/** A trigger of the deployed programs. */
export interface Deployed {
  program: Program;
  node: PlanNode;
  signature: string;
  /** What its setup run covers. Absent if all its inputs are written, so that it needs none. */
  cover?: string[];
  /** A connection or infrastructure that its setup or its runs need is missing or down: what is wrong, and the fix. */
  lacks?: string;
}

export async function deployedTriggers(
  env: Env,
  build: Build,
): Promise<{ deployed: Map<string, Deployed>; usesConnections: boolean }> {
  const programs = build.programs.filter(({ plan }) => triggersIn(plan).length);
  const usesConnections = (await slotsIn(programs)).length > 0;
  const [missing, { picks }] = usesConnections
    ? await Promise.all([missingConnections(env, programs), connectionsOf(env).list()])
    : [[], { picks: [] }];
  const infra = await infraNeeds(env, programs);
  const found = new Map<string, Deployed>();
  for (const program of programs) {
    const graph = link(program.plan);
    for (const node of triggersIn(program.plan)) {
      const vertices = needsSetup(program.plan, node)
        ? upstream([graph.byId.get(node.id) as Vertex], () => false)
        : undefined;
      const cover = vertices && memberIds(vertices);
      const ids = new Set([node.id, ...(cover ?? []), ...Array.from(vertices ?? [], ({ member }) => member.id)]);
      // Moving a node in its file changes nothing.
      const members = program.plan.members.filter(({ id }) => ids.has(id)).map(({ at: _, ...member }) => member);
      const picked = picks.filter((pick) => pick.program === program.name && ids.has(pick.node));
      const isNeeded = (each: Place): boolean =>
        each.program === program.name && (ids.has(each.node) || triggerCover(graph, node.id).has(each.node));
      const lacking = missing.find(isNeeded);
      const lacks = lacking
        ? `"${lacking.node}" has no working connection. ${lacking.problem} To fix it: ${lacking.fix}`
        : infra.find((each) => each.problem && isNeeded(each))?.problem;
      // What was terminated and started again has new addresses.
      const lives = infra
        .filter((each) => each.program === program.name && ids.has(each.node))
        .map(({ placed }) => placed?.life);
      const signature = createHash("sha256")
        .update(JSON.stringify([members, picked, ...lives]))
        .digest("base64url");
      found.set(triggerKey(program.name, node.id), { program, node, signature, lacks, cover: cover && [...cover] });
    }
  }
  return { deployed: found, usesConnections: usesConnections || infra.length > 0 };
}

/** Whether a setup could change the outside world, in which case only a person or an edit may repeat it. */
export async function hasEffects({ program, cover }: Deployed): Promise<boolean> {
  for (const member of program.plan.members) {
    if (member.kind !== "node" || !cover?.includes(member.id)) continue;
    if ((await definitionOf(member))?.effect === "effect") return true;
  }
  return false;
}
