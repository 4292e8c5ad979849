import type { PlanOutput } from "../../engine/plan.ts";
import { alternatives, type Type } from "../../engine/types.ts";
import type { Value } from "../../engine/values.ts";

/** A value of this type for someone to fill in. */
export function sampleOf(type: Type): Value {
  const shape = alternatives(type).find(({ kind }) => kind !== "Null");
  switch (shape?.kind) {
    case "String":
      return "";
    case "Number":
      return 0;
    case "Boolean":
      return false;
    case "List":
    case "Generator":
      return [sampleOf(shape.of)];
    case "record":
      return Object.fromEntries(shape.fields.map((field) => [field.name, sampleOf(field.type)]));
    case "Dict":
    case "JsonDict":
    case "Json":
      return {};
    default:
      return null;
  }
}

/** A request's body, for a trigger that reads these outputs from it: one named `body` is all of it. */
export function sampleBodyFor(read: PlanOutput[]): Value {
  return sampleOf(read.find(({ name }) => name === "body")?.type ?? { kind: "record", fields: read });
}
