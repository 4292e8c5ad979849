import * as z from "zod";
import type { FormField } from "../../engine/signals.ts";
import { DAY_SECS } from "../time.ts";
import { count, cursor, type EndpointTable, flag, nextCursor, time, value, values } from "./endpoint.ts";

const formField: z.ZodType<FormField> = z
  .object({
    kind: z.string(),
    key: z.string(),
    label: z.string(),
    placeholder: z.string().optional(),
    options: z.array(z.string()).optional(),
    approveLabel: z.string().optional(),
    rejectLabel: z.string().optional(),
    value: value.optional().describe("What its input held: the thing to display, the starting text or the options."),
  })
  .meta({ id: "FormField" });

const outcome = z.object({
  kind: z.enum(["answered", "skipped", "expired", "withdrawn"]),
  by: z.string().optional(),
  at: time.optional(),
  answers: values.optional(),
});
export type TaskOutcome = z.infer<typeof outcome>;

const task = z
  .object({
    id: z.string(),
    run: z.string(),
    program: z.string().optional().describe("Given in lists."),
    node: z.string(),
    iteration: z.array(z.number()),
    title: z.string(),
    description: z.string().optional(),
    fields: z.array(formField),
    partial: z.literal(true).optional().describe("The form is too large to list whole. Get the task by its id."),
    assignee: z.string().optional(),
    tags: z.array(z.string()),
    openedAt: time,
    expiresAt: time.optional(),
    canAnswer: z.boolean().describe("Whether it is open and the caller may answer it."),
    outcome: outcome.optional().describe("How it closed. Absent while it is open."),
  })
  .meta({ id: "Task" });
export type Task = z.infer<typeof task>;

const taskFilter = z.strictObject({
  run: z.string().optional().describe("A run's id, or a prefix of it."),
  program: z.string().optional(),
  answerable: flag.optional().describe("Only those that the caller may answer. An operator otherwise sees all."),
  limit: count(1, 1000).default(100),
  cursor,
});
export type TaskFilter = z.output<typeof taskFilter>;

const reading = { 403: "It is someone else's.", 404: "No such task." };
const deciding = { ...reading, 410: "It has closed. The error says how, by whom and when." };

const answerBody = z.strictObject({ answers: values.describe("By field key.") });
const unfit = { 400: "The answers do not fit the form. The task stays open." };

const linkedTask = z.object({
  title: z.string(),
  description: z.string().optional(),
  fields: z.array(formField),
  expiresAt: time.optional(),
  outcome: outcome.optional(),
  name: z.string().describe("Whom the link was made for."),
});
export type LinkedTask = z.infer<typeof linkedTask>;

const badLink = { 403: "The link has expired.", 404: "The link is not valid, or its task's record is gone." };

/** A task's `{id}` is `<run>.<number>`, and an operator may give a unique prefix for the run. */
export const taskEndpoints = {
  "GET /tasks": {
    summary: "List open tasks, oldest first",
    access: "signed-in",
    query: taskFilter,
    response: z.object({ tasks: z.array(task), next: nextCursor }),
  },
  "GET /tasks/counts": {
    summary: "Count the open tasks that the caller can see, and those that they may answer",
    access: "signed-in",
    response: z.object({ open: z.number(), answerable: z.number() }),
  },
  "GET /tasks/{id}": { summary: "Show a task, open or closed", access: "signed-in", response: task, statuses: reading },
  "POST /tasks/{id}/answer": {
    summary: "Answer a task",
    access: "signed-in",
    body: answerBody,
    response: task,
    statuses: { ...unfit, ...deciding },
  },
  "POST /tasks/{id}/skip": {
    summary: "Skip a task, and so its node",
    access: "signed-in",
    response: task,
    statuses: deciding,
  },
  "POST /tasks/{id}/link": {
    summary: "Make a signed link by which someone with no account answers one task",
    body: z.strictObject({
      name: z.string().trim().min(1).max(200).describe("Whom it is for. Recorded as the author of the answer."),
      expiresInSecs: z
        .number()
        .positive()
        .max(365 * DAY_SECS)
        .default(30 * DAY_SECS),
    }),
    response: z.object({ url: z.string(), expiresAt: time }),
    statuses: { 404: reading[404], 410: deciding[410] },
  },
  "GET /task-links/{code}": {
    summary: "Show a signed link's task, open or closed",
    access: "public",
    response: linkedTask,
    statuses: badLink,
  },
  "POST /task-links/{code}/answer": {
    summary: "Answer a signed link's task",
    access: "public",
    body: answerBody,
    response: linkedTask,
    statuses: { ...unfit, ...badLink, 410: deciding[410] },
  },
} satisfies EndpointTable;
