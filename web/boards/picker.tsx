import { type ReactNode, useState } from "react";
import { plural } from "../lib/format.ts";
import { hasWords } from "../lib/words.ts";
import { SearchDialog } from "../ui/search-dialog.tsx";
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
  const holds = hasWords(typed);
  const found = options
    .filter(({ name }) => holds(name))
    .slice(0, MOST_SHOWN)
    .map((option) => ({
      id: `${option.value}`,
      row: <OptionLabel option={option} />,
      pick: () => onPick(option.value),
    }));
  return (
    <SearchDialog
      title={title}
      typed={typed}
      onType={setTyped}
      found={found}
      className="max-md:h-auto md:max-w-md"
      onClose={onClose}
    />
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
