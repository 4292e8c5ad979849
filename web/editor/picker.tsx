import { type ReactNode, useState } from "react";
import { hasWords } from "../lib/words.ts";
import { SearchDialog } from "../ui/search-dialog.tsx";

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
  return hasWords(text)(label, group, detail) ? 3 : Infinity;
}

/** A list to search and pick from. */
export function Picker({ title, options, onClose }: Question & { onClose(): void }): ReactNode {
  const [typed, setTyped] = useState("");
  const text = typed.trim().toLowerCase();
  const found = options.filter((option) => rank(option, text) < Infinity).sort((a, b) => rank(a, text) - rank(b, text));
  return (
    <SearchDialog
      title={title}
      typed={typed}
      onType={setTyped}
      empty={text ? undefined : "There is nothing here that fits."}
      onClose={onClose}
      found={found.slice(0, MOST_SHOWN).map(({ label, group, icon, detail, note, pick }) => ({
        id: `${group} ${label}`,
        group: text ? "Best matches" : group,
        pick,
        row: (
          <>
            {icon}
            <span className="min-w-0 flex-1">
              <span className="block truncate font-medium">{label}</span>
              <span className="block truncate text-muted text-xs">{detail}</span>
            </span>
            <span className="max-w-48 truncate font-mono text-muted text-xs">{note}</span>
          </>
        ),
      }))}
    />
  );
}
