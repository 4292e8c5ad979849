import type { Value } from "../../engine/values.ts";

/** Reads what someone typed. `what` names it in the error. */
export function readJson(text: string, what = "This"): Value {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} is not JSON. ${(error as Error).message}`);
  }
}

export function showJson(value: Value): string {
  return JSON.stringify(value, null, 2);
}
