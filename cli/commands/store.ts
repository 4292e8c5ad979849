import { InvalidArgumentError } from "commander";
import type { Value } from "../../engine/values.ts";
import { answer, command, duration, type Globals, wholeNumber } from "../command.ts";
import { withSession } from "../session.ts";
import { showTime, table } from "../terminal/format.ts";
import { note, oneLine, plain } from "../terminal/output.ts";
import { confirmDeleting } from "../terminal/prompt.ts";

function json(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Give JSON. Text needs quotes of its own, as in '"hello"'.`);
  }
}

const ls = command("ls [prefix]", "List keys", "store ls lead:")
  .option("--limit <n>", "how many to list", wholeNumber(1, 1000), 100)
  .option("--after <key>", "begin after this key")
  .action((prefix: string | undefined, options: Globals & { limit: number; after?: string }) =>
    withSession(options, async ({ api }) => {
      const page = await api("GET /store", { query: { prefix, limit: options.limit, cursor: options.after } });
      const rows = page.entries.map(({ key, preview, updatedAt, expiresAt }) => [
        oneLine(key),
        oneLine(preview.slice(0, 60)),
        showTime(updatedAt),
        expiresAt === undefined ? "never" : showTime(expiresAt),
      ]);
      answer(options, page, () => (rows.length ? table(rows, ["KEY", "VALUE", "STORED", "EXPIRES"]) : "No keys."));
      if (page.next !== undefined) note("There are more. Give the last key to --after.");
    }),
  );

const get = command("get <key>", "Print a key's value", "store get chat:42").action((key: string, options: Globals) =>
  withSession(options, async ({ api }) => {
    const entry = await api("GET /store/entry", { query: { key } });
    answer(options, entry, () => plain(JSON.stringify(entry.value, null, 2)));
  }),
);

const set = command("set <key>", "Store a value", `store set limits '{"daily": 20}'`)
  .argument("<json>", "the value", json)
  .option("--ttl <time>", "forget it after this long, such as 12h", duration)
  .action((key: string, value: Value, options: Globals & { ttl?: number }) =>
    withSession(options, async ({ api }) => {
      const stored = await api("PUT /store/entry", {
        body: { key, value, ttlSecs: options.ttl && options.ttl / 1000 },
      });
      answer(options, stored, () => `Stored ${oneLine(key)}.`);
    }),
  );

const rm = command("rm <key>", "Forget a key, or give up a claim", "store rm lead:42 --yes")
  .option("--yes", "do not ask")
  .action(async (key: string, options: Globals & { yes?: boolean }) => {
    if (!options.yes) await confirmDeleting(`the key ${oneLine(key)}`);
    await withSession(options, async ({ api }) => {
      answer(options, await api("DELETE /store/entry", { query: { key } }), () => `Deleted ${oneLine(key)}.`);
    });
  });

export const store = command("store", "Read and change what runs remember", "store ls")
  .addCommand(ls)
  .addCommand(get)
  .addCommand(set)
  .addCommand(rm);
