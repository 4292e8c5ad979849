// Gestures on a written list whose entries name ports, such as a Switch's cases or a form's fields.
import type { EntriesWidget } from "../../engine/declaration.ts";
import { isObject, type Value, type Values } from "../../engine/values.ts";
import { type Analysis, nodeTypeOf } from "../service/analysis.ts";
import { occurrencesOf, type Side } from "../service/symbols.ts";
import { assignmentOf, type End, setValue, unwire } from "./drivers.ts";
import { find, requireName } from "./program.ts";
import { overwrite } from "./splice.ts";
import { Refusal, type TextEdit } from "./text.ts";

/** Undefined if the value is no list of objects. */
export function entriesIn(value: Value = []): Values[] | undefined {
  return Array.isArray(value) && value.every(isObject) ? (value as Values[]) : undefined;
}

/**
 * Changes the list as it now is. An input goes with its entry. What read an output that has gone is left to be
 * faulted, since a node that silently lost its condition would always run.
 */
export function changeEntries(analysis: Analysis, to: End, change: (entries: Values[]) => Values[]): TextEdit[] {
  const before = writtenEntries(analysis, to);
  const after = change(before);
  const kept = portsOf(analysis, to, after).input;
  const gone = portsOf(analysis, to, before).input.filter((port) => !kept.includes(port));
  return [...setValue(analysis, to, after), ...gone.flatMap((port) => unwire(analysis, { id: to.id, port }))];
}

/** Renames an entry, and every use of the ports that it gives. */
export function renameEntry(
  analysis: Analysis,
  to: End,
  { noun, nameKey }: EntriesWidget,
  index: number,
  name: string,
): TextEdit[] {
  const entries = writtenEntries(analysis, to);
  const old = entries[index];
  if (!old || old[nameKey] === name) return [];
  requireName(name);
  if (entries.some((other) => other[nameKey] === name))
    throw new Refusal(`There is already a ${noun} named \`${name}\`.`);
  const renamed = { ...old, [nameKey]: name };
  const [from, into, others] = [[old], [renamed], entries.toSpliced(index, 1)].map((some) =>
    portsOf(analysis, to, some),
  );
  const uses = (["input", "output"] as const).flatMap((side) =>
    (from?.[side] ?? []).flatMap((port, position) => {
      // A port that a twin also gives stays with that one.
      if (others?.[side].includes(port)) return [];
      const found = occurrencesOf(analysis, { kind: "port", id: to.id, side, name: port });
      return found.map(({ at }) => overwrite(at, into?.[side][position] ?? port));
    }),
  );
  return [...setValue(analysis, to, entries.with(index, renamed)), ...uses];
}

function writtenEntries(analysis: Analysis, to: End): Values[] {
  const driver = assignmentOf(analysis, to)?.driver;
  const entries = !driver || driver.kind === "literal" ? entriesIn(driver?.value) : undefined;
  if (!entries) throw new Refusal(`\`${to.port}\` is no longer a written list.`);
  return entries;
}

/** The ports that the node would have from these entries. */
function portsOf(analysis: Analysis, { id, port }: End, entries: Values[]): Record<Side, string[]> {
  const written = (input: string): Value | undefined => (input === port ? entries : undefined);
  const draft = { id, written, isDriven: () => false, addedInputs: [] };
  const { inputs = [], outputs = [] } =
    nodeTypeOf(analysis, find(analysis, id).member)?.derive?.(draft, () => {}) ?? {};
  return { input: inputs.map(({ name }) => name), output: outputs.map(({ name }) => name) };
}
