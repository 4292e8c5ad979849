import { conform, Misfit } from "../engine/conform.ts";
import type { DraftNode, Report } from "../engine/declaration.ts";
import { showType } from "../engine/types.ts";
import { isObject, own, type Value, type Values } from "../engine/values.ts";
import { type Port, type Ports, t } from "./ports.ts";

/** A written list of `{"kind": ...}` objects from which a node derives ports. */
export interface EntryList {
  /** The input that holds the list. */
  input: string;
  /** What messages call one entry, such as "case". */
  noun: string;
  /** The key that names an entry's port. */
  nameKey: string;
  /** Each kind's other keys, declared like ports. */
  kinds: Record<string, Ports>;
  /** One good entry as JSON, for hints. */
  example: string;
}

/** The input that holds a list. `titles` are what the editor calls its kinds. */
export function entriesInput(
  { noun, nameKey, kinds }: EntryList,
  titles: Record<string, string>,
): Port<Values[], false> {
  const shown = Object.entries(kinds).map(([kind, ports]) => {
    const keys = Object.fromEntries(Object.entries(ports).map(([key, { declaration }]) => [key, declaration]));
    return [kind, { title: titles[kind] ?? kind, keys }];
  });
  return t
    .list(t.jsonDict)
    .only("inline")
    .widget({ noun, nameKey, kinds: Object.fromEntries(shown) });
}

export interface Entry {
  index: number;
  kind: string;
  /** The value of the list's `nameKey`. */
  name: string;
  /** The entry as it was written. */
  values: Values;
  /** False if a fault was reported. Derive its ports anyway, so that their wires do not add further errors. */
  valid: boolean;
}

type Fault = (code: string, problem: string, hint: string) => void;

const PORT_NAME = /^[A-Za-z][A-Za-z0-9_]*$/;

/** Reads the entries that name a port, and reports every fault of the list. An empty list is one. */
export function readEntries(node: DraftNode, list: EntryList, report: Report): Entry[] {
  const { input, noun, example } = list;
  const written = node.written(input);
  if (written === undefined) return [];
  if (!Array.isArray(written)) {
    const message = `"${input}" must be a list of ${noun}s.`;
    report({ code: "config-ports-not-a-list", message, hint: `Write it as [${example}].`, input });
    return [];
  }
  if (written.length === 0) {
    report({ message: `"${node.id}" has no ${noun}s.`, hint: `Add at least one, such as ${example}.`, input });
  }
  return written.flatMap((values, index) => {
    let valid = true;
    const head = readEntry(values, list, (code, problem, hint) => {
      valid = false;
      report({ code, message: `In "${input}", ${noun} ${index + 1} ${problem}.`, hint, input, entry: index });
    });
    return head ? { ...head, index, valid } : [];
  });
}

function readEntry(values: Value, list: EntryList, fault: Fault): Omit<Entry, "index" | "valid"> | undefined {
  if (!isObject(values)) {
    fault("config-entry-not-an-object", "is not an object", `Write it like ${list.example}.`);
    return undefined;
  }
  const kind = typeof values.kind === "string" ? values.kind : "";
  const keys = own(list.kinds, kind);
  if (keys) checkKeys(values, keys, list, fault);
  else {
    const problem = values.kind === undefined ? 'has no "kind"' : `has the unknown kind ${JSON.stringify(values.kind)}`;
    fault("unknown-config-entry-kind", problem, `The kinds are ${Object.keys(list.kinds).join(", ")}.`);
  }

  const name = values[list.nameKey];
  if (typeof name === "string" && PORT_NAME.test(name)) return { kind, name, values };
  if (name === undefined || name === null || name === "") {
    fault("config-entry-without-a-port", `has no "${list.nameKey}"`, `Name its port, as in ${list.example}.`);
  } else {
    const hint = "A port's name starts with a letter and holds only letters, digits and underscores.";
    fault("config-entry-bad-value", `cannot name a port ${JSON.stringify(name)}`, hint);
  }
  return undefined;
}

function checkKeys(values: Values, keys: Ports, list: EntryList, fault: Fault): void {
  const taken = ["kind", list.nameKey, ...Object.keys(keys)];
  for (const key of Object.keys(values)) {
    if (taken.includes(key)) continue;
    fault("unknown-config-entry-key", `has the unknown key "${key}"`, `"${values.kind}" takes ${taken.join(", ")}.`);
  }
  for (const [key, { declaration }] of Object.entries(keys)) {
    const value = own(values, key);
    const hint = `"${values.kind}" takes "${key}" as ${showType(declaration.type)}.`;
    if (value === undefined) {
      if (!declaration.optional) fault("config-entry-missing-value", `has no "${key}"`, hint);
      continue;
    }
    const result = conform(value, declaration.type);
    if (result instanceof Misfit) fault("config-entry-bad-value", `has a bad value: ${result.describe(key)}`, hint);
  }
}
