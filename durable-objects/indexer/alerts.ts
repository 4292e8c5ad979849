import { PROBLEM_CAUSE, PROBLEM_TOPIC, type Problem, TASK_CAUSE, TASK_TOPIC, taskNews } from "../../protocol/alerts.ts";
import { AGENT_RUN_PREFIX } from "../../protocol/board/records.ts";
import type { RunReport } from "../../protocol/execution.ts";
import { type Published, triggersIn } from "../../protocol/triggers.ts";
import { deployment } from "../deployment.ts";
import type { Env } from "../env.ts";
import { BUDGET_TAG } from "../execution/budget.ts";
import { logWarning } from "../log.ts";
import { linkOrigin } from "../triggers/links.ts";
import { publish } from "../triggers/publish.ts";

const MESSAGE_CHARS = 1000;

/** Of these reports, those whose trouble the index does not show yet. A run that was resumed may have new trouble. */
const NEW_TROUBLE = `SELECT value ->> 'id' FROM json_each(?) LEFT JOIN runs
  ON runs.started_at = value ->> 'startedAt' AND runs.id = value ->> 'id'
  WHERE runs.seq IS NULL OR runs.seq < value ->> 'seq'
    AND (runs.error IS NULL OR runs.ended_at IS NOT NULL AND runs.ended_at IS NOT value ->> 'endedAt')`;

const KNOWN_TASKS = "SELECT run || '.' || wait FROM tasks WHERE run IN (SELECT value FROM json_each(?))";

/** A board's agent works for its team, and what it does is not an operator's to hear of. */
const isPrivate = ({ id }: RunReport): boolean => id.startsWith(AGENT_RUN_PREFIX);

const isTroubled = (report: RunReport): boolean => !!report.failure || report.status === "stuck";

async function firstColumn(env: Env, sql: string, items: unknown[]): Promise<Set<string>> {
  return new Set(items.length ? (await env.DB.prepare(sql).bind(JSON.stringify(items)).raw<[string]>()).flat() : []);
}

function problemOf({ id: run, program, failure, error }: RunReport, origin: string): Problem {
  const message = failure
    ? `${program}: "${failure.node}" failed: ${failure.message}`
    : `${program} is stuck: ${error}`;
  return {
    kind: failure ? "failed" : "stuck",
    message: message.slice(0, MESSAGE_CHARS).toWellFormed(),
    program,
    run,
    node: failure?.node ?? "",
    url: `${origin}/app/runs/${run}`,
    count: 1,
  };
}

/**
 * Logs and publishes what is new in these reports. It comes before they are written, since the index is what tells
 * new from old: after a crash between the two it is published again, under the same ids.
 */
export async function announce(env: Env, all: readonly RunReport[]): Promise<void> {
  const reports = all.filter((report) => !report.erased && (isTroubled(report) || report.newTasks?.length));
  if (!reports.length) return;
  const troubled = reports
    .filter(isTroubled)
    .map(({ id, seq, startedAt, endedAt }) => ({ id, seq, startedAt, endedAt }));
  const fresh = await firstColumn(env, NEW_TROUBLE, troubled);
  const problems = reports.filter((report) => isTroubled(report) && fresh.delete(report.id) && !isPrivate(report));
  for (const { id, program, failure, error } of problems) {
    const event = failure ? "node_failed" : "run_stuck";
    logWarning(event, error?.slice(0, MESSAGE_CHARS), { run: id, program, node: failure?.node });
  }

  const { programs } = await deployment().build(env);
  const listeners = programs.flatMap(({ name, plan }) =>
    triggersIn(plan).flatMap(({ id, type }) => ([PROBLEM_CAUSE, TASK_CAUSE].includes(type) ? { name, id, type } : [])),
  );
  if (!listeners.length) return;
  const asking = reports.filter(({ newTasks }) => newTasks?.length);
  const [origin, known] = await Promise.all([
    linkOrigin(env),
    firstColumn(
      env,
      KNOWN_TASKS,
      asking.map(({ id }) => id),
    ),
  ]);
  const events: Published[] = [];
  const tell = (report: RunReport, type: string, published: Published): void => {
    const before = Array.isArray(report.meta?.cause) ? report.meta.cause : [];
    const starter = listeners.find(({ name, id }) => name === report.program && id === report.trigger)?.type;
    if (starter !== type && !before.includes(type)) events.push({ ...published, meta: { cause: [...before, type] } });
  };

  for (const report of problems) {
    tell(report, PROBLEM_CAUSE, {
      topic: PROBLEM_TOPIC,
      id: `${report.id}@${report.seq}`,
      event: problemOf(report, origin),
    });
  }
  for (const report of asking) {
    for (const { wait, node, form } of report.newTasks ?? []) {
      const news = taskNews(origin, { program: report.program, run: report.id, wait, form }, false);
      const { task: id, program, run, url } = news;
      if (known.has(id)) continue;
      if (!isPrivate(report)) tell(report, TASK_CAUSE, { topic: TASK_TOPIC, id, event: news });
      if (!form.tags?.includes(BUDGET_TAG)) continue;
      const place = isPrivate(report)
        ? { program, run: "", node: "", url: `${origin}/app/tasks` }
        : { program, run, node, url };
      const event: Problem = {
        kind: "budget",
        message: `${form.title}. ${form.description ?? ""}`.trim(),
        ...place,
        count: 1,
      };
      tell(report, PROBLEM_CAUSE, { topic: PROBLEM_TOPIC, id, event });
    }
  }
  if (events.length) await publish(env, ...events);
}
