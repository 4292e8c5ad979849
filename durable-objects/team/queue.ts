import { createHash } from "node:crypto";
import { AGENT_RUN_PREFIX, BOARD_LIMITS, type Queue } from "../../protocol/board/records.ts";
import type { Standing } from "../board/runs.ts";
import type { AgentRequest } from "../board/store.ts";
import { type Answer, answering, boardOf } from "../board/stub.ts";
import type { Env } from "../env.ts";
import { logError } from "../log.ts";
import { pauseOf } from "../maintenance/pause.ts";
import { faultOf, missingSetup, startAgent } from "./agent.ts";
import type { TeamApi } from "./stub.ts";

/** How often the holder is checked on. */
const WATCH_MS = 3000;

const report = (error: unknown): void => logError("team_queue_failed", error);

interface Place {
  runId: string;
  boardId: string;
  /** Set once its run has been started, or woken with its answer. */
  holder?: { boardName: string; checkedAt: number };
}

interface Stored {
  format: 1;
  places: Place[];
  watchers: string[];
}

/**
 * The boards own their runs' records, and this only their order. So each step is to ask the boards how things stand
 * and act on that, which is safe to do again after a crash at any point.
 */
export class RunQueue implements TeamApi {
  readonly #storage: DurableObjectStorage;
  readonly #env: Env;
  readonly #team: string;
  readonly #stored: Stored;
  #shown = "";

  constructor({ storage, id }: DurableObjectState, env: Env) {
    this.#storage = storage;
    this.#env = env;
    this.#team = id.name as string;
    this.#stored = storage.kv.get("queue") ?? { format: 1, places: [], watchers: [] };
  }

  #save(change: Partial<Stored> = {}): void {
    this.#storage.kv.put("queue", Object.assign(this.#stored, change));
  }

  /** The place is stored first, so that no crash can leave a queued run that nobody will start. */
  async #join(boardId: string, runId: string): Promise<void> {
    const { places } = this.#stored;
    if (!places.some((place) => place.runId === runId)) this.#save({ places: [...places, { runId, boardId }] });
    if (places.length === 0) await this.#storage.setAlarm(Date.now() + WATCH_MS);
  }

  async request(boardId: string, request: AgentRequest): Promise<Answer<string>> {
    const hash = createHash("sha256").update(`${boardId}:${request.requestId}`).digest("hex");
    const runId = AGENT_RUN_PREFIX + hash.slice(0, 31);
    if (this.#stored.places.length >= BOARD_LIMITS.queue) await this.advance();
    const setup = await missingSetup(this.#env);
    const full = {
      status: 429,
      error: `The team already has ${BOARD_LIMITS.queue} runs queued or running. Try again when one ends.`,
    };
    const refusal = setup
      ? { status: 409, error: setup }
      : this.#stored.places.length >= BOARD_LIMITS.queue
        ? full
        : undefined;

    if (!refusal) await this.#join(boardId, runId);
    const opened = await answering(() => boardOf(this.#env, boardId).openRun(runId, request, refusal));
    await this.advance().catch(report);
    return "error" in opened ? opened : { value: runId };
  }

  async requeue(boardId: string, runId: string): Promise<void> {
    // It may have been asked and answered since the last look, while it still stood first.
    const standing = await this.#standing({ boardId, runId });
    if (standing?.status === "queued") {
      this.#save({ places: this.#stored.places.filter((place) => place.runId !== runId || !place.holder) });
      await this.#join(boardId, runId);
    }
    await this.advance();
  }

  /** Undefined unless the run is queued or running. */
  async #standing({ boardId, runId }: Place, workedMs?: number): Promise<Standing | undefined> {
    const answer = await answering(() => boardOf(this.#env, boardId).tend(runId, workedMs));
    return "value" in answer && ["queued", "running"].includes(answer.value.status) ? answer.value : undefined;
  }

  async advance(): Promise<void> {
    const { places } = this.#stored;
    const standings = await Promise.all(places.map((place) => this.#standing(place)));
    for (const [index, place] of places.entries()) if (standings[index]?.status === "queued") place.holder = undefined;
    this.#save({ places: places.filter((_, index) => standings[index]) });

    for (let first = this.#stored.places[0]; first && !first.holder; first = this.#stored.places[0]) {
      if (pauseOf(this.#storage.kv)) break;
      const standing = await this.#standing(first, 0);
      const fault = standing && (await startAgent(this.#env, this.#team, first.boardId, first.runId, standing));
      if (fault) await boardOf(this.#env, first.boardId).finishRun(first.runId, { error: fault });
      if (standing && !fault) first.holder = { boardName: standing.boardName, checkedAt: Date.now() };
      else this.#stored.places.shift();
      this.#save();
    }
    if (JSON.stringify(this.#queue()) !== this.#shown) await this.#show(this.#stored.watchers);
    this.#shown = JSON.stringify(this.#queue());
  }

  /** Never rejects: the platform gives up on an alarm that keeps failing, and the queue would stop with it. */
  async alarm(): Promise<void> {
    await this.#checkHolder().catch(report);
    await this.advance().catch(report);
    if (this.#stored.places.length > 0) await this.#storage.setAlarm(Date.now() + WATCH_MS);
  }

  /** Time in which nothing ran, as during an outage, does not count as work. A run that cannot start uses its time up. */
  async #checkHolder(): Promise<void> {
    const [first] = this.#stored.places;
    if (!first) return;
    const { holder, boardId, runId } = first;
    const workedMs = holder ? Math.min(Date.now() - holder.checkedAt, 2 * WATCH_MS) : WATCH_MS;
    if (holder) holder.checkedAt = Date.now();
    if ((await this.#standing(first))?.status !== "running" || !(await this.#standing(first, workedMs)) || !holder)
      return;
    const error = await faultOf(this.#env, runId);
    if (error) await boardOf(this.#env, boardId).finishRun(runId, { error });
  }

  async watch(boardId: string): Promise<void> {
    const { watchers } = this.#stored;
    if (!watchers.includes(boardId)) this.#save({ watchers: [...watchers, boardId] });
    await this.#show([boardId]);
  }

  #queue(): Queue {
    const { places } = this.#stored;
    const [first] = places;
    const holder = first?.holder
      ? { runId: first.runId, boardId: first.boardId, boardName: first.holder.boardName }
      : null;
    return { holder, waiting: places.length - (holder ? 1 : 0) };
  }

  async #show(boardIds: string[]): Promise<void> {
    const queue = this.#queue();
    const answers = await Promise.all(boardIds.map((id) => answering(() => boardOf(this.#env, id).showQueue(queue))));
    const gone = boardIds.filter((_, index) => !(answers[index] as { value?: boolean }).value);
    if (gone.length > 0) this.#save({ watchers: this.#stored.watchers.filter((id) => !gone.includes(id)) });
  }
}
