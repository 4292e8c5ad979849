import { conform, Misfit } from "../../engine/conform.ts";
import type { CheckedNode, Report } from "../../engine/declaration.ts";
import { alternatives, holds, isFileKind, showType, type Type } from "../../engine/types.ts";
import { parseKeepFor } from "../../protocol/retention.ts";
import { parsePath, RESERVED_SEGMENTS } from "../../protocol/routes.ts";
import { AUTH_NAMES } from "./auth-schemes.ts";
import { isHeaderName } from "./headers.ts";
import { schemeFaults } from "./signature-scheme.ts";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const CAPTURE_KINDS = ["String", "Number", "Boolean", "Null", "Json"];

const isFileType = (type: Type): boolean => alternatives(type).every(({ kind }) => isFileKind(kind));

/** Data and files may pass between a run and its caller. Secrets, connections and live handles may not. */
export const isSendable = (type: Type): boolean =>
  !holds(type, ({ kind }) => ["Access", "Bus", "Generator", "Secret"].includes(kind));

export function checkRoute(node: CheckedNode, report: Report): void {
  checkOutputs(node, checkCall(node, report), report);
}

/** The rules that Route and Socket share. Gives the names of the path's captures. */
export function checkCall(node: CheckedNode, report: Report): string[] {
  const captures = checkPath(node, report);
  checkSettings(node, report);
  checkAuth(node, report);
  return captures;
}

/** What to declare instead, if a socket's messages cannot have this type. */
export function messageFault(dataType: string, type: Type): string | undefined {
  if (dataType === "text") return conform("", type) instanceof Misfit ? "Declare Generator[String]." : undefined;
  if (dataType === "bytes") return isFileType(type) ? undefined : "Declare Generator[File].";
  return isSendable(type) ? undefined : "Declare Generator[JsonDict], or a record of data and files.";
}

function checkPath(node: CheckedNode, report: Report): string[] {
  const path = node.written("path");
  if (typeof path !== "string") return [];
  const fault = (message: string, hint: string): void => report({ input: "path", message, hint });
  if (path === "" || path === "/") {
    fault("The path is empty.", 'Name at least one segment, as in "hooks/orders".');
    return [];
  }
  if (path.startsWith("/")) {
    report({ input: "path", severity: "warning", message: "A path needs no leading slash.", hint: "Remove it." });
  }
  const captures: string[] = [];
  for (const [index, { text, capture }] of parsePath(path).entries()) {
    if (capture) {
      if (!/^[A-Za-z]\w*$/.test(text)) fault(`"{${text}}" is not a capture.`, "Name it like a port, as in {id}.");
      else if (captures.includes(text)) fault(`The path captures "${text}" twice.`, "Rename one of them.");
      captures.push(text);
    } else if (index === 0 && RESERVED_SEGMENTS.includes(text)) {
      fault(`Paths under /${text} are reserved.`, "Begin the path with another segment.");
    } else if (/^\.{0,2}$|^:|[{}?#*%\\\s]/.test(text)) {
      fault(
        `"${text}" cannot be a segment of a path.`,
        "A segment is plain text or a whole {name} capture. The query string arrives on the output `query`.",
      );
    }
  }
  return captures;
}

function checkOutputs(node: CheckedNode, captures: readonly string[], report: Report): void {
  const dataType = node.written("dataType") ?? "json";
  let textOutput: string | undefined;
  for (const output of node.addedOutputs) {
    const type = node.outputType(output);
    if (!type) continue;
    const fault = (problem: string, hint: string): void => report({ output, message: `"${output}" ${problem}`, hint });
    if (!isSendable(type)) {
      fault(
        `is ${showType(type)}, which a caller cannot send.`,
        "Use a data type. Secret headers arrive on `credentials`.",
      );
    } else if (captures.includes(output)) {
      if (alternatives(type).every(({ kind }) => CAPTURE_KINDS.includes(kind))) continue;
      fault(`is a path capture, which cannot be ${showType(type)}.`, "Make it a String, Number or Boolean.");
    } else if (dataType === "bytes" && !isFileType(type)) {
      fault(`gets the body as a file, but is ${showType(type)}.`, 'Make it a File, or use dataType "json".');
    } else if (dataType === "text" && conform("", type) instanceof Misfit) {
      fault(`gets the body as text, but is ${showType(type)}.`, 'Make it a String, or use dataType "json".');
    } else if (dataType !== "json" && output !== "body") {
      if (textOutput) fault(`and "${textOutput}" would both get the whole body.`, 'Keep one, or use dataType "json".');
      textOutput = output;
    }
  }
}

function checkSettings(node: CheckedNode, report: Report): void {
  const rule = (input: string, passes: (text: string) => boolean, problem: string, hint: string): void => {
    const value = node.written(input);
    if (typeof value === "string" && !passes(value)) report({ input, message: `"${value}" ${problem}`, hint });
  };
  const methods = `Use one of ${METHODS.join(", ")}, or leave it out to serve them all.`;
  rule("method", (text) => METHODS.includes(text.toUpperCase()), "is not an HTTP method.", methods);
  rule("dedupeHeader", isHeaderName, "is not a header's name.", 'Write it like "X-Delivery-Id".');
  rule(
    "keepRunsFor",
    (text) => parseKeepFor(text) !== undefined,
    "is not a period.",
    'Write "12h", "30d" or "forever".',
  );
  for (const input of ["callsPerMinutePerCaller", "callsPerMinute", "callsAtOnce"]) {
    const limit = node.written(input);
    if (typeof limit !== "number" || Number.isInteger(limit)) continue;
    report({ input, message: `${input} must be a whole number.`, hint: "Round it. 0 turns the limit off." });
  }
}

function checkAuth(node: CheckedNode, report: Report): void {
  const sources = ["keys", "secretEnv"].filter((input) => node.isDriven(input));
  const isWired = node.isDriven("auth") && node.written("auth") === undefined;
  const spare = sources[isWired ? 0 : 1];
  if (spare) report({ input: spare, message: "This route has its keys from two places.", hint: `Remove ${spare}.` });
  if (isWired) return;
  const written = node.written("auth") ?? "none";
  const secretEnv = node.written("secretEnv");
  if (typeof written !== "string") {
    for (const fault of schemeFaults(written)) report({ input: "auth", ...fault });
  } else if (!AUTH_NAMES.includes(written)) {
    report({
      input: "auth",
      message: `"${written}" is not a kind of auth.`,
      hint: `Use one of ${AUTH_NAMES.join(", ")}.`,
    });
  }

  if (written !== "none" && !sources.length) {
    const hint =
      'Add secretEnv: "WEBHOOK_SECRET", the name of the Worker secret that holds them, or wire keys from an auth node.';
    report({ input: "auth", message: "This route has auth, but no keys to check callers against.", hint });
  } else if (written === "none" && sources.length) {
    const hint = 'Say how callers use the secret, as in auth: "api_keys", or remove its keys.';
    report({ input: sources[0], message: "Without auth this route is open to anyone.", hint });
  } else if (
    typeof secretEnv === "string" &&
    (secretEnv.startsWith("WEFT_SECRET") || !/^[A-Z_][A-Z\d_]*$/.test(secretEnv))
  ) {
    const hint = 'Write the name, in capitals, and not the value: secretEnv: "WEBHOOK_SECRET".';
    report({ input: "secretEnv", message: "secretEnv must name a Worker secret other than WEFT_SECRET.", hint });
  }
}
