import { once } from "node:events";
import { connect } from "node:net";
import { connect as connectTls } from "node:tls";
import SMTPConnection from "nodemailer/lib/smtp-connection";
import type { Connection } from "../connection.ts";
import { NodeFailure } from "../failure.ts";
import { refusedLogin, serverOf, TIMEOUTS, unreachable } from "./access.ts";
import { compose, type Draft } from "./compose.ts";

type SmtpError = Error & { code?: string; responseCode?: number; response?: string };
/** Makes a call of the library, which also ends if the line breaks. */
type Ask = <T>(call: (done: (error?: Error | null, answer?: T) => void) => void) => Promise<T>;

/** Hands a message to the connection's server. It gives the recipients that were refused while others were taken. */
export async function submit(
  mailbox: Connection,
  draft: Draft,
  signal: AbortSignal,
): Promise<{ messageId: string; rejected: string[] }> {
  const message = compose({ ...draft, from: mailbox.value("sendAs") ?? mailbox.value("user") ?? "" });
  return signedIn(mailbox, signal, async (smtp, ask) => {
    const { rejected } = await ask<{ rejected: string[] }>((done) =>
      smtp.send(message.getEnvelope(), message.createReadStream(), done),
    );
    return { messageId: message.messageId(), rejected };
  });
}

export const signIn = (mailbox: Connection, signal: AbortSignal): Promise<void> =>
  signedIn(mailbox, signal, async () => {});

async function signedIn<T>(
  mailbox: Connection,
  signal: AbortSignal,
  send: (smtp: SMTPConnection, ask: Ask) => Promise<T>,
): Promise<T> {
  const { host, port, security, auth } = serverOf(mailbox, "smtp");
  const secure = security === "tls";
  // The library would dial an address that it had looked up, which the runtime cannot check a certificate against.
  const socket = secure ? connectTls({ host, port }) : connect({ host, port });
  const smtp = new SMTPConnection({
    ...TIMEOUTS,
    connection: socket,
    host,
    port,
    name: "weft-edge.invalid",
    secure,
    secured: secure,
    requireTLS: security === "starttls",
    ignoreTLS: security === "none",
  });
  const broken = Promise.withResolvers<never>();
  broken.promise.catch(() => {});
  socket.on("error", broken.reject);
  smtp.on("error", broken.reject).on("end", () => broken.reject(new Error("it hung up")));
  signal.addEventListener("abort", () => broken.reject(signal.reason));
  const ask: Ask = (call) =>
    Promise.race([
      broken.promise,
      new Promise<never>((resolve, reject) =>
        call((error, answer) => (error ? reject(error) : resolve(answer as never))),
      ),
    ]);

  let isSending = false;
  try {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUTS.connectionTimeout)]);
    await once(socket, secure ? "secureConnect" : "connect", { signal: patience });
    await ask((done) => smtp.connect(done));
    if (smtp.allowsAuth) await ask((done) => smtp.login(auth, done));
    isSending = true;
    return await send(smtp, ask);
  } catch (error) {
    const { code, responseCode, response, message: words } = error as SmtpError;
    const isFinal = (responseCode ?? 0) >= 500;
    if (code === "EAUTH" && isFinal) throw refusedLogin(mailbox, host, response ?? words);
    if (responseCode) throw new NodeFailure(isFinal ? "work" : "passing", `${host} refused the message: ${words}`);
    if (!isSending) throw unreachable(host, port, words);
    throw new NodeFailure("interrupted", `${host} broke off (${words}), so the message may or may not have been sent.`);
  } finally {
    smtp.close();
    socket.destroy();
  }
}
