import { parseAddress } from "../../catalog/address.ts";
import type { FetchOptions } from "../../catalog/context.ts";
import { NodeFailure } from "../../catalog/failure.ts";
import { INTERNAL_FILES } from "../../protocol/files.ts";
import type { Attempt } from "./attempt.ts";
import { guardedFetch } from "./network.ts";

const READS = ["GET", "HEAD", "OPTIONS"];

/** `ctx.fetch`: the journal is committed first, and says so if the request must not be sent twice. */
export async function fetchFor(attempt: Attempt, url: string | URL, init: FetchOptions): Promise<Response> {
  if (String(url).startsWith(`${INTERNAL_FILES}/`)) {
    const { serveLink } = await import("../files/links.ts");
    return attempt.reach((env) => serveLink(env, new Request(url, { headers: init.headers })));
  }
  const { runner, firing } = attempt;
  const { host } = runner;
  const once = attempt.effect !== "repeatable" && !READS.includes(init.method?.toUpperCase() ?? "GET");
  const send: typeof fetch = (address, hop) => {
    if (once && !firing.touched) attempt.record({ kind: "touch", firing: firing.key });
    return attempt.reach(() => runner.line.send(() => host.fetch(address, hop), attempt.requesting()));
  };
  const signal = init.signal ? AbortSignal.any([init.signal, attempt.signal]) : attempt.signal;
  try {
    return await guardedFetch(url, { ...init, signal }, host.allowHosts(), send);
  } catch (error) {
    if (error instanceof NodeFailure) throw error;
    const silence = `${parseAddress(String(url)).host} did not answer (${error instanceof Error ? error.message : error})`;
    if (!once) throw new NodeFailure("passing", `${silence}.`);
    attempt.inDoubt = true;
    throw new NodeFailure("interrupted", `${silence}, so the request's outcome is unknown and it was not repeated.`);
  }
}
