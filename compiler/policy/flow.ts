import type { NodeDeclaration } from "../../engine/declaration.ts";
import {
  allInlets,
  type Body,
  type Inlet,
  type LoopVertex,
  link,
  type NodeVertex,
  type Outlet,
  type SinkVertex,
  type Vertex,
} from "../../engine/graph.ts";
import type { Plan } from "../../engine/plan.ts";
import type { Value } from "../../engine/values.ts";
import { type Conduct, conductOf, isCatalog } from "./conduct.ts";

/** What a loop gives its body: a `broadcast` input, an item of `over`, a `carry`, or the `index`. */
export type Inside = { loop: LoopVertex } & (
  | { kind: "broadcast" | "over" | "carry"; inlet: Inlet }
  | { kind: "index" }
);

/** Where a value is first made: written in the source, or on an output. */
export type Origin = { value: Value } | { outlet: Outlet };

/** The graph that the scheduler runs, arranged for following values back to where they come from. */
export class Flow {
  /** Each vertex after all that it reads, and each loop just before its body. */
  readonly order: Vertex[] = [];
  readonly nodes: NodeVertex[];
  readonly #declarations: Map<string, NodeDeclaration>;
  readonly #inside = new Map<Outlet, Inside>();
  readonly #origins = new Map<Outlet, Origin[]>();
  readonly #loops = new Map<Body, LoopVertex>();

  constructor(plan: Plan, declarations: readonly NodeDeclaration[]) {
    this.#declarations = new Map(declarations.map((each) => [`${each.package} ${each.name}`, each]));
    const graph = link(plan);
    this.#arrange(graph.root);
    this.nodes = [...graph.byId.values()].filter((vertex) => vertex.kind === "node");
  }

  #arrange({ vertices }: Body): void {
    const missing = vertices.map((vertex) => allInlets(vertex).filter(({ source }) => source?.vertex).length);
    const ready = vertices.filter(({ index }) => missing[index] === 0);
    for (const vertex of ready) {
      this.order.push(vertex);
      if (vertex.kind === "loop") this.#enter(vertex);
      for (const { vertex: reader } of vertex.outlets.flatMap(({ targets }) => targets)) {
        if (--(missing[reader.index] as number) === 0) ready.push(reader);
      }
    }
  }

  #enter(loop: LoopVertex): void {
    const { over, carry } = loop.member;
    this.#loops.set(loop.inner, loop);
    loop.inside.forEach((outlet, i) => {
      const inlet = loop.inlets[i];
      const kind = over.includes(outlet.name) ? "over" : carry.includes(outlet.name) ? "carry" : "broadcast";
      this.#inside.set(outlet, inlet ? { loop, kind, inlet } : { loop, kind: "index" });
    });
    this.#arrange(loop.inner);
  }

  declaration({ member }: NodeVertex): NodeDeclaration | undefined {
    return this.#declarations.get(`${member.package} ${member.type}`);
  }

  conduct(node: NodeVertex): Conduct {
    return conductOf(node.member, this.declaration(node));
  }

  inside(outlet: Outlet): Inside | undefined {
    return this.#inside.get(outlet);
  }

  loopAround({ body }: Vertex): LoopVertex | undefined {
    return this.#loops.get(body);
  }

  /** An output as the source spells it, with full ids. */
  nameOf(outlet: Outlet): string {
    return `${this.ownerOf(outlet).member.id}.${outlet.name}`;
  }

  ownerOf(outlet: Outlet): Vertex {
    return outlet.vertex ?? (this.#inside.get(outlet) as Inside).loop;
  }

  /** The inputs whose values leave by a port of a group or loop. Undefined for a node's output. */
  behind(outlet: Outlet): Inlet[] | undefined {
    const inside = this.#inside.get(outlet);
    if (inside)
      return inside.kind === "index"
        ? []
        : inside.kind === "carry"
          ? writesOf(inside.loop, outlet.name)
          : [inside.inlet];
    const vertex = outlet.vertex as Vertex;
    if (vertex.kind === "loop") return writesOf(vertex, outlet.name);
    return vertex.kind === "node"
      ? undefined
      : allInlets(vertex).filter((inlet) => inlet !== vertex.scope || vertex.kind === "gate");
  }

  /** Every place that an input's whole value can come from. Undefined if it is a part of some other value. */
  origins(start: Inlet): Origin[] | undefined {
    const origins = new Set<Origin>();
    const inlets = new Set([start]);
    for (const { source, path, written, fallback } of inlets) {
      if (path || (source && this.#inside.get(source)?.kind === "over")) return undefined;
      for (const value of [written, fallback]) if (value !== undefined) origins.add({ value });
      if (!source) continue;
      const known = this.#origins.get(source);
      const unchanged = this.#unchangedFrom(source);
      if (known) for (const origin of known) origins.add(origin);
      else if (unchanged) for (const inlet of unchanged) inlets.add(inlet);
      else origins.add({ outlet: source });
    }
    if (start.source && start.fallback === undefined) this.#origins.set(start.source, [...origins]);
    return [...origins];
  }

  /** Every value that an input can hold, if all are written in the source. */
  writtenValues(inlet: Inlet | undefined): Value[] | undefined {
    const origins = inlet && this.origins(inlet);
    return origins?.every((origin) => "value" in origin) ? origins.map(({ value }) => value) : undefined;
  }

  #unchangedFrom(outlet: Outlet): Inlet[] | undefined {
    const { vertex, name } = outlet;
    if (vertex?.kind === "node") {
      if (name === "machine" && isCatalog(vertex.member, "WorkflowBegin"))
        return [inletOf(vertex, "stateMachine") ?? []].flat();
      return name === "value" && isCatalog(vertex.member, "Text", "FirstInOrder") ? vertex.inlets : undefined;
    }
    const isMade =
      vertex?.kind === "loop" ? !vertex.member.carry.includes(name) : this.inside(outlet)?.kind === "index";
    return isMade ? undefined : this.behind(outlet);
  }
}

export function inletOf({ inlets }: Vertex, name: string): Inlet | undefined {
  return inlets.find((inlet) => inlet.name === name);
}

export function sinkOf({ inner }: LoopVertex): SinkVertex {
  return inner.vertices.find((vertex) => vertex.kind === "sink") as SinkVertex;
}

/** What the body writes to a loop's output, and the seed if it is carried. */
function writesOf(loop: LoopVertex, output: string): Inlet[] {
  const seed = loop.member.carry.includes(output) ? inletOf(loop, output) : undefined;
  return [seed ?? [], inletOf(sinkOf(loop), output) ?? []].flat();
}
