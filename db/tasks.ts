import { and, count, eq, isNull, not, or, type SQL, sql } from "drizzle-orm";
import type { Task, TaskFilter } from "../protocol/api/tasks.ts";
import { AGENT_RUN_PREFIX } from "../protocol/board/records.ts";
import { inEveryTeam, mayAnswer, type Principal } from "../protocol/principal.ts";
import { among, type Database, overlaps, startsWith, withoutNulls } from "./database.ts";
import { isShown } from "./hidden-runs.ts";
import { keyset } from "./paging.ts";
import { tasks } from "./schema/tasks.ts";

const oldestFirst = keyset({ openedAt: tasks.openedAt, run: tasks.run, wait: tasks.wait }, "asc");

/** `mayAnswer`, as a query. */
function answerableBy({ assignees, unassigned }: Principal): SQL | undefined {
  const tagged = unassigned === "all" ? undefined : overlaps(tasks.tags, unassigned);
  return or(among(tasks.assignee, assignees), and(isNull(tasks.assignee), tagged));
}

/** An operator sees other people's tasks too, except those of a team's agent. */
function visibleTo(principal: Principal): SQL | undefined {
  if (inEveryTeam(principal)) return undefined;
  return or(answerableBy(principal), principal.operator ? not(startsWith(tasks.run, AGENT_RUN_PREFIX)) : undefined);
}

export async function listTasks(
  db: Database,
  principal: Principal,
  filter: TaskFilter,
): Promise<{ tasks: Task[]; next?: string }> {
  const { run, program, answerable, limit, cursor } = filter;
  const found = await db
    .select()
    .from(tasks)
    .where(
      and(
        oldestFirst.past(cursor),
        run ? undefined : isShown(tasks.run),
        answerable ? answerableBy(principal) : visibleTo(principal),
        run ? startsWith(tasks.run, run) : undefined,
        program ? eq(tasks.program, program) : undefined,
      ),
    )
    .orderBy(...oldestFirst.order)
    .limit(limit + 1);
  const { rows, next } = oldestFirst.page(found, limit);
  const listed = rows.map(withoutNulls).map(({ wait, form, ...task }) => ({
    id: `${task.run}.${wait}`,
    ...task,
    ...form,
    canAnswer: mayAnswer(principal, task),
  }));
  return { tasks: listed, next };
}

export async function countTasks(db: Database, principal: Principal): Promise<{ open: number; answerable: number }> {
  const theirs = sql<number>`count(*) FILTER (WHERE ${answerableBy(principal)})`;
  const [{ open = 0, answerable = 0 } = {}] = await db
    .select({ open: count(), answerable: theirs })
    .from(tasks)
    .where(and(isShown(tasks.run), visibleTo(principal)));
  return { open, answerable };
}
