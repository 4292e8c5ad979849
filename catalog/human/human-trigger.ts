import type { Values } from "../../engine/values.ts";
import { defineNode, t } from "../define.ts";
import { answerOutputs, deriveFieldPorts, fieldsInput, formFields } from "./fields.ts";

export const humanTrigger = defineNode({
  name: "HumanTrigger",
  doc: "Keeps a form in the inbox, and starts a run each time that someone submits it.",
  effect: "pure",
  role: "trigger",
  inputs: {
    title: t.string.optional().doc("The form's heading. Without it, the node's label or id."),
    description: t.string.optional().widget("text").doc("Text under the heading."),
    fields: fieldsInput.doc("As for HumanQuery."),
    assignee: t.string.optional().doc("An email or a team's name. Only they may submit it."),
  },
  outputs: { answeredBy: t.string.doc("Who submitted it: an email, or a token's name.") },
  firesWith: { answers: t.jsonDict, by: t.string },
  derive: deriveFieldPorts,
  setupTrigger: (inputs, { node, label, tags }) => ({
    kind: "form",
    form: {
      title: inputs.title || label || node,
      description: inputs.description || undefined,
      fields: formFields(inputs.fields, inputs as Values),
      assignee: inputs.assignee?.trim(),
      tags,
    },
  }),
  run(inputs, ctx) {
    const { answers, by } = ctx.wake as { answers: Values; by: string };
    return { ...answerOutputs(formFields(inputs.fields, inputs as Values), answers), answeredBy: by };
  },
});
