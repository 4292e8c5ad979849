import { ChevronRight, CopyPlus, Plus, Trash2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { assignmentOf, flipGate } from "../../compiler/edits/index.ts";
import { nodeTypeOf } from "../../compiler/service/analysis.ts";
import { kindOf, localName, writablePorts } from "../../compiler/service/ports.ts";
import type { InputDeclaration } from "../../engine/declaration.ts";
import { type Driver, isWire, type Member, type PlanInput, type Wire } from "../../engine/plan.ts";
import { holds, type Type } from "../../engine/types.ts";
import { own } from "../../engine/values.ts";
import { gatePort } from "../graph/drawing.ts";
import { KindIcon, kindOfMember } from "../graph/looks.tsx";
import { withoutTicks } from "../lib/words.ts";
import { PanelBody, PanelSection } from "../runs/panel.tsx";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Scroller } from "../ui/scroller.tsx";
import { faultsOf } from "./analysis.ts";
import { deleting, duplicating, renaming, useWorkbench } from "./gestures.ts";
import { InputRow, PortHead } from "./input-row.tsx";
import { type PortChoice, PortDialog } from "./port-dialog.tsx";
import { FaultNotice } from "./prose.tsx";

const NAMES: Type = { kind: "List", of: { kind: "String" } };
type Setting = [key: string, label: string, type: Type, doc: string];
const LABEL: Setting = ["_label", "Label", { kind: "String" }, "Shown on the graph in place of its name."];
const NODE_SETTINGS: Setting[] = [
  ["_retry", "Attempts", { kind: "Number" }, "How many times to try in all, if it fails."],
  ["_timeout", "Time limit", { kind: "Number" }, "Seconds that an attempt may take."],
];
const LOOP_SETTINGS: Setting[] = [
  ["over", "Goes through", NAMES, "The inputs whose items it goes through."],
  ["carry", "Carries", NAMES, "The outputs that each round hands to the next."],
  ["parallel", "All at once", { kind: "Boolean" }, "Start each round without waiting for the one before."],
  ["max_iters", "Most rounds", { kind: "Number" }, ""],
];

const wireOf = (driver: Driver | undefined): Wire | undefined => (isWire(driver) ? driver : undefined);

export function PanelHead({ member, onClose }: { member: Member; onClose(): void }): ReactNode {
  const { editable, act } = useWorkbench();
  const name = localName(member.id);
  return (
    <div className="flex h-13 shrink-0 items-center gap-1 border-b pr-2 pl-3">
      <KindIcon kind={kindOfMember(member)} />
      <div className="min-w-0 flex-1">
        <input
          key={name}
          aria-label="Name"
          defaultValue={name}
          readOnly={!editable}
          spellCheck={false}
          className="block w-full rounded px-1.5 font-semibold read-write:hover:bg-hover max-md:text-lg"
          onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
          onBlur={({ target }) => {
            if (target.value.trim() === name || act(renaming(member, target.value.trim()))) target.value = name;
          }}
        />
        <div className="truncate px-1.5 text-2xs text-faint">{kindOf(member)}</div>
      </div>
      {editable && (
        <>
          <IconButton
            size="sm"
            icon={CopyPlus}
            label="Duplicate"
            hotkey="mod+d"
            onClick={() => act(duplicating([member.id]))}
          />
          <IconButton size="sm" icon={Trash2} label="Delete" hotkey="del" onClick={() => act(deleting([member.id]))} />
        </>
      )}
      <IconButton size="sm" icon={X} label="Close the panel" hotkey="escape" onClick={onClose} />
    </div>
  );
}

/** All that the source says of one member. `children` are other features' sections. */
export function NodePanel({ member, children }: { member: Member; children?: ReactNode }): ReactNode {
  const { analysis, editable, act, chooseSource, chooseType } = useWorkbench();
  const [editedPort, editPort] = useState<PortChoice>();
  const { id, gate } = member;
  const declared = nodeTypeOf(analysis, member);
  const isScope = member.kind !== "node";
  const doc = isScope ? member.description : declared?.doc;

  const inputRow = ({ name, type, driver, added }: PlanInput): ReactNode => {
    const input: InputDeclaration = own(declared?.inputs ?? {}, name) ?? { type };
    // An input that takes its type from its value may be given one of any type.
    const isFree =
      holds(input.type, ({ kind }) => kind === "variable") ||
      (added && !analysis.originOf(id)?.inputs.get(name)?.port?.type);
    return (
      <InputRow
        key={name}
        to={{ id, port: name }}
        input={{ ...input, type: isFree && !isWire(driver) ? { kind: "variable", name: "T" } : type }}
        wire={wireOf(driver)}
        onEdit={added || isScope ? () => editPort({ side: "input", name }) : undefined}
      />
    );
  };
  const settingRow = ([port, label, type, doc]: Setting): ReactNode => (
    <InputRow key={port} to={{ id, port }} label={label} input={{ type, doc, accepts: "inline" }} />
  );
  const adder = (side: PortChoice["side"]): ReactNode =>
    editable &&
    (isScope || declared?.[side === "input" ? "addedInputs" : "addedOutputs"]) && (
      <Button variant="ghost" size="sm" icon={Plus} className="-mr-1" onClick={() => editPort({ side })}>
        Add {side}
      </Button>
    );
  // Which inputs are tucked away is settled on opening, so that none jumps as it is filled in.
  const [tucked] = useState(() => {
    const isSpare = ({ name, optional, driver, added }: PlanInput): boolean =>
      !isScope && !added && !!(optional || driver) && !assignmentOf(analysis, { id, port: name });
    return new Set(member.inputs.filter(isSpare).map(({ name }) => name));
  });
  const isTucked = ({ name, driver }: PlanInput): boolean => tucked.has(name) && !isWire(driver);
  const shown = member.inputs.filter((input) => !isTucked(input));

  const faults = editable
    ? faultsOf(analysis).filter((fault) => fault.member === id && fault.code !== "level-too-large")
    : [];

  return (
    <div className="relative flex min-h-0 flex-1 flex-col">
      <PanelBody className={cn(editable && "scroll-pb-32 pb-32")}>
        {doc && <p className="wrap-anywhere text-muted text-xs">{withoutTicks(doc)}</p>}

        {children}
        {editable && isScope && (
          <Button icon={Plus} onClick={() => chooseType(id)}>
            Add a node inside
          </Button>
        )}
        {(shown.length > 0 || adder("input")) && (
          <PanelSection title="Inputs" action={adder("input")}>
            {shown.map(inputRow)}
          </PanelSection>
        )}
        {member.kind === "loop" && <PanelSection title="Repeating">{LOOP_SETTINGS.map(settingRow)}</PanelSection>}
        {(member.outputs.length > 0 || adder("output")) && (
          <PanelSection title="Outputs" action={adder("output")}>
            {isScope
              ? writablePorts(member, true).map(({ name, type }) => {
                  const output = member.outputs.find((port) => port.name === name);
                  const wire = output ? output.driver : member.kind === "loop" ? member.done : undefined;
                  const onEdit = output && (() => editPort({ side: "output", name }));
                  return (
                    <InputRow
                      key={name}
                      to={{ id, port: name, self: true }}
                      input={{ type, accepts: "wire" }}
                      wire={wire}
                      onEdit={onEdit}
                    />
                  );
                })
              : member.outputs.map(({ name, type }) => (
                  <PortHead
                    key={name}
                    name={name}
                    type={type}
                    onEdit={editable ? () => editPort({ side: "output", name }) : undefined}
                  />
                ))}
          </PanelSection>
        )}
        {(gate || editable) && (
          <PanelSection
            title="Condition"
            action={
              editable && (
                <Button
                  variant="ghost"
                  size="sm"
                  className="-mr-1"
                  onClick={() => (gate ? act((now) => flipGate(now, id)) : chooseSource({ id, port: "_should_flow" }))}
                >
                  {gate ? "Reverse it" : "Add a condition"}
                </Button>
              )
            }
          >
            {gate && (
              <InputRow
                to={{ id, port: gatePort(member) }}
                label={gate.negated ? "unless" : "only if"}
                input={{ type: { kind: "Boolean" } }}
                wire={wireOf(gate.driver)}
              />
            )}
          </PanelSection>
        )}
        <details className="group">
          <summary className="flex items-center gap-1 rounded font-semibold text-xs">
            <ChevronRight className="size-3.5 text-faint group-open:rotate-90" />
            More settings
          </summary>
          {/* Merely closed, its fields would begin transitions that never end. */}
          <div className="mt-2 hidden grid-cols-1 gap-2 group-open:grid">
            {member.inputs.filter(isTucked).map(inputRow)}
            {[LABEL, ...(isScope ? [] : NODE_SETTINGS)].map(settingRow)}
          </div>
        </details>
        {editedPort && <PortDialog member={member} {...editedPort} onClose={() => editPort(undefined)} />}
      </PanelBody>
      {/* Over room that is always kept, or one that goes as a field is left would move what is being clicked. */}
      {faults.length > 0 && (
        <Scroller className="absolute inset-x-0 bottom-0 max-h-32 gap-1.5 border-t bg-surface p-2">
          {faults.map((fault) => (
            <FaultNotice
              key={`${fault.start} ${fault.message}`}
              {...fault}
              hint={fault.code === "required-port-unmet" ? "Give it a value above, or wire it." : fault.hint}
            />
          ))}
        </Scroller>
      )}
    </div>
  );
}
