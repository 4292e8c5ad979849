import * as z from "zod";
import { DAY_SECS } from "../time.ts";
import { type EndpointTable, time } from "./endpoint.ts";

const label = z.string().trim().min(1).max(254);
const labels = z.array(label).max(100).default([]);

const tokenInfo = z
  .object({
    id: z.string(),
    name: z.string(),
    operator: z.boolean(),
    tags: z.array(z.string()),
    assignees: z.array(z.string()),
    userId: z.string().optional().describe("Set on a personal token, which acts as this person."),
    createdBy: z.string(),
    createdAt: time,
    expiresAt: time.optional(),
  })
  .meta({ id: "Token" });
export type TokenInfo = z.infer<typeof tokenInfo>;

const CENTURY_SECS = 100 * 365 * DAY_SECS;

const expiresInSecs = z.number().positive().max(CENTURY_SECS).optional();

const tokenRequest = z
  .strictObject({
    name: label.optional().describe("Recorded as the author of what the token does."),
    operator: z.boolean().default(false).describe("Opens the whole API. Other tokens reach only tasks."),
    tags: labels.describe("Limits it to the tasks of nodes that have one of these `_tags`."),
    assignees: labels.describe("The emails and team names whose tasks it answers."),
    expiresInSecs,
  })
  .refine(({ operator, tags }) => !operator || tags.length === 0, {
    path: ["tags"],
    error: "an operator sees every task, so tags cannot limit an operator's token",
  });
export type TokenRequest = z.output<typeof tokenRequest>;

const minted = z.object({ ...tokenInfo.shape, token: z.string().describe("Shown only this once.") });
const tokenList = z.object({ tokens: z.array(tokenInfo) });

export const tokenEndpoints = {
  "POST /tokens": {
    summary: "Mint a token",
    body: tokenRequest,
    response: minted,
  },
  "GET /tokens": { summary: "List tokens", response: tokenList },
  "DELETE /tokens/{id}": { summary: "Revoke a token", response: tokenInfo, statuses: { 404: "No such token." } },
  "POST /me/tokens": {
    summary: "Mint a personal token, which acts as the caller",
    access: "signed-in",
    body: z.strictObject({ name: label.optional(), expiresInSecs }),
    response: minted,
  },
  "GET /me/tokens": { summary: "List the caller's personal tokens", access: "signed-in", response: tokenList },
  "DELETE /me/tokens/{id}": {
    summary: "Revoke a personal token of the caller's",
    access: "signed-in",
    response: tokenInfo,
    statuses: { 404: "No such token." },
  },
} satisfies EndpointTable;
