import * as z from "zod";
import { DAY_MS, HOUR_MS } from "../time.ts";
import { count, type EndpointTable, time } from "./endpoint.ts";

const figures = z
  .object({
    runs: z.number(),
    completed: z.number(),
    failed: z.number().describe("Failed or stuck."),
    usd: z.number().describe("What their priced calls cost."),
    unpricedCalls: z.number(),
    medianMs: z.number().optional().describe("How long the completed runs took, waits included, to within a tenth."),
    p95Ms: z.number().optional(),
  })
  .meta({ id: "RunFigures" });
export type RunFigures = z.infer<typeof figures>;

const overviewQuery = z.strictObject({
  since: count(0, Number.MAX_SAFE_INTEGER).describe("Where the first period begins, in milliseconds since 1970."),
  periodMs: count(1000, 366 * DAY_MS).default(HOUR_MS),
  periods: count(1, 120).default(24),
  program: z.string().optional(),
});
export type OverviewQuery = z.output<typeof overviewQuery>;

const series = { total: figures, periods: z.array(z.object({ at: time, ...figures.shape })) };

const overview = z.object({
  ...series,
  programs: z
    .array(z.object({ name: z.string(), lastStartedAt: time, ...series }))
    .describe("The same for each program that ran, busiest first. Ask for one program to get its durations."),
  running: z.number().describe("Runs under way now, whenever they started."),
  waiting: z.number(),
});
export type Overview = z.infer<typeof overview>;

export const overviewEndpoints = {
  "GET /overview": {
    summary: "Count the kept runs, their failures, durations and spend, by when they started",
    query: overviewQuery,
    response: overview,
  },
} satisfies EndpointTable;
