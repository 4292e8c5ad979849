import type { Connection } from "partyserver";
import type { ServerMessage, Surroundings } from "../../protocol/board/messages.ts";
import type { Cards } from "../../protocol/board/operations.ts";
import type { Activity, Board, Card, CardQuestion, Draft, Person, Queue } from "../../protocol/board/records.ts";
import { searchText, searchWords } from "../../protocol/board/text.ts";
import { ApiError } from "../../protocol/client.ts";
import type { Env } from "../env.ts";
import { Courier } from "./courier.ts";
import type { Seat } from "./sockets.ts";
import { type Entry, type Errand, type RunRecord, Store } from "./store.ts";

export interface Sockets {
  getConnections<State>(): Iterable<Connection<State>>;
  broadcast(message: string): void;
}

/** What is kept beside the tables, each under its own key. */
interface Kept {
  board: Board;
  people: Person[];
  queue: Queue;
  questions: CardQuestion[];
  /** The number of the last short id. */
  numbered: number;
  /** The sequence number that D1 has reached. */
  applied: number;
  /** The sequence number of the last reset. Nobody can resume from before it. */
  resetAt: number;
}

/** Everything that one cause changes. It is stored whole or not at all. */
export interface Change {
  /** With none, the change gets a bare entry of its own. */
  entries?: Entry[];
  /** Earlier entries, now marked as undone. */
  amended?: Entry[];
  cards?: Card[];
  record?: RunRecord;
  board?: Board;
  errands?: Errand[];
  /** The socket's edit that this settles. */
  edit?: string;
  message?: string;
}

export const textSize = (card: Card | undefined): number =>
  card?.archivedAt === null ? card.title.length + card.description.length : 0;

/** One board while it is awake. Every change goes through `commit`, which never waits, so changes cannot interleave. */
export class Room {
  readonly env: Env;
  readonly store: Store;
  readonly courier: Courier;
  seq: number;
  draft: Draft | null = null;
  readonly #storage: DurableObjectStorage;
  readonly #sockets: Sockets;
  readonly #kept: Kept;
  #cards: Map<string, Card> | undefined;
  #textSize = 0;

  constructor(storage: DurableObjectStorage, env: Env, sockets: Sockets) {
    this.env = env;
    this.store = new Store(storage);
    this.#storage = storage;
    this.#sockets = sockets;
    const fresh = { queue: { holder: null, waiting: 0 }, questions: [], numbered: 0, applied: 0, resetAt: 0 };
    this.#kept = { ...fresh, ...Object.fromEntries(storage.kv.list()) } as unknown as Kept;
    this.seq = this.store.lastSeq();
    this.courier = new Courier(this, storage);
  }

  get kept(): Readonly<Kept> {
    return this.#kept;
  }

  keep<Key extends keyof Kept>(key: Key, value: Kept[Key]): void {
    this.#storage.kv.put(key, value);
    this.#kept[key] = value;
  }

  get board(): Board {
    return this.#kept.board;
  }

  /** The cards that are not archived. Read on first use, so that waking for presence or an alarm stays cheap. */
  get cards(): Cards {
    if (!this.#cards) {
      const cards = this.store.liveCards();
      this.#cards = new Map(cards.map((card) => [card.id, card]));
      this.#textSize = cards.reduce((sum, card) => sum + textSize(card), 0);
    }
    return this.#cards;
  }

  get textSize(): number {
    return this.cards.size > 0 ? this.#textSize : 0;
  }

  /** A card that is on the board, by its id or its short id. */
  find(name: string): Card | undefined {
    const ref = name.trim().toUpperCase();
    return this.cards.get(name) ?? this.cards.values().find((card) => card.ref === ref);
  }

  /** As `find`, but it looks in the archive too, and refuses with 404. */
  card(name: string): Card {
    const card = this.find(name) ?? this.store.card(name) ?? this.store.archivedCard(name.trim().toUpperCase());
    if (!card) throw new ApiError(404, `There is no card "${name.slice(0, 80)}" on ${this.board.slug}.`);
    return card;
  }

  /** The cards that hold every word of a query. */
  search(query: string): Card[] {
    const words = searchWords(query);
    return [...this.cards.values()].filter((card) => {
      const text = words.length > 0 ? searchText(card) : "";
      return words.every((word) => text.includes(word));
    });
  }

  /** The team, without the agent. */
  get people(): Person[] {
    return this.#kept.people.filter(({ role }) => role !== "agent");
  }

  person(id: string | null | undefined): Person | undefined {
    return this.people.find((person) => person.id === id);
  }

  /** Gives the next short ids to those of these cards that have none. */
  number(cards: Card[]): Card[] {
    let last = this.#kept.numbered;
    const numbered = cards.map((card) => (card.ref ? card : { ...card, ref: `${this.board.key}-${++last}` }));
    if (last > this.#kept.numbered) this.keep("numbered", last);
    return numbered;
  }

  get sockets(): Connection<Seat>[] {
    return [...this.#sockets.getConnections<Seat>()].filter(({ state }) => state);
  }

  broadcast(message: ServerMessage): void {
    this.#sockets.broadcast(JSON.stringify(message));
  }

  show(surroundings: Partial<Surroundings>): void {
    this.broadcast({ type: "live", ...surroundings });
  }

  /** Stores a change and tells every socket. The output gate holds the messages back until it is durable. */
  commit({ entries = [], amended = [], cards: changed, record, board, errands = [], edit, message }: Change): void {
    const { store } = this;
    const rows = entries.length > 0 ? entries : [{ key: `#${this.seq + 1}` }];
    const seq = this.seq + rows.length;
    const cards = changed?.map((card) => ({ ...card, rev: seq }));
    this.#storage.transactionSync(() => {
      for (const [index, entry] of rows.entries()) {
        if (entry.activity) entry.activity.seq = this.seq + index + 1;
        store.append(this.seq + index + 1, entry);
      }
      for (const entry of amended) store.amend(entry);
      for (const card of cards ?? []) store.putCard(card);
      for (const errand of errands) store.addErrand(errand);
      if (record) store.putRun(record, seq);
      if (board) this.keep("board", board);
    });
    this.seq = seq;
    for (const card of cards ?? []) this.#remember(card);
    if (!cards && !record && !board) return;

    const steps = [...rows, ...amended]
      .map(({ activity }) => activity)
      .filter((each): each is Activity => !!each?.runId);
    const runs = record && [record.run];
    this.broadcast({ type: "change", seq, edit, message, board, cards, runs, ...(steps.length > 0 && { steps }) });
    this.courier.soon(errands.some(({ kind }) => kind !== "notify" && kind !== "publish"));
  }

  /** Reads the cards again, after rows were removed behind `commit`'s back. */
  reload(): void {
    this.#cards = undefined;
  }

  #remember(card: Card): void {
    this.#textSize += textSize(card) - textSize(this.#cards?.get(card.id));
    if (card.archivedAt === null) this.#cards?.set(card.id, card);
    else this.#cards?.delete(card.id);
  }
}
