import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { merge } from "../../compiler/edits/merge.ts";
import type { InputDeclaration } from "../../engine/declaration.ts";
import type { Value } from "../../engine/values.ts";
import { sampleOf } from "../lib/sample.ts";
import { cn } from "../ui/cn.ts";
import { FieldError, Textarea } from "../ui/input.tsx";
import { Select } from "../ui/select.tsx";
import { isLines, modeOf, read, show } from "./typed-value.ts";

interface WidgetProps {
  id: string;
  input: InputDeclaration;
  value: Value | undefined;
  /** Absent when it is read-only. Undefined takes the value away. */
  onChange?(value: Value | undefined): void;
}

/** The control for an input's written value, chosen by its type. */
export function Widget(props: WidgetProps): ReactNode {
  const { id, input, value, onChange } = props;
  const choices: readonly Value[] | undefined =
    input.options ?? (input.type.kind === "Boolean" ? [true, false] : undefined);
  if (!choices) return <TextWidget {...props} />;
  const label = (choice: Value): string => (choice === true ? "Yes" : choice === false ? "No" : String(choice));
  const listed = value === undefined || choices.includes(value) ? choices : [...choices, value];
  const unset = { value: "", label: input.default === undefined ? "Not set" : `${label(input.default)} (default)` };
  return (
    <Select
      id={id}
      disabled={!onChange}
      value={JSON.stringify(value) ?? ""}
      options={[unset, ...listed.map((choice) => ({ value: JSON.stringify(choice), label: label(choice) }))]}
      onChange={(chosen) => onChange?.(chosen ? JSON.parse(chosen) : undefined)}
    />
  );
}

/** What is typed counts once the field is left, so that half a value never reaches the file. */
function TextWidget({ id, input, value, onChange }: WidgetProps): ReactNode {
  const mode = modeOf(input.type);
  const shown = show(value, mode);
  const [typed, setTyped] = useState<{ text: string; over: string }>();
  const [fault, setFault] = useState<string>();
  const commit = (): void => {
    if (typed === undefined) return;
    const text = merge(typed.over, typed.text, shown);
    if (text === undefined) {
      setTyped({ text: typed.text, over: shown });
      setFault("This was changed elsewhere while you typed. Leave the field again to replace that change with yours.");
      return;
    }
    try {
      onChange?.(read(text, mode));
      setTyped(undefined);
      setFault(undefined);
    } catch (error) {
      setFault((error as Error).message);
    }
  };
  const leave = useEffectEvent(() => fault || commit());
  useEffect(() => () => void leave(), []);
  const isLong = input.widget !== undefined || mode === "json" || isLines(mode);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || isLong || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    commit();
  };
  return (
    <>
      <Textarea
        id={id}
        rows={1}
        readOnly={!onChange}
        spellCheck={input.widget === "text"}
        aria-invalid={fault ? true : undefined}
        inputMode={mode === "number" ? "decimal" : undefined}
        value={typed?.text ?? shown}
        placeholder={
          show(input.default ?? (mode === "json" ? sampleOf(input.type) : undefined), mode) ||
          (isLines(mode) ? "One on each line" : "")
        }
        className={cn(
          "max-h-56 min-h-8 resize-none py-1.25",
          input.widget && "min-h-14",
          (input.widget === "code" || mode === "json") && "font-mono text-xs leading-5",
        )}
        onChange={(event) => {
          setTyped({ text: event.target.value, over: typed?.over ?? shown });
          setFault(undefined);
        }}
        onKeyDown={onKeyDown}
        onBlur={commit}
      />
      {fault && <FieldError>{fault}</FieldError>}
    </>
  );
}
