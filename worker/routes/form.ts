import { fromText } from "../../catalog/api/request.ts";
import { Misfit } from "../../engine/conform.ts";
import { admitsNull, alternatives, isFileKind, type Type } from "../../engine/types.ts";
import { isObject, type Value } from "../../engine/values.ts";
import { decodeText, formKind, limitJson, MAX_BODY_DEPTH, parseJson, tooDeep } from "./body.ts";
import { Refusal } from "./responses.ts";

const MAX_FIELDS = 10_000;
const ANY: Type = { kind: "Json" };
const CHECKBOX = new Map([
  ...["true", "on", "yes", "1"].map((word) => [word, true] as const),
  ...["false", "off", "no", "0"].map((word) => [word, false] as const),
]);

export type FormFields = [name: string, value: string | File][];

/** What was sent under one name: its own values, and those under `name[key]`. */
interface Field {
  values: (string | File)[];
  children: Map<string, Field>;
  /** It was written `name[]`. */
  isList?: true;
}

const newField = (): Field => ({ values: [], children: new Map() });

export async function formFields(bytes: Buffer, headers: Headers): Promise<FormFields> {
  const tooMany = (): Refusal => new Refusal(400, `The form has more than ${MAX_FIELDS} fields.`);
  if (formKind(headers) === "urlencoded") {
    const text = decodeText(bytes, headers);
    if (text.split("&", MAX_FIELDS + 1).length > MAX_FIELDS) throw tooMany();
    return [...new URLSearchParams(text)];
  }
  const form = await new Response(bytes, { headers }).formData().catch(() => {
    throw new Refusal(400, "The body is not valid multipart form data.");
  });
  const fields = [...form];
  if (fields.length > MAX_FIELDS) throw tooMany();
  return fields;
}

export function isFormBody(bytes: Buffer, headers: Headers): boolean {
  const kind = formKind(headers);
  if (!kind || !bytes.length) return false;
  // `curl -d` labels JSON as a form. A real form would have escaped the bracket.
  return kind === "multipart" || !/^\s*[{[]/.test(bytes.toString("utf8", 0, 64));
}

/**
 * The body of a `json` route, whether it came as JSON or as a form. A form holds only text, so its fields are
 * converted to what `type` declares; one that does not convert stays text, for the route's own check to name.
 */
export async function parseBody(bytes: Buffer, headers: Headers, type: Type = ANY): Promise<Value | undefined> {
  if (!isFormBody(bytes, headers)) return parseJson(decodeText(bytes, headers));
  const fields = await formFields(bytes, headers);
  for (const [, value] of fields) if (typeof value === "string") limitJson(value);
  return wrappedPayload(fields, type) ?? toValue(nest(fields), type, "") ?? {};
}

/** GitHub and Slack send their JSON as the one field of a form. */
function wrappedPayload(fields: FormFields, type: Type): Value | undefined {
  const [name, text] = fields[0] ?? [];
  if (fields.length !== 1 || name !== "payload" || typeof text !== "string") return undefined;
  const declared = alternatives(type).some(
    (each) => each.kind === "record" && each.fields.some((field) => field.name === name),
  );
  const payload = declared ? undefined : fromText(text, { kind: "JsonDict" });
  return payload instanceof Misfit || !isObject(payload) ? undefined : payload;
}

function nest(fields: FormFields): Field {
  const root = newField();
  for (const [name, value] of fields) {
    // A browser sends an empty file for a file input that was left alone.
    if (typeof value !== "string" && !value.size && !value.name) continue;
    const keys = /^[^[\]]+\[.*\]$/.test(name) ? name.slice(0, -1).split(/\]?\[/, MAX_BODY_DEPTH + 1) : [name];
    if (keys.length > MAX_BODY_DEPTH) throw tooDeep();
    const isList = keys.length > 1 && keys.at(-1) === "";
    let field = root;
    for (const key of isList ? keys.slice(0, -1) : keys) {
      const child = field.children.get(key) ?? newField();
      field.children.set(key, child);
      field = child;
    }
    field.values.push(value);
    if (isList) field.isList = true;
  }
  return root;
}

/** The type of a key, or undefined if the program drops it. */
export function typeOfKey(type: Type, key: string): Type | undefined {
  for (const each of alternatives(type)) {
    if (each.kind === "Dict" || each.kind === "List") return each.of;
    if (each.kind === "record")
      return each.fields.find(({ name }) => name === key)?.type ?? (each.open ? undefined : ANY);
  }
  return ANY;
}

function toValue(field: Field, type: Type | undefined, name: string): Value | undefined {
  const list = alternatives(type ?? ANY).find((each) => each.kind === "List");
  if (field.children.size) {
    if (field.values.length) throw new Refusal(400, `${name} is sent both as a value and with keys in brackets`);
    const entries = [...field.children].flatMap(([key, child]): [string, Value][] => {
      const value = toValue(child, type && typeOfKey(type, key), name ? `${name}.${key}` : key);
      return value === undefined ? [] : [[key, value]];
    });
    // An object lists its integer keys in ascending order.
    const object = Object.fromEntries(entries);
    return list && entries.every(([key]) => /^\d+$/.test(key)) ? Object.values(object) : object;
  }

  const texts = field.values.filter((value) => typeof value === "string");
  if (type && texts.length < field.values.length) {
    const wanted = list && "of" in list ? list.of : type;
    if (!alternatives(wanted).some(({ kind }) => isFileKind(kind))) {
      throw new Refusal(400, `${name} is a file, and the route does not take one there`);
    }
    // They stand in the body until they get their markers.
    const files = field.values as Value[];
    return list || files.length > 1 ? files : files[0];
  }
  const [only] = texts;
  if (only === undefined) return undefined;
  const isSingle = texts.length === 1 && !field.isList;
  if (isSingle && !list) return scalar(only, type ?? ANY);
  const written = isSingle && type ? fromText(only, type) : undefined;
  if (written !== undefined && !(written instanceof Misfit)) return written;
  const itemType = list && "of" in list ? list.of : ANY;
  return texts.map((text) => scalar(text, itemType)).filter((item) => item !== undefined);
}

function scalar(text: string, type: Type): Value | undefined {
  const value = fromText(text, type);
  if (!(value instanceof Misfit)) return value;
  if (text.trim() === "") return admitsNull(type) ? null : undefined;
  const isFlag = alternatives(type).some(({ kind }) => kind === "Boolean");
  return (isFlag ? CHECKBOX.get(text.trim().toLowerCase()) : undefined) ?? text;
}
