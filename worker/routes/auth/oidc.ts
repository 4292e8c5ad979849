import { createRemoteJWKSet, type JWTVerifyGetKey, jwtVerify } from "jose";
import { fromText } from "../../../catalog/api/request.ts";
import { t } from "../../../catalog/ports.ts";
import { Misfit } from "../../../engine/conform.ts";
import type { Values } from "../../../engine/values.ts";
import { HOUR_MS } from "../../../protocol/time.ts";
import { bearerToken, type Verified } from "./verified.ts";

const CLOCK_SKEW_SECS = 30;

const providerShape = t.record({ issuer: t.string, jwks_url: t.string, audience: t.string.optional() });
const keySets = new Map<string, JWTVerifyGetKey>();

function keySet(url: string): JWTVerifyGetKey {
  if (!url.startsWith("https://")) throw new Error("The route's jwks_url must begin with https://.");
  const keys = keySets.get(url) ?? createRemoteJWKSet(new URL(url), { cacheMaxAge: HOUR_MS });
  keySets.set(url, keys);
  return keys;
}

/** `provider` is JSON with `issuer`, `jwks_url` and an optional `audience`. */
export async function verifyToken(provider: string, headers: Headers): Promise<Verified> {
  const parsed = fromText(provider, providerShape.declaration.type);
  const { issuer, jwks_url, audience } = (parsed instanceof Misfit ? {} : parsed) as (typeof providerShape)["value"];
  if (!issuer) throw new Error('The route\'s secret must be JSON: {"issuer": …, "jwks_url": …, "audience": …}.');
  const token = bearerToken(headers);
  if (!token) throw new Error("It has no Bearer token.");
  const { payload } = await jwtVerify(token, keySet(jwks_url), {
    algorithms: ["RS256"],
    issuer,
    audience: audience ?? undefined,
    requiredClaims: ["exp"],
    clockTolerance: CLOCK_SKEW_SECS,
  });
  // A token meant for some other service of the same issuer must not open a route that names no audience.
  if (!audience && payload.aud !== undefined)
    throw new Error("Its token has an audience. Add it to the route's secret.");
  return { caller: payload as Values, identity: JSON.stringify([issuer, payload.sub ?? token]) };
}
