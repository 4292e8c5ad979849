import { expect, test } from "vitest";
import { defineNode, t } from "../catalog/define.ts";
import { storageBindings } from "./fake-storage.ts";
import { ask, model } from "./model-server/rig.ts";
import { runWeft } from "./rig.ts";

async function spend(usd: number | null, budget, { parallel = false, ...options } = {}) {
  let calls = 0;
  const paid = defineNode({
    name: "Paid",
    doc: "Costs money.",
    effect: "effect",
    metered: true,
    outputs: { done: t.boolean },
    run(_, ctx) {
      calls++;
      ctx.meter({ service: "shop", usd, usage: {} });
      return { done: true };
    },
  });
  const source = `first = Paid
    each = Loop(n: List[Number]) -> (all: List[Boolean | Null]) {
      over: ["n"]  parallel: ${parallel}
      _should_flow: first.done
      self.all = Paid { }.done
    }
    each.n = [1, 2, 3, 4]`;
  const rig = await runWeft(source, { nodes: [paid], budget, ...options });
  return { rig, calls: () => calls, answer: (more) => rig.answer(rig.tasks()[0].wait, { more }) };
}

test("a run parks at its budget, and each approval allows as much again", async () => {
  const { rig, calls, answer } = await spend(1, { perRunUsd: 2 });
  expect([rig.view().status, calls()]).toEqual(["waiting", 2]);
  expect(rig.tasks()[0].form).toMatchObject({ description: "It has spent $2 of $2.", tags: ["budget"] });
  await rig.crash();
  await answer(true);
  expect([rig.view().status, calls()]).toEqual(["waiting", 4]);
  await answer(true);
  expect([rig.view().status, calls()]).toEqual(["completed", 5]);
});

test("parallel nodes ask once, and all go on", async () => {
  const { rig, calls, answer } = await spend(1, { perRunUsd: 1 }, { parallel: true });
  expect([rig.tasks().length, calls()]).toEqual([1, 1]);
  while (rig.tasks().length === 1) await answer(true);
  expect([rig.view().status, calls()]).toEqual(["completed", 5]);
});

test("refusing stops the run", async () => {
  const { rig, calls, answer } = await spend(1, { perRunUsd: 1 });
  await answer(false);
  expect([rig.view().status, calls()]).toEqual(["cancelled", 1]);
});

test("an unknown price is not free, unless the budget says what it is", async () => {
  const { rig, calls } = await spend(null, { perRunUsd: 5 });
  expect(calls()).toBe(1);
  expect(rig.tasks()[0].form.description).toMatch(/1 call of unknown price.*unpriced_call_usd/);
  expect((await spend(null, { perRunUsd: 5, unpricedCallUsd: 2 })).calls()).toBe(3);
});

test("a day's budget counts all runs, and an approval lets them go on", async () => {
  const bindings = storageBindings();
  const run = (id) => spend(1, { perDayUsd: 6 }, { bindings, start: { id } });
  expect((await run("one")).rig.view().status).toBe("completed");
  // The index tells the store of a run's last call.
  await bindings.STORE.getByName("0").spend("one", { usd: 5, unpricedCalls: 0 });
  const { rig, calls, answer } = await run("two");
  expect([rig.tasks()[0].form.title, calls()]).toEqual(["Today's budget has been reached", 1]);
  expect(rig.tasks()[0].expiresAt % 86_400_000).toBe(0);
  await answer(true);
  expect([rig.view().status, calls()]).toEqual(["completed", 5]);
});

test("a model call is held back, and a node that costs nothing is not", async () => {
  const source = `one = LlmInference -> (response: String) { provider: model.provider, prompt: "Hi" }
    ask = LlmInference { provider: model.provider, prompt: one.response }
    note = StoreSet { key: "k", value: one.response }`;
  model.reply("Hello");
  const { run } = await ask("custom", source, { budget: { perRunUsd: 1 } });
  expect(run.view().nodes).toMatchObject({ ask: { status: "waiting" }, note: { status: "completed" } });
});

test("a node that begins while a day's approval is on its way does not ask again", async () => {
  const bindings = storageBindings();
  const ledger = bindings.STORE.getByName("0");
  await ledger.spend("another", { usd: 6, unpricedCalls: 0 });
  const slow = {
    spend: (...args) => ledger.spend(...args),
    spentToday: () => ledger.spentToday(),
    approveToday: () => new Promise((resolve) => setTimeout(resolve, 20)).then(() => ledger.approveToday()),
  };
  const paid = defineNode({ name: "Paid", doc: "Costs money.", effect: "effect", metered: true, run: () => ({}) });
  const source = `first = Paid
    second = Paid { _should_flow: HumanQuery { fields: [{"kind": "text_input", "key": "note"}] }.note }`;
  const STORE = { getByName: () => slow };
  const rig = await runWeft(source, { nodes: [paid], budget: { perDayUsd: 6 }, bindings: { ...bindings, STORE } });
  await Promise.all(rig.tasks().map(({ wait, form }) => rig.answer(wait, form.tags ? { more: true } : { note: "go" })));
  expect([rig.tasks(), rig.view().status]).toEqual([[], "completed"]);
});
