import type { Form } from "../../engine/signals.ts";
import type { Values } from "../../engine/values.ts";
import { kindOf, optionsOf } from "../../protocol/forms.ts";
import { teamAssignee } from "../../protocol/principal.ts";
import { DAY_SECS } from "../../protocol/time.ts";
import { cardType } from "../board/types.ts";
import { defineNode, NodeFailure, t } from "../define.ts";
import { answerOutputs, deriveFieldPorts, fieldsInput, formFields } from "./fields.ts";

const YEAR_SECS = 365 * DAY_SECS;
const ASSIGNEE_CHARS = 254;

/** Run data can make a form that nobody could answer, or that would fall to the wrong people. */
function checkForm({ fields, assignee }: Form): void {
  const empty = fields.find((field) => kindOf(field).asks === "one" && optionsOf(field).length === 0);
  if (empty) throw new NodeFailure("work", `The field "${empty.key}" has no options to choose from.`);
  if (assignee === "" || (assignee?.length ?? 0) > ASSIGNEE_CHARS) {
    throw new NodeFailure(
      "work",
      `"assignee" should be an email or a team's name, of 1 to ${ASSIGNEE_CHARS} characters.`,
    );
  }
}

export const humanQuery = defineNode({
  name: "HumanQuery",
  doc: "Asks a person to fill in a form, and parks until they do. If they skip it, the node is skipped.",
  effect: "pure",
  inputs: {
    title: t.string.optional().doc("The form's heading. Without it, the node's label or id."),
    description: t.string.optional().widget("text").doc("Text under the heading."),
    fields: fieldsInput.doc(
      "Each has a `kind`, a `key` that names its ports, and may have a `label`. The kinds are `display`, " +
        "`display_image`, `text_input`, `textarea`, `editable_text_input`, `editable_textarea`, `select` and " +
        "`multi_select` (with `options`), `select_input`, `multi_select_input` and `approve_reject`.",
    ),
    assignee: t.string.optional().doc("An email or a team's name. Only they may answer."),
    card: cardType.optional().doc("Shows the question on this card. Without an `assignee`, its team may answer."),
    timeoutSecs: t.number
      .optional()
      .range({ min: 0, max: 100 * YEAR_SECS })
      .doc("The node fails if nobody answers in this time. Without it, the question waits for ever."),
  },
  outputs: { answeredBy: t.string.doc("Who answered: an email, or a token's name.") },
  derive: deriveFieldPorts,
  async run(inputs, ctx) {
    const { title, description, assignee, timeoutSecs } = inputs;
    const form: Form = {
      title: title || ctx.node.label || ctx.nodeId,
      ...(description && { description }),
      fields: formFields(inputs.fields, inputs as Values),
      ...(assignee !== undefined && { assignee: assignee.trim() }),
      ...(ctx.node.tags && { tags: ctx.node.tags }),
    };
    checkForm(form);
    const { card } = inputs;
    if (card) {
      const { team, ...place } = await ctx.step("card", () => ctx.boards.locate(card.board, card.id));
      form.card = place;
      form.assignee ??= teamAssignee(team);
    }
    const deadline = timeoutSecs === undefined ? {} : { until: ctx.now() + Math.ceil(timeoutSecs * 1000) };
    const resolution = await ctx.wait("answer", { kind: "form", form, ...deadline });
    if (resolution.kind === "skip") return ctx.skip(`Skipped by ${resolution.by}.`);
    if (resolution.kind !== "answer") throw new NodeFailure("work", `Nobody answered within ${timeoutSecs} seconds.`);
    return { ...answerOutputs(form.fields, resolution.answers), answeredBy: resolution.by };
  },
});
