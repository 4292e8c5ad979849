import type { Value, Values } from "../../engine/values.ts";
import { randomId } from "../../protocol/random-id.ts";
import type { Door } from "../../protocol/triggers.ts";
import type { TriggerHost } from "./host.ts";

/** A trigger as its setup left it. */
export interface Registration {
  program: string;
  node: string;
  type: string;
  package?: string;
  label?: string;
  tags?: string[];
  version: string;
  /** Changes when the trigger or anything upstream of it does. */
  signature: string;
  inputs: Values;
  /** The values behind the secret markers in `inputs`. */
  sealed?: string;
  setupRun?: string;
}

/** A setup run that is under way, or that did not succeed. */
export interface Setup {
  run: string;
  version: string;
  signature: string;
  failures: number;
  error?: string;
  /** When to look at the run again, or after an error to try another. Absent if that takes a person. */
  dueAt?: number;
}

export interface Trigger {
  /** Its `triggerKey`. */
  id: string;
  program: string;
  node: string;
  type: string;
  /** What a person last asked for. */
  choice?: { on: true } | { on: false; door: Door; dropped: boolean; by: string; refused?: number };
  live?: Registration;
  setup?: Setup;
  /** Its queue holds the events numbered from `head` up to `tail`. */
  head: number;
  tail: number;
  /** The queue is not tried before `until`. */
  pause?: { until: number; failures: number; error?: string };
  lastRun?: { id: string; at: number };
  skipped?: number;
  /** For `OnTask`: the last task that it reminded of, and when the oldest and the newest since then opened. */
  reminders?: { after?: [openedAt: number, run: string, wait: number]; oldest?: number; newest?: number };
}

/** One timer, poll, push address or line, which any number of triggers listen to. */
export interface Feed {
  id: string;
  /** The trigger whose source last worked it, kept so that it can be stopped after that trigger is gone. */
  via: Registration;
  since: number;
  /** Set once it has its first poll, its registration or its connection. */
  started?: true;
  /** A timer's next firing. Null if it has none. */
  firesAt?: number | null;
  /** When it was last tried. */
  triedAt?: number;
  failures: number;
  problem?: { message: string; passing: boolean; retryAfterMs?: number };
  /** A poll's place, or the id of the last server-sent event. */
  cursor?: Value;
  /** The address that a provider was given. */
  url?: string;
}

/** The records of one kind, all in memory. Each key begins with the version of the stored format. */
export class Table<Row extends { id: string }> extends Map<string, Row> {
  readonly #rows: TriggerHost["rows"];
  readonly #prefix: string;

  constructor(rows: TriggerHost["rows"], name: string) {
    super();
    this.#rows = rows;
    this.#prefix = `1:${name}:`;
    for (const [, row] of rows.list<Row>({ prefix: this.#prefix })) this.set(row.id, row);
  }

  save(row: Row): Row {
    this.#rows.put(this.#prefix + row.id, row);
    this.set(row.id, row);
    return row;
  }

  remove({ id }: { id: string }): void {
    this.#rows.delete(this.#prefix + id);
    this.delete(id);
  }
}

/** An object's own random key, which it makes on first use. */
export function saltIn(rows: TriggerHost["rows"]): string {
  if (!rows.get("1:salt")) rows.put("1:salt", randomId());
  return rows.get("1:salt") as string;
}
