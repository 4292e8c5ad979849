import { DAY_SECS } from "../../protocol/time.ts";
import { account } from "../access.ts";
import { defineNode, t } from "../define.ts";
import { checkParameters } from "./parameters.ts";

export const watchQuery = defineNode({
  name: "PostgresWatchQuery",
  doc: "Repeats a query, and sends its result at first and whenever that changes. It goes on until its buses are closed or the run is stopped.",
  effect: "repeatable",
  inputs: {
    account,
    query: t.string.widget("code").doc("One statement that only reads. `$name` binds the added input `name`."),
    intervalSecs: t.number.range({ min: 0.1, max: DAY_SECS }).default(5).doc("The pause between two queries."),
    channel: t.string.optional().doc("A NOTIFY on this channel repeats the query at once."),
  },
  addedInputs: {},
  outputs: { rows: t.bus.doc("Each message is the whole result. An added output carries a column of its first row.") },
  addedOutputs: true,
  check(node, report) {
    if ((checkParameters(node, "query", report)?.statements.length ?? 0) > 1) {
      report({ message: "Only one statement can be watched.", hint: "Remove the others.", input: "query" });
    }
    for (const output of node.addedOutputs.filter((name) => (node.outputType(name)?.kind ?? "Bus") !== "Bus")) {
      report({ message: `The output "${output}" must be a Bus.`, hint: `Write \`${output}: Bus\`.`, output });
    }
  },
  run: async (inputs, ctx) => (await import("./watch.ts")).watch(inputs, ctx),
});
