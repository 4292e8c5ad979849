// What the canvas shows of a Plan, and where. Sizes are worked out rather than measured, so nothing waits for the page.

import type { End } from "../../compiler/edits/drivers.ts";
import { readablePorts, typeAlong, writablePorts } from "../../compiler/service/ports.ts";
import { type Driver, isWire, type Member, type Plan, type Wire } from "../../engine/plan.ts";
import type { Type } from "../../engine/types.ts";
import { own, type Value } from "../../engine/values.ts";
import type { Positions } from "../../protocol/layout.ts";
import { plural } from "../lib/format.ts";
import { arrange, COLUMN_GAP, type Item, type Tie } from "./layered.ts";

export const HEADER = 50;
export const ROW = 22;
const PADDING = 20;
const CARD_WIDTH = 200;
const RAIL_WIDTH = 64;
const MOST_FACTS = 3;
const MOST_FREE_OUTPUTS = 5;

/** A place where a wire can end. `x` and `y` are from its box's corner. */
export interface Pin {
  id: string;
  end: End;
  role: "source" | "target";
  label: string;
  type: Type;
  x: number;
  y: number;
  wired: boolean;
  isGate?: boolean;
}

export interface Box extends Item {
  member: Member;
  /** A group or loop that shows what it holds. */
  open: boolean;
  pins: Pin[];
  /** Written values, a row each from `factsTop`. */
  facts: { name: string; text: string }[];
  factsTop: number;
}

export interface Link {
  id: string;
  wire: Wire;
  from: Pin;
  to: Pin;
  /** What it delivers. */
  type: Type;
  /** From its start: where it ends, and its level stretches, as they were laid out. */
  route?: { dx: number; dy: number; lanes: { x: number; y: number; width: number }[] };
}

export interface Drawing {
  /** By member id, each after the one that holds it. Places are from the corner of that one. */
  boxes: Map<string, Box>;
  links: Link[];
}

const BOOLEAN: Type = { kind: "Boolean" };

export function gatePort({ gate }: Member): string {
  return gate?.negated ? "_should_not_flow" : "_should_flow";
}

function pinId(role: Pin["role"], { port, self }: End): string {
  return `${self ? "self-" : ""}${role}:${port}`;
}

/** Every wire that ends on a member, or on its inside. */
export function wiresOf(member: Member): [End, Wire][] {
  const { id, inputs, gate } = member;
  const drivers: [End, Driver | undefined][] = inputs.map(({ name, driver }) => [{ id, port: name }, driver]);
  drivers.push([{ id, port: gatePort(member) }, gate?.driver]);
  if (member.kind !== "node") {
    for (const { name, driver } of member.outputs) drivers.push([{ id, port: name, self: true }, driver]);
  }
  if (member.kind === "loop") drivers.push([{ id, port: "done", self: true }, member.done]);
  return drivers.filter((entry): entry is [End, Wire] => isWire(entry[1]));
}

function preview(value: Value): string {
  if (Array.isArray(value) && value.some((item) => typeof item === "object")) return plural(value.length, "item");
  return (typeof value === "string" ? value : JSON.stringify(value)).slice(0, 80).replace(/\s+/g, " ");
}

type IsRead = (id: string, port: string, self?: boolean) => boolean;

function card(member: Member, open: boolean, isRead: IsRead): Box {
  const { id, gate } = member;
  const pins: Pin[] = [];
  const add = (role: Pin["role"], row: number, name: string, type: Type, wired: boolean, more?: Partial<Pin>): void => {
    const end = { id, port: name };
    const x = role === "source" ? CARD_WIDTH : 0;
    pins.push({ id: pinId(role, end), end, role, label: name, type, wired, x, y: HEADER + (row + 0.5) * ROW, ...more });
  };
  let inputs = 0;
  if (gate) {
    const label = gate.negated ? "unless" : "only if";
    add("target", inputs++, gatePort(member), BOOLEAN, isWire(gate.driver), { label, isGate: true });
  }
  const facts: Box["facts"] = [];
  for (const { name, type, driver, optional, added } of member.inputs) {
    const written = driver && !isWire(driver) ? driver : undefined;
    const offered = !driver && (!optional || added || member.kind !== "node");
    if (isWire(driver) || offered || open) add("target", inputs++, name, type, isWire(driver));
    else if (written && !written.default) facts.push({ name, text: preview(written.value) });
  }
  let [outputs, free] = [0, 0];
  const hasOwn = member.outputs.some(({ added }) => added);
  for (const { name, type, added } of readablePorts(member)) {
    const wired = isRead(id, name);
    const offered = name[0] !== "_" && (added || member.kind !== "node" || (!hasOwn && free < MOST_FREE_OUTPUTS));
    if (!wired && !offered) continue;
    if (!wired) free++;
    add("source", outputs++, name, type, wired, name === "_error" ? { label: "on error" } : undefined);
  }
  if (facts.length > MOST_FACTS)
    facts.splice(MOST_FACTS - 1, Infinity, { name: `${facts.length - MOST_FACTS + 1} more`, text: "" });
  const rows = Math.max(inputs, outputs);
  const factsTop = HEADER + rows * ROW + (rows && 6);
  const height = factsTop + (facts.length && facts.length * ROW + 8);
  return { member, open, pins, facts, factsTop, x: 0, y: 0, width: CARD_WIDTH, height };
}

/** Gives an open box the inner side of its ports, and the two columns that they stand in. */
function addRails(box: Box): { first: Item; last: Item } {
  const { member, pins } = box;
  const outer = (role: Pin["role"]): Pin[] => pins.filter((pin) => pin.role === role);
  const rail = (role: Pin["role"], edge: Item["edge"]): Item => {
    const across = outer(role === "source" ? "target" : "source").filter(({ end }) => !end.self);
    let rows = across.length;
    for (const { name, type } of role === "source" ? readablePorts(member, true) : writablePorts(member, true)) {
      const end = { id: member.id, port: name, self: true };
      const y = across.find(({ end }) => end.port === name)?.y ?? HEADER + (rows++ + 0.5) * ROW;
      pins.push({ id: pinId(role, end), end, role, label: name, type, x: 0, y, wired: false });
    }
    return { edge, x: 0, y: 0, width: RAIL_WIDTH + PADDING, height: rows * ROW };
  };
  return { first: rail("source", "first"), last: rail("target", "last") };
}

const isLeft = ({ role, end }: Pin): boolean => (role === "target") === !end.self;

export function draw(plan: Plan, isOpen: (member: Member) => boolean, positions: Positions): Drawing {
  const wires = plan.members.flatMap(wiresOf);
  const read = new Set(wires.map(([, { from, port, self }]) => `${from} ${port} ${!!self}`));
  const isRead: IsRead = (id, port, self) => read.has(`${id} ${port} ${!!self}`);
  const boxes = new Map<string, Box>();
  const rails = new Map<Box, ReturnType<typeof addRails>>();
  for (const member of plan.members) {
    if (member.parent !== undefined && !boxes.get(member.parent)?.open) continue;
    const box = card(member, member.kind !== "node" && isOpen(member), isRead);
    boxes.set(member.id, box);
    if (box.open) rails.set(box, addRails(box));
  }

  const pinAt = (role: Pin["role"], end: End): Pin | undefined =>
    boxes.get(end.id)?.pins.find(({ id }) => id === pinId(role, end));
  const links = wires.flatMap(([end, wire]): Link | [] => {
    const from = pinAt("source", { id: wire.from, port: wire.port, self: wire.self });
    const to = pinAt("target", end);
    if (!from || !to) return [];
    from.wired = to.wired = true;
    const type = typeAlong(from.type, wire.path?.map(({ key }) => key) ?? []) ?? from.type;
    return { id: `${end.id} ${to.id}`, wire, from, to, type };
  });

  const members = Map.groupBy(boxes.values(), ({ member }) => member.parent);
  const scoped = Map.groupBy(links, ({ to: { end } }) => (end.self ? end.id : boxes.get(end.id)?.member.parent));
  // Inner scopes come first, since they give their frames a size.
  for (const frame of [...[...rails.keys()].reverse(), undefined]) {
    const inside = members.get(frame?.member.id) ?? [];
    const sides = frame && rails.get(frame);
    const anchor = (pin: Pin): [Item, number] =>
      sides && pin.end.self
        ? [isLeft(pin) ? sides.first : sides.last, pin.y - HEADER]
        : [boxes.get(pin.end.id) as Box, pin.y];
    const ties = (scoped.get(frame?.member.id) ?? []).map((link): Tie & { link: Link } => {
      const [[from, fromY], [to, toY]] = [anchor(link.from), anchor(link.to)];
      return { from, fromY, to, toY, lanes: [], link };
    });
    arrange(sides ? [sides.first, ...inside, sides.last] : inside, ties);
    for (const { from, fromY, to, toY, lanes, link } of ties) {
      const [x, y] = [from.x + from.width, from.y + fromY];
      const level = lanes.map((lane) => ({ x: lane.x - x, y: lane.y - y, width: lane.width }));
      if (lanes.length) link.route = { dx: to.x - x, dy: to.y + toY - y, lanes: level };
    }
    if (frame) for (const box of inside) box.y += HEADER + PADDING / 2;
    keepPositions(inside, positions, frame !== undefined);
    if (frame && sides)
      enclose(
        frame,
        inside,
        sides,
        ties.flatMap(({ lanes }) => lanes),
      );
  }
  return { boxes, links };
}

/** Puts moved boxes where they were put. Any other box that is in the way of one goes below it. */
function keepPositions(boxes: Box[], positions: Positions, framed: boolean): void {
  const moved = boxes.filter(({ member }) => own(positions, member.id));
  for (const box of moved) {
    const [x, y] = positions[box.member.id] as [number, number];
    Object.assign(box, framed ? { x: Math.max(x, RAIL_WIDTH + 2 * PADDING), y: Math.max(y, HEADER) } : { x, y });
  }
  const covers = (a: Box, b: Box): boolean =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  for (const box of boxes.filter(({ member }) => !own(positions, member.id)).sort((a, b) => a.y - b.y)) {
    const { y } = box;
    const obstacle = (): Box | undefined => moved.find((other) => covers(box, other));
    for (let other = obstacle(); other; other = obstacle()) box.y = other.y + other.height + PADDING;
    if (box.y !== y) moved.push(box);
  }
}

function enclose(frame: Box, inside: Box[], { first, last }: { first: Item; last: Item }, lanes: Item[]): void {
  const top = HEADER + PADDING / 2;
  const right = inside.reduce((most, { x, width }) => Math.max(most, x + width), first.width + COLUMN_GAP);
  frame.width = right + COLUMN_GAP + last.width;
  const bottoms = [
    ...inside.map(({ y, height }) => y + height),
    ...[first, last, ...lanes].map(({ y, height }) => top + y + height),
  ];
  frame.height = bottoms.reduce((a, b) => Math.max(a, b), top + 2 * ROW) + PADDING;
  for (const pin of frame.pins) {
    const inset = pin.end.self ? first.width : 0;
    pin.x = isLeft(pin) ? inset : frame.width - inset;
    pin.y += (isLeft(pin) ? first : last).y + PADDING / 2;
  }
}

/** A box's place on the canvas itself. */
export function boundsOf({ boxes }: Drawing, box: Box): Item {
  let { x, y } = box;
  for (let frame = boxes.get(box.member.parent ?? ""); frame; frame = boxes.get(frame.member.parent ?? "")) {
    x += frame.x;
    y += frame.y;
  }
  return { x, y, width: box.width, height: box.height };
}
