import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { SHARED_ALARM_MS } from "../../protocol/execution.ts";
import { DAY_MS } from "../../protocol/time.ts";
import { SharedAlarm } from "./shared-alarm.ts";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => vi.useRealTimers());

function rig() {
  const rows = new Map();
  const woken = [];
  const down = new Set();
  let timer: ReturnType<typeof setTimeout>;
  const list = ({ end = "~", reverse, limit }) => {
    const sorted = [...rows].filter(([key]) => key < end).sort();
    return (reverse ? sorted.reverse() : sorted).slice(0, limit);
  };
  const storage = {
    kv: { list, put: (key, row) => rows.set(key, row), delete: (key) => rows.delete(key) },
    setAlarm(at) {
      clearTimeout(timer);
      timer = setTimeout(() => it.alarm.ring(), at - Date.now());
    },
  };
  const wake = async (run) => {
    if (down.delete(run)) throw new Error("It was reset.");
    woken.push([run, Date.now()]);
  };
  const it = { rows, woken, down, alarm: new SharedAlarm(storage, wake) };
  return Object.assign(it, { reset: () => Object.assign(it, { alarm: new SharedAlarm(storage, wake) }) });
}

test("each run is woken once, when it needs to be, and nothing is left", async () => {
  const { alarm, woken, rows } = rig();
  expect(alarm.watch(["silent", "day", "week", "never"])).toBe(SHARED_ALARM_MS);
  alarm.letSleep("day", DAY_MS);
  alarm.letSleep("week", 7 * DAY_MS);
  alarm.letSleep("never", null);
  alarm.letSleep("stranger", DAY_MS);
  await vi.runAllTimersAsync();
  expect(Object.fromEntries(woken)).toEqual({ silent: SHARED_ALARM_MS, day: DAY_MS, week: 7 * DAY_MS });
  expect([woken.length, rows.size]).toEqual([3, 0]);
});

test("runs that expire together share a row, and none is woken early", async () => {
  const it = rig();
  it.alarm.watch(["a", "b"]);
  it.alarm.letSleep("a", DAY_MS + 2000);
  it.alarm.letSleep("b", DAY_MS + 1000);
  await vi.advanceTimersByTimeAsync(SHARED_ALARM_MS);
  expect(it.rows.size).toBe(1);
  it.reset();
  await vi.runAllTimersAsync();
  expect(Object.fromEntries(it.woken)).toEqual({ a: DAY_MS + 2000, b: DAY_MS + 2000 });
});

test("after a reset all are woken, and one that cannot be is tried again", async () => {
  vi.spyOn(console, "warn").mockImplementationOnce(() => {});
  const it = rig();
  const runs = [..."abcdefg"];
  for (const run of runs) it.alarm.watch([run]);
  it.alarm.letSleep("a", null);
  it.down.add("b");
  it.reset();
  await vi.runAllTimersAsync();
  expect(it.woken.map(([run]) => run).sort()).toEqual(runs);
  expect(it.woken.at(-1)[0]).toBe("b");
});
