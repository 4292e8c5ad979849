import { Cable, FileCode, Pencil, Unlink } from "lucide-react";
import { type ReactNode, useId } from "react";
import { entriesIn } from "../../compiler/edits/entries.ts";
import { assignmentOf, type End, pickField, setValue, unwire } from "../../compiler/edits/index.ts";
import { readablePorts, typeText } from "../../compiler/service/ports.ts";
import { pathFrom } from "../../compiler/service/symbols.ts";
import { textOf } from "../../compiler/source.ts";
import type { InputDeclaration } from "../../engine/declaration.ts";
import type { Member, Wire } from "../../engine/plan.ts";
import { isDataType, type Type } from "../../engine/types.ts";
import type { Value } from "../../engine/values.ts";
import { withoutTicks } from "../lib/words.ts";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { PortDot } from "../ui/port-dot.tsx";
import { Select } from "../ui/select.tsx";
import { EntryList } from "./entry-list.tsx";
import { type Gesture, useWorkbench } from "./gestures.ts";
import { readings, sourceText } from "./questions.tsx";
import { Widget } from "./widget.tsx";

export function writing(to: End, value: Value | undefined): Gesture {
  return (now) => (value === undefined ? unwire(now, to) : setValue(now, to, value));
}

interface PortHeadProps {
  name: string;
  type: Type;
  htmlFor?: string;
  onEdit?(): void;
  children?: ReactNode;
}

export function PortHead({ name, type, htmlFor, onEdit, children }: PortHeadProps): ReactNode {
  return (
    <div className="flex h-7 items-center gap-2">
      <PortDot type={type} />
      <label htmlFor={htmlFor} className="shrink-0 font-medium">
        {name}
      </label>
      <span className="flex-1 truncate font-mono text-2xs text-faint" title={typeText(type)}>
        {typeText(type)}
      </span>
      <span className="-mr-1 flex">
        {onEdit && <IconButton size="sm" icon={Pencil} label={`Change the port ${name}`} onClick={onEdit} />}
        {children}
      </span>
    </div>
  );
}

interface InputRowProps {
  to: End;
  input: InputDeclaration;
  label?: string;
  /** The wire that drives it, if one does and is sound. */
  wire?: Wire;
  onEdit?(): void;
}

/** One input: what drives it, and the ways to change that. */
export function InputRow({ to, input, label = to.port, wire, onEdit }: InputRowProps): ReactNode {
  const { analysis, editable, act, chooseSource, openFile } = useWorkbench();
  const id = useId();
  const driver = assignmentOf(analysis, to)?.driver;
  const takesWire = (input.accepts ?? "wire") === "wire";
  const takesValue = input.accepts !== "wire" && isDataType(input.type);
  const remove = editable && (
    <IconButton size="sm" icon={Unlink} label={`Disconnect ${label}`} onClick={() => act((now) => unwire(now, to))} />
  );
  const isValue = !driver || driver.kind === "literal";
  const value = driver?.kind === "literal" ? driver.value : undefined;
  const { widget } = input;
  const entries = isValue && entriesIn(value);
  const list = typeof widget === "object" && entries && <EntryList to={to} widget={widget} entries={entries} />;
  return (
    <div className="grid grid-cols-1 gap-0.5">
      <PortHead name={label} type={input.type} htmlFor={id} onEdit={editable ? onEdit : undefined}>
        {editable && takesWire && (
          <IconButton size="sm" icon={Cable} label={`Wire ${label}`} onClick={() => chooseSource(to)} />
        )}
        {!isValue && remove}
      </PortHead>
      {driver?.kind === "file" ? (
        <Button
          id={id}
          icon={FileCode}
          className="justify-start"
          onClick={() => openFile?.(pathFrom(analysis.options.root, driver.path.value))}
        >
          <span className="truncate">{driver.path.value}</span>
        </Button>
      ) : wire ? (
        <WireChoice id={id} to={to} wire={wire} />
      ) : !isValue ? (
        <p className={CHIP}>{textOf(driver)}</p>
      ) : list ? (
        list
      ) : takesValue || driver ? (
        <Widget
          id={id}
          input={input}
          value={value}
          onChange={editable ? (value) => act(writing(to, value)) : undefined}
        />
      ) : (
        <p className="text-faint text-xs">Not wired.</p>
      )}
      {input.doc && !list && <p className="wrap-anywhere text-faint text-xs">{withoutTicks(input.doc)}</p>}
    </div>
  );
}

const CHIP = "truncate rounded-md bg-hover px-2.5 py-1.5 font-mono text-xs leading-5";

/** Where a wire comes from. If that is a record, any of its fields can be picked instead. */
function WireChoice({ id, to, wire }: { id: string; to: End; wire: Wire }): ReactNode {
  const { analysis, editable, act } = useWorkbench();
  const { from, port, self } = wire;
  const keys = wire.path?.map(({ key }) => key) ?? [];
  const type = readablePorts(analysis.members.get(from) as Member, self).find(({ name }) => name === port)?.type;
  const choices = new Set([...(type ? readings(type) : []), { keys }].map(({ keys }) => keys.join(".")));
  const split = (path: string): string[] => (path ? path.split(".") : []);
  const text = (keys: string[]): string => `← ${sourceText({ id: from, port, self, keys })}`;
  if (!editable || choices.size < 2) return <p className={CHIP}>{text(keys)}</p>;
  return (
    <Select
      id={id}
      className="font-mono"
      value={keys.join(".")}
      options={[...choices].map((path) => ({ value: path, label: text(split(path)) }))}
      onChange={(path) => act((now) => pickField(now, to, split(path)))}
    />
  );
}
