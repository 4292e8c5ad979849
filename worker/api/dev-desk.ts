import type { Env } from "../../durable-objects/env.ts";
import type { ErrorBody } from "../../protocol/api/endpoint.ts";
import { ApiError } from "../../protocol/client.ts";

/** The project's files are on the machine of the `weft` command, so its process does the work. A deployment refuses. */
export async function askDesk<T>(env: Env, action: string, body: object, refusal: string): Promise<T> {
  if (!env.WEFT_DEV) throw new ApiError(403, refusal);
  const response = await env.WEFT_DEV.fetch(`http://weft/editor/${action}`, {
    method: "POST",
    headers: { authorization: env.WEFT_SECRET },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new ApiError(response.status, (await response.json<ErrorBody>()).error);
  return response.json();
}
