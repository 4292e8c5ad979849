import { useDroppable } from "@dnd-kit/core";
import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import { Plus } from "lucide-react";
import { memo, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { type Card, COLUMN_NAMES, type Status } from "../../protocol/board/records.ts";
import { formatCount } from "../lib/format.ts";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { addCard } from "./actions.ts";
import { StatusIcon } from "./marks.tsx";
import { useBoard, useView } from "./open-board.ts";
import { TILE, Tile } from "./tile.tsx";
import { TitleBox } from "./title-box.tsx";

const EMPTY: Record<Status, string> = {
  inbox: "New ideas and bugs start here.",
  next: "Nothing is lined up.",
  doing: "Nobody has started a card.",
  done: "Finished cards gather here.",
};

export const COLUMN = "flex min-w-48 max-w-96 flex-1 snap-center flex-col rounded-xl bg-sunken max-md:min-w-[84vw]";
const GAP = 8;

export interface ColumnData {
  /** The card that a moved one would follow, were its top edge at this height of the window. */
  cardAbove(top: number, movedId: string): string | null;
}

interface ColumnProps {
  status: Status;
  cards: Card[];
  filtered: boolean;
}

/** Draws only the cards in sight, and the one that has the focus. */
export const Column = memo(function Column({ status, cards, filtered }: ColumnProps): ReactNode {
  const board = useBoard();
  const name = COLUMN_NAMES[status];
  const adding = useView((view) => view.adding === status);
  const cursor = useView((view) => view.cursor);
  const lifted = useView(({ drag }) => drag?.id);
  const tabStop = useMemo(
    () =>
      Math.max(
        0,
        cards.findIndex(({ id }) => id === cursor),
      ),
    [cards, cursor],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: cards.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => cards[index]?.id ?? index, [cards]),
    estimateSize: () => 80,
    overscan: 3,
    gap: GAP,
    paddingStart: GAP,
    paddingEnd: GAP,
    rangeExtractor: useCallback(
      (range) => [...new Set([...defaultRangeExtractor(range), tabStop])].sort((a, b) => a - b),
      [tabStop],
    ),
  });

  const data: ColumnData = {
    cardAbove(top, movedId) {
      const element = scroller.current as HTMLElement;
      const offset = Math.max(0, top - element.getBoundingClientRect().top) + element.scrollTop;
      let above: string | null = null;
      // Measured as if the moved card were not there, so that making room for it never changes the answer.
      let room = 0;
      for (const { key, start, size } of virtualizer.getVirtualItems()) {
        if (key === movedId) room = size + GAP;
        else if (start - room + size / 2 < offset) above = key as string;
      }
      return above;
    },
  };
  const { setNodeRef } = useDroppable({ id: status, data });

  // Tiles glide when cards move, but not as they are first measured.
  const [measured, setMeasured] = useState(false);
  useEffect(() => {
    const frame = requestAnimationFrame(() => setMeasured(true));
    return () => cancelAnimationFrame(frame);
  }, []);
  const glides = measured && !virtualizer.isScrolling;

  return (
    <section aria-label={name} data-column={status} className={COLUMN}>
      <header className="flex h-9 shrink-0 items-center gap-2 pt-1 pr-1 pl-3">
        <StatusIcon status={status} decorative />
        <h2 className="font-semibold">{name}</h2>
        <span className="text-faint tabular-nums">{formatCount(cards.length)}</span>
        <IconButton
          size="sm"
          icon={Plus}
          label={`Add a card to ${name}`}
          hotkey={status === "inbox" ? "n" : undefined}
          className="ml-auto"
          onClick={() => board.view.set({ adding: status })}
        />
      </header>
      {adding && (
        <TitleBox
          autoFocus
          label="Title of the new card"
          className={cn(TILE, "mx-2 mt-2 min-h-14 w-auto select-text border-accent ring-3 ring-accent/20")}
          onAdd={(title) => {
            virtualizer.scrollToOffset(0);
            return addCard(board, { title, status }, "top");
          }}
          onDone={() => board.view.state.adding === status && board.view.set({ adding: undefined })}
        />
      )}
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto overflow-x-hidden [overflow-anchor:none]">
        <ul ref={setNodeRef} className="relative" style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ key, index, start }) => (
            <li
              key={key}
              ref={virtualizer.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={cards.length}
              className={cn("absolute inset-x-2 top-0", glides && key !== lifted && "motion-safe:transition-transform")}
              style={{ transform: `translateY(${start}px)` }}
            >
              <Tile card={cards[index] as Card} isTabStop={index === tabStop} />
            </li>
          ))}
        </ul>
        {cards.length === 0 && !adding && (
          <p className="mx-2 -mt-2 rounded-lg border border-dashed grid h-20 place-items-center px-3 text-center text-faint text-xs">
            {filtered ? "No card here matches." : EMPTY[status]}
          </p>
        )}
      </div>
    </section>
  );
});
