import { PROBLEM_KINDS, PROBLEM_TOPIC, type Problem, TASK_TOPIC, type TaskNews } from "../../protocol/alerts.ts";
import { DAY_SECS } from "../../protocol/time.ts";
import { defineNode, t } from "../define.ts";

const problem = {
  kind: t
    .oneOf(...PROBLEM_KINDS)
    .doc(
      "A node `failed`, a run is `stuck`, a `trigger` went off, a `connection` stopped working, or a `budget` was reached.",
    ),
  message: t.string.doc("What happened, in words fit to send."),
  program: t.string.doc("Empty for a connection."),
  run: t.string.doc("The run's id. Empty for a trigger or a connection."),
  node: t.string.doc("The node or the trigger. Empty if it is about none."),
  url: t.string.doc("Where to look in the web app."),
  count: t.number.doc("How many repeats this stands for."),
};

export const onProblem = defineNode({
  name: "OnProblem",
  doc:
    "Fires when anything in the project goes wrong. The first of a kind fires at once, and its repeats together every " +
    "15 minutes. Its own runs never fire it.",
  role: "trigger",
  effect: "pure",
  inputs: {},
  outputs: problem,
  firesWith: problem,
  setupTrigger: () => ({ kind: "topic", topic: PROBLEM_TOPIC }),
  run: (_, { wake }) => wake as Problem,
});

const task = {
  title: t.string.doc("The question's heading."),
  assignee: t.string.doc("An email or a team's name. Empty if it is for anyone."),
  url: t.string.doc("Where to answer it, after signing in."),
  program: t.string.doc("The program that asks."),
  run: t.string.doc("The id of the run that asks."),
  task: t.string.doc("Its id, for `weft answer` and the API."),
  reminder: t.boolean.doc("`false` when it has just opened, and `true` when it has waited too long."),
};

export const onTask = defineNode({
  name: "OnTask",
  doc: "Fires when a run asks a person something, and once more if that waits too long. Its own runs never fire it.",
  role: "trigger",
  effect: "pure",
  inputs: {
    remindAfterSecs: t.number.default(DAY_SECS).range({ min: 0 }).doc("How long is too long. 0 means never."),
  },
  outputs: task,
  firesWith: task,
  setupTrigger: ({ remindAfterSecs }) => ({ kind: "topic", topic: TASK_TOPIC, remindAfterMs: remindAfterSecs * 1000 }),
  run: (_, { wake }) => wake as TaskNews,
});
