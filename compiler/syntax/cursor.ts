import { shortened } from "../../engine/text.ts";
import { type Hint, LimitReached, type Problem } from "../diagnostic.ts";
import { SOURCE_LIMITS } from "../limits.ts";
import type { SourceFile, Span } from "../source.ts";
import { codePoint, Lexer } from "./lexer.ts";
import type { Token, TokenKind } from "./tree.ts";

/** Unwinds to the nearest statement, field or header, once the fault is recorded. */
const ABANDON = Symbol("abandon");

/** The parser's place in a file, and what it has found wrong so far. */
export class Cursor {
  readonly file: SourceFile;
  /** The layout may stand in for missing brackets. It never does in a file without faults. */
  readonly trustsLayout: boolean;
  /** Every token read, comments included. */
  readonly all: Token[] = [];
  readonly problems: Problem[] = [];
  /** How often text has been passed over unread. */
  losses = 0;
  readonly #lexer: Lexer;
  readonly #tokens: Token[] = [];
  readonly #badNames = new Set<string>();
  #index = 0;
  #depth = 0;

  constructor(file: SourceFile, trustsLayout: boolean) {
    this.file = file;
    this.trustsLayout = trustsLayout;
    this.#lexer = new Lexer(file);
  }

  get token(): Token {
    return this.#tokens[this.#index] ?? this.peek(0);
  }

  get previous(): Token {
    return this.#tokens[this.#index - 1] ?? this.token;
  }

  /** Never look past `[` or `{`: JSON may start there. */
  peek(ahead: number): Token {
    while (this.#tokens.length <= this.#index + ahead) {
      const token = this.#lexer.next();
      if (token.kind !== "end" || this.all.at(-1)?.kind !== "end") this.all.push(token);
      if (token.kind !== "comment") this.#tokens.push(token);
      else if (token.flaw) this.#flaw(token);
    }
    return this.#tokens[this.#index + ahead] as Token;
  }

  at(kind: TokenKind): boolean {
    return this.token.kind === kind;
  }

  take(): Token {
    const token = this.skip();
    if (token.flaw) this.#flaw(token);
    return token;
  }

  /** Passes a token without a word about its flaws. */
  skip(): Token {
    const token = this.token;
    if (token.kind !== "end") this.#index++;
    return token;
  }

  eat(kind: TokenKind): Token | undefined {
    return this.at(kind) ? this.take() : undefined;
  }

  expect(kind: TokenKind, wanted: string, hint: Hint): Token {
    return this.eat(kind) ?? this.unexpected(wanted, hint);
  }

  /** Takes the text from the current token up to `end` as one token. */
  takeThrough(kind: TokenKind, end: number): Token {
    this.#lexer.stretch(this.token, kind, end);
    return this.skip();
  }

  /** From the start of a span to the end of the last token taken. */
  since({ start }: Span): Span {
    return { file: this.file, start, end: Math.max(start, this.previous.end) };
  }

  /** Whether the current token is the first on its line. */
  startsLine(): boolean {
    const { space } = this.token;
    return space.includes("\n") || space.includes("\r") || this.#index === 0;
  }

  /** `name =`, `name.port =` or `type Name =`. */
  atStatement(): boolean {
    if (!this.at("name")) return false;
    const { kind } = this.peek(1);
    if (kind === ".") return this.peek(2).kind === "name" && this.peek(3).kind === "=";
    return kind === "=" || (kind === "name" && this.token.text === "type" && this.peek(2).kind === "=");
  }

  /** `name:` or `name?:`. */
  atField(): boolean {
    return this.at("name") && this.peek(this.peek(1).kind === "?" ? 2 : 1).kind === ":";
  }

  /** A new line that begins something else, so that what came before it was left unfinished. */
  atNextItem(): boolean {
    return this.startsLine() && (this.atStatement() || this.atField());
  }

  /** Records a fault after which parsing can go on as if it were mended. */
  complain(at: Span, message: string, hint: Hint, related?: Problem["related"]): void {
    this.record({ code: "parse", at, message, hint, related });
  }

  record(problem: Problem): void {
    if (this.problems.push(problem) !== SOURCE_LIMITS.diagnostics - 1) return;
    throw new LimitReached(problem.at, "There are too many faults to read on.", "Check that this is a Weft program.");
  }

  fail(at: Span, message: string, hint: Hint, related?: Problem["related"]): never {
    this.complain(at, message, hint, related);
    this.abandon();
  }

  /** Gives up the current rule for a fault that is already recorded. */
  abandon(): never {
    throw ABANDON;
  }

  /** Where a line or the file ends too soon, the fault is shown at that end, not at whatever comes next. */
  unexpected(wanted: string, hint: Hint, related?: Problem["related"]): never {
    const { token, previous } = this;
    const unfinished = token !== previous && (token.kind === "end" || this.atNextItem());
    if (unfinished) this.fail(previous, `Expected ${wanted} after ${describe(previous)}.`, hint, related);
    this.fail(token, `Expected ${wanted}, but found ${describe(token)}.`, hint, related);
  }

  /** Runs a rule, and gives undefined if it fails. */
  attempt<T>(rule: () => T): T | undefined {
    const depth = this.#depth;
    try {
      return rule();
    } catch (error) {
      if (error !== ABANDON) throw error;
      this.#depth = depth;
      this.losses++;
      return undefined;
    }
  }

  nested<T>(rule: () => T): T {
    if (++this.#depth > SOURCE_LIMITS.nesting) throw tooDeep(this.token);
    const result = rule();
    this.#depth--;
    return result;
  }

  get position(): number {
    return this.#index;
  }

  takenSince(position: number): Token[] {
    return this.#tokens.slice(position, this.#index);
  }

  /** Gives up on the file, keeping the rest of its text in one token. */
  abandonFile(): void {
    this.#index = this.#tokens.length;
    if (!this.at("end")) this.takeThrough("invalid", this.file.text.length);
    this.peek(0);
  }

  #flaw(token: Token): void {
    if (token.kind === "name" && this.#badNames.has(token.text)) return;
    if (token.kind === "name") this.#badNames.add(token.text);
    if (token.flaw) this.complain(token, token.flaw.message, token.flaw.hint);
  }
}

export function tooDeep(at: Span): LimitReached {
  const hint = "Flatten it: give the inner parts names and declare them side by side.";
  return new LimitReached(at, `This is nested more than ${SOURCE_LIMITS.nesting} deep.`, hint);
}

export function describe({ kind, text }: Token): string {
  if (kind === "end") return "the end of the file";
  if (kind === "string" || kind === "block") return "a string";
  if (kind === "json") return "JSON";
  if (kind === "invalid" && /[\p{C}`]/u.test(text)) return `the character ${codePoint(text)}`;
  return `\`${shortened(text, 40)}\``;
}
