import type { WorkspaceApi } from "../../protocol/workspaces.ts";
import { forwarding } from "../forwarding.ts";

const Base = forwarding(
  async (state, env) => (await import("./platform.ts")).platformWorkspace(state, env),
  [
    "open",
    "claim",
    "begin",
    "around",
    "briefing",
    "record",
    "visit",
    "result",
    "messages",
    "summary",
    "clearHistories",
    "commit",
    "restore",
    "log",
    "list",
    "read",
    "diff",
    "bundle",
    "erase",
    "alarm",
  ],
);

/** One object for each workspace: its files, their git history, and what the agents said. */
export class Workspace extends Base implements WorkspaceApi {}
