import type { Env } from "../../durable-objects/env.ts";
import { retrying } from "../../durable-objects/retry.ts";
import type { Value } from "../../engine/values.ts";
import type { callbackEndpoints } from "../../protocol/api/callbacks.ts";
import { readCallbackToken } from "../../protocol/callbacks.ts";
import { ApiError } from "../../protocol/client.ts";
import { decodeText, formKind, screen } from "../routes/body.ts";
import { parseBody } from "../routes/form.ts";
import type { Handlers } from "./handlers.ts";

const unknownAddress = (): ApiError => new ApiError(404, "No run listens at this address.");

async function bodyOf(request: Request): Promise<Value> {
  const { headers } = request;
  const bytes = Buffer.from(await request.arrayBuffer());
  const isData = formKind(headers) || /json/i.test(headers.get("content-type") ?? "");
  const body = (isData ? await parseBody(bytes, headers) : decodeText(bytes, headers) || null) ?? null;
  screen(body, "body");
  return body;
}

async function receive(call: { env: Env; request: Request; params: { token: string } }): Promise<{ stored: boolean }> {
  const target = readCallbackToken(call.params.token);
  const secrets = [call.env.WEFT_SECRET, call.env.WEFT_SECRET_PREVIOUS];
  if (!target || !secrets.some((secret) => secret && target.isSignedWith(secret))) throw unknownAddress();
  const body = await bodyOf(call.request);
  const outcome = await retrying(() =>
    call.env.EXECUTION.getByName(target.run).deliver(target.event, body, { keepOne: true }),
  );
  if (!outcome.ok && outcome.reason === "unknown") throw unknownAddress();
  // A sender that missed the first answer would take a refusal as a reason to keep trying.
  return { stored: outcome.ok };
}

export const callbackHandlers: Handlers<typeof callbackEndpoints> = {
  "POST /callbacks/{token}": receive,
  "PUT /callbacks/{token}": receive,
};
