import { howToMend } from "../../protocol/connections.ts";
import { defineAccess } from "../access.ts";
import type { Connection } from "../connection.ts";
import { NodeFailure } from "../failure.ts";

const setting = { public: true, optional: true } as const;

export const EmailAccess = defineAccess(
  "EmailAccess",
  {
    name: "email",
    title: "Email",
    help: "Give the IMAP server to receive, the SMTP server to send, or both. Most providers want an app password.",
    acquisition: [
      {
        kind: "static",
        fields: [
          { name: "user", label: "User name", public: true },
          { name: "password", label: "Password" },
          { name: "sendAs", label: "Send as", ...setting, help: "The From address, if it is not the user name." },
          { name: "imapHost", label: "IMAP server", ...setting, host: true },
          { name: "imapPort", label: "IMAP port", public: true, default: "993" },
          { name: "smtpHost", label: "SMTP server", ...setting, host: true },
          { name: "smtpPort", label: "SMTP port", public: true, default: "465" },
          {
            name: "security",
            label: "Security",
            ...setting,
            help: "tls, starttls or none. Unset, it goes by the port.",
          },
        ],
      },
    ],
    async signIn(mailbox: Connection, signal) {
      const [imap, smtp] = ["imapHost", "smtpHost"].map((name) => mailbox.value(name));
      if (!imap && !smtp) throw new NodeFailure("work", "Give an IMAP server, an SMTP server or both.");
      if (imap) await (await import("./imap.ts")).signIn(mailbox);
      if (smtp) await (await import("./smtp.ts")).signIn(mailbox, signal);
    },
  },
  "A mailbox, over IMAP and SMTP.",
);

export interface MailServer {
  host: string;
  port: number;
  security: string;
  auth: { user: string; pass: string };
}

export const TIMEOUTS = { connectionTimeout: 20_000, greetingTimeout: 20_000 };

const TLS_PORTS = [465, 993, 2465];
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** A password leaves this machine in the clear only if the connection says so. */
export function serverOf(mailbox: Connection, protocol: "imap" | "smtp"): MailServer {
  const wrong = (what: string, field: string): NodeFailure =>
    new NodeFailure("work", `The connection ${what}. ${howToMend(mailbox.ref.$access, `${field}=…`)}`);
  const host = mailbox.value(`${protocol}Host`);
  if (!host) throw wrong(`has no ${protocol.toUpperCase()} server`, `${protocol}Host`);
  const port = Number(mailbox.value(`${protocol}Port`));
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw wrong("has no valid port", `${protocol}Port`);
  const usual = TLS_PORTS.includes(port) ? "tls" : LOOPBACK.includes(host) ? "none" : "starttls";
  const security = mailbox.value("security")?.toLowerCase() ?? usual;
  if (!["tls", "starttls", "none"].includes(security))
    throw wrong("needs tls, starttls or none as its security", "security");
  return { host, port, security, auth: { user: mailbox.value("user") ?? "", pass: mailbox.value("password") ?? "" } };
}

/** The runtime words a certificate that it refuses like any other fault, so the likely causes are named. */
export const unreachable = (host: string, port: number, words: string): NodeFailure =>
  new NodeFailure(
    "passing",
    `${host}:${port} could not be used (${words}). Check the port, its security, and that its certificate names this host.`,
  );

export const refusedLogin = ({ ref }: Connection, host: string, words: string): NodeFailure =>
  new NodeFailure("work", `${host} refused the user name or password: ${words} ${howToMend(ref.$access)}`.trim());
