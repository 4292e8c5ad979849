import type { Values } from "../../engine/values.ts";
import { answer, command } from "../command.ts";
import { type FollowOptions, followRun } from "../following/follow.ts";
import { outputsByNode } from "../pieces/flags.ts";
import { withSession } from "../session.ts";

type Emits = Record<string, Values>;

export const resume = command(
  "resume <run>",
  "Continue a failed run from its failed nodes",
  `resume 3f9a --emit charge='{"id": "ch_1"}'`,
)
  .option(
    "--emit <node=json>",
    "give a failed node these outputs instead of running it again (repeatable)",
    outputsByNode,
  )
  .option("--until-idle", "return once the run parks on a person, a timer or an event")
  .option("--detach", "return without following it")
  .action((id: string, options: FollowOptions & { emit?: Emits; detach?: boolean }) =>
    withSession(options, async (session) => {
      const before = await session.api("GET /runs/{id}", { params: { id } });
      const view = await session.api("POST /runs/{id}/resume", {
        params: { id: before.id },
        body: { emit: options.emit },
      });
      if (options.detach) answer(options, view, () => view.id);
      else await followRun(session, view.id, { ...options, after: view.id === before.id ? before.seq : 0 });
    }),
  );
