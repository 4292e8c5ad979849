import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../env.ts";
import { retrying } from "../retry.ts";
import { triggersOf } from "./publish.ts";

const PACE_MS = 250;

/** What this isolate has heard. Its questions are numbered, so that a request can tell which began after it did. */
const heard = new WeakMap<Env["TRIGGERS"], { addresses: string[]; asked: number; answered: number; askedAt: number }>();

/**
 * Whether anything may listen at an address. Anyone can make addresses up, so those that are not known share one
 * question to the object a few times a second. None is denied on an answer from before it came.
 */
export async function isPushAddress(env: Env, address: string): Promise<boolean> {
  const known = heard.get(env.TRIGGERS) ?? { addresses: [], asked: 0, answered: 0, askedAt: 0 };
  heard.set(env.TRIGGERS, known);
  for (const before = known.asked; known.answered <= before && !known.addresses.includes(address); ) {
    const pause = known.askedAt + PACE_MS - Date.now();
    if (pause > 0) await sleep(pause);
    else {
      const question = ++known.asked;
      known.askedAt = Date.now();
      const addresses = await retrying(() => triggersOf(env).pushAddresses());
      if (question > known.answered) Object.assign(known, { addresses, answered: question });
    }
  }
  return known.addresses.includes(address);
}
