import { Calendar, ChevronDown, CircleUser, Trash2, X } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "../lib/hooks.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { Kbd } from "../ui/kbd.tsx";
import { ListSearch } from "../ui/list-search.tsx";
import { Toolbar } from "../ui/page.tsx";
import { deleteCards } from "./actions.ts";
import { FILTER_KEYS, type Filter } from "./filter.ts";
import { LateMenu } from "./late-menu.tsx";
import { type Property, useBoard, useShared, useView } from "./open-board.ts";
import { type Option, OptionLabel, optionsOf, PROPERTIES } from "./properties.tsx";

const BAR = "h-11 flex-nowrap gap-1 overflow-x-auto border-b-0 px-2 pb-0 max-md:h-13";

const DUE: Option[] = [
  { value: "overdue", name: "Overdue", mark: <Calendar className="text-danger" /> },
  { value: "week", name: "Within a week", mark: <Calendar className="text-faint" /> },
];

/** The filters, or while cards are selected, what can be done to them. */
export function FilterBar({ filter }: { filter: Filter }): ReactNode {
  const selected = useView((view) => view.selected);
  return selected.size > 0 ? <Selection cards={[...selected]} /> : <Filters filter={filter} />;
}

function Filters({ filter }: { filter: Filter }): ReactNode {
  const [, setFilter] = useSearchParams<keyof Filter>();
  const people = useShared((state) => state.people);

  const menu = (key: keyof Filter, name: string, options: Option[]): ReactNode => {
    const choices = options.map((option) => ({
      ...option,
      value: option.value ?? "none",
      label: <OptionLabel option={option} />,
    }));
    const chosen = choices.find(({ value }) => value === filter[key]);
    const trigger = (
      <Button variant="ghost" size="sm" className={cn(chosen && "bg-accent/12 text-link hover:text-link")}>
        {chosen ? `${name}: ${chosen.name}` : name}
        <ChevronDown className="text-idle" />
      </Button>
    );
    return (
      <LateMenu trigger={trigger}>
        {({ MenuChoices }) => (
          <MenuChoices
            value={filter[key] ?? ""}
            onChange={(value) => setFilter({ [key]: value })}
            options={[{ value: "", label: <OptionLabel option={{ name: "Any", mark: null }} /> }, ...choices]}
          />
        )}
      </LateMenu>
    );
  };
  const me = { value: "me", name: "Me", mark: <CircleUser className="text-link" /> };
  return (
    <Toolbar className={BAR}>
      <ListSearch
        placeholder="Filter cards"
        className="mr-1 w-40 shrink-0 md:w-52"
        value={filter.q ?? ""}
        onChange={(q) => setFilter({ q })}
      />
      {menu("assignee", "Assignee", [me, ...optionsOf("assigneeId", people)])}
      {menu("label", "Label", optionsOf("label", people).slice(0, -1))}
      {menu("priority", "Priority", optionsOf("priority", people))}
      {menu("due", "Due", DUE)}
      {FILTER_KEYS.some((key) => filter[key]) && (
        <Button
          variant="ghost"
          size="sm"
          icon={X}
          onClick={() => setFilter(Object.fromEntries(FILTER_KEYS.map((key) => [key, ""])))}
        >
          Clear
        </Button>
      )}
    </Toolbar>
  );
}

function Selection({ cards }: { cards: string[] }): ReactNode {
  const board = useBoard();
  return (
    <Toolbar className={BAR}>
      <Button size="sm" icon={X} className="mr-1" onClick={() => board.view.set({ selected: new Set() })}>
        {cards.length} selected
      </Button>
      {Object.entries(PROPERTIES).map(([property, { name, hotkey }]) => (
        <Button
          key={property}
          variant="ghost"
          size="sm"
          onClick={() => board.view.set({ dialog: { pick: property as Property, cards } })}
        >
          {name} <Kbd hotkey={hotkey} />
        </Button>
      ))}
      <Button variant="ghost" size="sm" icon={Trash2} onClick={() => deleteCards(board, cards)}>
        Delete
      </Button>
    </Toolbar>
  );
}
