import type { ApiResponse } from "../../protocol/client.ts";
import { answer, command, type Globals } from "../command.ts";
import { EXIT } from "../errors.ts";
import { withSession } from "../session.ts";
import { count, showTime } from "../terminal/format.ts";
import { note, oneLine } from "../terminal/output.ts";

type Found = Omit<ApiResponse<"POST /reseal">, "next">;

const SHOWN = 20;

const listed = (names: string[]): string[] => [
  ...names.slice(0, SHOWN).map((name) => `  ${oneLine(name)}`),
  ...(names.length > SHOWN ? [`  and ${names.length - SHOWN} more, which --json lists`] : []),
];

function verdict({ hasPrevious, callbacks, graceEndsAt }: Found): string[] {
  if (!hasPrevious) return ["WEFT_SECRET_PREVIOUS is not set."];
  if (callbacks.length) {
    const why = "Keep WEFT_SECRET_PREVIOUS until these runs end, as it vouches for their callback addresses:";
    return [why, ...listed(callbacks)];
  }
  if (graceEndsAt <= Date.now())
    return ["WEFT_SECRET_PREVIOUS may go: npx wrangler secret delete WEFT_SECRET_PREVIOUS"];
  return [
    `No connection or run needs WEFT_SECRET_PREVIOUS. It may go on ${showTime(graceEndsAt)}.`,
    "If it goes sooner, earlier links to files stop working, and a webhook that is sent again runs again.",
    "Earlier signed links to tasks stop working whenever it goes. The tasks stay in the inbox.",
  ];
}

export const reseal = command(
  "reseal",
  "Seal all stored secrets under a new WEFT_SECRET, and say when the previous one may go",
  "reseal",
).action((options: Globals) =>
  withSession(options, async ({ api }) => {
    const { patiently } = await import("../backup/transfer.ts");
    const found: Found = { resealed: 0, unreadable: [], callbacks: [], hasPrevious: false, graceEndsAt: 0 };
    for (let cursor: string | undefined, calls = 1; cursor || calls === 1; calls++) {
      const { next, resealed, unreadable, callbacks, ...rest } = await patiently(() =>
        api("POST /reseal", { body: { cursor } }),
      );
      Object.assign(found, rest, { resealed: found.resealed + resealed });
      found.unreadable.push(...unreadable);
      found.callbacks.push(...callbacks);
      if (calls % 10 === 0) note(`Resealed ${count(found.resealed, "secret")} so far…`);
      cursor = next;
    }
    const lost =
      "These hold secrets from a WEFT_SECRET that is not set. Set it as WEFT_SECRET_PREVIOUS, and reseal again:";
    const lines = [
      `Resealed ${count(found.resealed, "secret")}.`,
      ...verdict(found),
      ...(found.unreadable.length ? [lost, ...listed(found.unreadable)] : []),
    ];
    answer(options, found, () => lines.join("\n"));
    if (found.unreadable.length) process.exitCode = EXIT.command;
  }),
);
