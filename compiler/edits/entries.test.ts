import { expect, test } from "vitest";
import { loadCatalog } from "../../catalog/index.ts";
import { analyze } from "../service/analysis.ts";
import { changeEntries, renameEntry } from "./entries.ts";
import { applyEdits } from "./text.ts";

const nodes = await loadCatalog();
const SOURCE = `who = Text { value: "Ada" }
ask = HumanQuery {
  fields: [{ "kind": "display", "key": "from" }, { "kind": "approve_reject", "key": "ok" }]
  from: who.value
}
yes = Debug { data: who.value, _should_flow: ask.ok_approved }
no = Debug { data: ask.ok_rejected }
`;
const open = (text) => analyze({ program: "main", entry: "main.weft", root: "", read: () => text, nodes });
const analysis = open(SOURCE);
const to = { id: "ask", port: "fields" };
const { widget } = analysis.nodeTypes.get("HumanQuery").inputs.fields;
const after = (edits) => applyEdits(analysis.sources, edits)["main.weft"];
const errorsOf = (text) => open(text).diagnostics.filter(({ severity }) => severity === "error");

test.each([
  [0, "sender", ["sender: who.value"]],
  [1, "send", ["ask.send_approved", "ask.send_rejected"]],
])("renaming field %d renames the uses of its ports", (index, name, uses) => {
  const text = after(renameEntry(analysis, to, widget, index, name));
  for (const use of uses) expect(text).toContain(use);
  expect(errorsOf(text)).toEqual([]);
});

test.each([
  ["ok", "already a field"],
  ["two words", "cannot be a name"],
])("a field cannot be named %s", (name, why) => expect(() => renameEntry(analysis, to, widget, 0, name)).toThrow(why));

test("a removed field takes its input along, but never a condition that read it", () => {
  const without = (index) => after(changeEntries(analysis, to, (entries) => entries.toSpliced(index, 1)));
  expect(errorsOf(without(0))).toEqual([]);
  expect(without(1)).toContain("_should_flow: ask.ok_approved");
  expect(errorsOf(without(1))).toHaveLength(2);
});
