import type { Value } from "../../engine/values.ts";
import type { RouteEntry } from "../../protocol/routes.ts";
import { showJson } from "../lib/json.ts";
import { sampleBodyFor } from "../lib/sample.ts";

export const BODILESS = ["GET", "HEAD"];

export interface Answer {
  status: number;
  ms: number;
  body: Value;
  run: string | null;
}

/** A body of the shape that the route reads, to be filled in. */
export function sampleBody({ trigger, segments, settings }: RouteEntry): string {
  if (settings.dataType !== "json") return "";
  const read = trigger.outputs.filter(
    ({ name, added }) => added && !segments.some(({ text, capture }) => capture && text === name),
  );
  return showJson(sampleBodyFor(read));
}

function readHeaders(text: string): [string, string][] {
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [, name, value = ""] = /^\s*([\w-]+)\s*:(.*)$/s.exec(line) ?? [];
      if (!name) throw new Error("Write each header as a name, a colon and a value.");
      return [name, value.trim()];
    });
}

/** Calls a route as any outside caller would, with what the test form holds. */
export async function sendRequest(route: RouteEntry, method: string, typed: (name: string) => string): Promise<Answer> {
  const path = route.segments.map(({ text, capture }) => encodeURIComponent(capture ? typed(`{${text}}`) : text));
  const url = new URL(`/${path.join("/")}`, location.origin);
  url.search = typed("query");
  const headers = new Headers(readHeaders(typed("headers")));
  const body = BODILESS.includes(method) ? undefined : typed("body");
  if (body && route.settings.dataType === "json" && !headers.has("content-type"))
    headers.set("content-type", "application/json");
  const startedAt = performance.now();
  // The program must not be handed the operator's session.
  const response = await fetch(url, { method, headers, body, credentials: "omit", cache: "no-store" });
  const text = await response.text();
  const isJson = text && response.headers.get("content-type")?.startsWith("application/json");
  return {
    status: response.status,
    ms: performance.now() - startedAt,
    body: isJson ? JSON.parse(text) : text,
    run: response.headers.get("weft-run-id"),
  };
}
