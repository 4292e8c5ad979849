import { Command } from "cmdk";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Dialog } from "../ui/dialog.tsx";
import { Kbd } from "../ui/kbd.tsx";

export interface Option {
  label: string;
  group: string;
  icon: ReactNode;
  /** A line under the label, searched after it. */
  detail?: string;
  /** A few words at the right, such as a type. */
  note?: string;
  pick(): void;
}

export interface Question {
  title: string;
  options: Option[];
}

const MOST_SHOWN = 200;

function rank({ label, detail, group }: Option, text: string): number {
  const name = label.toLowerCase();
  if (name.includes(text)) return name === text ? 0 : name.startsWith(text) ? 1 : 2;
  const all = `${name} ${group} ${detail ?? ""}`.toLowerCase();
  return text.split(/\s+/).every((word) => all.includes(word)) ? 3 : Infinity;
}

/** A list to search and pick from. */
export function Picker({ title, options, onClose }: Question & { onClose(): void }): ReactNode {
  const [typed, setTyped] = useState("");
  const text = typed.trim().toLowerCase();
  const found = options.filter((option) => rank(option, text) < Infinity).sort((a, b) => rank(a, text) - rank(b, text));
  const groups = Map.groupBy(found.slice(0, MOST_SHOWN), ({ group }) => (text ? "Best matches" : group));
  return (
    <Dialog bare onClose={onClose} title={title} className="overflow-hidden max-md:h-[92dvh] md:max-w-xl">
      <Command label={title} loop shouldFilter={false} vimBindings={false} className="flex min-h-0 flex-col">
        <div className="flex shrink-0 items-center gap-3 border-b px-4">
          <Search className="text-faint" />
          <Command.Input
            value={typed}
            onValueChange={setTyped}
            placeholder={title}
            className="h-13 min-w-0 flex-1 text-lg outline-none placeholder:text-faint"
          />
          <Kbd hotkey="escape" />
        </div>
        <Command.List className="scroll-py-8 overflow-y-auto p-1.5 md:max-h-112">
          {[...groups].map(([group, own]) => (
            <Command.Group
              key={group}
              heading={<div className="px-2.5 pt-2 pb-1 text-faint text-xs first-letter:uppercase">{group}</div>}
            >
              {own.map((option) => (
                <Command.Item
                  key={`${option.group} ${option.label}`}
                  value={`${option.group} ${option.label}`}
                  className="flex min-h-9 cursor-pointer items-center gap-3 rounded-lg px-2.5 py-1.5 data-[selected=true]:bg-active"
                  onSelect={() => {
                    onClose();
                    option.pick();
                  }}
                >
                  {option.icon}
                  <span className="min-w-0 flex-1">
                    <span className="block truncate font-medium">{option.label}</span>
                    <span className="block truncate text-muted text-xs">{option.detail}</span>
                  </span>
                  <span className="max-w-48 truncate font-mono text-muted text-xs">{option.note}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {found.length === 0 && (
          <p role="status" className="px-4 pt-6 pb-9 text-center text-muted">
            {text ? "Nothing matches that." : "There is nothing here that fits."}
          </p>
        )}
      </Command>
    </Dialog>
  );
}
