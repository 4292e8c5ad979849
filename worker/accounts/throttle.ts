import { countAttempt, forgiveAttempt } from "../../db/attempts.ts";
import type { Database } from "../../db/database.ts";
import { hashToken } from "../../db/tokens.ts";
import { ApiError } from "../../protocol/client.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import { callerOf } from "../routes/rate.ts";

const WINDOW_MS = 15 * MINUTE_MS;
const MOST = { ofCallerAtAccount: 10, ofCaller: 50, atAccount: 100, signUps: 30 };

async function spend(db: Database, key: string, most: number): Promise<void> {
  const { count, until } = await countAttempt(db, key, WINDOW_MS);
  if (count <= most) return;
  const minutes = Math.ceil((until - Date.now()) / MINUTE_MS);
  throw new ApiError(429, `Too many attempts. Try again in ${minutes} ${minutes === 1 ? "minute" : "minutes"}.`);
}

/**
 * Runs a guess at `account`'s password, which gives something falsy if it is wrong. It is counted first, so guesses
 * sent at once gain nothing, and narrowest first, so one caller cannot use up an account's attempts and lock it.
 */
export async function throttled<Result>(
  db: Database,
  request: Request,
  account: string,
  guess: () => Promise<Result> | Result,
): Promise<Result> {
  const caller = callerOf(request);
  const [own, ofCaller, atAccount] = [[caller, account], [caller], ["", account]].map((parts) =>
    hashToken(JSON.stringify(parts)),
  ) as [string, string, string];
  await spend(db, own, MOST.ofCallerAtAccount);
  await spend(db, ofCaller, MOST.ofCaller);
  await spend(db, atAccount, MOST.atAccount);
  const result = await guess();
  if (result) await forgiveAttempt(db, own, [ofCaller, atAccount]);
  return result;
}

export function throttleSignUp(db: Database, request: Request): Promise<void> {
  return spend(db, hashToken(`sign-up ${callerOf(request)}`), MOST.signUps);
}
