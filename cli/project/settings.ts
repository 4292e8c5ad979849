import { parse, TomlError } from "smol-toml";
import type { Diagnostic, Severity } from "../../compiler/diagnostic.ts";
import { POLICY_SETTINGS } from "../../compiler/policy/read.ts";
import type { Policy } from "../../engine/policy.ts";
import { isObject, own, type Value, type Values } from "../../engine/values.ts";
import type { Budget } from "../../protocol/budget.ts";
import { parseKeepFor } from "../../protocol/retention.ts";
import { DAY_MS } from "../../protocol/time.ts";

export const SETTINGS_FILE = "weft.toml";

export interface Settings {
  name?: string;
  keepForMs: number | null;
  allowHosts: string[];
  infraHost?: string;
  policy?: Policy;
  budget?: Budget;
}

interface Rule {
  /** What the value should be, to finish "should be …". */
  wants: string;
  /** Undefined refuses the value. */
  read(value: Value, before: Settings): Partial<Settings> | undefined;
}

const WEEK_MS = 7 * DAY_MS;

const text = (read: (value: string) => Partial<Settings> = () => ({})): Rule => ({
  wants: "text in quotes",
  read: (value) => (typeof value === "string" ? read(value) : undefined),
});

const dollars = (key: keyof Budget, least: number): Rule => ({
  wants: "an amount of US dollars, such as 2.50",
  read: (usd, { budget }) =>
    typeof usd === "number" && usd >= least ? { budget: { ...budget, [key]: usd } } : undefined,
});

const TABLES: Record<string, Record<string, Rule>> = {
  package: { name: text((name) => ({ name })), id: text(), version: text() },
  runs: {
    keep_for: {
      wants: 'a time such as "12h" or "30d", or "forever"',
      read(value) {
        const keepForMs = typeof value === "string" ? parseKeepFor(value) : undefined;
        return keepForMs === undefined ? undefined : { keepForMs };
      },
    },
  },
  policy: Object.fromEntries(
    Object.entries(POLICY_SETTINGS).map(([key, { wants, accepts }]): [string, Rule] => [
      key,
      { wants, read: (value, { policy }) => (accepts(value) ? { policy: { ...policy, [key]: value } } : undefined) },
    ]),
  ),
  budget: {
    per_run_usd: dollars("perRunUsd", Number.MIN_VALUE),
    per_day_usd: dollars("perDayUsd", Number.MIN_VALUE),
    unpriced_call_usd: dollars("unpricedCallUsd", 0),
  },
  infra: {
    host: {
      wants: 'the https:// address of a `weft host`, or "cloudflare"',
      read: (host) =>
        typeof host === "string" && /^(cloudflare|https:\/\/\S+)$/.test(host) ? { infraHost: host } : undefined,
    },
  },
  network: {
    allow: {
      wants: 'a list of hosts with no scheme or path, such as ["localhost", "10.0.0.5:8080"]',
      read: (hosts) =>
        Array.isArray(hosts) && hosts.every((host) => typeof host === "string" && /^[^\s/]+$/.test(host))
          ? { allowHosts: hosts as string[] }
          : undefined,
    },
  },
};

/** Reads weft.toml. What it does not know only warns, unless it is meant as a policy. */
export function readSettings(source: string): { settings: Settings; diagnostics: Diagnostic[] } {
  const settings: Settings = { keepForMs: WEEK_MS, allowHosts: [] };
  const diagnostics: Diagnostic[] = [];
  const report = (severity: Severity, at: Place, message: string, hint: string): void => {
    diagnostics.push({ code: "settings", severity, message, hint, file: SETTINGS_FILE, ...at });
  };
  let document: Values = {};
  try {
    document = parse(source) as Values;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [reason] = error.message.split("\n");
    report("error", { line: error.line, column: error.column }, `${reason}.`, 'A line is a [table] or key = "value".');
  }
  for (const [name, table] of Object.entries(document)) {
    // Only `--on` reads these, and it checks them.
    if (name === "targets") continue;
    const rules = own(TABLES, name);
    if (!rules || !isObject(table)) {
      const keys = [name, ...(isObject(table) ? Object.keys(table) : [])];
      report(
        keys.some((key) => key === "policy" || own(POLICY_SETTINGS, key)) ? "error" : "warning",
        find(source, name),
        `"${name}" is ignored.`,
        `The tables are ${Object.keys(TABLES).join(", ")}.`,
      );
      continue;
    }
    for (const [key, value] of Object.entries(table)) {
      const rule = own(rules, key);
      const read = rule?.read(value, settings);
      const at = find(source, key, find(source, name).line);
      const takes = `[${name}] takes ${Object.keys(rules).join(", ")}.`;
      // A rule that is misspelt, or under the wrong table, would protect nothing.
      if (!rule && (name === "policy" || name === "budget" || own(POLICY_SETTINGS, key)))
        report("error", at, `[${name}] has no "${key}".`, takes);
      else if (!rule) report("warning", at, `"${key}" is ignored.`, takes);
      else if (!read)
        report("error", at, `"${key}" cannot be ${JSON.stringify(value)}.`, `It should be ${rule.wants}.`);
      Object.assign(settings, read);
    }
  }
  return { settings, diagnostics };
}

type Place = { line: number; column: number };

/** Where a name is first written, outside comments. The parser keeps no positions. */
export function find(source: string, name: string, fromLine = 1): Place {
  const columns = source.split("\n").map((line) => line.replace(/#.*/, "").indexOf(name) + 1);
  const index = columns.findIndex((column, at) => column > 0 && at + 1 >= fromLine);
  return { line: Math.max(index + 1, 1), column: columns[index] ?? 1 };
}
