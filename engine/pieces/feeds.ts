import { divide, isTrigger, isUnit, type Unit } from "../cover.ts";
import type { Start } from "../facts.ts";
import type { Graph, Inlet, Vertex } from "../graph.ts";
import type { Value } from "../values.ts";

export type PieceStart = Pick<Start, "trigger" | "cover" | "supplied" | "recall">;

/** Where an input gets its value in one run, seen through the ports of groups. */
export type Feed =
  | { kind: "supplied" | "written"; value: Value }
  | { kind: "wire"; from: Unit; port: string; keys: string[] }
  /** `from` is outside the run. Without it nothing drives the input. */
  | { kind: "closed"; from?: Unit };

/** A graph as one run has it: what is covered, and what is given by hand. */
export class Piece {
  readonly graph: Graph;
  readonly start: PieceStart;
  readonly units: Unit[];
  readonly #covered: Set<Vertex>;
  readonly #supplied = new Map<Inlet | undefined, Value>();

  constructor(graph: Graph, start: PieceStart) {
    this.graph = graph;
    this.start = start;
    this.units = divide(graph, start).covered;
    this.#covered = new Set(this.units);
    for (const [id, values] of Object.entries(start.supplied ?? {})) {
      for (const [name, value] of Object.entries(values)) this.#supplied.set(graph.inlets.get(id)?.get(name), value);
    }
  }

  covers(unit: Unit): boolean {
    return this.#covered.has(unit);
  }

  /** Whether its outputs were given by hand. */
  isEmitted({ member }: Unit): boolean {
    const { recall = {} } = this.start;
    return Object.hasOwn(recall, member.id) && !recall[member.id]?.inputs;
  }

  isFired({ member }: Unit): boolean {
    return member.id === this.start.trigger?.node;
  }

  isSilentTrigger(unit: Unit): boolean {
    return isTrigger(unit) && !this.isFired(unit) && !this.isEmitted(unit);
  }

  /** `crossed` hears of each port of a group on the way. */
  feed(inlet: Inlet, crossed?: (relay: Vertex) => void): Feed {
    const supplied = this.#supplied.get(inlet);
    if (supplied !== undefined) return { kind: "supplied", value: supplied };
    const from = inlet.source?.vertex;
    if (!inlet.source || !from) {
      return inlet.written === undefined ? { kind: "closed" } : { kind: "written", value: inlet.written };
    }
    const keys = inlet.path?.map(({ key }) => key) ?? [];
    if (isUnit(from))
      return this.covers(from) ? { kind: "wire", from, port: inlet.source.name, keys } : { kind: "closed", from };
    crossed?.(from);
    const feed = this.feed(from.inlets[0] as Inlet, crossed);
    if (feed.kind === "wire") return { ...feed, keys: [...feed.keys, ...keys] };
    if (feed.kind === "closed" || !keys.length) return feed;
    return { ...feed, value: keys.reduce((value, key) => (value as Record<string, Value>)?.[key] ?? null, feed.value) };
  }

  /** All that decides whether and with what a unit runs: its inputs, its gate, and the gates of groups on the way. */
  feeds(unit: Unit): Map<string, Feed> {
    const feeds = new Map<string, Feed>();
    const scope = (vertex: Vertex): void => {
      const gate = vertex.scope?.source?.vertex;
      if (!gate?.gate || feeds.has(`the gate of ${gate.member.id}`)) return;
      feeds.set(`the gate of ${gate.member.id}`, { kind: "closed" });
      feeds.set(`the gate of ${gate.member.id}`, this.feed(gate.gate, scope));
      feeds.set(`the sense of the gate of ${gate.member.id}`, { kind: "written", value: !gate.member.gate?.negated });
      scope(gate);
    };
    for (const inlet of unit.inlets) feeds.set(`its input "${inlet.name}"`, this.feed(inlet, scope));
    if (unit.gate) {
      feeds.set("its gate", this.feed(unit.gate, scope));
      feeds.set("the sense of its gate", { kind: "written", value: !unit.member.gate?.negated });
    }
    scope(unit);
    return feeds;
  }
}
