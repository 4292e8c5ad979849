import { Command } from "cmdk";
import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "./cn.ts";
import { Dialog } from "./dialog.tsx";
import { Kbd } from "./kbd.tsx";

export interface Found {
  /** No other in the list has it. */
  id: string;
  /** Its heading. */
  group?: string;
  row: ReactNode;
  pick(): unknown;
}

interface SearchDialogProps {
  title: string;
  placeholder?: string;
  typed: string;
  onType(text: string): void;
  found: Found[];
  /** What it says when nothing is found. */
  empty?: string;
  className?: string;
  onClose(): void;
}

/** A box to type in, over a list to pick from. Its owner does the searching. */
export function SearchDialog(props: SearchDialogProps): ReactNode {
  const {
    title,
    placeholder = title,
    typed,
    onType,
    found,
    empty = "Nothing matches that.",
    className,
    onClose,
  } = props;
  return (
    <Dialog
      bare
      title={title}
      className={cn("overflow-hidden max-md:h-[92dvh] md:max-w-xl", className)}
      onClose={onClose}
    >
      <Command label={title} loop shouldFilter={false} vimBindings={false} className="flex min-h-0 flex-col">
        <div className="flex shrink-0 items-center gap-3 border-b px-4">
          <Search className="text-faint" />
          <Command.Input
            value={typed}
            onValueChange={onType}
            maxLength={200}
            placeholder={placeholder}
            className="h-13 min-w-0 flex-1 text-lg outline-none placeholder:text-faint"
          />
          <Kbd hotkey="escape" />
        </div>
        <Command.List className="scroll-py-8 overflow-y-auto p-1.5 md:max-h-112">
          {[...Map.groupBy(found, ({ group }) => group ?? "")].map(([group, items]) => (
            <Command.Group
              key={group}
              value={group}
              heading={
                group && <div className="px-2.5 pt-2 pb-1 text-faint text-xs first-letter:uppercase">{group}</div>
              }
            >
              {items.map(({ id, row, pick }) => (
                <Command.Item
                  key={id}
                  value={id}
                  className="flex min-h-9 cursor-pointer items-center gap-3 rounded-md px-2.5 py-1.5 aria-selected:bg-active max-md:min-h-11"
                  onSelect={() => {
                    onClose();
                    pick();
                  }}
                >
                  {row}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        <p role="status" className="text-center text-muted not-empty:pt-7 not-empty:pb-10">
          {found.length === 0 && empty}
        </p>
      </Command>
    </Dialog>
  );
}
