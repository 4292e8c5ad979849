import type { DurableObject } from "cloudflare:workers";
import type { ObjectPart, Resealed } from "../../protocol/backup.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import type { Env } from "../env.ts";
import { logError } from "../log.ts";
import type { DumpedPart } from "./contents.ts";
import { PAUSE_KEY, type Pause, pauseOf } from "./pause.ts";

/** The reason with which an object starts again, which breaks off the call that made it do so. */
export const REPLACED = "Its storage was replaced by a restore.";

/** The platform tries a failing alarm six more times and then never again, so before the last the object sets a new one. */
const QUICK_RETRIES = 4;

/** What backups, restores and rotations ask of every object that stores anything. */
export interface Maintenance {
  /** The first part of its storage as it is now, or the part after `before`. */
  dumpStorage(before?: Omit<DumpedPart, "text">): Promise<DumpedPart>;
  loadStorage(part: ObjectPart): Promise<void>;
  /** With `paused`, it sets nothing going afterwards either. */
  clearStorage(paused: boolean): Promise<void>;
  holdsKeys(): Promise<boolean>;
  unpause(): Promise<void>;
  resealSecrets(): Promise<Resealed>;
}

/** What a class may add. One that can start work other than from its alarm must also look at `pauseOf`. */
export interface Maintainable {
  /** Whether it holds nothing of its storage in memory, and so need not start again when that is replaced. */
  isBlank?(): boolean;
  onUnpause?(): Promise<void>;
  /** Seals its secrets under the current `WEFT_SECRET`. */
  onReseal?(): Promise<Resealed>;
}

type ObjectClass = new (state: DurableObjectState, env: Env) => DurableObject<Env> & Maintainable;

/** Gives a Durable Object class its `Maintenance`, and an alarm that is never given up. */
export function maintained(Base: ObjectClass): ObjectClass {
  return class extends Base implements Maintenance {
    /** An alarm that is ringing reads as none. */
    #ringing = false;

    override async alarm(info?: AlarmInvocationInfo): Promise<void> {
      const { kv } = this.ctx.storage;
      const pause = pauseOf(kv);
      if (pause) return kv.put<Pause>(PAUSE_KEY, { ...pause, alarm: Date.now() });
      this.#ringing = true;
      try {
        await super.alarm?.(info);
      } catch (error) {
        if ((info?.retryCount ?? 0) < QUICK_RETRIES) throw error;
        logError("alarm_failed", error);
        const { storage } = this.ctx;
        await storage.setAlarm(Math.min((await storage.getAlarm()) ?? Infinity, Date.now() + MINUTE_MS));
      } finally {
        this.#ringing = false;
      }
    }

    async #alarmOwed(): Promise<number | null> {
      const { storage } = this.ctx;
      const times = [await storage.getAlarm(), pauseOf(storage.kv)?.alarm, this.#ringing && Date.now()];
      const earliest = Math.min(...times.filter((time) => typeof time === "number"));
      return Number.isFinite(earliest) ? earliest : null;
    }

    async dumpStorage(before?: Omit<DumpedPart, "text">): Promise<DumpedPart> {
      const { dump, nextPart } = await import("./contents.ts");
      return (before && nextPart(this.ctx.storage, before)) ?? dump(this.ctx.storage, await this.#alarmOwed());
    }

    async loadStorage(part: ObjectPart): Promise<void> {
      const { load } = await import("./contents.ts");
      await this.#replacing(async () => load(this.ctx.storage, part));
    }

    clearStorage(paused: boolean): Promise<void> {
      const { storage } = this.ctx;
      return this.#replacing(async () => {
        await storage.deleteAll();
        if (paused) storage.kv.put<Pause>(PAUSE_KEY, { alarm: null, empty: true });
        return true;
      });
    }

    /** Work that is under way must not write between the change and the new start. */
    #replacing(change: () => Promise<boolean>): Promise<void> {
      return this.ctx.blockConcurrencyWhile(async () => {
        if (!(await change()) || this.isBlank?.()) return;
        await this.ctx.storage.sync();
        this.ctx.abort(REPLACED);
      });
    }

    async holdsKeys(): Promise<boolean> {
      return [...this.ctx.storage.kv.list({ limit: 2 })].some(([key]) => key !== PAUSE_KEY);
    }

    async unpause(): Promise<void> {
      const { storage } = this.ctx;
      const alarm = await this.#alarmOwed();
      if (storage.kv.delete(PAUSE_KEY) && alarm !== null) await storage.setAlarm(Math.max(alarm, Date.now()));
      await this.onUnpause?.();
    }

    async resealSecrets(): Promise<Resealed> {
      return (await this.onReseal?.()) ?? { resealed: 0, unreadable: 0 };
    }
  };
}
