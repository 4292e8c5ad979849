import { flushSync } from "react-dom";
import { STATUSES } from "../../protocol/board/records.ts";
import { isTyping, useKeyDown } from "../lib/keys.ts";
import { deleteCards, setOn, undo } from "./actions.ts";
import type { Mover } from "./mover.ts";
import { type Columns, dropAt, locate } from "./moving.ts";
import type { OpenBoard, Property } from "./open-board.ts";
import { PROPERTIES } from "./properties.tsx";

const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  k: [0, -1],
  j: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

const tileOf = (id: string): HTMLElement | null => document.querySelector(`[data-card="${id}"]`);

export function toggleSelected({ view }: OpenBoard, id: string): void {
  view.set({ selected: view.state.selected.symmetricDifference(new Set([id])) });
}

/** The keys that act on cards. `shown` has a lifted card where it would land. */
export function useCardKeys(board: OpenBoard, shown: Columns, mover: Mover): void {
  const { view, client } = board;

  /** Only cards in sight are drawn, so the card is drawn first. */
  function focusAfter(change: () => void): void {
    flushSync(change);
    const tile = tileOf(view.state.cursor ?? "");
    tile?.focus({ preventScroll: true });
    tile?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function step([across, down]: [number, number], extend: boolean): void {
    const { cursor, drag, selected } = view.state;
    const at = locate(shown, cursor);
    const stops = STATUSES.filter((status) => drag || shown[status].length > 0);
    const status = at ? (stops[stops.indexOf(at.status) + across] ?? at.status) : stops[0];
    if (!status) return;
    const index = at ? Math.max(0, at.index + down) : 0;
    if (drag) {
      focusAfter(() => mover.moveTo(dropAt(shown, drag.id, status, index)));
      return;
    }
    const id = (shown[status][index] ?? shown[status].at(-1))?.id ?? "";
    focusAfter(() =>
      view.set({ cursor: id, selected: extend ? selected.union(new Set([cursor ?? id, id])) : selected }),
    );
  }

  /** Gives whether the key was one of these. */
  function press({ key, shiftKey, target }: KeyboardEvent): boolean {
    const { cursor, drag, selected } = view.state;
    const onCard = target instanceof HTMLElement && target.dataset.card !== undefined;
    const onPage = target === document.body || (target as Element).tagName === "MAIN";
    const move = STEPS[key];
    const property = (Object.keys(PROPERTIES) as Property[]).find((each) => PROPERTIES[each].hotkey === key);
    const cards = (selected.size > 0 ? [...selected] : onCard && cursor ? [cursor] : []).filter((id) =>
      client.getState().cards.has(id),
    );
    if (drag && !drag.byKeyboard) return false;
    if (move && (onCard || onPage)) step(move, shiftKey);
    else if (drag) {
      if (key === " " || key === "Enter") focusAfter(mover.drop);
      else if (key === "Escape" || key === "Tab") focusAfter(mover.cancel);
    } else if (key === " " && onCard && cursor) mover.lift(cursor, true);
    else if (key === "x" && onCard && cursor) toggleSelected(board, cursor);
    else if (key === "Escape" && selected.size > 0) view.set({ selected: new Set() });
    else if (cards.length === 0) return false;
    else if (property) view.set({ dialog: { pick: property, cards } });
    else if (key === "i") setOn(board, cards, { assigneeId: client.getState().you?.id });
    else if (key === "Delete" || key === "Backspace") {
      const at = locate(shown, cursor);
      const rest = at ? shown[at.status].filter(({ id }) => !cards.includes(id)) : [];
      deleteCards(board, cards);
      focusAfter(() => view.set({ cursor: (rest[at?.index ?? 0] ?? rest.at(-1))?.id }));
    } else return false;
    return true;
  }

  useKeyDown((event) => {
    if (event.defaultPrevented || event.altKey || isTyping(event)) return;
    if (!event.metaKey && !event.ctrlKey) {
      if (press(event)) event.preventDefault();
    } else if (event.key === "z" && !event.shiftKey) {
      event.preventDefault();
      undo(board);
    }
  });
}
