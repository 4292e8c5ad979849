import { downstream, isTrigger, isUnit, upstream } from "../cover.ts";
import type { Recalled } from "../facts.ts";
import { allInlets, type Graph, type Inlet, type Vertex } from "../graph.ts";
import type { Member } from "../plan.ts";
import type { Values } from "../values.ts";
import { Piece, type PieceStart } from "./feeds.ts";
import { BY_HAND, type RunParams } from "./params.ts";
import { admit, gateName } from "./supply.ts";

export interface Selection {
  piece: Piece;
  /** Every reason why it cannot start. */
  problems: string[];
}

/** Works out what a run with these parameters covers. `guess` suggests a name for one that is unknown. */
export function select(graph: Graph, params: RunParams, guess?: Guess): Selection {
  return new Selector(graph, guess).select(params);
}

export type Guess = (name: string, candidates: Iterable<string>) => string | undefined;

/** Finds members by name, and says why one cannot be where a run is cut. */
export class Finder {
  readonly problems: string[] = [];
  protected readonly graph: Graph;
  readonly #members: Map<string, Member>;
  readonly #guess: Guess | undefined;

  constructor(graph: Graph, guess?: Guess) {
    this.graph = graph;
    this.#guess = guess;
    this.#members = new Map(graph.plan.members.map((member) => [member.id, member]));
  }

  find(id: string): Member | undefined {
    const member = this.#members.get(id);
    const loop = member && this.around(member).findLast(({ kind }) => kind === "loop");
    if (member && !loop) return member;
    if (loop) this.problems.push(`"${id}" is inside the loop "${loop.id}", which cannot be cut. Name the loop.`);
    else {
      const near = [...this.#members.keys()].find((other) => other.endsWith(`.${id}`));
      const meant = near ?? this.#guess?.(id, this.#members.keys());
      this.problems.push(`There is no node named "${id}".${meant ? ` Did you mean "${meant}"?` : ""}`);
    }
    return undefined;
  }

  /** The groups and loops that hold a member, innermost first. */
  around({ parent }: Member): Member[] {
    const holder = parent === undefined ? undefined : this.#members.get(parent);
    return holder ? [holder, ...this.around(holder)] : [];
  }

  /** A node or loop is one vertex, and a group is all that it holds. */
  vertices({ id }: Member): Vertex[] {
    return this.graph.root.vertices.filter(({ member }) => member.id === id || member.id.startsWith(`${id}.`));
  }

  /** What leads to these members: with them, or without. */
  ancestors(ids: string[], included: boolean): Vertex[] {
    return ids.flatMap((id) => {
      const member = this.find(id);
      const own = new Set(member && this.vertices(member));
      return [...upstream(own)].filter((vertex) => included || !own.has(vertex));
    });
  }
}

class Selector extends Finder {
  readonly #supplied = new Map<string, Values>();
  readonly #recall = new Map<string, Recalled>();
  /** The members that must have all their required inputs. */
  readonly #named = new Set<Member>();

  select(params: RunParams): Selection {
    const { fire, group } = params;
    const fired = fire && this.find(fire.node);
    if (fired && (fired.kind !== "node" || fired.role !== "trigger")) {
      this.problems.push(`"${fired.id}" is not a trigger, so it cannot be fired. Start from it instead.`);
    }
    const chosen = group ? this.#alone(group.node, group.inputs, params) : this.#between(params, fired);
    const cover = chosen && [...chosen].filter(isUnit).map(({ member }) => member.id);
    if (cover?.length === 0 && !this.problems.length) {
      this.problems.push("The selection is empty: no node lies between its starts and its ends.");
    } else if (fired && cover && !cover.includes(fired.id) && !this.problems.length) {
      this.problems.push(`The trigger "${fired.id}" leads to nothing that is selected.`);
    }
    const start: PieceStart = {
      ...(fire && { trigger: fire }),
      ...(cover && { cover }),
      ...(this.#supplied.size && { supplied: Object.fromEntries(this.#supplied) }),
      ...(this.#recall.size && { recall: Object.fromEntries(this.#recall) }),
    };
    const piece = new Piece(this.graph, start);
    for (const member of this.#named) this.#checkFed(piece, member, chosen);
    return { piece, problems: [...new Set(this.problems)] };
  }

  #alone(id: string, inputs: Values, { target, before, from, emit }: RunParams): Set<Vertex> {
    if ([target, before, from, emit].some((given) => Object.keys(given ?? {}).length > 0)) {
      this.problems.push("A group runs alone: it cannot be combined with target, before, from or emit.");
    }
    const member = this.find(id);
    if (member?.kind === "node") this.problems.push(`"${id}" is a node, not a group, a loop or an included file.`);
    if (!member) return new Set();
    for (const { id, gate } of [member, ...this.around(member)]) {
      if (gate) this.#supplied.set(id, { _gate: !gate.negated });
    }
    this.#supplied.set(id, { ...this.#supplied.get(id), ...admit(member, "input", inputs, this.problems) });
    this.#named.add(member);
    return new Set(this.vertices(member));
  }

  #between({ target = [], before = [], from = {}, emit = {} }: RunParams, fired?: Member): Set<Vertex> | undefined {
    const starts = new Set([
      ...Object.entries(from).flatMap(([id, inputs]) => this.#from(id, inputs)),
      ...Object.entries(emit).flatMap(([id, outputs]) => this.#emit(id, outputs)),
      ...(fired ? this.vertices(fired) : []),
    ]);
    const hasEnds = target.length + before.length > 0;
    if (!starts.size && !hasEnds) return undefined;

    let chosen = starts.size ? [...downstream(starts)] : this.graph.root.vertices;
    if (hasEnds) {
      const leading = new Set([...this.ancestors(target, true), ...this.ancestors(before, false)]);
      chosen = chosen.filter((vertex) => leading.has(vertex));
    }
    for (const member of target.flatMap((id) => this.find(id) ?? [])) this.#named.add(member);

    const needed = new Set(chosen);
    for (const vertex of needed) {
      if (isTrigger(vertex) || this.#recall.has(vertex.member.id)) continue;
      for (const { source } of starts.has(vertex) ? (vertex.scope ? [vertex.scope] : []) : allInlets(vertex)) {
        if (source?.vertex) needed.add(source.vertex);
      }
    }
    return needed;
  }

  #from(id: string, inputs: Values): Vertex[] {
    const member = this.find(id);
    if (!member) return [];
    if (member.kind === "node" && member.role === "trigger") {
      this.problems.push(`"${id}" is a trigger, so a run cannot start from its inputs. Fire it, or emit its outputs.`);
    } else {
      this.#supplied.set(id, admit(member, "input", inputs, this.problems));
      this.#named.add(member);
    }
    return this.vertices(member);
  }

  #emit(id: string, outputs: Values): Vertex[] {
    const member = this.find(id);
    if (!member) return [];
    if (this.#supplied.has(id)) this.problems.push(`"${id}" cannot both run from given inputs and emit given outputs.`);
    if (member.kind === "node") {
      this.#recall.set(id, { outputs: admit(member, "output", outputs, this.problems), origin: BY_HAND });
    } else this.problems.push(`"${id}" is a ${member.kind}, and only a node's outputs can be emitted.`);
    return this.vertices(member);
  }

  #checkFed(piece: Piece, member: Member, chosen: Set<Vertex> | undefined): void {
    if (this.#recall.has(member.id) || (member.kind === "node" && member.role === "trigger")) return;
    for (const [name, inlet] of this.graph.inlets.get(member.id) as Map<string, Inlet>) {
      const isRequired = name === "_gate" ? !member.gate?.negated : !inlet.optional;
      const feed = piece.feed(inlet);
      if (!isRequired || !chosen?.has(inlet.vertex) || !("from" in feed) || !feed.from) continue;
      const port = `${member.id}.${name === "_gate" ? gateName(member) : name}`;
      const producer = feed.from.member.id;
      if (feed.kind === "closed") {
        this.problems.push(`${port} needs a value: "${producer}", which feeds it, is outside this run. Supply one.`);
      } else if (piece.isSilentTrigger(feed.from)) {
        this.problems.push(`${port} needs a value: it comes from the trigger "${producer}". Fire that, or supply one.`);
      }
    }
  }
}
