import type { FileRef } from "../../engine/values.ts";
import type { NodeContext } from "../context.ts";
import { type Endpoint, endpointAt, refusalOf } from "../infra.ts";
import { t } from "../ports.ts";

export const endpointUrl = t.string.doc("From the BaileyBridge.");
export const chatId = t.string.doc("Such as `15551234567@s.whatsapp.net`, a group's `…@g.us`, or a phone number.");
export const messageId = t.string.doc("The message's id.");

export const bridgeAt = (ctx: NodeContext, url: string): Endpoint => endpointAt(ctx, url, ctx.isWritten(url));

/** Stores a message's file. One that is stored already is not fetched again. */
export async function keepMedia(
  ctx: NodeContext,
  url: string,
  id: string,
  scope: "execution" | "project",
): Promise<FileRef> {
  const address = `${bridgeAt(ctx, url).url}/media/${encodeURIComponent(id)}`;
  const download = async (): Promise<Response> => {
    const response = await ctx.fetch(address, { trusted: ctx.isWritten(url) });
    if (response.ok) return response;
    throw await refusalOf(response, "The WhatsApp bridge");
  };
  return ctx.storage(scope).put(download, { identity: address });
}
