interface Events<Listener> {
  addListener(listener: Listener): void;
}

/** The part of the extension API that is used here. Chrome and Firefox both offer it as `chrome`, with promises. */
interface Platform {
  action: {
    setBadgeText(details: { text: string }): Promise<void>;
    setBadgeBackgroundColor(details: { color: string }): Promise<void>;
    setTitle(details: { title: string }): Promise<void>;
  };
  alarms: {
    get(name: string): Promise<object | undefined>;
    create(name: string, when: { periodInMinutes: number }): Promise<void>;
    onAlarm: Events<() => void>;
  };
  notifications: {
    create(id: string, options: { type: "basic"; iconUrl: string; title: string; message: string }): Promise<string>;
    clear(id: string): Promise<boolean>;
    onClicked: Events<(id: string) => void>;
  };
  permissions: { request(wanted: { origins: string[] }): Promise<boolean> };
  runtime: {
    getURL(path: string): string;
    openOptionsPage(): Promise<void>;
    sendMessage(message: "check"): Promise<unknown>;
    onMessage: Events<() => void>;
    onStartup: Events<() => void>;
    onInstalled: Events<() => void>;
  };
  storage: {
    local: {
      get(key: string): Promise<Record<string, unknown>>;
      set(items: Record<string, unknown>): Promise<void>;
      clear(): Promise<void>;
    };
  };
  tabs: { create(tab: { url: string }): Promise<unknown> };
}

export const platform: Platform = (globalThis as unknown as { chrome: Platform }).chrome;

/** What the extension remembers. It stays in this browser and is never synced. */
export function stored<T>(name: string): { get(): Promise<T | undefined>; set(value: T): Promise<void> } {
  const key = `weft.v1.${name}`;
  return {
    get: async () => (await platform.storage.local.get(key))[key] as T | undefined,
    set: (value) => platform.storage.local.set({ [key]: value }),
  };
}

/** Has the background bring the badge up to date. */
export function checkNow(): void {
  void platform.runtime.sendMessage("check");
}

export const logoUrl = (): string => platform.runtime.getURL("icon-128.png");
