import { SOURCE_LIMITS } from "./limits.ts";
import type { Span } from "./source.ts";

export type Severity = "error" | "warning";

/** Lines and columns count from 1. The end is exclusive; without one, the word at the start is meant. */
export interface Location {
  file: string;
  line: number;
  column: number;
  endLine?: number;
  endColumn?: number;
  /** A few words to print under the code. */
  label?: string;
}

export interface Diagnostic extends Location {
  code: string;
  severity: Severity;
  message: string;
  /** How to fix it. */
  hint: string;
  /** Other places that explain the fault. */
  related?: Location[];
}

/** A hint that is costly to work out is a function, called only if the problem gets listed. */
export type Hint = string | (() => string);

/** A diagnostic as a rule states it. */
export interface Problem {
  code: string;
  /** An error unless given. */
  severity?: Severity;
  at: Span;
  label?: string;
  message: string;
  hint: Hint;
  related?: { at: Span; label: string }[];
}

/** Thrown past a limit, where going on would cost too much. */
export class LimitReached extends Error {
  readonly problem: Problem;

  constructor(at: Span, message: string, hint: string) {
    super(message);
    this.problem = { code: "limit", at, message, hint };
  }
}

function locationOf({ file, start, end }: Span, label?: string): Location {
  const last = file.locate(end);
  return {
    file: file.path,
    ...file.locate(start),
    endLine: last.line,
    endColumn: last.column,
    ...(label && { label }),
  };
}

/** Errors first, in source order. A fault in a file that is included twice is listed once. */
export function toDiagnostics(problems: readonly Problem[]): Diagnostic[] {
  const distinct = new Map(problems.map((p) => [`${p.at.file.path}:${p.at.start}:${p.code}:${p.message}`, p]));
  const sorted = [...distinct.values()].sort(bySourceOrder);
  return (["error", "warning"] as const).flatMap((severity) =>
    capped(sorted.filter((problem) => (problem.severity ?? "error") === severity)).map((problem) => ({
      code: problem.code,
      severity,
      message: problem.message,
      hint: typeof problem.hint === "string" ? problem.hint : problem.hint(),
      ...locationOf(problem.at, problem.label),
      ...(problem.related?.length && { related: problem.related.map(({ at, label }) => locationOf(at, label)) }),
    })),
  );
}

function bySourceOrder({ at: a }: Problem, { at: b }: Problem): number {
  if (a.file.path === b.file.path) return a.start - b.start;
  return a.file.path < b.file.path ? -1 : 1;
}

function capped(problems: Problem[]): Problem[] {
  const next = problems[SOURCE_LIMITS.diagnostics];
  if (!next) return problems;
  const message = `The list stops here, with ${problems.length - SOURCE_LIMITS.diagnostics} more to come.`;
  const rest = { code: "limit", at: next.at, message, hint: "Fix those above and check again." };
  return [...problems.slice(0, SOURCE_LIMITS.diagnostics), rest];
}
