import { conform, Misfit } from "../../engine/conform.ts";
import { admitsNull, type Field, type Type, unnamed } from "../../engine/types.ts";
import { isObject, own, type Value, type Values } from "../../engine/values.ts";
import { parseJson } from "../../protocol/json.ts";
import { NodeFailure } from "../failure.ts";
import { CUT_OFF, findJson } from "./json.ts";
import { cutOffFailure, type Reply } from "./reply.ts";

/** The outputs that a JSON reply fills. */
export interface JsonPorts {
  /** The type of the whole value. */
  response: Type;
  /** Outputs that each take the top-level key of their name. */
  keys: Field[];
}

/** The type to ask the model for, if the outputs spell one out without ruling out keys that the program reads. */
export function wantedShape({ response, keys }: JsonPorts, readsResponse: boolean): Type | undefined {
  const whole = unnamed(response);
  const optional = keys.map((key): Field => ({ ...key, optional: true }));
  if (whole.kind !== "record") return keys.length && !readsResponse ? { kind: "record", fields: optional } : undefined;
  const further = whole.open ? optional.filter((key) => !whole.fields.some(({ name }) => name === key.name)) : [];
  return { kind: "record", fields: [...whole.fields, ...further] };
}

/** Parses a reply into its outputs, all checked before any is sent. The failure names the field that is wrong. */
export async function jsonOutputs({ text, cutOff }: Reply, ports: JsonPorts): Promise<Values> {
  // What was lost may have been the real answer, unless the text is one whole object or list.
  if (cutOff && typeof parseJson(text) !== "object") throw cutOffFailure("before its JSON was complete");
  const found = await findJson(text, (value) => !(spread(value, ports) instanceof Misfit));
  if (found === CUT_OFF) throw new NodeFailure("work", "The reply was cut off: its JSON opens and never closes.");
  const [value, another] = found;
  if (value === undefined) throw new NodeFailure("work", `The reply is not JSON: ${text.slice(0, 200)}`);
  if (another !== undefined) throw new NodeFailure("work", "The reply holds several JSON values, and should hold one.");
  const outputs = spread(value, ports);
  if (outputs instanceof Misfit) throw new NodeFailure("work", `In the model's reply, ${outputs.describe("")}.`);
  return outputs;
}

function spread(value: Value, { response, keys }: JsonPorts): Values | Misfit {
  const whole = conform(value, response);
  if (whole instanceof Misfit) return whole;
  if (!keys.length) return { response: whole };
  if (!isObject(value)) return conform(value, { kind: "JsonDict" }) as Misfit;
  const outputs: [string, Value][] = [["response", whole]];
  for (const { name, type } of keys) {
    const given = own(value, name);
    if (given === undefined || (given === null && !admitsNull(type))) continue;
    const checked = conform(given, type);
    if (checked instanceof Misfit) return checked.within(name);
    outputs.push([name, checked]);
  }
  return Object.fromEntries(outputs);
}
