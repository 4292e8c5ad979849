import type { Connection, WSMessage } from "partyserver";
import { removeBoard } from "../../db/board-writes.ts";
import { findBoard } from "../../db/boards.ts";
import { openDatabase } from "../../db/database.ts";
import { listMembers } from "../../db/teams.ts";
import { BOARD_LIMITS } from "../../protocol/board/records.ts";
import { ApiError } from "../../protocol/client.ts";
import type { Env } from "../env.ts";
import { logError } from "../log.ts";
import { missingSetup } from "../team/agent.ts";
import { teamOf } from "../team/stub.ts";
import { Allowance } from "./allowance.ts";
import { brief } from "./briefing.ts";
import * as bulk from "./bulk.ts";
import { submit } from "./edits.ts";
import * as programs from "./programs.ts";
import * as reads from "./reads.ts";
import { Room, type Sockets } from "./room.ts";
import { answerRun, endRun, finishRun, openRun, stopRun, tend } from "./runs.ts";
import {
  dismiss,
  dropSilent,
  hear,
  presenceOf,
  refreshPeople,
  type Seat,
  SWEEP_MS,
  seat,
  type Visitor,
} from "./sockets.ts";
import { type Answer, answering } from "./stub.ts";
import * as surroundings from "./surroundings.ts";
import * as tools from "./tools.ts";

/** Gives up all that the board holds, here and in D1. `BoardService` erases the storage afterwards. */
async function erase(room: Room): Promise<void> {
  for (const record of room.store.openRuns()) endRun(room, record, "failed", "The board was deleted.");
  await room.courier.flush();
  await removeBoard(room.env.DB, room.board.id);
  room.courier.close();
  for (const socket of room.sockets) dismiss(socket, "deleted");
}

const METHODS = {
  submit,
  refreshPeople,
  erase,
  brief,
  ...reads,
  ...bulk,
  ...programs,
  ...surroundings,
  openRun,
  tend,
  finishRun,
  stopRun,
  answerRun,
  ...tools,
};
export type Methods = typeof METHODS;

type Heard = [Connection<Seat>, WSMessage];

const GATHER_MS = 5;
const SERVER_FAULT = 1011;
const TOO_FAST = 1013;

const visitorOf = ({ url }: Request): Visitor => JSON.parse(new URL(url).searchParams.get("visitor") as string);

const report = (error: unknown): void => logError("board_failed", error);

/** Joins a Board object's events to its room, which exists only while D1 lists the board. */
export class BoardService {
  readonly #state: DurableObjectState;
  readonly #env: Env;
  readonly #sockets: Sockets;
  readonly #allowance = new Allowance(BOARD_LIMITS.messagesAtOnce, BOARD_LIMITS.messagesPerSecond);
  #room: Room | undefined;
  #setup: string | null = null;
  #gathered: Heard[] | undefined;
  #peopleReadAt = 0;

  constructor(state: DurableObjectState, env: Env, sockets: Sockets) {
    this.#state = state;
    this.#env = env;
    this.#sockets = sockets;
    state.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
  }

  async open(): Promise<Room | undefined> {
    const { storage, id } = this.#state;
    if (!this.#room && storage.kv.get("board") === undefined) {
      const db = await openDatabase(this.#env.DB);
      const board = await findBoard(db, id.name as string);
      if (!board) return undefined;
      const people = await listMembers(db, board.team);
      if (this.#room) return this.#room;
      storage.kv.put("board", board);
      storage.kv.put("people", people);
    }
    this.#room ??= new Room(storage, this.#env, this.#sockets);
    return this.#room;
  }

  call(method: string, args: unknown[]): Promise<Answer> {
    return answering(async () => {
      const room = this.#room ?? (await this.open());
      if (!room) throw new ApiError(404, "There is no such board. It may have been deleted.");
      const result = await Reflect.apply(METHODS[method as keyof Methods], undefined, [room, ...args]);
      if (method === "erase") {
        await this.#state.storage.deleteAll();
        this.#room = undefined;
      }
      return result;
    });
  }

  async expect(request: Request): Promise<void> {
    const room = await this.open();
    const { actor, isPerson } = visitorOf(request);
    if (room && isPerson && !room.person(actor.id)) await refreshPeople(room);
    this.#setup = await missingSetup(this.#env);
  }

  connect(socket: Connection<Seat>, request: Request): void {
    const room = this.#room;
    if (room) {
      seat(room, socket, visitorOf(request), this.#setup);
      teamOf(this.#env, room.board.team).watch(room.board.id).catch(report);
    } else dismiss(socket, "deleted");
  }

  /** A lone message is handled at once. Those that come hard on its heels are gathered, and share one write to disk. */
  message(socket: Connection<Seat>, data: WSMessage): void {
    if (this.#gathered) this.#gathered.push([socket, data]);
    else this.#hear([[socket, data]]);
  }

  #hear(messages: Heard[]): void {
    this.#gathered = messages.length > 0 ? [] : undefined;
    if (this.#gathered) setTimeout(() => this.#hear(this.#gathered ?? []), messages.length > 1 ? GATHER_MS : 1);
    for (const [socket, data] of messages) {
      try {
        const from = socket.state;
        if (from?.isPerson && !this.#allowance.take(from.actor.id, Date.now())) this.#hangUp(socket, TOO_FAST);
        else if (this.#room) hear(this.#room, socket, data);
      } catch (error) {
        report(error);
        this.#hangUp(socket, SERVER_FAULT);
      }
    }
  }

  /** Its client sends what is unconfirmed again, in order, on a new socket. */
  #hangUp(socket: Connection<Seat>, code: number): void {
    socket.setState(null);
    socket.close(code);
    this.left();
  }

  left(): void {
    this.#room?.show({ presence: presenceOf(this.#room) });
  }

  async alarm(): Promise<void> {
    const room = this.#room;
    if (!room) return;
    await room.courier.alarm();
    dropSilent(room, this.#state);
    if (room.sockets.length === 0) return;
    room.courier.wakeIn(SWEEP_MS);
    // A session that simply expires tells nobody.
    if (Date.now() - this.#peopleReadAt < SWEEP_MS / 2) return;
    this.#peopleReadAt = Date.now();
    await refreshPeople(room).catch(report);
  }
}
