import { parseSigned, serialize, serializeSigned } from "hono/utils/cookie";
import { ApiError } from "../../protocol/client.ts";
import { deriveKey } from "../../protocol/keys.ts";
import { DAY_SECS } from "../../protocol/time.ts";

export const SESSION_SECS = 30 * DAY_SECS;

const isSecure = (request: Request): boolean => request.url.startsWith("https:");

export const sessionKey = (secret: string): string => deriveKey(secret, "sessions").toString("base64url");

/** Cookies ignore ports, so each project has a name of its own, or two on one machine would sign each other out. */
function cookieName(request: Request, secret: string): string {
  return `${isSecure(request) ? "__Secure-" : ""}weft-${deriveKey(secret, "cookie name").toString("hex", 0, 4)}`;
}

/** The path keeps it from programs' routes, whose runs would record it. */
const attributes = (request: Request, maxAge: number) =>
  ({ path: "/_weft", httpOnly: true, sameSite: "Lax", secure: isSecure(request), maxAge }) as const;

/** The `Set-Cookie` that holds a session's token. */
export function sessionCookie(request: Request, secret: string, token: string): Promise<string> {
  return serializeSigned(cookieName(request, secret), token, sessionKey(secret), attributes(request, SESSION_SECS));
}

export function endedCookie(request: Request, secret: string): string {
  return serialize(cookieName(request, secret), "", attributes(request, 0));
}

export async function sessionTokenIn(request: Request, secret: string): Promise<string | undefined> {
  const name = cookieName(request, secret);
  return (await parseSigned(request.headers.get("cookie") ?? "", sessionKey(secret), name))[name] || undefined;
}

/**
 * Refuses what another site's page made a browser send. `SameSite` would let through other ports of localhost and
 * other Workers of one workers.dev account. A request with neither header is no browser's.
 */
export function refuseOtherSites({ headers, url }: Request): void {
  const site = headers.get("sec-fetch-site");
  const origin = headers.get("origin");
  if (site === "same-origin" || (origin === null ? site === null : origin === new URL(url).origin)) return;
  throw new ApiError(403, "This request came from another site. From there, use a token instead of a session.");
}
