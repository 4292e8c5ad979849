import type { DerivedPorts, DraftNode, Report } from "../../engine/declaration.ts";
import type { FormField } from "../../engine/signals.ts";
import { own, type Value, type Values } from "../../engine/values.ts";
import { type Asks, FIELD_KINDS, type FieldKind, kindOf } from "../../protocol/forms.ts";
import { t } from "../define.ts";
import { type Entry, type EntryList, entriesInput, readEntries } from "../entries.ts";
import type { Port, Ports } from "../ports.ts";

const text = t.string.optional();

function keysOf({ asks, input }: FieldKind): Ports {
  if (asks === "text") return { label: text, placeholder: text };
  if (asks === "decision") return { label: text, approveLabel: text, rejectLabel: text };
  return asks === "nothing" || input ? { label: text } : { label: text, options: t.list(t.string) };
}

const FIELDS: EntryList = {
  input: "fields",
  noun: "field",
  nameKey: "key",
  kinds: Object.fromEntries(Object.entries(FIELD_KINDS).map(([name, kind]) => [name, keysOf(kind)])),
  example: '{"kind": "text_input", "key": "note"}',
};

export const fieldsInput = entriesInput(FIELDS, {
  display: "Show a value",
  display_image: "Show an image",
  text_input: "Short text",
  textarea: "Long text",
  editable_text_input: "Short text to edit",
  editable_textarea: "Long text to edit",
  select: "Choose one",
  multi_select: "Choose any",
  select_input: "Choose one, from a wire",
  multi_select_input: "Choose any, from a wire",
  approve_reject: "Approve or reject",
});

function inputOf({ kind, name }: Entry): Port | undefined {
  switch (kindOf({ kind }).input) {
    case "any":
      // A variable of its own, so that displayed values need not share a type.
      return t.variable(`T_${name}`).doc("The value to show.");
    case "image":
      return t.image.doc("The image to show.");
    case "text":
      return t.string.doc("The starting text.");
    case "options":
      return t.list(t.string).doc("The options.");
    default:
      return undefined;
  }
}

function outputsOf(asks: Asks, key: string): [string, Port][] {
  if (asks === "nothing") return [];
  if (asks !== "decision") return [[key, (asks === "many" ? t.list(t.string) : t.string).doc("The answer.")]];
  return [
    [`${key}_approved`, t.boolean.doc("`true` if approved. Closed otherwise.")],
    [`${key}_rejected`, t.boolean.doc("`true` if rejected. Closed otherwise.")],
  ];
}

function checkFields(fields: Entry[], report: Report): void {
  const keys = new Set<string>();
  for (const { name, values, index, valid } of fields) {
    const at = { input: "fields", entry: index };
    if (keys.has(name)) {
      const message = `Two fields have the key "${name}".`;
      report({ code: "duplicate-port", message, hint: "Answers go by key, so give each field its own.", ...at });
    }
    keys.add(name);
    if (valid && (values.options as string[] | undefined)?.length === 0) {
      const message = `The field "${name}" has no options to choose from.`;
      report({ code: "config-entry-bad-value", message, hint: 'List some, as in "options": ["low", "high"].', ...at });
    }
  }
}

/** The ports that a node's `fields` give it. */
export function deriveFieldPorts(node: DraftNode, report: Report): DerivedPorts {
  const fields = readEntries(node, FIELDS, report);
  checkFields(fields, report);
  const distinct = [...new Map(fields.map((field) => [field.name, field])).values()];
  const declare = ([name, port]: [string, Port]) => ({ ...port.declaration, name });
  return {
    inputs: distinct.flatMap((field) => {
      const port = inputOf(field);
      return port ? declare([field.name, port]) : [];
    }),
    outputs: distinct.flatMap((field) => {
      const known = Object.hasOwn(FIELD_KINDS, field.kind);
      return outputsOf(known ? kindOf(field).asks : "text", field.name).map(declare);
    }),
  };
}

/** The fields as a person sees them, each with what its input held. */
export function formFields(written: Values[], inputs: Values): FormField[] {
  return (written as FormField[]).map((field) => ({
    ...field,
    label: field.label ?? field.key,
    ...(kindOf(field).input && { value: own(inputs, field.key) }),
  }));
}

/** What checked answers put on the fields' ports. */
export function answerOutputs(fields: FormField[], answers: Values): Values {
  return Object.fromEntries(
    fields.flatMap((field): [string, Value][] => {
      const answer = own(answers, field.key);
      if (answer === undefined) return [];
      if (kindOf(field).asks !== "decision") return [[field.key, answer]];
      return [[`${field.key}_${answer ? "approved" : "rejected"}`, true]];
    }),
  );
}
