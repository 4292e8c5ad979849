import type { TriggersApi } from "../../protocol/triggers.ts";
import { senderFor } from "../execution/sender.ts";
import { forwarding } from "../forwarding.ts";

const Base = forwarding(
  async (state, env) => {
    const { TriggerService } = await import("./service.ts");
    const { storage } = state;
    return new TriggerService({
      rows: storage.kv,
      storedBytes: () => storage.sql.databaseSize,
      now: Date.now,
      setAlarm: (at) => void storage.setAlarm(at),
      restart: () => storage.sync().then(() => state.abort("A new release was deployed.")),
      fetch: senderFor(env),
      env,
    });
  },
  [
    "sync",
    "expect",
    "publish",
    "status",
    "routeDoors",
    "bake",
    "activate",
    "deactivate",
    "resync",
    "connectionsChanged",
    "take",
    "test",
    "listen",
    "pushAddresses",
    "pushCheck",
    "push",
    "onUnpause",
    "onReseal",
    "alarm",
  ],
);

/** The project's one object for triggers: what is on, the events that are held, and every timer, poll and line. */
export class Triggers extends Base implements TriggersApi {}
