// Decides where lines break. The author's breaks between items stand, and no line is wrapped for its length.
import type { Body, Declaration, DriverSyntax, FieldSyntax, SyntaxTree, Token } from "../syntax/tree.ts";
import { LINE_END } from "./literals.ts";

export interface Piece {
  token: Token;
  /** What goes before it: 0 for no line break, 1 for a new line, 2 for a blank line too. */
  breaks: number;
  /** How many levels it is indented by, if it starts a line. */
  depth: number;
  /** It starts a statement, a field, or an entry of a list. */
  startsItem: boolean;
}

/** The file, or a pair of brackets. */
interface Frame {
  /** Commas in a body mean nothing; elsewhere they part the items. */
  isBody: boolean;
  /** Its own tokens, with its closing bracket and without what inner pairs hold. */
  entries: { piece: Piece; inner?: Frame }[];
}

/** Where the tree says that things start, by offset. */
type Starts = Map<number, "statement" | "field" | "body">;

export const isOpener = ({ kind }: Token): boolean => kind === "{" || kind === "(" || kind === "[";
const isCloser = ({ kind }: Token): boolean => kind === "}" || kind === ")" || kind === "]";

export function piecesOf(tree: SyntaxTree): Piece[] {
  const starts: Starts = new Map();
  markBody(tree.body, starts);
  for (const group of tree.anonymous) markValue(group, starts.set(group.start, "statement"));

  const file: Frame = { isBody: true, entries: [] };
  const open = [file];
  for (const token of tree.tokens) {
    if (token.kind === "end") break;
    const breaks = Math.min(2, token.space.split(LINE_END).length - 1);
    const inner = isOpener(token) ? { isBody: starts.get(token.start) === "body", entries: [] } : undefined;
    open.at(-1)?.entries.push({ piece: { token, breaks, depth: 0, startsItem: false }, inner });
    if (inner) open.push(inner);
    else if (isCloser(token)) open.pop();
  }
  const pieces: Piece[] = [];
  layOut(file, -1, starts, pieces);
  return pieces;
}

function markBody({ statements, fields }: Body, starts: Starts): void {
  markFields(fields, starts);
  for (const statement of statements) {
    starts.set(statement.start, "statement");
    if (statement.kind === "connection") markDriver(statement.driver, starts);
    if (statement.kind === "declaration") markValue(statement.value, starts);
  }
}

function markValue(value: Declaration["value"], starts: Starts): void {
  if (value.kind === "include") return;
  if (value.body) starts.set(value.body.start, "body");
  if (value.kind === "node") {
    markFields(value.fields, starts);
    for (const { start } of value.oneOf) starts.set(start, "field");
  } else markBody(value.body, starts);
}

function markFields(fields: FieldSyntax[], starts: Starts): void {
  for (const { start, driver } of fields) markDriver(driver, starts.set(start, "field"));
}

function markDriver(driver: DriverSyntax, starts: Starts): void {
  if (driver.kind === "source" && driver.from.kind === "node") markValue(driver.from, starts);
}

/** A pair with a line break anywhere among its own tokens is broken: its brackets end and start their lines. */
function layOut(frame: Frame, outerDepth: number, starts: Starts, pieces: Piece[]): void {
  const entries = withTidyCommas(frame, starts);
  let before: Token | undefined;
  for (const { piece } of entries) {
    if (!mayBreakBefore(piece, before)) piece.breaks = 0;
    before = piece.token;
  }
  const isBroken = outerDepth < 0 || entries.some(({ piece }) => piece.breaks > 0);
  const depth = outerDepth + Number(isBroken);
  let wasStatement = false;
  for (const [index, { piece, inner }] of entries.entries()) {
    const { token, startsItem } = piece;
    const isStatement = starts.get(token.start) === "statement";
    const isComment = token.kind === "comment";
    if (isBroken) {
      if (isCloser(token)) piece.breaks = 1;
      else if (index === 0) piece.breaks = isComment ? Math.min(piece.breaks, 1) : 1;
      else if (startsItem && (isStatement || wasStatement)) piece.breaks ||= 1;
    }
    if (startsItem) wasStatement = isStatement;
    piece.depth = isCloser(token) ? outerDepth : startsItem || isComment ? depth : depth + 1;
    pieces.push(piece);
    if (inner) layOut(inner, depth, starts, pieces);
  }
}

function mayBreakBefore({ token, startsItem }: Piece, before: Token | undefined): boolean {
  if (startsItem || isCloser(token)) return true;
  return [token, before].some((each) => each?.kind === "comment" || each?.kind === "|") || token.kind === "->";
}

/** Marks the items, moves a comma up to the item before it, and drops one that ends a list or a body's line. */
function withTidyCommas({ isBody, entries }: Frame, starts: Starts): Frame["entries"] {
  const kept: Frame["entries"] = [];
  /** The comma that waits for another item, and the place after the last one. */
  let comma: Piece | undefined;
  let itemEnd = 0;
  let carried = 0;
  for (const entry of entries) {
    const { piece } = entry;
    const { kind, start } = piece.token;
    piece.breaks = Math.max(piece.breaks, carried);
    carried = 0;
    // One that leads a body stays, or the comment after it would become the description.
    if (kind === "," && itemEnd > 0) {
      carried = piece.breaks;
      comma = { ...piece, breaks: 0 };
      continue;
    }
    if (kind !== "comment" && kind !== "," && !isCloser(piece.token)) {
      piece.startsItem = isBody ? (starts.get(start) ?? "body") !== "body" : itemEnd === 0 || comma !== undefined;
      const sharesLine = piece.breaks === 0 && starts.get(start) === "field" && !lastItemIsStatement(kept, starts);
      if (comma && (!isBody || sharesLine)) kept.splice(itemEnd, 0, { piece: comma });
      comma = undefined;
      itemEnd = kept.length + 1;
    }
    kept.push(entry);
  }
  return kept;
}

function lastItemIsStatement(entries: Frame["entries"], starts: Starts): boolean {
  return starts.get(entries.findLast(({ piece }) => piece.startsItem)?.piece.token.start ?? -1) === "statement";
}
