import { type Refused, runOf, type Turn, type Use, type WorkspaceApi } from "../../protocol/workspaces.ts";
import { brief } from "./briefing.ts";
import { Chronicle } from "./chronicle.ts";
import { Queue, type Runs } from "./queue.ts";
import { Repository } from "./repository.ts";
import { resultOf } from "./result.ts";
import { all, Refusal, type Sql, TABLES } from "./sql.ts";

/** All that a workspace needs of the world. */
export interface WorkspaceHost extends Runs {
  sql: Sql;
  now(): number;
  /** Lists the workspace in D1. */
  register(use: Use): Promise<void>;
  /** Deletes every table, and the alarm. */
  erase(): Promise<void>;
}

export type WorkspaceService = WorkspaceApi & { alarm(): Promise<void> };

const refuse = (refused: string): Refused => ({ ok: false, refused });

/** Only `open` creates a workspace. Until then, and once it is erased, reads find nothing and store nothing. */
export function workspaceService(host: WorkspaceHost): WorkspaceService {
  let exists = all(host.sql, "SELECT 1 FROM sqlite_master WHERE name = 'objects_v1'").length > 0;
  const sql: Sql = { ...host.sql, rows: (query, ...values) => (exists ? host.sql.rows(query, ...values) : []) };
  const repository = new Repository(sql);
  const chronicle = new Chronicle(sql);
  const queue = new Queue(sql, host);

  function change<T>(work: () => T): T | Refused {
    try {
      return exists ? sql.atomically(work) : refuse("The workspace has been deleted.");
    } catch (error) {
      if (error instanceof Refusal) return refuse(error.message);
      throw error;
    }
  }

  /** A turn counts on finding the workspace as it left it. */
  async function whileIdle<T>(work: () => T | Promise<T>): Promise<T | Refused> {
    const holder = await queue.advance();
    return holder ? refuse(`Run ${runOf(holder)} is at work in this workspace. Wait for it, or stop it.`) : work();
  }

  async function erase(): Promise<undefined> {
    exists = false;
    await host.erase();
  }

  const visitOf: WorkspaceApi["visit"] = async (id, after) => {
    const visit = chronicle.visit(id);
    return visit && { ...visit, turns: chronicle.turns(id, after) };
  };

  return {
    async open(use) {
      await host.register(use);
      if (!exists) for (const table of TABLES) all(host.sql, `CREATE TABLE ${table}`);
      exists = true;
      return repository.head;
    },

    // One that was erased meanwhile has no queue to wait in, and `begin` says so.
    claim: async (visit) => !exists || queue.claim(visit),
    alarm: async () => void (await queue.advance()),

    async begin(visit, changes) {
      const refusal = change(() => {
        if (chronicle.visit(visit.id)) return undefined;
        const startedAt = host.now();
        repository.commit({ key: visit.id, changes, author: "weft", message: "Add the starting files" }, startedAt);
        return void chronicle.addVisit({ ...visit, startedAt, base: repository.head });
      });
      if (refusal) queue.leave(visit.id);
      return refusal;
    },

    around: async (visit, turn) => ({
      last: turn > 1 ? chronicle.turn(visit, turn - 1) : chronicle.lastTurn(chronicle.visit(visit)?.resumes),
      recorded: chronicle.turn(visit, turn),
    }),

    briefing: async (request) => brief(repository, chronicle, request),

    record: async (visit, taken, messages, request) =>
      change(() => {
        const recorded = chronicle.turn(visit, taken.turn);
        if (recorded) return recorded;
        const endedAt = host.now();
        const startedAt =
          chronicle.turn(visit, taken.turn - 1)?.endedAt ?? chronicle.visit(visit)?.startedAt ?? endedAt;
        const { id, changed } = repository.commit(request, endedAt);
        const turn: Turn = { ...taken, commit: id, head: repository.head, changed, startedAt, endedAt };
        chronicle.addTurn(visit, turn, messages);
        if (turn.ending) queue.leave(visit);
        return turn;
      }),

    visit: visitOf,

    async result(id, cutShort) {
      const visit = await visitOf(id);
      const last = visit?.turns.at(-1);
      const ending = last?.ending ? { ...last.ending, at: last.endedAt } : cutShort;
      return visit && ending && resultOf(visit, ending, repository.read(last ? last.head : visit.base) ?? {});
    },

    messages: async (visit, turn) => chronicle.messages(visit, turn),

    async summary() {
      const holder = await queue.advance();
      return { agents: chronicle.agents(), files: repository.current().length, heldBy: holder && runOf(holder) };
    },

    clearHistories: () => whileIdle(() => change(() => void chronicle.clearHistories())),

    commit: (request) =>
      whileIdle(() => change(() => ({ head: repository.commit(request, host.now()).id ?? repository.head }))),

    restore: (commit, author) =>
      whileIdle(() =>
        change(() => {
          const [key, message] = [`${repository.head}>${commit}`, `Restore the files of ${commit.slice(0, 7)}`];
          repository.commit({ key, changes: repository.changesTo(commit), author, message }, host.now());
          return { head: repository.head };
        }),
      ),

    log: async (limit) => repository.log(limit),
    list: async (commit) => repository.list(commit),
    read: async (commit, paths) => repository.read(commit, paths),
    diff: async (commit) => repository.diff(commit),

    async bundle() {
      const chunks = repository.bundle();
      if (!chunks) return undefined;
      // Only a byte stream can cross to another object. It takes over each chunk's memory, so it gets copies.
      return new ReadableStream({
        type: "bytes",
        pull(controller) {
          const { done, value } = chunks.next();
          if (!done) return controller.enqueue(new Uint8Array(value));
          controller.close();
          controller.byobRequest?.respond(0);
        },
      });
    },

    erase: (runsAreGone) => (runsAreGone ? erase() : whileIdle(erase)),
  };
}
