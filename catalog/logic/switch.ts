import type { Report } from "../../engine/declaration.ts";
import { writtenValue } from "../../engine/plan.ts";
import { showType } from "../../engine/types.ts";
import type { Value, Values } from "../../engine/values.ts";
import { defineNode, t } from "../define.ts";
import { type Entry, type EntryList, entriesInput, readEntries } from "../entries.ts";
import { perNode } from "../per-node.ts";
import { CASE_KINDS, type CaseKind, couldMatch, type Search, type Test } from "./cases.ts";

const CASES: EntryList = {
  input: "cases",
  noun: "case",
  nameKey: "port",
  kinds: Object.fromEntries(Object.entries(CASE_KINDS).map(([name, { keys }]) => [name, keys])),
  example: '{"kind": "equals", "value": "yes", "port": "agreed"}',
};

const TITLES = {
  equals: "Equals",
  in: "Is one of",
  contains: "Contains",
  matches: "Matches a pattern",
  gt: "Is more than",
  gte: "Is at least",
  lt: "Is less than",
  lte: "Is at most",
  between: "Is between",
  otherwise: "Otherwise",
};

function checkCatchAll(cases: Entry[], report: Report): void {
  const [first, ...others] = cases.filter(({ kind }) => kind === "otherwise");
  for (const { name, index } of others) {
    const message = `"${name}" is a second "otherwise" case, so it can never be reached.`;
    report({ code: "duplicate-catch-all", message, hint: "Keep only one, at the end.", input: "cases", entry: index });
  }
  const hidden = first && cases.find(({ kind, index }) => index > first.index && kind !== "otherwise");
  if (!hidden) return;
  const message = `The "otherwise" case matches everything, so "${hidden.name}" after it can never be reached.`;
  report({ code: "catch-all-not-last", message, hint: "Move it to the end.", input: "cases", entry: first.index });
}

function checkCase({ kind, name, values, index }: Entry, report: Report): void {
  const at = { input: "cases", entry: index };
  if (kind === "between" && (values.min as number) > (values.max as number)) {
    const message = `The case "${name}" can never match: its "min" is above its "max".`;
    report({ code: "config-entry-bad-value", message, hint: "Swap the two.", ...at });
  }
  if (kind !== "matches") return;
  try {
    new RegExp(values.value as string);
  } catch (error) {
    const hint = 'Use JavaScript syntax without the slashes, and double each backslash, as in "^\\\\d+$".';
    report({ message: `The case "${name}" has a bad pattern. ${(error as Error).message}.`, hint, ...at });
  }
}

const compiledCases = perNode((node) =>
  (writtenValue(node, "cases") as Values[]).map((keys) => ({
    matches: (CASE_KINDS[keys.kind as string] as CaseKind).test(keys),
    port: keys.port as string,
  })),
);

/** It stays synchronous unless it comes to a pattern. */
function firstMatch(cases: { matches: Test; port: string }[], value: Value, search: Search): Values | Promise<Values> {
  for (const [index, { matches, port }] of cases.entries()) {
    const hit = matches(value, search);
    if (hit === true) return { [port]: true };
    if (hit) return hit.then((found) => (found ? { [port]: true } : firstMatch(cases.slice(index + 1), value, search)));
  }
  return {};
}

export const switchNode = defineNode({
  name: "Switch",
  doc: "Tries a value against cases in order. The first that matches emits `true` on its port, and the others close.",
  effect: "pure",
  inputs: {
    value: t.variable().doc("The value to test."),
    cases: entriesInput(CASES, TITLES).doc(
      "Each has a `kind` and a `port`. `equals`, `in`, `contains`, `matches`, `gt`, `gte`, `lt` and `lte` take a " +
        "`value`, `between` takes `min` and `max`, and a last `otherwise` always matches.",
    ),
  },
  derive(node, report) {
    const cases = readEntries(node, CASES, report);
    checkCatchAll(cases, report);
    for (const entry of cases) if (entry.valid) checkCase(entry, report);
    const port = t.boolean.doc("`true` if this case is the first to match.").declaration;
    return { outputs: cases.map(({ name }) => ({ ...port, name })) };
  },
  check(node, report) {
    const type = node.inputType("value");
    if (!type) return;
    // The list's own faults were reported when the ports were derived.
    for (const { kind, name, values, index, valid } of readEntries(node, CASES, () => {})) {
      if (!valid || couldMatch(CASE_KINDS[kind] as CaseKind, values, type)) continue;
      report({
        code: "config-entry-bad-value",
        message: `The "${kind}" case "${name}" can never match a value of type ${showType(type)}.`,
        hint: "Change the case, or convert the value with Cast first.",
        input: "cases",
        entry: index,
      });
    }
  },
  run({ value }, ctx) {
    const search: Search = async (pattern, text) => (await import("./pattern.ts")).matchesPattern(pattern, text, ctx);
    return firstMatch(compiledCases(ctx.node), value, search);
  },
});
