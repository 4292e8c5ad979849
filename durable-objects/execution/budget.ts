import { once } from "node:events";
import type { NodeContext } from "../../catalog/context.ts";
import type { Form } from "../../engine/signals.ts";
import type { Budget } from "../../protocol/budget.ts";
import { SPENDING_SHARD, type Spending, type StoreApi } from "../../protocol/store.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { retrying } from "../retry.ts";
import { type Attempt, never } from "./attempt.ts";

/** The name of a wait for a budget, and of the event that ends it. */
export const BUDGET_WAIT = "$budget";
export const BUDGET_TAG = "budget";

/** Each run's latest approval of the day's budget, which takes a moment to reach the ledger. */
const approvals = new WeakMap<object, Promise<unknown>>();

type Breach = { period: "run" | "day"; limit: number; spent: Spending };

const dollars = (usd: number): string => `$${Number(usd.toPrecision(4))}`;

function isSpent({ usd, unpricedCalls }: Spending, limit: number, { unpricedCallUsd }: Budget): boolean {
  return usd + unpricedCalls * (unpricedCallUsd ?? limit) >= limit;
}

function onLedger<T>(attempt: Attempt, call: (shard: StoreApi) => Promise<T>): Promise<T> {
  return attempt.reach((env) => retrying(() => call(env.STORE.getByName(SPENDING_SHARD))));
}

async function findBreach(attempt: Attempt, budget: Budget): Promise<Breach | undefined> {
  const { start, usd, unpricedCalls, approved } = attempt.runner.run.ledger;
  const { perRunUsd, perDayUsd } = budget;
  const own = { usd: usd - (approved?.usd ?? 0), unpricedCalls: unpricedCalls - (approved?.unpricedCalls ?? 0) };
  if (perRunUsd !== undefined && isSpent(own, perRunUsd, budget))
    return { period: "run", limit: perRunUsd, spent: own };
  if (perDayUsd === undefined) return undefined;
  // A run reports at intervals, and a quick loop must not outrun that.
  if (usd || unpricedCalls) await onLedger(attempt, (shard) => shard.spend(start.id, { usd, unpricedCalls }));
  const spent = await onLedger(attempt, (shard) => shard.spentToday());
  return isSpent(spent, perDayUsd, budget) ? { period: "day", limit: perDayUsd, spent } : undefined;
}

function question({ period, limit, spent: { usd, unpricedCalls } }: Breach, { unpricedCallUsd }: Budget): Form {
  const unpriced = unpricedCalls
    ? `, and made ${unpricedCalls} call${unpricedCalls > 1 ? "s" : ""} of unknown price`
    : "";
  const advice = unpricedCalls && unpricedCallUsd === undefined;
  return {
    title: period === "run" ? "A run has reached its budget" : "Today's budget has been reached",
    description:
      `${period === "run" ? "It has" : "Runs have"} spent ${dollars(usd)} of ${dollars(limit)}${unpriced}.` +
      (advice ? " To count such calls at a price of your choice, set unpriced_call_usd under [budget]." : ""),
    fields: [
      {
        kind: "approve_reject",
        key: "more",
        label: `Allow another ${dollars(limit)}?`,
        approveLabel: "Allow",
        rejectLabel: "Stop the run",
      },
    ],
    tags: [BUDGET_TAG],
  };
}

/** Returns once a node that costs money may begin. One firing asks an operator, and the run's others wait for that. */
export async function passBudget(attempt: Attempt, ctx: NodeContext, budget: Budget): Promise<void> {
  const { runner, firing } = attempt;
  const { run } = runner;
  const waits = () => run.waits.values().filter(({ name }) => name?.startsWith(BUDGET_WAIT));
  const past = Object.entries(firing.progress?.resolutions ?? {}).filter(([name]) => name.startsWith(BUDGET_WAIT));
  const [name = "", last] = past.at(-1) ?? [];

  // Dealing with an answer is noted as a step, so that a later attempt does not deal with it again.
  if (last && last.kind !== "event" && firing.progress?.steps[name] === undefined) {
    if (last.kind !== "time" && !(last.kind === "answer" && last.answers.more === true)) {
      runner.record({ kind: "cancel", reason: `${last.by} did not allow more than the budget.` });
      return never();
    }
    if (last.kind === "answer" && name.endsWith("day")) {
      const approval = onLedger(attempt, (shard) => shard.approveToday());
      approvals.set(run, Promise.allSettled([Promise.race([approval, once(attempt.signal, "abort")])]));
      await approval;
    } else if (last.kind === "answer") attempt.record({ kind: "approve" });
    attempt.record({ kind: "step", firing: firing.key, name, value: true });
    for (const _ of [...waits()]) attempt.record({ kind: "event", key: BUDGET_WAIT, value: null });
  }

  let breach: Breach | undefined;
  let approval: Promise<unknown> | undefined;
  do {
    approval = approvals.get(run);
    await attempt.during(() => approval);
    breach = await findBreach(attempt, budget);
    if (!breach) return;
  } while (approval !== approvals.get(run));
  const midnight = (Math.floor(ctx.now() / DAY_MS) + 1) * DAY_MS;
  const signal = waits().some(({ signal }) => signal.kind === "form")
    ? ({ kind: "event", key: BUDGET_WAIT } as const)
    : ({ kind: "form", form: question(breach, budget), ...(breach.period === "day" && { until: midnight }) } as const);
  attempt.end({ kind: "wait", firing: firing.key, name: `${BUDGET_WAIT} ${past.length} ${breach.period}`, signal });
  return never();
}
