import { shortened } from "../../engine/text.ts";
import {
  type Actor,
  AGENT,
  type AgentPresence,
  type AgentRun,
  BOARD_LIMITS,
  hasEnded,
} from "../../protocol/board/records.ts";
import { counted } from "../../protocol/board/text.ts";
import { ApiError } from "../../protocol/client.ts";
import { notify } from "./consequences.ts";
import { plan } from "./edits.ts";
import type { Room } from "./room.ts";
import type { AgentRequest, RunRecord } from "./store.ts";

const WORK_MS = 150_000;
const PRESENCE_MS = 60_000;
const RENEW_MS = 20_000;
const ERROR_CHARS = 500;
const JOBS = { triage: "triage", split: "split", draft: "draft", summary: "standup", ask: "request" };

export function findRun(room: Room, runId: string): RunRecord {
  const record = room.store.run(runId);
  if (!record) throw new ApiError(404, "There is no such run on this board.");
  return record;
}

/** The run, if it holds the team's lock. Whatever else calls the board in a run's name is refused. */
export function running(room: Room, runId: string): RunRecord {
  const record = findRun(room, runId);
  const { status, error, reply } = record.run;
  if (status !== "running") throw new ApiError(409, error ?? reply ?? `This run is ${status}.`);
  return record;
}

/** Says what the agent is doing. Store the record afterwards. */
export function present(room: Room, { run, work }: RunRecord, doing: Partial<AgentPresence> | null): void {
  const { runId, kind } = run;
  const progress =
    kind === "triage" && work.inbox.length > 0 ? { done: work.handled.length, total: work.inbox.length } : null;
  const base = { runId, activity: "Thinking", cardId: null, field: null };
  work.presence = doing ? { ...base, ...doing, progress, expiresAt: Date.now() + PRESENCE_MS } : undefined;
  room.draft = null;
  room.show({ agent: work.presence ?? null, draft: null });
}

export function endRun(room: Room, record: RunRecord, status: "done" | "failed" | "stopped", text: string): void {
  const { run, work } = record;
  if (work.presence) present(room, record, null);
  const said =
    status === "failed" ? { error: shortened(text, ERROR_CHARS) } : { reply: shortened(text, BOARD_LIMITS.comment) };
  Object.assign(run, { status, question: null, finishedAt: Date.now(), ...said });

  const { runId, cardId, kind, requester } = run;
  const answer = run.reply ?? `I could not finish this. ${run.error}`;
  const source = { actor: AGENT, cause: work.cause };
  const repliesOnCard = kind === "ask" && cardId !== null && status !== "stopped";
  const comment = repliesOnCard
    ? plan(room, source, `${runId}.reply`, { type: "comment", cardId, text: answer })
    : undefined;
  const change = comment && !("ok" in comment) ? comment : undefined;
  const words = `${AGENT.name} ${status === "done" ? "finished" : "could not finish"} your ${JOBS[kind]}: ${text}`;
  const told = status === "stopped" ? [] : [requester.id];
  const errands = [
    ...(change?.errands ?? []),
    ...notify(room, told, { id: runId, kind: "run", cardId, runId, text: words }),
    { kind: "ended", run, asker: work.asker } as const,
  ];
  room.commit({ ...change, record, errands });
}

/** Records a request, or finds the one that it repeats. `refusal` applies only to a new one. */
export function openRun(
  room: Room,
  runId: string,
  { kind, cardId, prompt, preview, requester, cause, asker }: AgentRequest,
  refusal: { status: number; error: string } | undefined,
): void {
  const earlier = room.store.run(runId)?.run;
  if (earlier && earlier.requester.id !== requester.id) throw new ApiError(409, "This requestId is someone else's.");
  if (earlier) return;
  if (kind === "ask" && !prompt) throw new ApiError(400, 'A request of the kind "ask" needs a prompt.');
  if (prompt && prompt.length > BOARD_LIMITS.prompt) {
    throw new ApiError(400, `A prompt has at most ${BOARD_LIMITS.prompt} characters.`);
  }
  if ((kind === "split" || kind === "draft") && !cardId) throw new ApiError(400, `A request to ${kind} needs a card.`);
  const card = cardId === null ? undefined : room.find(cardId);
  if (cardId !== null && !card) throw new ApiError(404, `There is no card "${cardId.slice(0, 80)}" on this board.`);
  if (refusal) throw new ApiError(refusal.status, refusal.error);

  const blank = {
    question: null,
    reply: null,
    error: null,
    stoppedBy: null,
    changes: 0,
    startedAt: null,
    finishedAt: null,
  };
  const about = kind === "triage" || kind === "summary" ? null : (card?.id ?? null);
  const run: AgentRun = {
    runId,
    kind,
    cardId: about,
    prompt,
    preview,
    requester,
    status: "queued",
    createdAt: Date.now(),
    ...blank,
  };
  const counts = { readAt: room.seq, created: 0, errorsInARow: 0, workedMs: 0 };
  room.commit({ record: { run, work: { cause, asker, inbox: [], handled: [], isPartial: false, ...counts } } });
}

export interface Standing extends Pick<AgentRun, "status" | "kind" | "prompt"> {
  boardName: string;
  /** The question that was answered, which the run may still be parked on. */
  answered?: string;
}

/** How a run stands. With `workedMs` it holds the team's lock, has worked that much longer, and starts if it has not. */
export function tend(room: Room, runId: string, workedMs?: number): Standing {
  const record = findRun(room, runId);
  const { run, work } = record;
  if (workedMs !== undefined && run.status === "queued") begin(room, record);
  else if (workedMs && run.status === "running") {
    work.workedMs += workedMs;
    if (work.presence && work.presence.expiresAt - Date.now() <= PRESENCE_MS - RENEW_MS) {
      work.presence.expiresAt = Date.now() + PRESENCE_MS;
      room.show({ agent: work.presence });
    }
    if (work.workedMs < WORK_MS) room.store.putWork(record);
    else endRun(room, record, "failed", `It was not done after ${WORK_MS / 1000} seconds. Ask for less at a time.`);
  }
  const { status, kind, prompt } = run;
  return { status, kind, prompt, boardName: room.board.name, answered: work.asked?.id };
}

function begin(room: Room, record: RunRecord): void {
  const { run } = record;
  const isFresh = run.startedAt === null;
  run.startedAt ??= Date.now();
  if (isFresh && run.cardId !== null && !room.cards.has(run.cardId)) {
    endRun(room, record, "failed", "Its card was deleted before the run began.");
  } else if (isFresh && run.kind === "triage" && !room.cards.values().some(({ status }) => status === "inbox")) {
    endRun(room, record, "done", "Inbox is empty, so there was nothing to triage.");
  } else {
    run.status = "running";
    present(room, record, isFresh ? { activity: "Reading the board" } : {});
    room.commit({ record });
  }
}

/** Ends a run with its reply, or with why it failed. One that has ended is left alone. */
export function finishRun(room: Room, runId: string, ending: { reply: string } | { error: string }): void {
  const record = findRun(room, runId);
  if (hasEnded(record.run)) return;
  if ("error" in ending) endRun(room, record, "failed", ending.error);
  else endRun(room, record, "done", ending.reply.trim() || `Done, with ${counted(record.run.changes, "change")}.`);
}

export function stopRun(room: Room, runId: string, actor: Actor): AgentRun {
  const record = findRun(room, runId);
  const { run } = record;
  if (hasEnded(run)) throw new ApiError(409, `This run has already ended: it is ${run.status}.`);
  run.stoppedBy = actor;
  endRun(room, record, "stopped", `Stopped by ${actor.name} after ${counted(run.changes, "change")}.`);
  return run;
}

/** An answered run goes to the back of the queue. */
export function answerRun(room: Room, runId: string, by: Actor, questionId: string, given: string): AgentRun {
  const record = findRun(room, runId);
  const { run, work } = record;
  if (run.question?.id !== questionId) throw new ApiError(409, "The agent is no longer asking that.");
  const { options } = run.question;
  const answer = options.length > 0 ? options.find((option) => option.toLowerCase() === given.toLowerCase()) : given;
  if (answer === undefined) throw new ApiError(400, `The answer must be one of: ${options.join(", ")}.`);
  work.asked = { id: questionId, answer, by };
  Object.assign(run, { status: "queued", question: null });
  room.commit({ record, errands: [{ kind: "requeue", runId }] });
  return run;
}
