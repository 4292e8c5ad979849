import { setTimeout as sleep } from "node:timers/promises";
import { hasEnded, type TraceEvent } from "../../engine/trace.ts";
import type { RunView } from "../../engine/view.ts";
import { ApiError } from "../../protocol/client.ts";
import type { Answer } from "../../protocol/example.ts";
import { assigneeName } from "../../protocol/principal.ts";
import type { Globals } from "../command.ts";
import { EXIT } from "../errors.ts";
import { giveAnswers } from "../pieces/answers.ts";
import type { Session } from "../session.ts";
import { indented } from "../terminal/events.ts";
import { mark, showDuration, showStatus } from "../terminal/format.ts";
import { isInteractive, note, oneLine, paint, printJson, say } from "../terminal/output.ts";
import { showNextSteps } from "../terminal/turns.ts";
import { askInTerminal } from "./ask.ts";
import { eventPages, liveEvents } from "./events.ts";
import { progressTeller } from "./progress.ts";

export interface FollowOptions extends Globals {
  untilIdle?: boolean;
  /** In milliseconds. */
  timeout?: number;
  /** Events up to this one are old news, and are not shown. */
  after?: number;
  /** Answers to give without asking. */
  recorded?: Answer[];
}

const MOMENT_MS = 100;
const LONG_POLL_SECS = 60;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Follows a run to its end, or until it parks or time is up. It prints the outcome, as JSON with `more`, and sets the exit code. */
export async function followRun(session: Session, id: string, options: FollowOptions, more?: object): Promise<void> {
  const params = { id };
  const done = new AbortController();
  const timer = options.timeout === undefined ? [] : [AbortSignal.timeout(Math.min(options.timeout, LONGEST_TIMER_MS))];
  const signal = AbortSignal.any([done.signal, ...timer]);
  const isOver = ({ status }: RunView): boolean => hasEnded(status) || (status === "waiting" && !!options.untilIdle);
  const onInterrupt = (): void =>
    note(`\nThe run is kept. Go on with \`weft wait ${id}\`, or end it with \`weft stop ${id.slice(0, 8)}\`.`);
  process.prependListener("SIGINT", onInterrupt);

  const seenTasks = new Set<string>();
  const unused = [...(options.recorded ?? [])];
  const settle = async (): Promise<RunView> => {
    const settled = await session
      .api("GET /runs/{id}", { params, query: { wait: LONG_POLL_SECS }, signal })
      .catch((error) => {
        if (!signal.aborted) throw error;
        return session.api("GET /runs/{id}", { params });
      });
    return (await giveAnswers(session.api, settled, unused)) ? settle() : settled;
  };
  const first = settle();
  const isWatched = !options.json || process.stderr.isTTY;
  const progress = isWatched ? showProgress(eventsOf(session, id, first, signal), options) : undefined;
  let view: RunView;
  try {
    // Even for a run that is over, waiting has a use: it makes the index catch up at once.
    for (view = await first; !isOver(view) && !signal.aborted; view = await settle()) {
      if (view.status !== "waiting") continue;
      await progress?.reach(view.seq);
      const answered = await attendTasks(session, view, seenTasks, progress, signal);
      if (!answered) await nextEvent(session, view, () => true, signal);
    }
    await progress?.reach(view.seq);
  } finally {
    done.abort();
    process.off("SIGINT", onInterrupt);
  }

  if (options.json) printJson({ ...view, ...more });
  else say(showOutcome(view) + showNextSteps(view));
  if (view.status === "waiting" && !options.json)
    note(`Its questions: weft tasks. To go on: weft wait ${id.slice(0, 8)}`);
  process.exitCode = isOver(view) ? exitCodeOf(view) : EXIT.timedOut;
}

function exitCodeOf({ status }: RunView): number {
  if (status === "completed") return EXIT.ok;
  return status === "waiting" ? EXIT.waiting : EXIT.failed;
}

export function showOutcome({ id, status, startedAt, endedAt, error }: RunView): string {
  const took = endedAt === undefined ? "" : ` after ${showDuration(endedAt - startedAt)}`;
  const state = `${hasEnded(status) && status !== "stuck" && status !== "cancelled" ? "" : "is "}${showStatus(status)}`;
  return `${mark(status)} Run ${id} ${state}${took}${error ? `: ${indented(error)}` : "."}`;
}

interface Progress {
  /** Resolves once the events up to `seq` have been shown, or no more will come. */
  reach(seq: number): Promise<void>;
  /** Keeps new lines back while `work` has the terminal. */
  holding<T>(work: Promise<T>): Promise<T>;
}

/** A run that ends within a moment is read in one go, which spares the command the loading of a socket. */
async function* eventsOf(
  session: Session,
  id: string,
  settled: Promise<RunView>,
  signal: AbortSignal,
): AsyncGenerator<TraceEvent> {
  const early = await Promise.race([settled, sleep(MOMENT_MS, undefined, { ref: false })]);
  if (early && hasEnded(early.status)) for await (const page of eventPages(session, id, {})) yield* page;
  else yield* liveEvents(session, id, 0, signal);
}

function showProgress(events: AsyncIterable<TraceEvent>, { json, after = 0 }: FollowOptions): Progress {
  const tell = progressTeller();
  let shown = 0;
  let held: Promise<unknown> | undefined;
  let onShown = (): void => {};
  const reading = (async () => {
    for await (const event of events) {
      const line = tell(event);
      if (line !== undefined && event.seq > after) {
        await held;
        (json ? note : say)(line);
      }
      shown = event.seq;
      onShown();
    }
  })().catch((error: Error) => note(paint("dim", `Progress cannot be shown: ${oneLine(error.message)}`)));
  return {
    async reach(seq) {
      const reached = Promise.withResolvers<void>();
      onShown = () => shown >= seq && reached.resolve();
      onShown();
      await Promise.race([reached.promise, reading]);
    },
    holding(work) {
      held = work.catch(() => {});
      return work;
    },
  };
}

async function nextEvent(
  session: Session,
  { id, seq }: RunView,
  matches: (event: TraceEvent) => boolean,
  signal: AbortSignal,
): Promise<void> {
  for await (const event of liveEvents(session, id, seq, signal)) if (matches(event)) return;
}

/** Asks the run's next open question, or says how to answer those that cannot be asked here. True once one is settled. */
async function attendTasks(
  session: Session,
  view: RunView,
  seen: Set<string>,
  progress: Progress | undefined,
  signal: AbortSignal,
): Promise<boolean> {
  const { api } = session;
  const { tasks } = await api("GET /tasks", { query: { run: view.id, limit: 1000 } });
  for (const { id, title, canAnswer, assignee } of tasks.filter((task) => !seen.has(task.id))) {
    seen.add(id);
    if (canAnswer && isInteractive()) {
      const asking = ask(session, view, id, signal);
      if (await (progress?.holding(asking) ?? asking)) return true;
    }
    const how = canAnswer
      ? `Answer with: weft answer ${id} '{…}'`
      : `It is for ${oneLine(assigneeName(assignee ?? "another"))}, in the web app.`;
    note(`Waiting for "${oneLine(title)}". ${how}`);
  }
  return false;
}

/** False if the person left the question open. */
async function ask(session: Session, view: RunView, id: string, signal: AbortSignal): Promise<boolean> {
  const params = { id };
  const moot = new AbortController();
  const whileOpen = AbortSignal.any([signal, moot.signal]);
  const closes = (event: TraceEvent): boolean =>
    event.kind === "wait_resolved" && id === `${view.id}.${event.data.wait}`;
  const stop = (): void => moot.abort();
  nextEvent(session, view, closes, whileOpen).then(stop, stop);
  try {
    const answers = await askInTerminal(await session.api("GET /tasks/{id}", { params }), whileOpen);
    if (!answers) return whileOpen.aborted;
    await session.api("POST /tasks/{id}/answer", { params, body: { answers } });
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 410)) throw error;
    note(oneLine(error.message));
  } finally {
    stop();
  }
  return true;
}
