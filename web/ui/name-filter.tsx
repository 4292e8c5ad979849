import { ListFilter } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasWords } from "../lib/words.ts";
import { ListSearch } from "./list-search.tsx";
import { Toolbar } from "./page.tsx";
import { EmptyState } from "./states.tsx";

/** Up to this many are taken in at a glance. */
const FEW = 8;

interface NameFilterProps<Item> {
  label: string;
  items: readonly Item[];
  /** What an item is found by. */
  wordsOf(item: Item): (string | undefined)[];
  children(found: Item[]): ReactNode;
}

/** A list that is all at hand, with a box to narrow it once it is long. */
export function NameFilter<Item>({ label, items, wordsOf, children }: NameFilterProps<Item>): ReactNode {
  const [typed, setTyped] = useState("");
  const holds = hasWords(typed);
  const found = items.filter((item) => holds(...wordsOf(item)));
  return (
    <>
      {(items.length > FEW || typed) && (
        <Toolbar>
          <ListSearch placeholder={label} value={typed} onChange={setTyped} />
        </Toolbar>
      )}
      {found.length > 0 ? (
        children(found)
      ) : (
        <EmptyState icon={ListFilter} title="Nothing matches">
          Try other words.
        </EmptyState>
      )}
    </>
  );
}
