import { isUtf8 } from "node:buffer";
// Gmail's messages, as its API gives and takes them.
import { Readable } from "node:stream";
import { addressParser, decodeWords } from "postal-mime";
import type { FileRef } from "../../engine/values.ts";
import type { Connection } from "../connection.ts";
import type { NodeContext } from "../context.ts";
import type { Draft } from "../email/compose.ts";
import { NodeFailure } from "../failure.ts";
import { htmlText } from "../html-text.ts";
import { streamedBody, streamOf } from "../multipart.ts";
import type { Storage } from "../storage.ts";
import { labelNames, MAILBOX, messageAt } from "./gmail-labels.ts";

type Part = {
  mimeType?: string;
  filename?: string;
  headers?: { name: string; value: string }[];
  body?: { data?: string; attachmentId?: string };
  parts?: Part[];
};
type Message = { id: string; threadId: string; labelIds?: string[]; internalDate: string; payload: Part };

const MOST_ATTACHED_BYTES = 25 * 2 ** 20;

const header = ({ headers }: Part, name: string): string =>
  headers?.find((each) => each.name.toLowerCase() === name)?.value ?? "";

const addresses = (text: string): string =>
  addressParser(text, { flatten: true })
    .map(({ address }) => address)
    .join(", ");

const leaves = (part: Part): Part[] => (part.parts && !part.filename ? part.parts.flatMap(leaves) : [part]);

/** A part's bytes. A large one comes as base64 inside JSON, which is decoded as it arrives. */
async function* bytesOf(google: Connection, id: string, { body }: Part): AsyncGenerator<Uint8Array> {
  if (!body?.attachmentId) return yield Buffer.from(body?.data ?? "", "base64url");
  const response = await google.send(`${messageAt(id)}/attachments/${body.attachmentId}`, {
    query: { fields: "data" },
  });
  let [text, isInside] = ["", false];
  for await (const chunk of response.body ?? []) {
    text += Buffer.from(chunk).toString("latin1");
    const opening = isInside ? null : /"data"\s*:\s*"/.exec(text);
    if (opening) [text, isInside] = [text.slice(opening.index + opening[0].length), true];
    if (!isInside) continue;
    const end = text.indexOf('"');
    const whole = end < 0 ? text.length - (text.length % 4) : end;
    yield Buffer.from(text.slice(0, whole), "base64url");
    if (end >= 0) return;
    text = text.slice(whole);
  }
}

/** Gmail gives most texts in UTF-8, whatever their part still says. */
function decoded(bytes: Buffer, part: Part): string {
  const stated = /charset="?([\w-]+)/i.exec(header(part, "content-type"))?.[1];
  try {
    return new TextDecoder(isUtf8(bytes) ? "utf-8" : (stated ?? "latin1")).decode(bytes);
  } catch {
    // Mail has charsets that no decoder knows, such as `unknown-8bit`.
    return bytes.toString("latin1");
  }
}

export async function readMessage(google: Connection, id: string, ctx: NodeContext) {
  const { threadId, labelIds, internalDate, payload } = await google.json<Message>(messageAt(id));
  const parts = leaves(payload);
  async function textOf(type: string): Promise<string> {
    const texts: string[] = [];
    for (const part of parts.filter(({ mimeType, filename }) => mimeType === type && !filename)) {
      texts.push(decoded(Buffer.concat(await Array.fromAsync(bytesOf(google, id, part))), part));
    }
    return texts.join("\n").replaceAll("\r\n", "\n").trim();
  }
  const attachments: FileRef[] = [];
  for (const part of ctx.isWired("attachments") ? parts.filter(({ filename }) => filename) : []) {
    const { filename, mimeType } = part;
    attachments.push(await ctx.storage().put(streamOf(bytesOf(google, id, part)), { filename, mimeType }));
  }
  return {
    subject: decodeWords(header(payload, "subject")),
    from: addresses(header(payload, "from")),
    to: addresses(header(payload, "to")),
    date: new Date(Number(internalDate)).toISOString(),
    body: (await textOf("text/plain")) || htmlText(await textOf("text/html")),
    threadId,
    labels: await labelNames(google, labelIds),
    attachments: ctx.isWired("attachments") ? attachments : undefined,
  };
}

/** What puts an answer in a message's thread. */
async function threadOf(google: Connection, id: string) {
  const query = { format: "metadata", metadataHeaders: ["Message-ID", "References"] };
  const { threadId, payload } = await google.json<Message>(messageAt(id), { query });
  const inReplyTo = header(payload, "message-id");
  return { threadId, inReplyTo, references: `${header(payload, "references")} ${inReplyTo}`.trim() };
}

export async function sendMessage(
  google: Connection,
  { replyTo, files, ...draft }: Draft & { replyTo?: string; files: FileRef[] },
  storage: Storage,
): Promise<{ id: string; threadId: string }> {
  if (files.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) > MOST_ATTACHED_BYTES) {
    throw new NodeFailure("work", "The attachments are over Gmail's limit of 25 MB.");
  }
  const { compose } = await import("../email/compose.ts");
  const { threadId, ...answering } = replyTo ? await threadOf(google, replyTo) : { threadId: undefined };
  const attachments = (await Promise.all(files.map((file) => storage.get(file)))).map(({ file, body }) => ({
    filename: file.filename,
    contentType: file.mimeType,
    content: Readable.from(body, { objectMode: false }),
    contentTransferEncoding: "base64" as const,
  }));
  const message = compose({ ...draft, ...answering, attachments });
  // Gmail finds the recipients in the headers, and takes this one out itself.
  message.keepBcc = true;
  if (!files.length) {
    const raw = (await message.build()).toString("base64url");
    return google.json(`${MAILBOX}/messages/send`, { json: { raw, threadId } });
  }

  const boundary = crypto.randomUUID();
  async function* upload(): AsyncGenerator<Uint8Array> {
    const part = (type: string): string => `--${boundary}\r\nContent-Type: ${type}\r\n\r\n`;
    yield Buffer.from(`${part("application/json")}${JSON.stringify({ threadId })}\r\n${part("message/rfc822")}`);
    yield* message.createReadStream();
    yield Buffer.from(`\r\n--${boundary}--\r\n`);
  }
  const address = `${MAILBOX.replace("/gmail/v1", "/upload$&")}/messages/send?uploadType=multipart`;
  return google.json(address, streamedBody(upload(), `multipart/related; boundary=${boundary}`));
}
