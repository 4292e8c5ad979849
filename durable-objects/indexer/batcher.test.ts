import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { BATCH_DELAY_MS, BATCH_SIZE, Batcher } from "./batcher.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const WRITE_MS = 10;

/** A batcher that has only just written. */
async function setUp() {
  const sink = {
    down: false,
    attempts: 0,
    written: [],
    async write(items) {
      sink.attempts++;
      await new Promise((resolve) => setTimeout(resolve, WRITE_MS));
      if (sink.down || items.includes("bad")) throw new Error("refused");
      sink.written.push(items);
    },
    async probe() {
      if (sink.down) throw new Error("down");
    },
  };
  const batcher = new Batcher(sink);
  batcher.add("first", false);
  await vi.advanceTimersByTimeAsync(WRITE_MS);
  expect(sink.written.splice(0)).toEqual([["first"]]);
  sink.attempts = 0;
  return { sink, batcher };
}

test("items gather for the delay, and are acknowledged only once written", async () => {
  const { sink, batcher } = await setUp();
  const acknowledged = vi.fn();
  batcher.add("a", false).then(acknowledged);
  await vi.advanceTimersByTimeAsync(BATCH_DELAY_MS - WRITE_MS - 1);
  batcher.add("b", false);
  await vi.advanceTimersByTimeAsync(WRITE_MS);
  expect(acknowledged).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(sink.written).toEqual([["a", "b"]]);
  expect(acknowledged).toHaveBeenCalled();
});

test("urgent items go at once, or together when the write under way ends", async () => {
  const { sink, batcher } = await setUp();
  for (const item of ["a", "b", "c"]) batcher.add(item, true);
  await vi.advanceTimersByTimeAsync(2 * WRITE_MS);
  expect(sink.written).toEqual([["a"], ["b", "c"]]);
  expect(vi.getTimerCount()).toBe(0);
});

test("hurrying writes what is waiting, and nothing when nothing is", async () => {
  const { sink, batcher } = await setUp();
  batcher.hurry();
  batcher.add("a", false);
  batcher.hurry();
  await vi.advanceTimersByTimeAsync(WRITE_MS);
  expect(sink.written).toEqual([["a"]]);
});

test("a flood is written in order, in bounded batches", async () => {
  const { sink, batcher } = await setUp();
  const items = Array.from({ length: 3 * BATCH_SIZE + 1 }, (_, n) => n);
  for (const item of items) batcher.add(item, false);
  await vi.runAllTimersAsync();
  expect(sink.written.map(({ length }) => length)).toEqual([BATCH_SIZE, BATCH_SIZE, BATCH_SIZE, 1]);
  expect(sink.written.flat()).toEqual(items);
});

test("a bad item fails alone", async () => {
  const { sink, batcher } = await setUp();
  const results = Promise.allSettled(["a", "b", "bad", "c", "d"].map((item) => batcher.add(item, false)));
  await vi.runAllTimersAsync();
  expect((await results).map(({ status }) => status === "fulfilled")).toEqual([true, true, false, true, true]);
  expect(sink.written.flat()).toEqual(["a", "b", "c", "d"]);
});

test("an outage fails the batch in one attempt, and later items are written", async () => {
  const { sink, batcher } = await setUp();
  sink.down = true;
  const results = Promise.allSettled(["a", "b", "c"].map((item) => batcher.add(item, false)));
  await vi.runAllTimersAsync();
  expect((await results).map(({ status }) => status)).toEqual(["rejected", "rejected", "rejected"]);
  expect(sink.attempts).toBe(1);
  sink.down = false;
  batcher.add("d", false);
  await vi.runAllTimersAsync();
  expect(sink.written).toEqual([["d"]]);
});
