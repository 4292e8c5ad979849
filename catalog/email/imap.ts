import { createSocketsTransport, ImapFlow, type MailboxObject } from "imapflow";
import PostalMime, { type Address } from "postal-mime";
import type { Connection } from "../connection.ts";
import { htmlText } from "../html-text.ts";
import type { PollResult } from "../trigger.ts";
import { refusedLogin, serverOf, TIMEOUTS, unreachable } from "./access.ts";
import type { Batch, Mail } from "./receive.ts";

/** Where a poll stands. UIDs mean something only while the mailbox's `validity` stays. */
export type Place = { mailbox: string; validity: string; nextUid: number };

type ImapError = Error & { authenticationFailed?: boolean; responseText?: string; serverResponseCode?: string };

const BATCH = 10;
/** A message's text comes before its attachments, which are not read. */
const READ_BYTES = 512 * 1024;

/** The runtime's `node:tls` cannot take over a socket in the way that the library reads it. */
async function upgradable(): Promise<ReturnType<typeof createSocketsTransport>> {
  const { connect } = await import("cloudflare:sockets");
  return createSocketsTransport((address, options) => connect(address, { ...options, allowHalfOpen: false }));
}

async function inInbox<T>(mailbox: Connection, work: (imap: ImapFlow, inbox: MailboxObject) => Promise<T>): Promise<T> {
  const { host, port, security, auth } = serverOf(mailbox, "imap");
  const imap = new ImapFlow({
    ...TIMEOUTS,
    socketTimeout: 30_000,
    host,
    port,
    auth,
    secure: security === "tls",
    doSTARTTLS: security === "starttls",
    transport: security === "starttls" ? await upgradable() : undefined,
    logger: false,
    disableAutoIdle: true,
    disableCompression: true,
  });
  // The command that is under way rejects too.
  imap.on("error", () => {});
  try {
    await imap.connect();
    const result = await work(imap, await imap.mailboxOpen("INBOX"));
    await imap.logout();
    return result;
  } catch (error) {
    const { authenticationFailed, serverResponseCode, message, responseText = message } = error as ImapError;
    if (authenticationFailed && serverResponseCode !== "UNAVAILABLE") throw refusedLogin(mailbox, host, responseText);
    throw unreachable(host, port, responseText);
  } finally {
    imap.close();
  }
}

export const signIn = (mailbox: Connection): Promise<void> => inInbox(mailbox, async () => {});

const addressesIn = (list: Address[] = []): string =>
  list.flatMap((each) => each.group?.map(({ address }) => address) ?? each.address).join(", ");

/** One that cannot be parsed is given as it came, so that it does not hold up the mail behind it. */
async function read(source: Buffer): Promise<Mail> {
  const mail = await PostalMime.parse(source).catch(() => undefined);
  return {
    from: mail?.from?.address ?? "",
    fromName: mail?.from?.name ?? "",
    to: addressesIn(mail?.to),
    cc: addressesIn(mail?.cc),
    subject: mail?.subject ?? "",
    body: mail ? mail.text?.trim() || htmlText(mail.html ?? "") : source.toString(),
    messageId: mail?.messageId ?? "",
    date: mail?.date ?? "",
  };
}

/** The unseen mail that has come since `place`. It marks nothing, so a poll that is lost costs no mail. */
export function newMail(mailbox: Connection, place: Place | undefined): Promise<PollResult> {
  return inInbox(mailbox, async (imap, { uidNext, uidValidity }) => {
    const here = { mailbox: mailbox.value("user") ?? "", validity: String(uidValidity), nextUid: uidNext };
    const isKnown = place?.mailbox === here.mailbox && place.validity === here.validity;
    if (!isKnown || uidNext <= place.nextUid) return { items: [], cursor: here };

    const unseen = await imap.search({ uid: `${place.nextUid}:${uidNext - 1}`, seen: false }, { uid: true });
    if (!unseen) throw new Error("the search failed");
    const uids = unseen.sort((a, b) => a - b).slice(0, BATCH);
    if (!uids.length) return { items: [], cursor: here };
    const fetched = await imap.fetchAll(uids, { source: { maxLength: READ_BYTES } }, { uid: true });
    const sources = fetched.sort((a, b) => a.uid - b.uid).flatMap(({ source }) => source ?? []);
    const event: Batch = { messages: await Promise.all(sources.map(read)), uids, validity: here.validity };
    const more = unseen.length > BATCH;
    const cursor = more ? { ...here, nextUid: Math.max(...uids) + 1 } : here;
    return { items: [{ id: `${here.mailbox} ${here.validity} ${uids}`, event }], cursor, more };
  });
}

export function markSeen(mailbox: Connection, uids: number[], validity: string | undefined): Promise<void> {
  return inInbox(mailbox, async (imap, { uidValidity }) => {
    if (String(uidValidity) === validity) await imap.messageFlagsAdd(uids, ["\\Seen"], { uid: true });
  });
}
