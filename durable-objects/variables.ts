import type { Env } from "./env.ts";

/** A variable or secret of the Worker, by a name that a program gives. The root secrets are never among them. */
export function variable(env: Env, name: string): string | undefined {
  const value: unknown = Reflect.get(env, name);
  return typeof value === "string" && !name.startsWith("WEFT_SECRET") ? value : undefined;
}
