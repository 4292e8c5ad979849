import { createPrivateKey } from "node:crypto";
import { NodeFailure } from "../../catalog/failure.ts";
import type { Acquisition } from "../../engine/service.ts";
import type { Credential, Fields, Renewal } from "../../protocol/connections.ts";
import { parseJson } from "../../protocol/json.ts";
import { Concealer } from "../execution/concealer.ts";
import { basicAuth, fill, movedTo, refusalWords, secretsOf, splitScopes, textAt } from "./fields.ts";

type OAuth = Extract<Acquisition, { tokenUrl: string }>;
type Minting = Extract<Acquisition, { kind: "mint_jwt" }>;
type TokenRequest = { url: string; form?: Fields; authorization?: string };

const TIMEOUT_MS = 20_000;
/** GitHub takes a JWT of ten minutes at most, and asks that it be dated a minute back against clock drift. */
const JWT_SECS = { back: 60, ahead: 540 };

export function scopeOf(oauth: OAuth, fields: Fields, permissions: readonly string[] = []): string {
  const always = splitScopes(fill(oauth.scope ?? "", fields) ?? "");
  return [...new Set([...always, ...permissions])].join(oauth.scopeSeparator ?? " ");
}

/**
 * Gets a new token: for the `grant` that a person's consent gave, or else from what the credential holds. A failure of
 * the kind `work` means that asking again will not help.
 */
export async function obtainToken(
  send: typeof fetch,
  { acquisition, origin }: Omit<Renewal, "stale">,
  credential: Credential,
  permissions: readonly string[] | undefined,
  grant?: Fields,
): Promise<{ credential: Credential; permissions?: string[] }> {
  const { fields } = credential;
  if (acquisition.kind === "static") return { credential };
  let request: TokenRequest;
  if (acquisition.kind === "mint_jwt") {
    const token = await mint(acquisition, { ...fields, scope: permissions?.join(" ") ?? "" });
    if (!acquisition.exchange) {
      return { credential: { fields: { ...fields, token }, expiresAt: Date.now() + JWT_SECS.ahead * 1000 } };
    }
    const { url, as } = acquisition.exchange;
    const form = { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion: token };
    request = as === "bearer" ? { url, authorization: `Bearer ${token}` } : { url, form };
  } else request = oauthRequest(acquisition, fields, grant ?? standingGrant(acquisition, credential, permissions));

  const concealer = new Concealer();
  concealer.add([...secretsOf(credential, acquisition), request.authorization ?? "", request.form?.assertion ?? ""]);
  const url = movedTo(origin, new URL(fill(request.url, fields) as string));
  const { response, text } = await post(send, url, request);
  const answer = parseJson(text);
  const token = textAt(answer, "access_token") ?? textAt(answer, "token");
  if (!response.ok || !token) {
    const words = response.ok && !textAt(answer, "error") ? "it holds no token" : refusalWords(concealer.text(text));
    // Only a refusal in the service's own words is final. A proxy's error page must not end a connection.
    const isFinal = answer !== undefined && NodeFailure.fromStatus(response.status, "").kind === "work";
    throw new NodeFailure(isFinal ? "work" : "passing", `${url.host} gave no token (${response.status}): ${words}`);
  }

  const keep = ("keep" in acquisition && acquisition.keep) || [];
  const kept = keep.map(({ name, path }) => [name, textAt(answer, path)]).filter(([, value]) => value);
  const expiresIn = Number(textAt(answer, "expires_in"));
  const scope = textAt(answer, "scope");
  return {
    credential: {
      fields: { ...fields, token, ...Object.fromEntries(kept) },
      expiresAt: expiresIn
        ? Date.now() + expiresIn * 1000
        : Date.parse(textAt(answer, "expires_at") ?? "") || undefined,
      refreshToken: textAt(answer, "refresh_token") ?? credential.refreshToken,
    },
    permissions: scope ? splitScopes(scope) : undefined,
  };
}

function standingGrant(oauth: OAuth, { fields, refreshToken }: Credential, permissions?: readonly string[]): Fields {
  if (oauth.kind === "client_credentials") {
    const scope = scopeOf(oauth, fields, permissions);
    return { grant_type: "client_credentials", ...(scope && { scope }) };
  }
  if (refreshToken) return { grant_type: "refresh_token", refresh_token: refreshToken };
  throw new NodeFailure("work", "Its token has run out, and the service gave no way to renew it.");
}

function oauthRequest({ tokenUrl: url, clientAuth }: OAuth, fields: Fields, grant: Fields): TokenRequest {
  const { clientId = "", clientSecret } = fields;
  if (clientAuth === "basic" && clientSecret) {
    return {
      url,
      form: grant,
      authorization: basicAuth(encodeURIComponent(clientId), encodeURIComponent(clientSecret)),
    };
  }
  return { url, form: { ...grant, client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) } };
}

async function post(
  send: typeof fetch,
  url: URL,
  { form, authorization }: TokenRequest,
): Promise<{ response: Response; text: string }> {
  try {
    const response = await send(url, {
      method: "POST",
      headers: { accept: "application/json", "user-agent": "weft-edge", ...(authorization && { authorization }) },
      body: form && new URLSearchParams(form),
      // Following one would hand the client's secret to whoever it names.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { response, text: await response.text() };
  } catch (error) {
    // A host that the policy refuses says nothing against the connection, so that is not final either.
    if (error instanceof NodeFailure) throw new NodeFailure("passing", error.message);
    throw new NodeFailure("passing", `${url.host} did not answer a request for a token (${(error as Error).message}).`);
  }
}

async function mint({ algorithm, key, claims }: Minting, fields: Fields): Promise<string> {
  const { SignJWT, importPKCS8 } = await import("jose");
  let signingKey: CryptoKey;
  try {
    // A key copied out of a JSON file has its line ends escaped, and GitHub's are PKCS #1.
    const pem = (fill(key, fields) ?? "").replaceAll("\\n", "\n");
    signingKey = await importPKCS8(String(createPrivateKey(pem).export({ type: "pkcs8", format: "pem" })), algorithm);
  } catch {
    throw new NodeFailure("work", `The private key is not a PEM key for ${algorithm}.`);
  }
  const now = Math.floor(Date.now() / 1000);
  const stated = Object.entries(claims).map(([name, template]) => [name, fill(template, fields) || undefined]);
  return new SignJWT(Object.fromEntries(stated))
    .setProtectedHeader({ alg: algorithm, typ: "JWT" })
    .setIssuedAt(now - JWT_SECS.back)
    .setExpirationTime(now + JWT_SECS.ahead)
    .sign(signingKey);
}
