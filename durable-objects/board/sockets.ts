import type { Connection, WSMessage } from "partyserver";
import { openDatabase } from "../../db/database.ts";
import { listMembers, standingCredentials } from "../../db/teams.ts";
import { BOARD_PROTOCOL, CLOSED, PING_MS, RECENT_RUNS, type ServerMessage } from "../../protocol/board/messages.ts";
import { refuse } from "../../protocol/board/operations.ts";
import type { Actor, Focus, Presence } from "../../protocol/board/records.ts";
import { clientMessage, faultsOf, operation } from "../../protocol/board/schemas.ts";
import { parseJson } from "../../protocol/json.ts";
import { edit } from "./edits.ts";
import type { Room } from "./room.ts";
import { activityIn } from "./store.ts";

/** What the Worker says of a socket that it has let in, as JSON in the `visitor` parameter. */
export interface Visitor {
  actor: Actor;
  /** False for an operator's token, which is on no team. */
  isPerson: boolean;
  credential: string;
  v: number;
  after?: number;
}

/** A socket's state, which outlives hibernation. */
export interface Seat extends Omit<Visitor, "v" | "after">, Focus {
  /** When it joined, or last moved its focus. */
  at: number;
}

export const SWEEP_MS = 30_000;
const SILENCE_MS = 3 * PING_MS;
/** An edit may hold a description twice, and JSON may spell each character in six. */
const MESSAGE_CHARS = 300_000;
const BAD_MESSAGE = 1008;
const SILENT = 1001;

function send(socket: Connection, message: ServerMessage): void {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

export function dismiss(socket: Connection, why: keyof typeof CLOSED): void {
  socket.setState(null);
  send(socket, { type: "closed", why });
  socket.close(CLOSED[why], why);
}

/** Of a person's tabs, the one that is editing speaks for them, and else the latest with a card open. */
export function presenceOf(room: Room): Presence[] {
  const seats = room.sockets.map(({ state }) => state as Seat).filter(({ isPerson }) => isPerson);
  const weight = ({ field, cardId }: Seat): number => (field ? 2 : cardId ? 1 : 0);
  seats.sort((a, b) => weight(a) - weight(b) || a.at - b.at);
  const byUser = new Map(seats.map(({ actor, cardId, field }) => [actor.id, { user: actor, cardId, field }]));
  return [...byUser.values()].sort((a, b) => a.user.id.localeCompare(b.user.id));
}

export function greet(room: Room, socket: Connection, you: Actor, setup: string | null, after?: number): void {
  const { store, seq, board, draft } = room;
  const { people, queue, questions, resetAt } = room.kept;
  const full = after === undefined || after < resetAt || after > seq;
  const records = [...store.openRuns(), ...store.endedRuns(RECENT_RUNS)];
  send(socket, {
    type: "hello",
    you,
    full,
    now: Date.now(),
    seq,
    board,
    cards: full ? [...room.cards.values()] : store.cardsBetween(after, seq),
    runs: records.map(({ run }) => run),
    steps: records.flatMap(({ run }) => activityIn(store.entriesOfRun(run.runId))),
    people,
    presence: presenceOf(room),
    agent: records.find(({ work }) => work.presence)?.work.presence ?? null,
    draft,
    queue,
    questions,
    setup,
  });
}

export function seat(room: Room, socket: Connection<Seat>, { v, after, ...who }: Visitor, setup: string | null): void {
  if (v !== BOARD_PROTOCOL) dismiss(socket, "outdated");
  else if (who.isPerson && !room.person(who.actor.id)) dismiss(socket, "removed");
  else {
    socket.setState({ ...who, cardId: null, field: null, at: Date.now() });
    greet(room, socket, who.actor, setup, after);
    room.show({ presence: presenceOf(room) });
    room.courier.wakeIn(SWEEP_MS);
  }
}

export function hear(room: Room, socket: Connection<Seat>, data: WSMessage): void {
  // A socket that was dismissed can still be heard until its other end closes.
  if (!socket.state) return;
  const from = socket.state as Seat;
  const { data: message } = clientMessage.safeParse(parsed(data));
  if (message?.type === "edit") {
    const op = operation.safeParse(message.op);
    const { outcome, wasBroadcast } = op.success
      ? edit(room, { actor: from.actor }, message.id, op.data)
      : { outcome: refuse("invalid", faultsOf(op.error)), wasBroadcast: false };
    if (!wasBroadcast) send(socket, { type: "outcome", edit: message.id, outcome });
    return;
  }
  if (socket.readyState !== WebSocket.OPEN) return;
  if (!message) socket.close(BAD_MESSAGE, "This is no message of the board's protocol, or it is too long.");
  else
    socket.setState({ ...from, cardId: message.cardId, field: message.cardId ? message.field : null, at: Date.now() });
  room.show({ presence: presenceOf(room) });
}

/** Reads the team again, and closes the sockets of those who have left it or signed out. */
export async function refreshPeople(room: Room): Promise<void> {
  const db = await openDatabase(room.env.DB);
  const sockets = room.sockets;
  const credentials = [...new Set(sockets.map(({ state }) => (state as Seat).credential))];
  const [people, standing] = await Promise.all([
    listMembers(db, room.board.team),
    standingCredentials(db, credentials),
  ]);
  let changed = JSON.stringify(people) !== JSON.stringify(room.kept.people);
  if (changed) room.keep("people", people);
  for (const socket of sockets.filter(({ readyState }) => readyState === WebSocket.OPEN)) {
    const { actor, isPerson, credential } = socket.state as Seat;
    const why = isPerson && !room.person(actor.id) ? "removed" : !standing.has(credential) && "signedOut";
    if (why) dismiss(socket, why);
    changed ||= !!why;
  }
  if (changed) room.show({ people, presence: presenceOf(room) });
}

/** Drops the sockets that have gone silent. The runtime answers their pings without waking the object. */
export function dropSilent(room: Room, state: DurableObjectState): void {
  const heard = (socket: Connection<Seat>): number =>
    Math.max(socket.state?.at ?? 0, state.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0);
  const silent = room.sockets.filter((socket) => Date.now() - heard(socket) > SILENCE_MS);
  for (const socket of silent) socket.close(SILENT, "Silent for a minute.");
  if (silent.length > 0) room.show({ presence: presenceOf(room) });
}

const parsed = (data: WSMessage): unknown =>
  typeof data === "string" && data.length <= MESSAGE_CHARS ? parseJson(data) : undefined;
