import { SHARD_NAMES } from "../../protocol/store.ts";
import type { Env, Objects } from "../env.ts";
import type { Maintenance } from "./maintained.ts";

export interface StoringClass {
  binding: keyof Env;
  /** Its objects' names: all of them, or the D1 table whose `id` they are. */
  names: readonly string[] | { table: string };
}

/**
 * Every class that stores something, each wrapped in `maintained` where the Worker exports it. A backup reads them in
 * this order, causes before effects: a step that is done again finds its effect made, whereas an effect that was
 * missing from under a finished step would never be made.
 */
export const STORING_CLASSES: Record<string, StoringClass> = {
  Triggers: { binding: "TRIGGERS", names: ["project"] },
  Infra: { binding: "INFRA", names: ["project"] },
  Team: { binding: "TEAM", names: { table: "teams" } },
  Execution: { binding: "EXECUTION", names: { table: "runs" } },
  Workspace: { binding: "WORKSPACE", names: { table: "workspaces" } },
  Board: { binding: "BOARD", names: { table: "boards" } },
  Store: { binding: "STORE", names: SHARD_NAMES },
  Connections: { binding: "CONNECTIONS", names: ["all"] },
  FileIndex: { binding: "FILE_INDEX", names: ["all"] },
};

/**
 * An Indexer stores only alarms that restored runs set again, a Gate the last minute's calls, and an InfraContainer what
 * starting it makes again.
 */
export const PASSING_CLASSES = ["Indexer", "Gate", "InfraContainer"];

export function maintenanceOf(env: Env, className: string, name: string): Maintenance {
  const { binding } = STORING_CLASSES[className] as StoringClass;
  return (env[binding] as unknown as Objects<Maintenance>).getByName(name);
}
