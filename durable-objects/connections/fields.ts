import type { Acquisition, Template } from "../../engine/service.ts";
import { isObject, own, type Value } from "../../engine/values.ts";
import type { Credential, Fields } from "../../protocol/connections.ts";
import { parseJson } from "../../protocol/json.ts";

/** Undefined if the template names a field that is unset. */
export function fill(template: Template, fields: Fields): string | undefined {
  let complete = true;
  const text = template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = own(fields, name);
    complete &&= value !== undefined;
    return value ?? "";
  });
  return complete ? text : undefined;
}

/** All in a credential that must never be recorded. */
export function secretsOf({ fields, refreshToken }: Credential, acquisition: Acquisition | undefined): string[] {
  const kept = (acquisition && "keep" in acquisition && acquisition.keep) || [];
  const shown = new Set([...(acquisition?.fields ?? []), ...kept].flatMap((field) => (field.public ? field.name : [])));
  const secrets = Object.entries(fields).flatMap(([name, value]) => (shown.has(name) ? [] : value));
  return refreshToken ? [...secrets, refreshToken] : secrets;
}

/** The text or number at a dotted path of keys. */
export function textAt(value: Value | undefined, path: string): string | undefined {
  const found = path.split(".").reduce((part, key) => (isObject(part) ? own(part, key) : undefined), value);
  return (typeof found === "string" && found) || typeof found === "number" ? String(found) : undefined;
}

const MESSAGE_PATHS = ["error.message", "error_description", "message", "description", "detail.message", "detail"];

/** A service's own words for a refusal. Conceal secrets in `text` first, as cutting it could leave half of one. */
export function refusalWords(text: string): string {
  const body = parseJson(text);
  const words = [...MESSAGE_PATHS, "error"].map((path) => textAt(body, path)).find(Boolean);
  const details = isObject(body) && body.errors ? ` ${JSON.stringify(body.errors)}` : "";
  return (words ? words + details : text.trim()).slice(0, 500);
}

export const basicAuth = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

export const splitScopes = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

/** Moves an address to the origin that stands in for its service on this deployment. */
export function movedTo(origin: string | undefined, url: URL): URL {
  return origin ? new URL(origin + url.pathname + url.search) : url;
}
