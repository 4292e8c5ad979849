import * as z from "zod";
import type { TraceEvent } from "../../engine/trace.ts";
import type { RunView } from "../../engine/view.ts";
import { count, cursor, type EndpointTable, flag, nextCursor, time, value, values } from "./endpoint.ts";
import { runCheck, runRequest, seedAccount, valuesByNode } from "./pieces.ts";

const runStatus = z.enum(["running", "waiting", "completed", "failed", "stuck", "cancelled"]);

const runHead = {
  id: z.string(),
  program: z.string(),
  version: z.string(),
  status: runStatus,
  trigger: z.string().optional().describe("The trigger node that started it."),
  startedAt: time,
  endedAt: time.optional(),
  error: z.string().optional(),
};

const runSummary = z
  .object({
    ...runHead,
    tags: z.array(z.string()),
    usd: z.number().describe("What its priced calls cost."),
    unpricedCalls: z.number(),
    meta: values.optional(),
  })
  .meta({ id: "RunSummary" });
export type RunSummary = z.infer<typeof runSummary>;

const nodeView = z.object({
  status: z.enum(["pending", "running", "waiting", "completed", "failed", "skipped", "cancelled"]),
  inputs: values,
  outputs: values,
  error: z.string().optional(),
  reason: z.string().optional().describe("Why it was skipped."),
  reusedFrom: z.string().optional(),
  startedAt: time.optional(),
  endedAt: time.optional(),
});

const runView: z.ZodType<RunView> = z
  .object({
    ...runHead,
    seq: z.number().describe("The last event that this view reflects."),
    nodes: z.record(z.string(), nodeView).describe("The nodes and loops outside loops, by full id."),
    result: value.optional(),
  })
  .meta({ id: "RunView" });

const traceEvent = z
  .object({
    seq: z.number(),
    at: time,
    kind: z.string(),
    node: z.string().optional(),
    iteration: z.array(z.number()).optional(),
    data: values,
  })
  .meta({ id: "Event" }) as z.ZodType as z.ZodType<TraceEvent>;

const commaList = z.string().transform((text) => text.split(",").map((item) => item.trim()));

const runFilter = z.strictObject({
  status: commaList
    .transform((names) => names.map((name) => name.toLowerCase().replace(/^waiting_for_input$/, "waiting")))
    .pipe(z.array(runStatus))
    .optional()
    .describe("One status, or several with commas between."),
  program: z.string().optional(),
  node: z.string().optional().describe("The trigger node that started the run."),
  since: z
    .union(
      [
        count(0, Number.MAX_SAFE_INTEGER),
        z.union([z.iso.datetime({ offset: true }), z.iso.date()]).transform(Date.parse),
      ],
      "expected milliseconds since 1970, a date such as 2027-01-31, or a time such as 2027-01-31T09:00:00Z",
    )
    .optional()
    .describe("Started at or after this: ISO 8601, or milliseconds since 1970."),
  tag: z.string().optional(),
  search: z.string().max(200).optional().describe("Text in the run's id, program, trigger, tags or error."),
  limit: count(1, 1000).default(50),
  cursor,
});
export type RunFilter = z.output<typeof runFilter>;

const wait = z.boolean().optional().describe("Answer once the run has ended or parked.");
const after = count(0, Number.MAX_SAFE_INTEGER).optional().describe("Only events with a higher `seq`.");
const full = flag.optional().describe("Give long values whole, rather than as `{$cut, preview}`.");
const unknown = { 404: "No such run." };

/** A run's `{id}` may be any prefix that only one run has. */
export const runEndpoints = {
  "POST /runs": {
    summary: "Start a run, of a whole program or a piece of it",
    body: runRequest.extend({
      wait,
      keepForMs: z.number().min(0).nullish().describe("How long to keep the ended run. Null is for ever."),
    }),
    response: runView.and(z.object({ seed: seedAccount.optional() })),
    statuses: { 400: "It cannot start. The error gives every reason, a line each.", 404: "No such program or seed." },
  },
  "POST /runs/check": {
    summary: "Say whether a run could start, what it would cover and what it would reuse",
    body: runRequest,
    response: runCheck,
    statuses: { 404: "No such program or seed." },
  },
  "GET /runs": {
    summary: "List runs, newest first",
    query: runFilter,
    response: z.object({ runs: z.array(runSummary), next: nextCursor }),
  },
  "POST /runs/clean": {
    summary: "Delete ended runs, a batch at a time",
    body: z.strictObject({
      keepDays: z.number().min(0).default(30).describe("Spare runs that ended this recently. 0 spares none."),
      program: z.string().optional(),
    }),
    response: z.object({ deleted: z.number(), more: z.boolean().describe("Send the request again for the rest.") }),
  },
  "GET /runs/{id}": {
    summary: "Show a run",
    query: z.strictObject({
      wait: count(0, 300).optional().describe("Wait up to this many seconds for it to end or park."),
    }),
    response: runView,
    statuses: unknown,
  },
  "DELETE /runs/{id}": {
    summary: "Delete an ended run",
    response: z.object({ id: z.string() }),
    statuses: { ...unknown, 409: "It has not ended." },
  },
  "GET /runs/{id}/events": {
    summary: "Read a run's events",
    query: z.strictObject({
      after,
      limit: count(1, 10_000).optional(),
      node: z.string().optional(),
      kind: commaList.optional().describe("Kinds, or families such as `node`, with commas between."),
      iteration: z
        .string()
        .regex(/^\d+([.,]\d+)*$/, "expected loop indexes, outermost first, such as 2 or 2.0")
        .transform((text) => text.split(/[.,]/).map(Number))
        .optional(),
      full,
    }),
    response: z.object({
      events: z.array(traceEvent),
      next: z.number().optional().describe("The `after` of the next page. Absent on the last."),
    }),
    statuses: unknown,
  },
  "GET /runs/{id}/live": {
    summary: "Follow a run's events over a WebSocket",
    query: z.strictObject({ after, full }),
    statuses: {
      101: "Each message is `{events}`. The socket closes with 1000 when the run ends.",
      ...unknown,
      426: "The request is not a WebSocket upgrade.",
    },
  },
  "POST /runs/{id}/stop": {
    summary: "Cancel a run",
    body: z.strictObject({ reason: z.string().min(1).max(1000).optional() }),
    response: runView,
    statuses: { ...unknown, 409: "It has already ended." },
  },
  "POST /runs/{id}/wake": {
    summary: "End a node's timer early",
    body: z.strictObject({ node: z.string() }),
    response: runView,
    statuses: { ...unknown, 409: "The node is not waiting on a timer." },
  },
  "POST /runs/{id}/again": {
    summary: "Start a new run of the deployed version, with the event that started this one",
    response: runView,
    statuses: { ...unknown, 409: "The deployed program no longer has the node that it started from." },
  },
  "POST /runs/{id}/resume": {
    summary: "Continue a failed run from its failed nodes, or a workflow from its last state as a new run",
    body: z.strictObject({
      emit: valuesByNode
        .optional()
        .describe("Outputs that failed nodes take instead of running again. Inside loops, name `node@2.0`."),
      wait,
    }),
    response: runView,
    statuses: { ...unknown, 409: "It has not failed." },
  },
} satisfies EndpointTable;
