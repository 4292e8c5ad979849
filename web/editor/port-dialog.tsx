import { type ReactNode, useId, useState } from "react";
import { applyEdits, Refusal, removePort, renamePort, setPort } from "../../compiler/edits/index.ts";
import { reanalyze } from "../../compiler/service/analysis.ts";
import type { Side } from "../../compiler/service/symbols.ts";
import { textOf } from "../../compiler/source.ts";
import type { Member } from "../../engine/plan.ts";
import { withoutTicks } from "../lib/words.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, DialogFooter } from "../ui/dialog.tsx";
import { TextField } from "../ui/form.tsx";
import { Choice, FieldError } from "../ui/input.tsx";
import { editsTowards, type Gesture, useWorkbench } from "./gestures.ts";

export interface PortChoice {
  side: Side;
  /** Absent for a new one. */
  name?: string;
}

const USUAL_TYPES = [
  "String",
  "Number",
  "Boolean",
  "JsonDict",
  "Json",
  "List[String]",
  "List[Number]",
  "List[JsonDict]",
  "{ name: String }",
  "File",
];

/** Adds a port, or changes one's name or type. */
export function PortDialog({
  member,
  side,
  name: old,
  onClose,
}: PortChoice & { member: Member; onClose(): void }): ReactNode {
  const { analysis, act } = useWorkbench();
  const { id } = member;
  const [refusal, setRefusal] = useState<Refusal>();
  const types = useId();
  const stated = analysis.originOf(id)?.[`${side}s`].get(old ?? "")?.port;
  const ports: { name: string; added?: true; optional?: true }[] = member[`${side}s`];
  const port = ports.find(({ name }) => name === old);
  const isOwn = !port || port.added || member.kind !== "node";
  const before = { type: stated?.type ? textOf(stated.type) : "", optional: !!port?.optional };
  const attempt = (gesture: Gesture): void => {
    const refused = act(gesture, true);
    if (refused) setRefusal(refused);
    else onClose();
  };
  const submit = (form: FormData): void => {
    const name = String(form.get("name")).trim();
    const spec = { name, type: String(form.get("type")).trim(), optional: form.has("optional") };
    attempt((now) => {
      if (!old && ports.some((other) => other.name === name))
        throw new Refusal(`There is already an ${side} named \`${name}\`.`);
      const renamed = old && old !== name ? applyEdits(now.sources, renamePort(now, id, side, old, name)) : {};
      if (old && spec.type === before.type && spec.optional === before.optional) return editsTowards(now, renamed);
      const next = reanalyze(now, renamed);
      return editsTowards(now, { ...renamed, ...applyEdits(next.sources, setPort(next, id, side, spec)) });
    });
  };
  return (
    <Dialog onClose={onClose} title={old ? `The ${side} ${old}` : `Add an ${side}`}>
      <form
        className="grid gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          submit(new FormData(event.currentTarget));
        }}
      >
        <TextField
          label="Name"
          hint={old && isOwn && "Every use is renamed with it."}
          name="name"
          defaultValue={old}
          readOnly={!isOwn}
        />
        <TextField
          label="Type"
          hint={side === "input" && "Left empty, it takes the type of its wire."}
          name="type"
          required={false}
          list={types}
          className="font-mono"
          defaultValue={old ? before.type : "String"}
        />
        <datalist id={types}>
          {USUAL_TYPES.map((type) => (
            <option key={type} value={type} />
          ))}
        </datalist>
        {side === "input" && (
          <Choice
            type="checkbox"
            name="optional"
            defaultChecked={before.optional}
            hint="It runs even when no value comes."
          >
            Optional
          </Choice>
        )}
        {refusal && <FieldError>{withoutTicks(`${refusal.message} ${refusal.hint}`)}</FieldError>}
        <DialogFooter>
          {old && isOwn && (
            <Button
              variant="danger"
              className="mr-auto"
              onClick={() => attempt((now) => removePort(now, id, side, old))}
            >
              Remove
            </Button>
          )}
          <Button type="submit" variant="primary">
            {old ? "Save" : `Add ${side}`}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}
