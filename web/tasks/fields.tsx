import { type ReactNode, useId, useState } from "react";
import type { FormField } from "../../engine/signals.ts";
import { isObject, type Value } from "../../engine/values.ts";
import { kindOf, optionsOf } from "../../protocol/forms.ts";
import { hasWords } from "../lib/words.ts";
import { cn } from "../ui/cn.ts";
import { Choice, Field, FieldError, Input, SearchInput, Textarea } from "../ui/input.tsx";
import { Paged } from "../ui/more.tsx";
import { ValueView } from "../ui/value.tsx";

/** Past this many options, a box narrows them. */
const MOST_UNSEARCHED = 10;
/** Someone who decides should see the whole of what they decide on, unless it is enormous. */
const SHOWN_CHARS = 10_000;

const OPTION =
  "rounded-lg border border-line-strong px-3 py-2 transition-colors hover:bg-hover has-checked:border-accent has-checked:bg-accent/6 max-md:py-3 max-md:text-base";

/** A label over a value that is only there to be read. */
export function Shown({ label, value }: { label: string; value: Value }): ReactNode {
  const picture = isObject(value) && `${value.url}`.startsWith("/_weft/file-links/") && value;
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <div className="wrap-anywhere font-medium">{label}</div>
      {picture ? (
        <img
          src={`${picture.url}`}
          alt={`${picture.filename}`}
          className="max-h-96 max-w-full justify-self-start rounded-lg border"
        />
      ) : (
        <ValueView value={value} firstChars={SHOWN_CHARS} className="rounded-lg bg-hover px-3 py-2" />
      )}
    </div>
  );
}

export function decisionLabel({ approveLabel, rejectLabel }: FormField, approves: boolean): string {
  return approves ? approveLabel || "Approve" : rejectLabel || "Reject";
}

interface FieldControlProps {
  field: FormField;
  /** Undefined until it is touched. */
  answer: Value | undefined;
  error: string | undefined;
  disabled?: boolean;
  onChange(answer: Value): void;
}

export function FieldControl(props: FieldControlProps): ReactNode {
  const { field, answer, error, disabled, onChange } = props;
  const { asks } = kindOf(field);
  if (asks === "nothing") return <Shown label={field.label} value={field.value ?? null} />;
  if (asks === "decision") return <Decision {...props} />;
  if (asks !== "text") return <Options {...props} />;
  const text = `${answer ?? field.value ?? ""}`;
  // A one-line box would drop the line breaks of its starting text.
  const Box = field.kind.endsWith("textarea") || `${field.value}`.includes("\n") ? Textarea : Input;
  return (
    <Field label={field.label} error={error}>
      {(control) => (
        <Box
          {...control}
          disabled={disabled}
          autoComplete="off"
          placeholder={field.placeholder}
          value={text}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </Field>
  );
}

function Group({
  field,
  error,
  hint,
  children,
}: Pick<FieldControlProps, "field" | "error"> & { hint?: string; children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <fieldset aria-describedby={error && id} data-invalid={error && ""} className="grid min-w-0 grid-cols-1 gap-1.5">
      <legend className="wrap-anywhere mb-1.5 font-medium">
        {field.label} {hint && <span className="ml-1 font-normal text-faint text-xs">{hint}</span>}
      </legend>
      {children}
      {error && <FieldError id={id}>{error}</FieldError>}
    </fieldset>
  );
}

function Options({ field, answer, error, disabled, onChange }: FieldControlProps): ReactNode {
  const name = useId();
  const [search, setSearch] = useState("");
  const many = kindOf(field).asks === "many";
  const options = [...new Set(optionsOf(field))];
  const chosen = new Set([answer].flat());
  const holds = hasWords(search);
  const shown = options.filter((option) => chosen.has(option) || holds(option));
  const toggle = (option: string): string[] => options.filter((other) => chosen.has(other) !== (other === option));
  return (
    <Group field={field} error={error} hint={many ? "Choose any" : undefined}>
      {options.length > MOST_UNSEARCHED && (
        <SearchInput placeholder="Find an option" value={search} onChange={({ target }) => setSearch(target.value)} />
      )}
      <div className={cn("grid grid-cols-1 gap-1.5", options.length > MOST_UNSEARCHED && "max-h-72 overflow-y-auto")}>
        <Paged items={shown} first={100}>
          {(option) => (
            <Choice
              key={option}
              type={many ? "checkbox" : "radio"}
              name={name}
              disabled={disabled}
              className={OPTION}
              checked={chosen.has(option)}
              onChange={() => onChange(many ? toggle(option) : option)}
            >
              {option || "(blank)"}
            </Choice>
          )}
        </Paged>
      </div>
      {shown.length === 0 && (
        <p className="text-faint">{options.length ? "No option matches." : "There is nothing to choose from."}</p>
      )}
    </Group>
  );
}

function Decision({ field, answer, error, disabled, onChange }: FieldControlProps): ReactNode {
  const name = useId();

  return (
    <Group field={field} error={error}>
      <div className="grid grid-cols-2 gap-1.5">
        {[true, false].map((approves) => (
          <Choice
            key={`${approves}`}
            type="radio"
            name={name}
            disabled={disabled}
            className={OPTION}
            checked={answer === approves}
            onChange={() => onChange(approves)}
          >
            {decisionLabel(field, approves)}
          </Choice>
        ))}
      </div>
    </Group>
  );
}
