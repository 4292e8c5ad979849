import { openDatabase } from "../../db/database.ts";
import { countTasks, listTasks } from "../../db/tasks.ts";
import type { Env } from "../../durable-objects/env.ts";
import { linkPath } from "../../durable-objects/files/links.ts";
import type { FormField, Resolution } from "../../engine/signals.ts";
import { type FileRef, isObject, type Values } from "../../engine/values.ts";
import type { LinkedTask, Task, TaskOutcome, taskEndpoints } from "../../protocol/api/tasks.ts";
import { AGENT_RUN_PREFIX } from "../../protocol/board/records.ts";
import { ApiError } from "../../protocol/client.ts";
import { checkAnswers } from "../../protocol/forms.ts";
import { assigneeName, inEveryTeam, mayAnswer, type Principal } from "../../protocol/principal.ts";
import { RUN_ID_LENGTH } from "../start.ts";
import { findRun, type RunHandle } from "./executions.ts";
import type { Handlers } from "./handlers.ts";

interface TaskHandle extends RunHandle {
  wait: number;
}

/** Whoever reads or answers a task. */
interface Asker {
  name: string;
  operator: boolean;
  inEveryTeam?: boolean;
  owns(task: Pick<Task, "assignee" | "tags">): boolean;
}

const askerOf = (principal: Principal): Asker => ({
  ...principal,
  inEveryTeam: inEveryTeam(principal),
  owns: (task) => mayAnswer(principal, task),
});

const taskLinks = () => import("../accounts/task-links.ts");

const unknownTask = (id: string): ApiError => new ApiError(404, `There is no task "${id.slice(0, 80)}".`);

async function findTask(env: Env, id: string, { operator }: Asker): Promise<TaskHandle> {
  const [, run, wait] = /^(.+)\.(\d{1,15})$/.exec(id) ?? [];
  if (!run) throw new ApiError(404, `${unknownTask(id).message} A task's id is its run's id, a dot and a number.`);
  // Trying prefixes would show which runs exist.
  if (!operator && run.length < RUN_ID_LENGTH) throw new ApiError(404, `${unknownTask(id).message} Give its whole id.`);
  return { ...(await findRun(env, run)), wait: Number(wait) };
}

function outcomeOf(resolution: Resolution | undefined): TaskOutcome {
  if (!resolution) return { kind: "withdrawn" };
  if (resolution.kind === "answer") return { ...resolution, kind: "answered" };
  return resolution.kind === "skip" ? { ...resolution, kind: "skipped" } : { kind: "expired", at: resolution.at };
}

/** Whoever may see a form may see its pictures, though they cannot read stored files. */
function withPictureLink(env: Env, field: FormField): FormField {
  const { kind, value } = field;
  if (kind !== "display_image" || !isObject(value) || typeof value.$file !== "string") return field;
  return { ...field, value: { ...value, url: linkPath(env, value as FileRef) } };
}

/** Reads a task from its run, which the index never overrules. */
async function readTask({ env, id, execution, wait }: TaskHandle, asker: Asker): Promise<Task> {
  const state = await execution.task(wait);
  if (!state) throw unknownTask(`${id}.${wait}`);
  const { node, iteration, openedAt, expiresAt, form } = state;
  const task = { id: `${id}.${wait}`, run: id, node, iteration, openedAt, expiresAt, ...form, tags: form.tags ?? [] };
  const theirs = asker.owns(task);
  const oversees = id.startsWith(AGENT_RUN_PREFIX) ? asker.inEveryTeam : asker.operator;
  if (!theirs && !oversees) throw new ApiError(403, "This task is not yours.");
  task.fields = task.fields.map((field) => withPictureLink(env, field));
  return state.open
    ? { ...task, canAnswer: theirs }
    : { ...task, canAnswer: false, outcome: outcomeOf(state.resolution) };
}

async function openTask(env: Env, id: string, asker: Asker): Promise<Task> {
  return readTask(await findTask(env, id, asker), asker);
}

function refuseIfClosed({ outcome }: Task): void {
  if (!outcome) return;
  const { kind, by, at } = outcome;
  if (at === undefined) throw new ApiError(410, "This task was withdrawn: its run no longer waits for it.");
  const how = kind === "expired" ? "expired" : `was already ${kind} by ${by}`;
  throw new ApiError(410, `This task ${how} at ${new Date(at).toISOString()}.`);
}

/** Answers a task, or with null skips it. */
async function decide(env: Env, asker: Asker, id: string, given: Values | null): Promise<Task> {
  const handle = await findTask(env, id, asker);
  const task = await readTask(handle, asker);
  refuseIfClosed(task);
  if (!task.canAnswer) {
    const how = "in the web app, with their personal token, or with a token minted for that assignee";
    throw new ApiError(
      403,
      `This task is assigned to ${assigneeName(task.assignee ?? "another")}, and only they can answer it: ${how}.`,
    );
  }
  const checked = given && checkAnswers(task.fields, given);
  if (checked && !checked.ok) throw new ApiError(400, checked.error, checked.problems);

  const answers = checked?.answers ?? null;
  const outcome = await handle.execution.answer(handle.wait, answers, asker.name);
  if (!outcome.ok) {
    // Another answer, or the deadline, came first.
    refuseIfClosed(await readTask(handle, asker));
    throw new ApiError(410, outcome.error);
  }
  // Not read back: a run that keeps no record may be gone by now.
  const decision = { by: asker.name, at: Date.now() };
  return {
    ...task,
    canAnswer: false,
    outcome: answers ? { kind: "answered", ...decision, answers } : { kind: "skipped", ...decision },
  };
}

/** Acts for a signed link's holder, who sees the form and nothing of the program behind it. */
async function throughLink(
  env: Env,
  code: string,
  act: (id: string, asker: Asker) => Promise<Task>,
): Promise<LinkedTask> {
  const { task, name } = await (await taskLinks()).readTaskLink(env.WEFT_SECRET, code, env.WEFT_SECRET_PREVIOUS);
  // Marked, so that an answer by link never passes for one from an account with that name.
  const asker = { name: `${name} (by link)`, operator: false, owns: () => true };
  const { title, description, fields, expiresAt, outcome } = await act(task, asker);
  return { title, description, fields, expiresAt, outcome, name };
}

export const taskHandlers: Handlers<typeof taskEndpoints> = {
  "GET /tasks": async ({ env, principal, query }) => listTasks(await openDatabase(env.DB), principal, query),
  "GET /tasks/counts": async ({ env, principal }) => countTasks(await openDatabase(env.DB), principal),
  "GET /tasks/{id}": async ({ env, principal, params }) => openTask(env, params.id, askerOf(principal)),
  "POST /tasks/{id}/answer": ({ env, principal, params, body }) =>
    decide(env, askerOf(principal), params.id, body.answers),
  "POST /tasks/{id}/skip": ({ env, principal, params }) => decide(env, askerOf(principal), params.id, null),

  async "POST /tasks/{id}/link"({ env, request, principal, params, body: { name, expiresInSecs } }) {
    const task = await openTask(env, params.id, askerOf(principal));
    refuseIfClosed(task);
    const expiresAt = Date.now() + Math.ceil(expiresInSecs) * 1000;
    const code = await (await taskLinks()).signTaskLink(env.WEFT_SECRET, { task: task.id, name }, expiresAt);
    return { url: new URL(`/app/answer/${code}`, request.url).href, expiresAt };
  },
  "GET /task-links/{code}": ({ env, params }) => throughLink(env, params.code, (id, asker) => openTask(env, id, asker)),
  "POST /task-links/{code}/answer": ({ env, params, body }) =>
    throughLink(env, params.code, (id, asker) => decide(env, asker, id, body.answers)),
};
