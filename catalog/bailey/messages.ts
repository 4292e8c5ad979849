import { defineNode, t } from "../define.ts";
import { FILE_OUTPUTS, fileOutputs } from "../file-ports.ts";
import { done } from "../service-ports.ts";
import { bridgeAt, chatId, endpointUrl, keepMedia, messageId } from "./client.ts";

/** In base64 this still fits the 10 MB that the bridge takes. */
const INLINE_BYTES = 7_000_000;

type Sent = { messageId: string };

export const BaileySend = defineNode({
  name: "BaileySend",
  doc: "Sends a WhatsApp text.",
  effect: "effect",
  inputs: { endpointUrl, to: chatId, message: t.string.widget("text").doc("The text.") },
  outputs: { messageId },
  async run({ endpointUrl, to, message }, ctx) {
    const { messageId } = await bridgeAt(ctx, endpointUrl).action<Sent>("sendMessage", { to, text: message });
    return { messageId };
  },
});

export const BaileySendMedia = defineNode({
  name: "BaileySendMedia",
  doc: "Sends a file on WhatsApp. Its type decides whether it shows as an image, a video, audio or a document.",
  effect: "effect",
  inputs: {
    endpointUrl,
    to: chatId,
    file: t.file.doc("The file to send."),
    caption: t.string.optional().doc("Text below it. Audio has none."),
    voiceNote: t.boolean.default(false).doc("Shows audio as a voice note, which should be Opus in Ogg."),
  },
  outputs: { messageId },
  async run({ endpointUrl, to, file, caption, voiceNote }, ctx) {
    const storage = ctx.storage();
    const content =
      file.sizeBytes > INLINE_BYTES
        ? { mediaUrl: await storage.link(file) }
        : { mediaBase64: Buffer.from(await storage.bytes(file)).toString("base64") };
    const payload = { to, ...content, mimetype: file.mimeType, filename: file.filename, caption, ptt: voiceNote };
    const { messageId } = await bridgeAt(ctx, endpointUrl).action<Sent>("sendMedia", payload);
    return { messageId };
  },
});

export const BaileyReact = defineNode({
  name: "BaileyReact",
  doc: "Reacts to a WhatsApp message.",
  effect: "repeatable",
  inputs: { endpointUrl, chatId, messageId, emoji: t.string.doc("An empty one takes the reaction away.") },
  outputs: { done },
  async run({ endpointUrl, chatId, messageId, emoji }, ctx) {
    await bridgeAt(ctx, endpointUrl).action("sendReaction", { chatId, messageId, emoji });
    return { done: true };
  },
});

export const BaileyMarkRead = defineNode({
  name: "BaileyMarkRead",
  doc: "Marks a WhatsApp message as read.",
  effect: "repeatable",
  inputs: { endpointUrl, chatId, messageId },
  outputs: { done },
  async run({ endpointUrl, chatId, messageId }, ctx) {
    await bridgeAt(ctx, endpointUrl).action("readMessages", { chatId, messageId });
    return { done: true };
  },
});

export const BaileyDeleteMessage = defineNode({
  name: "BaileyDeleteMessage",
  doc: "Deletes one of the account's own WhatsApp messages, for everyone.",
  effect: "repeatable",
  inputs: { endpointUrl, chatId, messageId },
  outputs: { done },
  async run({ endpointUrl, chatId, messageId }, ctx) {
    await bridgeAt(ctx, endpointUrl).action("deleteMessage", { chatId, messageId });
    return { done: true };
  },
});

export const BaileyFetchMedia = defineNode({
  name: "BaileyFetchMedia",
  doc: "Downloads the file of a recent WhatsApp message.",
  effect: "repeatable",
  inputs: { endpointUrl, messageId },
  outputs: FILE_OUTPUTS,
  run: async ({ endpointUrl, messageId }, ctx) =>
    fileOutputs(await keepMedia(ctx, endpointUrl, messageId, "execution")),
});
