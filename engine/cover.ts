import type { Start } from "./facts.ts";
import { allInlets, type Graph, type LoopVertex, type NodeVertex, type Vertex } from "./graph.ts";

/** A node or loop: what a run covers or leaves out, and what a seed reuses or runs again. */
export type Unit = NodeVertex | LoopVertex;

export const isUnit = (vertex: Vertex): vertex is Unit => vertex.kind === "node" || vertex.kind === "loop";

/** The units outside loops that a run which starts like this covers, and the rest. */
export function divide(graph: Graph, start: Pick<Start, "cover" | "trigger">): { covered: Unit[]; outside: Unit[] } {
  const cover = start.cover ? new Set(start.cover) : start.trigger && triggerCover(graph, start.trigger.node);
  const covered: Unit[] = [];
  const outside: Unit[] = [];
  for (const vertex of graph.root.vertices) {
    if (isUnit(vertex)) (!cover || cover.has(vertex.member.id) ? covered : outside).push(vertex);
  }
  return { covered, outside };
}

export function isTrigger(vertex: Vertex): boolean {
  return vertex.kind === "node" && vertex.member.role === "trigger";
}

/** The vertices given and all that their outputs reach. Reaching a group's gate takes in the whole group. */
export function downstream(from: Iterable<Vertex>): Set<Vertex> {
  const found = new Set(from);
  for (const vertex of found) {
    for (const outlet of vertex.outlets) for (const target of outlet.targets) found.add(target.vertex);
  }
  return found;
}

/** The vertices given and all that feed them. A vertex where the walk halts joins the set, but not what feeds it. */
export function upstream(from: Iterable<Vertex>, halts: (vertex: Vertex) => boolean = isTrigger): Set<Vertex> {
  const found = new Set(from);
  for (const vertex of found) {
    if (halts(vertex)) continue;
    for (const { source } of allInlets(vertex)) if (source?.vertex) found.add(source.vertex);
  }
  return found;
}

/** The ids of the nodes and loops among some vertices, and of those inside the loops. */
export function memberIds(vertices: Iterable<Vertex>, ids = new Set<string>()): Set<string> {
  for (const vertex of vertices) {
    if (isUnit(vertex)) ids.add(vertex.member.id);
    if (vertex.kind === "loop") memberIds(vertex.inner.vertices, ids);
  }
  return ids;
}

const covers = new WeakMap<Vertex, Set<string>>();

/** What one firing of a trigger runs: all that is downstream of it, and all that those nodes need. */
export function triggerCover(graph: Graph, trigger: string): Set<string> {
  const vertex = graph.byId.get(trigger);
  if (!vertex) return new Set();
  const cover = covers.get(vertex) ?? memberIds(upstream(downstream([vertex])));
  covers.set(vertex, cover);
  return cover;
}
