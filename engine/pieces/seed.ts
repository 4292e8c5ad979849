import { downstream, isUnit, type Unit } from "../cover.ts";
import type { FiringKey, Recalled } from "../facts.ts";
import type { Vertex } from "../graph.ts";
import type { Member } from "../plan.ts";
import { equal, own, type Value } from "../values.ts";
import type { Feed, Piece } from "./feeds.ts";
import { markersIn } from "./params.ts";
import type { PastFiring } from "./past.ts";

/** A piece, with what its nodes depend on besides the graph. */
export interface Side {
  piece: Piece;
  /** The hash of each custom node type's code. */
  code: Record<string, string>;
}

export interface Seed extends Side {
  run: string;
  firings: Map<FiringKey, PastFiring>;
}

export interface Bounds {
  /** If given, only these may be reused. */
  within?: Set<Vertex>;
  /** Why a node's earlier result will not do, for reasons outside the graph, by its id. */
  spoiled: Map<string, string>;
}

export interface Reuse {
  recall: Record<FiringKey, Recalled>;
  reused: string[];
  /** Why each other node or loop runs. */
  reasons: Record<string, string>;
}

/** Decides which results of an earlier run a new one takes over. */
export function reuse(now: Side, seed: Seed, bounds: Bounds): Reuse {
  const { piece } = now;
  const firings = Map.groupBy(seed.firings, ([, { node }]) => node);
  const given = downstream(piece.units.filter((unit) => piece.isFired(unit) || piece.isEmitted(unit)));
  const reasons = new Map<Unit, string>();
  const consumers = new Map<Unit, Unit[]>(piece.units.map((unit) => [unit, []]));
  const pastOf = (unit: Unit): [FiringKey, PastFiring][] =>
    membersOf(piece, unit).flatMap(({ id }) => firings.get(id) ?? []);

  for (const unit of piece.units) {
    const feeds = piece.feeds(unit);
    for (const feed of feeds.values()) if (feed.kind === "wire") consumers.get(feed.from)?.push(unit);
    let reason: string | undefined;
    if (piece.isFired(unit)) reason = "it is fired";
    else if (piece.isEmitted(unit)) reason = "its outputs are given";
    else if (given.has(unit) && !piece.isSilentTrigger(unit)) reason = "it follows from what is fired or emitted";
    else if (bounds.within && !bounds.within.has(unit)) reason = "it lies beyond the seed's bound";
    else {
      reason =
        whyChanged(unit, feeds, now, seed) ??
        whyUnfit(unit, pastOf(unit)) ??
        membersOf(piece, unit).flatMap(({ id }) => bounds.spoiled.get(id) ?? [])[0];
    }
    if (reason) reasons.set(unit, reason);
  }

  // A map's iterator also visits what is added meanwhile.
  for (const [unit] of reasons) {
    for (const consumer of consumers.get(unit) ?? []) {
      if (!reasons.has(consumer) && !piece.isSilentTrigger(consumer)) reasons.set(consumer, `"${unit.member.id}" runs`);
    }
    for (const inlet of unit.inlets) {
      const feed = inlet.stream ? piece.feed(inlet) : undefined;
      if (feed?.kind !== "wire" || reasons.has(feed.from) || !wasCutShort(feed.from, feed.port, seed)) continue;
      reasons.set(feed.from, "its stream was not read to the end");
    }
  }

  const reused = piece.units.filter((unit) => !reasons.has(unit));
  const recall = reused
    .flatMap(pastOf)
    .filter(([, { node, startedAt }]) => startedAt !== undefined && piece.graph.byId.get(node)?.kind === "node")
    .map(([key, { inputs, outputs, reusedFrom }]) => [key, { inputs, outputs, origin: reusedFrom ?? seed.run }]);
  return {
    recall: Object.fromEntries(recall),
    reused: reused.map(({ member }) => member.id),
    reasons: Object.fromEntries(
      piece.units.filter((unit) => reasons.has(unit)).map((unit) => [unit.member.id, reasons.get(unit) as string]),
    ),
  };
}

function membersOf({ graph }: Piece, { member }: Unit): Member[] {
  if (member.kind === "node") return [member];
  return graph.plan.members.filter(({ id }) => id === member.id || id.startsWith(`${member.id}.`));
}

function whyChanged(unit: Unit, feeds: Map<string, Feed>, now: Side, seed: Seed): string | undefined {
  const then = seed.piece.graph.byId.get(unit.member.id);
  if (!then) return "it is new";
  if (!seed.piece.covers(then)) return "it was outside that run";
  if (seed.piece.isFired(then)) return "it was fired in that run";
  if (seed.piece.isEmitted(then)) return "its outputs were given by hand in that run";
  if (typeOf(unit.member) !== typeOf(then.member)) return "its type changed";
  const members = membersOf(now.piece, unit);
  const edited = members.map(typeOf).find((type) => own(now.code, type) !== own(seed.code, type));
  if (edited) return `the code of ${edited} changed`;

  const earlier = seed.piece.feeds(then);
  for (const name of new Set([...feeds.keys(), ...earlier.keys()])) {
    if (!equal(plain(feeds.get(name)), plain(earlier.get(name)))) return `${name} changed`;
  }
  if (!equal(shapeOf(unit.member, false), shapeOf(then.member, false))) {
    return unit.kind === "loop" ? "its ports or settings changed" : "its ports changed";
  }
  const [body, earlierBody] = [members, membersOf(seed.piece, then)].map((all) =>
    Object.fromEntries(all.slice(1).map((member) => [member.id, shapeOf(member, true)])),
  );
  const inner = Object.keys({ ...body, ...earlierBody }).find((id) => !equal(body?.[id], earlierBody?.[id]));
  return inner && `"${inner}" changed`;
}

const typeOf = (member: Member): string => (member.kind === "node" ? member.type : "a loop");

function plain(feed: Feed | undefined): Value {
  if (!feed || feed.kind === "closed") return feed ? "closed" : null;
  return feed.kind === "wire" ? [feed.from.member.id, feed.port, ...feed.keys] : { [feed.kind]: feed.value };
}

/** What gives a member its meaning. The drivers of one outside loops are compared as feeds instead. */
function shapeOf(member: Member, withDrivers: boolean): Value {
  const { at, label, tags, description, include, retry, timeoutSecs, gate, inputs, ...rest } = member as Member &
    Partial<Record<"description" | "include" | "retry" | "timeoutSecs", unknown>>;
  const drivers = withDrivers ? { gate, inputs } : { inputs: inputs.map(({ driver, ...port }) => port) };
  return JSON.parse(JSON.stringify({ ...rest, ...drivers }));
}

function whyUnfit(unit: Unit, past: [FiringKey, PastFiring][]): string | undefined {
  if (!past.length) return "that run did not reach it";
  for (const [key, { status, outputs, dealings }] of past) {
    const who = key === unit.member.id ? "it" : `"${key}"`;
    if (status === "failed") return `${who} failed in that run`;
    if (status !== "completed" && status !== "skipped") return `${who} did not finish in that run`;
    if (dealings.response) return `${who} answers the caller`;
    if (Object.keys(dealings.buses).length || markersIn(outputs, "$bus").length) return `${who} holds a live bus`;
  }
  return undefined;
}

/** A producer stops once no one takes its items, so it is known to have sent them all only if its reader outlasted it. */
function wasCutShort({ member }: Unit, port: string, { piece, firings }: Seed): boolean {
  let reader = piece.graph.byId.get(member.id)?.outlets.find(({ name }) => name === port)?.targets[0]?.vertex;
  while (reader && !isUnit(reader)) reader = reader.outlets[0]?.targets[0]?.vertex;
  return (firings.get(reader?.member.id ?? "")?.seq ?? 0) < (firings.get(member.id)?.seq ?? 0);
}
