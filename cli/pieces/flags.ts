import { InvalidArgumentError } from "commander";
import { markersIn, PARAM_FIELDS, type RunParams } from "../../engine/pieces/params.ts";
import type { Values } from "../../engine/values.ts";
import { jsonObject, list } from "../command.ts";
import { oneLine } from "../terminal/output.ts";

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const STRING_OR_MENTION = new RegExp(String.raw`${STRING}|(@(?:file|asset)\(\s*${STRING}[^()]*\))`, "gs");

/** Reads `NODE` or `NODE=JSON`, where the JSON may hold `@file(…)` and `@asset(…)`. */
function nodeWithValues(text: string): [node: string, values: Values] {
  const [, node, json] = /^([^={]+)(?:=(.*))?$/s.exec(text) ?? [];
  if (!node?.trim()) throw new InvalidArgumentError(`Give a node and its values, such as greet='{"name": "Ada"}'.`);
  const marked = json?.replace(STRING_OR_MENTION, (whole, mention) =>
    mention ? JSON.stringify({ $written: mention }) : whole,
  );
  return [node.trim(), marked === undefined ? {} : jsonObject(marked)];
}

export function valuesByNode(text: string, earlier: Record<string, Values> = {}): Record<string, Values> {
  const [node, values] = nodeWithValues(text);
  return { ...earlier, [node]: { ...earlier[node], ...values } };
}

/** For `weft resume`, which takes the values as they are. */
export function outputsByNode(text: string, earlier?: Record<string, Values>): Record<string, Values> {
  const outputs = valuesByNode(text, earlier);
  if (text.includes("=") && markersIn(outputs, "$written").length === 0) return outputs;
  throw new InvalidArgumentError(`Give a node and its outputs in plain JSON, such as charge='{"id": "ch_1"}'.`);
}

function single(text: string, earlier: unknown): [string, Values] {
  if (earlier) throw new InvalidArgumentError("A run takes only one.");
  return nodeWithValues(text);
}

export function groupFlag(text: string, earlier: unknown): RunParams["group"] {
  const [node, inputs] = single(text, earlier);
  return { node, inputs };
}

export function fireFlag(text: string, earlier: unknown): RunParams["fire"] {
  const [node, event] = single(text, earlier);
  return { node, event };
}

export function fieldsFlag(text: string, earlier: string[] = []): string[] {
  const fields = list(text, earlier);
  if (fields.every((field) => (PARAM_FIELDS as readonly string[]).includes(field))) return fields;
  throw new InvalidArgumentError(`Give one of ${PARAM_FIELDS.join(", ")}.`);
}

/** Parameters as the flags that give them, without their values. */
export function showParams({ target = [], before = [], from = {}, emit = {}, group, fire }: RunParams): string {
  const named = {
    fire: fire ? [fire.node] : [],
    group: group ? [group.node] : [],
    from: Object.keys(from),
    emit: Object.keys(emit),
    target,
    before,
  };
  const flags = Object.entries(named).flatMap(([flag, nodes]) => nodes.map((node) => `--${flag} ${node}`));
  return oneLine(flags.join(" ")) || "the whole program";
}
