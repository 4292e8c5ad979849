import type { z } from "zod";
import { ApiError } from "../../protocol/client.ts";
import { limitJson } from "../routes/body.ts";

function parse(schema: z.ZodType, input: unknown, where: "query" | "body"): unknown {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `"${path.join(".")}": ${message}` : message).slice(0, 300));
  throw new ApiError(400, `The ${where} does not fit. ${faults.join(". ")}.`);
}

/** A parameter left empty, as in `?status=&limit=`, counts as absent. */
export function readQuery(schema: z.ZodType, request: Request): unknown {
  const given = [...new URL(request.url).searchParams].filter(([, value]) => value !== "");
  return parse(schema, Object.fromEntries(given), "query");
}

/** Reads JSON whatever the content type says, so that a plain `curl -d` works. No body counts as `{}`. */
export async function readBody(schema: z.ZodType, request: Request): Promise<unknown> {
  const text = (await request.text()).trim();
  limitJson(text);
  let json: unknown;
  try {
    json = JSON.parse(text || "{}");
  } catch (error) {
    throw new ApiError(400, `The body is not JSON: ${(error as Error).message}`);
  }
  return parse(schema, json, "body");
}
