// What the picker offers: node types to add, inputs to wire to, and outputs to wire from.

import { Diamond, Plus } from "lucide-react";
import { type End, type Source, scopeOf, setPort, wire } from "../../compiler/edits/index.ts";
import type { Analysis } from "../../compiler/service/analysis.ts";
import { nodeTypeOf } from "../../compiler/service/analysis.ts";
import { fieldsOf, kindOf, localName, readablePorts, typeText, writablePorts } from "../../compiler/service/ports.ts";
import type { Member } from "../../engine/plan.ts";
import type { Type } from "../../engine/types.ts";
import { own } from "../../engine/values.ts";
import { mayFit } from "../graph/box.tsx";
import { KindIcon, kindOfMember, titleOf } from "../graph/looks.tsx";
import { withoutTicks } from "../lib/words.ts";
import { PortDot } from "../ui/port-dot.tsx";
import { adding, newInputName, type Workbench } from "./gestures.ts";
import type { Option, Question } from "./picker.tsx";

const SCOPES = [
  { name: "Group", doc: "Gathers nodes into one box, with ports of its own." },
  { name: "Loop", doc: "Runs the nodes inside it once for each item of a list, or until they say stop." },
];
const HEADINGS: Record<string, string> = {
  llm: "Models",
  human: "People",
  api: "Replies",
  http: "Web",
  script: "Code",
};
/** What most programs are made of, which is offered first. */
const COMMON = ["Route", "Cron", "LlmInference", "HttpRequest", "HumanQuery", "Switch", "Loop", "Format", "ExecJs"];
const DEEPEST_FIELD = 3;

export function sourceText({ id, port, self, keys = [] }: Source): string {
  return [self ? "self" : localName(id), port, ...keys].join(".");
}

/** A value, and each field that a wire can read from it. */
export function readings(type: Type, keys: string[] = []): { keys: string[]; type: Type }[] {
  const fields = keys.length < DEEPEST_FIELD ? fieldsOf(type) : [];
  return [{ keys, type }, ...fields.flatMap((field) => readings(field.type, [...keys, field.name]))];
}

export function typeOptions({ analysis, act }: Workbench, scope: string | undefined, from?: Source): Option[] {
  const nodes = analysis.options.nodes.filter(({ role }) => !from || role !== "trigger");
  const order = ({ role, package: from }: (typeof nodes)[number]): number => (role === "trigger" ? 0 : from ? 2 : 1);
  const options = nodes
    .toSorted((a, b) => order(a) - order(b))
    .map(({ name, doc, role, package: pack }) => ({
      label: name,
      detail: withoutTicks(doc),
      group: role === "trigger" ? "Triggers" : pack ? (own(HEADINGS, pack) ?? pack) : "This project",
      icon: <KindIcon kind={{ type: name, package: pack, role }} />,
    }));
  const scopes = SCOPES.map(({ name, doc }) => ({
    label: name,
    detail: doc,
    group: "Structure",
    icon: <KindIcon kind={{ type: name }} />,
  }));
  const all = [...options, ...scopes];
  const common = COMMON.flatMap((name) => all.filter(({ label }) => label === name));
  return [
    ...common.map((option) => ({ ...option, group: "Common" })),
    ...all.filter((option) => !common.includes(option)),
  ].map((option) => ({ ...option, pick: () => act(adding(option.label, scope, from)) }));
}

export function memberOptions(members: readonly Member[], select: (id: string) => void): Option[] {
  return members.map((member) => ({
    label: member.id,
    detail: member.label,
    note: kindOf(member),
    group: "Go to",
    icon: <KindIcon kind={kindOfMember(member)} />,
    pick: () => select(member.id),
  }));
}

/** Where on a member a wire that was dropped on it should go. Dropped on the frame around its source, it leads out. */
export function inputQuestion({ analysis, act }: Workbench, from: Source, type: Type, member: Member): Question {
  const { id } = member;
  const self = scopeOf(analysis, from) === id;
  const to = (port: string) => (): unknown => act((now) => wire(now, from, { id, port, self }));
  const declared = nodeTypeOf(analysis, member);
  const options: Option[] = writablePorts(member, self)
    .filter((port) => mayFit(type, port.type) && (own(declared?.inputs ?? {}, port.name)?.accepts ?? "wire") === "wire")
    .map(({ name, type }) => ({
      label: name,
      group: self ? "Outputs" : "Inputs",
      detail: own(declared?.inputs ?? {}, name)?.doc,
      note: typeText(type),
      icon: <PortDot type={type} />,
      pick: to(name),
    }));
  const name = newInputName({ ...member, inputs: writablePorts(member, self) }, from);
  const fresh = { label: name, group: `A new ${self ? "output" : "input"}`, icon: <Plus className="text-faint" /> };
  if (declared?.addedInputs) options.unshift({ ...fresh, pick: to(name) });
  else if (member.kind !== "node") {
    const gathers = self && member.kind === "loop";
    const spec = { name, type: gathers ? `List[${typeText(type)} | Null]` : typeText(type) };
    const state = (now: Analysis) => setPort(now, id, self ? "output" : "input", spec);
    options.push({ ...fresh, pick: () => act(state) || to(name)() });
  }
  const gate = { group: "Conditions", icon: <Diamond className="text-faint" /> };
  if (!self && !member.gate) {
    options.push({
      ...gate,
      label: "Only if",
      detail: "Run unless this is false or never comes.",
      pick: to("_should_flow"),
    });
    options.push({
      ...gate,
      label: "Unless",
      detail: "Run only if this is false or never comes.",
      pick: to("_should_not_flow"),
    });
  }
  return { title: `Wire ${sourceText(from)} to which input of ${titleOf(member)}?`, options };
}

/** The outputs, and fields of them, that could drive an input. `only` narrows them to one member's. */
export function sourceQuestion({ analysis, act }: Workbench, to: End, only?: string): Question {
  const scope = scopeOf(analysis, to);
  const target = writablePorts(analysis.members.get(to.id) as Member, to.self).find(
    ({ name }) => name === to.port,
  )?.type;
  const members = analysis.graph.members.filter(({ id, parent }) => id === scope || (parent === scope && id !== to.id));
  const options = members
    .filter(({ id }) => id === (only ?? id))
    .flatMap((member) => {
      const self = member.id === scope;
      return readablePorts(member, self).flatMap(({ name: port, type }) =>
        readings(type)
          .filter(({ type }) => !target || mayFit(type, target))
          .map(({ keys, type }): Option => {
            const from = { id: member.id, port, self, keys };
            const group = port === "_error" ? "When a node fails" : "Outputs";
            const pick = (): unknown => act((now) => wire(now, from, to));
            return { label: sourceText(from), group, note: typeText(type), icon: <PortDot type={type} />, pick };
          }),
      );
    });
  options.sort((a, b) => a.group.localeCompare(b.group));
  return { title: to.port[0] === "_" ? "What decides whether it runs?" : `What feeds ${to.port}?`, options };
}
