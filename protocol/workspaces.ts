import { shortened } from "../engine/text.ts";
import type { Values } from "../engine/values.ts";
import { SHARED } from "../engine/workflow.ts";

const MB = 1024 * 1024;

/** `docs/workflows.md` states each of them. */
export const WORKSPACE_LIMITS = {
  files: 10_000,
  fileBytes: MB,
  totalBytes: 12 * MB,
  pathChars: 400,
  /** One reply of an agent, and what is kept of one prompt. */
  messageBytes: MB / 2,
} as const;

/** A visit's id begins with its run's. */
export function runOf(visit: string): string {
  return visit.slice(0, visit.indexOf("/"));
}

export const SESSION_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.@:+-]{0,99}$/u;
export const SESSION_NAME_RULE = "A session's name is up to 100 letters, digits and `_ - . @ : +`, with no spaces.";

/** Text by path. */
export type Files = Record<string, string>;
/** Null deletes the file. */
export type Changes = Record<string, string | null>;

/** Git's own folder, under each spelling that some file system takes for it. */
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:.*)?$/i;

/** Why a path cannot name a file of a workspace. */
export function pathFault(path: string): string | undefined {
  const segments = path.split("/");
  if (/^(\/|[A-Za-z]:)/.test(path)) return "is absolute";
  if (segments.includes("..")) return "has a `..` segment";
  if (segments.some((segment) => GIT_FOLDER.test(segment.replace(/\p{Cf}/gu, "")))) return "has a `.git` segment";
  if (segments.some((segment) => segment === "" || segment === ".")) return "names no file";
  if (/[\\\p{Cc}\p{Cs}]/u.test(path)) return "holds a backslash or a control character";
  if (path.length > WORKSPACE_LIMITS.pathChars) return `is longer than ${WORKSPACE_LIMITS.pathChars} characters`;
  return undefined;
}

/** Why a workspace cannot hold files of these sizes, of which `written` are the new and changed. */
export function fileFault(sizes: ReadonlyMap<string, number>, written: string[]): string | undefined {
  const { files, fileBytes, totalBytes } = WORKSPACE_LIMITS;
  const folders = new Set<string>();
  let total = 0;
  for (const [path, size] of sizes) {
    total += size;
    for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1))
      folders.add(path.slice(0, end));
  }
  for (const path of written) {
    const wrong = pathFault(path);
    if (wrong) return `The path ${JSON.stringify(path.slice(0, 200))} ${wrong}.`;
    if ((sizes.get(path) ?? 0) > fileBytes) return `${path} is larger than a file may be, ${fileBytes / MB} MB.`;
  }
  const both = folders.values().find((folder) => sizes.has(folder));
  if (both) return `${both} cannot be both a file and a folder.`;
  if (sizes.size > files) return `A workspace holds at most ${files.toLocaleString("en")} files.`;
  return total > totalBytes ? `A workspace holds at most ${totalBytes / MB} MB of files.` : undefined;
}

/** A workflow's deliverable: the shared files that are not hidden, each under its name. */
export function finalContent(files: Files): string {
  return Object.keys(files)
    .filter((path) => path.startsWith(`${SHARED}/`) && !path.includes("/."))
    .sort()
    .map((path) => `=== ${path.slice(SHARED.length + 1)} ===\n${files[path]?.replace(/\r?\n$/, "")}`)
    .join("\n\n");
}

export type Message = { role: "user" | "assistant"; content: string };

export type EndReason = "end" | "exit_condition" | "no_match" | "max_turns" | "error" | "stopped";

export type Ending = {
  reason: EndReason;
  success: boolean;
  /** The error, the exit condition, or the decisions and the conditions that they did not meet. */
  detail?: string;
  /** It ended by `save_and_end`. */
  saved?: true;
  /** The turn limit ended it, by itself or through an exit condition. */
  atLimit?: true;
};

export type Turn = {
  /** From 1 in each run. */
  turn: number;
  state: string;
  agent: string;
  content: string;
  decisions: Values;
  failed: boolean;
  /** The transition that was taken. */
  transition: { to: string; condition: string } | null;
  /** Set on a run's last turn. */
  ending?: Ending;
  /** Null if it changed no file. */
  commit: string | null;
  /** The latest commit after it. */
  head: string | null;
  changed: string[];
  calls: number;
  /** Null where the service did not say. */
  tokens: number | null;
  usd: number | null;
  /** The model that was asked, or the person who answered. */
  by?: string;
  warnings: string[];
  startedAt: number;
  endedAt: number;
};

export type TakenTurn = Omit<Turn, "commit" | "head" | "changed" | "startedAt" | "endedAt">;

/** Small enough that a live event carries it whole. */
export type TurnSummary = Pick<Turn, "turn" | "content" | "failed" | "calls" | "tokens" | "changed" | "warnings"> & {
  decisions: string;
  changedCount: number;
  to: string | null;
  ending: Ending | null;
};

export function summarize(whole: Turn): TurnSummary {
  const { turn, failed, calls, tokens, changed, ending } = whole;
  const decisions = Object.entries(whole.decisions).map(
    ([name, value]) => `${name}: ${shortened(JSON.stringify(value), 60)}`,
  );
  return {
    turn,
    failed,
    calls,
    tokens,
    content: shortened(whole.content, 500),
    decisions: shortened(decisions.join(", "), 200),
    changed: changed.slice(0, 4).map((path) => shortened(path, 70)),
    changedCount: changed.length,
    warnings: whole.warnings.slice(0, 2).map((warning) => shortened(warning, 120)),
    to: whole.transition && shortened(whole.transition.to, 60),
    ending: ending ? { ...ending, detail: shortened(ending.detail ?? "", 300) } : null,
  };
}

/** How a run ended, in words. One that succeeded may still have left its work unfinished. */
export function describeEnding({ reason, detail, atLimit, success }: Ending): { text: string; finished: boolean } {
  if (!success) return { text: detail ?? "", finished: false };
  if (atLimit) return { text: "It reached its turn limit.", finished: false };
  if (reason === "no_match") return { text: `No transition applied. ${detail}`, finished: false };
  return {
    text: reason === "end" ? "It reached its end." : `It met the exit condition \`${detail}\`.`,
    finished: true,
  };
}

export type WorkflowResult = {
  success: boolean;
  end_reason: EndReason;
  total_turns: number;
  agents_used: string[];
  states: string[];
  final_content: string;
  error_message: string | null;
  metadata: {
    execution_history: Turn[];
    error_state: string | null;
    /** In seconds. */
    total_time: number;
    warnings: string[];
    resumable: boolean;
  };
  files: Files;
};

/** One workflow's way through a workspace. A run that includes workflows has several. */
export type Visit = {
  /** The run's id, `/`, and the firing that began it. */
  id: string;
  state: string;
  /** The agent of each state. */
  agents: Record<string, string>;
  /** The visit that it goes on from. */
  resumes?: string;
};

export type VisitRecord = Visit & { startedAt: number; base: string | null; turns: Turn[] };

/** Who uses a workspace, as D1 lists it. One without a session goes when its last run does. */
export type Use = { run: string; firing: string; session?: string; workflow: string };

export type CommitRequest = {
  /** A commit is made once for each key. */
  key: string;
  /** What the changes were worked out from. A file that has changed since is not overwritten. */
  base?: string | null;
  changes: Changes;
  author: string;
  message: string;
};

export type Commit = { id: string; author: string; message: string; at: number; files: number };

export type FileDiff = {
  path: string;
  status: "added" | "changed" | "deleted";
  /** Null if it is too large to show. Each line starts with a space, `+`, `-` or `\`. */
  hunks: { oldStart: number; newStart: number; lines: string[] }[] | null;
};

/** What an agent is shown. */
export type Briefing = {
  head: string | null;
  /** The size in bytes of every file, private ones of other agents too, as the limits count them. */
  sizes: Record<string, number>;
  /** The paths of the agent's files, sorted, and how many more there are than even a list has room for. */
  listed: string[];
  unlisted: number;
  /** As many of those as fit. */
  files: Files;
  history: Message[];
};

export type BriefingRequest = { agent: string; budgetBytes: number; prompt: string };

/** `ok` sets it apart from an answer by path, which may have a file named `refused`. */
export type Refused = { ok: false; refused: string };

export function isRefused(answer: unknown): answer is Refused {
  return (answer as Partial<Refused> | null | undefined)?.ok === false;
}

/** The Workspace object, addressed by `env.WORKSPACE.getByName(id)`. Every call is safe to make twice. */
export interface WorkspaceApi {
  /** Lists the workspace in D1, and gives its latest commit. */
  open(use: Use): Promise<string | null>;
  /** Joins the queue of workflows. If false, the run gets an event keyed by the visit's id once it is first. */
  claim(visit: string): Promise<boolean>;
  begin(visit: Visit, files: Changes): Promise<Refused | undefined>;
  /** The turn before this one, and this one if it is already recorded. */
  around(visit: string, turn: number): Promise<{ last?: Turn; recorded?: Turn }>;
  briefing(request: BriefingRequest): Promise<Briefing>;
  /** Stores a turn, its messages and its commit together. A run's last turn lets the next in the queue start. */
  record(visit: string, turn: TakenTurn, messages: Message[], commit: CommitRequest): Promise<Turn | Refused>;
  visit(id: string, afterTurn?: number): Promise<VisitRecord | undefined>;
  /** `cutShort` is how the run ended, for a visit that never took its last turn. */
  result(visit: string, cutShort?: Ending & { at: number }): Promise<Omit<WorkflowResult, "final_content"> | undefined>;
  messages(visit: string, turn: number): Promise<Message[]>;
  summary(): Promise<{ agents: { name: string; messages: number }[]; files: number; heldBy?: string }>;
  clearHistories(): Promise<Refused | undefined>;

  /** Gives the new commit, or the latest if nothing changed. */
  commit(request: CommitRequest): Promise<{ head: string | null } | Refused>;
  /** Makes a new commit with the files of an earlier one. */
  restore(commit: string, author: string): Promise<{ head: string | null } | Refused>;
  /** Newest first. */
  log(limit: number): Promise<Commit[]>;
  /** Sizes by path. Like the next two, undefined if there is no such commit. */
  list(commit: string | null): Promise<Record<string, number> | undefined>;
  /** The files that exist among `paths`, or all. */
  read(commit: string | null, paths?: string[]): Promise<Files | undefined>;
  diff(commit: string): Promise<FileDiff[] | undefined>;
  /** The whole history as a git bundle. Undefined before the first commit. */
  bundle(): Promise<ReadableStream<Uint8Array> | undefined>;
  /** With `runsAreGone` it does not ask after them, as one that is being erased could not answer. */
  erase(runsAreGone?: true): Promise<Refused | undefined>;
}
