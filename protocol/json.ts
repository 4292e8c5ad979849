import type { Value } from "../engine/values.ts";

/** Undefined for a text that is not JSON. */
export function parseJson(text: string): Value | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
