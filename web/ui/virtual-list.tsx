import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { cn } from "./cn.ts";

/** The look of a row's link or button. */
export const ROW =
  "flex size-full min-w-0 items-center gap-3 px-4 text-left -outline-offset-2 hover:bg-hover aria-[current]:bg-accent/8";

export const RULED = "border-line/60 border-b";

interface VirtualListProps<Item> {
  label: string;
  items: readonly Item[];
  keyOf(item: Item): string | number;
  rowHeight: number;
  /** The index of a row to keep in sight. */
  reveal?: number;
  /** Called when the last rows come into sight. */
  onEnd?(): void;
  className?: string;
  /** Draws a row. Its main link or button comes last, and each takes `tabIndex`. */
  children(item: Item, tabIndex: 0 | -1): ReactNode;
}

/** A list of any length that draws only the rows in sight. It is one stop for Tab, and the arrow keys move in it. */
export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const { label, items, keyOf, rowHeight, reveal = -1, onEnd, className, children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [visited, setVisited] = useState(0);
  const active = Math.min(visited, items.length - 1);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
    // The row that holds the focus stays, however far it is scrolled away.
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
  });
  const rows = virtualizer.getVirtualItems();

  // biome-ignore lint/correctness/useExhaustiveDependencies: the virtualizer keeps sizes until it is told to measure
  useLayoutEffect(() => virtualizer.measure(), [rowHeight]);

  // Rows that arrive above those in sight must not push them down.
  const first = items[0] === undefined ? undefined : keyOf(items[0]);
  const firstBefore = useRef(first);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (element?.scrollTop && first !== firstBefore.current) {
      element.scrollTop +=
        rowHeight *
        Math.max(
          0,
          items.findIndex((item) => keyOf(item) === firstBefore.current),
        );
    }
    firstBefore.current = first;
  });

  useEffect(() => {
    if (reveal < 0) return;
    virtualizer.scrollToIndex(reveal);
    setVisited(reveal);
  }, [reveal, virtualizer]);

  const nearEnd = (virtualizer.range?.endIndex ?? -Infinity) >= items.length - 10 ? items.length : 0;
  const reachEnd = useEffectEvent(() => onEnd?.());
  useEffect(() => {
    if (nearEnd) reachEnd();
  }, [nearEnd]);

  const moving = useRef(false);
  useLayoutEffect(() => {
    if (!moving.current) return;
    moving.current = false;
    const stops = scroller.current?.querySelectorAll<HTMLElement>('[tabindex="0"]');
    stops?.[stops.length - 1]?.focus();
  });

  function move(event: KeyboardEvent): void {
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / rowHeight);
    const steps = {
      ArrowDown: 1,
      j: 1,
      ArrowUp: -1,
      k: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[event.key as keyof typeof steps];
    if (step === undefined || event.metaKey || event.ctrlKey || event.altKey) return;
    event.preventDefault();
    const next = Math.max(0, Math.min(items.length - 1, active + step));
    moving.current = next !== active;
    setVisited(next);
  }

  return (
    <div ref={scroller} className={cn("min-h-0 flex-1 overflow-y-auto [overflow-anchor:none]", className)}>
      <ul aria-label={label} className="relative" style={{ height: virtualizer.getTotalSize() }} onKeyDown={move}>
        {rows.map(({ index, start }) => (
          <li
            key={keyOf(items[index] as Item)}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            className="absolute inset-x-0"
            style={{ top: start, height: rowHeight }}
            onFocus={() => setVisited(index)}
          >
            {children(items[index] as Item, index === active ? 0 : -1)}
          </li>
        ))}
      </ul>
    </div>
  );
}
