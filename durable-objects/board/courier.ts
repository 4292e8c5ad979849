import { writeBoard, writeNotices } from "../../db/board-writes.ts";
import { migrated } from "../../db/migrate.ts";
import { AGENT } from "../../protocol/board/records.ts";
import { ApiError } from "../../protocol/client.ts";
import { logError } from "../log.ts";
import { teamOf } from "../team/stub.ts";
import { publish } from "../triggers/publish.ts";
import { edit } from "./edits.ts";
import type { Room } from "./room.ts";
import type { Errand } from "./store.ts";
import { unwrap } from "./stub.ts";

const GATHER_MS = 200;
const RETRY_MS = 5000;
const BATCH = 500;

/** Runs `work` one at a time. Its promise resolves after a pass that began no earlier than the call. */
function lane(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    next ??= last.then(() => {
      next = undefined;
      return work();
    });
    last = next.catch(() => {});
    return next;
  };
}

/** Carries a board's changes to D1 and its errands to other objects, behind the edits and never in their way. */
export class Courier {
  readonly #room: Room;
  readonly #storage: DurableObjectStorage;
  #alarmAt: number | undefined;
  #closed = false;

  constructor(room: Room, storage: DurableObjectStorage) {
    this.#room = room;
    this.#storage = storage;
  }

  /** Sets the alarm, unless it is known to come sooner. */
  wakeIn(ms: number): void {
    const at = Date.now() + ms;
    if (this.#closed || (this.#alarmAt !== undefined && this.#alarmAt <= at)) return;
    this.#alarmAt = at;
    void this.#storage.setAlarm(at);
  }

  /**
   * By the alarm, which begins a new chain of calls. Cloudflare allows 16 in one, and counts what an object does as part
   * of the call that last reached it, so a board, its team and their runs would soon use them up.
   */
  soon(isUrgent: boolean): void {
    this.wakeIn(isUrgent ? 0 : GATHER_MS);
  }

  async alarm(): Promise<void> {
    this.#alarmAt = undefined;
    await this.flush();
  }

  close(): void {
    this.#closed = true;
  }

  async flush(): Promise<void> {
    for (const result of await Promise.allSettled([this.applyToD1(), this.#runErrands()])) {
      if (result.status === "fulfilled") continue;
      logError("board_delivery_failed", result.reason);
      this.wakeIn(RETRY_MS);
    }
  }

  readonly applyToD1 = lane(async () => {
    const room = this.#room;
    for (const goal = room.seq; !this.#closed && room.kept.applied < goal; ) {
      const d1 = await migrated(room.env.DB);
      const { applied, resetAt } = room.kept;
      const afresh = applied < resetAt;
      const from = afresh ? 0 : applied;
      const upTo = (afresh ? undefined : room.store.revAfter(from, BATCH)) ?? room.seq;
      const cards = room.store.cardsBetween(from, upTo);
      const runs = room.store.runsBetween(from, upTo).map(({ run }) => run);
      await writeBoard(d1, { board: room.board, count: room.cards.size, cards, runs, afresh });
      room.keep("applied", upTo);
    }
  });

  /** One that fails holds up only later ones of its own kind. */
  readonly #runErrands = lane(async () => {
    const { store } = this.#room;
    const failures = new Map<string, unknown>();
    for (let after = 0; !this.#closed; ) {
      const rows = store.errands(after, BATCH);
      if (rows.length === 0) break;
      const groups = [...Map.groupBy(rows, ({ errand }) => errand.kind)].filter(([kind]) => !failures.has(kind));
      const attempts = groups.map(async ([kind, group]) => {
        await this.#perform(group.map(({ errand }) => errand)).then(
          () => store.dropErrands(group.map(({ id }) => id)),
          (error) => failures.set(kind, error),
        );
      });
      await Promise.all(attempts);
      // The ids of dropped rows are given out again, so only rows that stay can mark the place.
      after = rows.findLast(({ errand }) => failures.has(errand.kind))?.id ?? after;
    }
    if (failures.size > 0) throw [...failures.values()][0];
  });

  /** Each of these is safe to do twice. */
  async #perform(errands: Errand[]): Promise<void> {
    const room = this.#room;
    const { env, board } = room;
    const notices = errands.flatMap((errand) => (errand.kind === "notify" ? errand.notice : []));
    const events = errands.flatMap((errand) => (errand.kind === "publish" ? errand.event : []));
    if (notices.length > 0) await writeNotices(await migrated(env.DB), notices);
    if (events.length > 0) await publish(env, ...events);

    for (const errand of errands) {
      if (errand.kind === "requeue") await teamOf(env, board.team).requeue(board.id, errand.runId);
      if (errand.kind === "request") await this.#request(errand);
      if (errand.kind !== "ended") continue;
      const { runId, status, reply, error } = errand.run;
      if (status !== "done") await env.EXECUTION.getByName(runId).cancel(error ?? reply ?? "Stopped.");
      await teamOf(env, board.team).advance();
      if (!errand.asker) continue;
      // The asker may search for what the agent did.
      await this.applyToD1();
      await env.EXECUTION.getByName(errand.asker).deliver(`agent:${runId}`, { status, reply, error });
    }
  }

  /** A request made in a comment has nobody to refuse to, so the refusal is a comment too. */
  async #request({ request }: Errand & { kind: "request" }): Promise<void> {
    const room = this.#room;
    try {
      unwrap(await teamOf(room.env, room.board.team).request(room.board.id, request));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const text = `I cannot take this on. ${error.message}`;
      edit(room, { actor: AGENT }, `${request.requestId}.no`, { type: "comment", cardId: request.cardId ?? "", text });
    }
  }
}
