import { Command } from "cmdk";
import { type ReactNode, useState } from "react";
import { plural } from "../lib/format.ts";
import { Dialog } from "../ui/dialog.tsx";
import { setOn } from "./actions.ts";
import { type Property, useBoard, useShared } from "./open-board.ts";
import { type Option, OptionLabel, optionsOf, PROPERTIES } from "./properties.tsx";

const MOST_SHOWN = 50;

interface PickerProps {
  title: string;
  options: Option[];
  onPick(value: string | null): void;
  onClose(): void;
}

/** Chooses by typing. */
export function Picker({ title, options, onPick, onClose }: PickerProps): ReactNode {
  const [typed, setTyped] = useState("");
  const words = typed.toLowerCase().split(/\s+/);
  const shown = options
    .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
    .slice(0, MOST_SHOWN);
  return (
    <Dialog bare onClose={onClose} title={title} className="overflow-hidden">
      <Command label={title} loop shouldFilter={false} vimBindings={false} className="flex min-h-0 flex-col">
        <Command.Input
          value={typed}
          onValueChange={setTyped}
          placeholder={`${title}…`}
          className="h-12 shrink-0 border-b px-4 text-lg outline-none placeholder:text-faint"
        />
        <Command.List className="max-h-80 overflow-y-auto p-1.5">
          {shown.map((option) => (
            <Command.Item
              key={option.value}
              value={`${option.value}`}
              onSelect={() => {
                onClose();
                onPick(option.value);
              }}
              className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-active max-md:h-11"
            >
              <OptionLabel option={option} />
            </Command.Item>
          ))}
        </Command.List>
        {shown.length === 0 && (
          <p role="status" className="pt-4 pb-7 text-center text-muted">
            Nothing matches that.
          </p>
        )}
      </Command>
    </Dialog>
  );
}

export function PropertyPicker({
  property,
  cards,
  onClose,
}: {
  property: Property;
  cards: string[];
  onClose(): void;
}): ReactNode {
  const board = useBoard();
  const people = useShared((state) => state.people);
  const ref = useShared((state) => state.cards.get(cards[0] ?? "")?.ref);
  return (
    <Picker
      title={`${PROPERTIES[property].name} of ${cards.length === 1 ? ref : plural(cards.length, "card")}`}
      options={optionsOf(property, people)}
      onPick={(value) => setOn(board, cards, { [property]: value })}
      onClose={onClose}
    />
  );
}
