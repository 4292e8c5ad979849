import { authOf } from "../../catalog/api/auth-schemes.ts";
import type { Env } from "../../durable-objects/env.ts";
import { logWarning } from "../../durable-objects/log.ts";
import { retrying } from "../../durable-objects/retry.ts";
import { triggersOf } from "../../durable-objects/triggers/publish.ts";
import { isPushAddress } from "../../durable-objects/triggers/push-addresses.ts";
import { LIMITS } from "../../engine/limits.ts";
import { isObject } from "../../engine/values.ts";
import type { PushCheck } from "../../protocol/triggers.ts";
import { verifyApiKey } from "./auth/api-keys.ts";
import { verifySignature } from "./auth/signature.ts";
import { readBytes, screen } from "./body.ts";
import { concealInBody } from "./event.ts";
import { parseBody } from "./form.ts";
import { Refusal, textResponse } from "./responses.ts";

async function verify({ auth, key }: PushCheck, request: Request, bytes: Buffer): Promise<void> {
  try {
    if (isObject(auth) && typeof auth.keyIn === "string") {
      verifyApiKey(key, new Headers({ "x-api-key": request.headers.get(auth.keyIn) ?? "" }));
      return;
    }
    const named = authOf(auth);
    if (named?.proof !== "signed") throw new Error("Its trigger names no way to check it.");
    await verifySignature(key, named.scheme, { request, bytes }, Date.now());
  } catch (error) {
    logWarning("push_refused", (error as Error).message);
    throw new Refusal(401, "refused");
  }
}

/** Answers a provider once its push is verified and stored. */
export async function receivePush(env: Env, address: string, request: Request): Promise<Response> {
  try {
    const check = (await isPushAddress(env, address)) && (await retrying(() => triggersOf(env).pushCheck(address)));
    if (!check) throw new Refusal(404, "Nothing listens at this address.");
    const bytes = await readBytes(request, LIMITS.valueBytes / 2 ** 20);
    await verify(check, request, bytes);
    const body = (await parseBody(bytes, request.headers)) ?? null;
    screen(body, "body");
    const sender = authOf(check.auth)?.sender;
    const challenge = sender?.handshake?.(body);
    if (challenge !== undefined) return textResponse(200, challenge);
    if (sender?.credential) concealInBody(body, body, sender.credential);
    await retrying(() => triggersOf(env).push(address, body, [...request.headers]));
    return textResponse(200, "");
  } catch (error) {
    if (error instanceof Refusal) return error.response();
    throw error;
  }
}
