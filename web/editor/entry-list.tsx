import { ArrowDown, ArrowUp, ChevronRight, Plus, Trash2 } from "lucide-react";
import { Fragment, type ReactNode, useId, useState } from "react";
import { changeEntries, renameEntry } from "../../compiler/edits/entries.ts";
import type { End } from "../../compiler/edits/index.ts";
import { conform, Misfit } from "../../engine/conform.ts";
import type { EntriesWidget, InputDeclaration } from "../../engine/declaration.ts";
import { own, toText, type Value, type Values } from "../../engine/values.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { Select } from "../ui/select.tsx";
import { useWorkbench } from "./gestures.ts";
import { Widget } from "./widget.tsx";

interface EntryListProps {
  to: End;
  widget: EntriesWidget;
  entries: Values[];
}

const NAME: InputDeclaration = { type: { kind: "String" } };

/** An entry as one of this kind. It keeps the values that still fit, and those that it lacks start empty. */
function asKind({ nameKey, kinds }: EntriesWidget, kind: string, entry: Values): Values {
  const values = Object.entries(own(kinds, kind)?.keys ?? {}).flatMap(([key, { type, optional }]) => {
    const old = own(entry, key);
    if (old !== undefined && !(conform(old, type) instanceof Misfit)) return [[key, old]];
    return optional ? [] : [[key, type.kind === "List" ? [] : type.kind === "Number" ? 0 : ""]];
  });
  return { kind, [nameKey]: entry[nameKey] ?? "", ...Object.fromEntries(values) };
}

/** A Switch's cases or a form's fields: a row each, which opens to be changed. */
export function EntryList({ to, widget, entries }: EntryListProps): ReactNode {
  const { editable, act } = useWorkbench();
  const { noun, nameKey, kinds } = widget;
  const [opened, open] = useState<Value>();
  const change = (how: (entries: Values[]) => Values[]): unknown => act((now) => changeEntries(now, to, how));

  function add(kind: string): void {
    // A kind that takes no values is the one that catches the rest, and stays last.
    const catchesRest = Object.keys(own(kinds, `${entries.at(-1)?.kind}`)?.keys ?? { unknown: true }).length === 0;
    const index = entries.length - Number(catchesRest);
    let count = entries.length + 1;
    while (entries.some((entry) => entry[nameKey] === `${noun}_${count}`)) count++;
    change((all) => all.toSpliced(index, 0, asKind(widget, kind, { [nameKey]: `${noun}_${count}` })));
    open(`${noun}_${count}`);
  }
  const move = (index: number, target: number): unknown =>
    change((all) => all.toSpliced(index, 1).toSpliced(target, 0, ...all.slice(index, index + 1)));

  return (
    <div className="divide-y rounded-lg border">
      {entries.map((entry, index) => {
        const { kind, [nameKey]: name, ...values } = entry;
        const isOpen = (name ?? index) === opened;
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: an entry's name changes while it is open
          <div key={index}>
            <button
              type="button"
              aria-expanded={isOpen}
              className="flex h-8 w-full items-center gap-1.5 rounded-lg px-2 text-left -outline-offset-2 hover:bg-hover max-md:h-10"
              onClick={() => open(isOpen ? undefined : (name ?? index))}
            >
              <ChevronRight className={cn("size-3.5 text-faint transition-transform", isOpen && "rotate-90")} />
              <span className="max-w-1/2 shrink-0 truncate font-medium">{toText(name ?? "")}</span>{" "}
              <span className="truncate text-muted text-xs">
                {own(kinds, `${kind}`)?.title ?? toText(kind ?? "")}{" "}
                <span className="ml-1 font-mono text-2xs text-faint">
                  {Object.values(values).flat().map(toText).join(", ")}
                </span>
              </span>
            </button>
            {isOpen && (
              <div className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1.5 px-2.5 pt-1 pb-2">
                <EntryFields
                  to={to}
                  widget={widget}
                  entry={entry}
                  index={index}
                  onRename={(next) => {
                    if (!act((now) => renameEntry(now, to, widget, index, next))) open(next);
                  }}
                />
                {editable && (
                  <div className="col-span-2 flex justify-end">
                    <IconButton
                      size="sm"
                      icon={ArrowUp}
                      label="Move up"
                      disabled={index === 0}
                      onClick={() => move(index, index - 1)}
                    />
                    <IconButton
                      size="sm"
                      icon={ArrowDown}
                      label="Move down"
                      disabled={index === entries.length - 1}
                      onClick={() => move(index, index + 1)}
                    />
                    <IconButton
                      size="sm"
                      icon={Trash2}
                      label={`Remove this ${noun}`}
                      onClick={() => change((all) => all.toSpliced(index, 1))}
                    />
                  </div>
                )}
              </div>
            )}
          </div>
        );
      })}
      {editable && (
        <div className="p-0.5">
          <Menu
            trigger={
              <Button variant="ghost" size="sm" icon={Plus} className="w-full justify-start px-1.5">
                Add a {noun}
              </Button>
            }
          >
            {Object.entries(kinds).map(([kind, { title }]) => (
              <MenuItem key={kind} onSelect={() => add(kind)}>
                {title}
              </MenuItem>
            ))}
          </Menu>
        </div>
      )}
    </div>
  );
}

interface EntryFieldsProps extends Omit<EntryListProps, "entries"> {
  entry: Values;
  index: number;
  onRename(name: string): void;
}

function EntryFields({ to, widget, entry, index, onRename }: EntryFieldsProps): ReactNode {
  const { editable, act } = useWorkbench();
  const { nameKey, kinds } = widget;
  const id = useId();
  const kind = toText(entry.kind ?? "");
  const options = Object.entries(kinds).map(([value, { title }]) => ({ value, label: title }));
  const change = (how: (entry: Values) => Values): unknown =>
    act((now) => changeEntries(now, to, (all) => all.map((each, at) => (at === index ? how(each) : each))));
  function set(key: string, value: Value | undefined): void {
    if (key === nameKey) onRename(toText(value ?? "").trim());
    else if (value === undefined) change(({ [key]: _, ...rest }) => rest);
    else change((old) => ({ ...old, [key]: value }));
  }
  const label = (key: string): ReactNode => (
    <label htmlFor={id + key} className="text-muted text-xs first-letter:uppercase">
      {key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}
    </label>
  );
  return (
    <>
      {label("kind")}
      <Select
        id={`${id}kind`}
        disabled={!editable}
        value={kind}
        options={Object.hasOwn(kinds, kind) ? options : [{ value: kind, label: kind }, ...options]}
        onChange={(kind) => change((old) => asKind(widget, kind, old))}
      />
      {Object.entries({ [nameKey]: NAME, ...own(kinds, kind)?.keys }).map(([key, input]) => (
        <Fragment key={key}>
          {label(key)}
          <div className="grid grid-cols-1 gap-1">
            <Widget
              id={id + key}
              input={input}
              value={own(entry, key)}
              onChange={editable ? (value) => set(key, value) : undefined}
            />
          </div>
        </Fragment>
      ))}
    </>
  );
}
