// Keeps the badge current and tells of new tasks. The browser stops it between checks, so it remembers in storage.
import type { Task } from "../../protocol/api/tasks.ts";
import { account, openTasks } from "./account.ts";
import { logoUrl, platform, stored } from "./platform.ts";

const { action, alarms, notifications, runtime, tabs } = platform;

/** The shortest period that Chrome allows. */
const PERIOD_MINUTES = 0.5;
/** More new tasks than this share one notification. */
const MOST_NOTIFIED = 3;
const SEVERAL = "several";
const COLORS = { count: "#5255dc", fault: "#bd2430" };

/** The tasks that were open at the last check, and whose they were. */
const known = stored<{ origin: string; token: string; ids: string[] }>("known");

async function showBadge(text: string, title: string, color = COLORS.count): Promise<void> {
  await Promise.all([
    action.setBadgeText({ text }),
    action.setTitle({ title }),
    action.setBadgeBackgroundColor({ color }),
  ]);
}

async function check(): Promise<void> {
  const connected = await account.get();
  if (!connected) return showBadge("", "Weft: not connected");
  const { tasks, count } = await openTasks(connected);
  // It may have been disconnected meanwhile, and then nothing may be stored again.
  if ((await account.get())?.token !== connected.token) return;
  const last = await known.get();
  const ids = new Set(tasks.map(({ id }) => id));
  // What was already open when the account was connected is no news.
  const before = new Set(last?.token === connected.token && last.origin === connected.origin ? last.ids : ids);
  await known.set({ ...connected, ids: [...ids] });
  for (const id of [...before.difference(ids), ...(count === 0 ? [SEVERAL] : [])]) void notifications.clear(id);
  announce(tasks.filter(({ id }) => !before.has(id)));
  await showBadge(count > 999 ? "999+" : `${count || ""}`, `Weft: ${count || "no"} open task${count === 1 ? "" : "s"}`);
}

function announce(tasks: Task[]): void {
  const notify = (id: string, title: string, message: string): void =>
    void notifications.create(id, { type: "basic", iconUrl: logoUrl(), title, message });
  if (tasks.length > MOST_NOTIFIED) {
    const titles = tasks.slice(0, MOST_NOTIFIED).map(({ title }) => title);
    notify(SEVERAL, `${tasks.length} new tasks`, titles.join("\n"));
  } else for (const { id, title, program } of tasks) notify(id, title, `A new task from ${program}`);
}

let turn = Promise.resolve();

/** One at a time, or two checks would announce the same task. */
function checkInTurn(): void {
  turn = turn.then(check).catch(({ message }: Error) => showBadge("!", `Weft: ${message}`, COLORS.fault));
}

for (const events of [alarms.onAlarm, runtime.onMessage, runtime.onStartup, runtime.onInstalled])
  events.addListener(checkInTurn);

notifications.onClicked.addListener((id) => {
  void notifications.clear(id);
  void tabs.create({ url: runtime.getURL(`popup.html#${id === SEVERAL ? "" : id}`) });
});

// Alarms may not outlast the browser.
void alarms
  .get("check")
  .then(async (set) => set ?? (await alarms.create("check", { periodInMinutes: PERIOD_MINUTES })));
