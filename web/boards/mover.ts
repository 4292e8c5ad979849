import { edit } from "./actions.ts";
import { type Columns, describePlace, dropAt, locate, withDrop } from "./moving.ts";
import type { Drop, OpenBoard } from "./open-board.ts";

export interface Mover {
  lift(id: string, byKeyboard: boolean): void;
  moveTo(drop: Drop): void;
  drop(): void;
  cancel(): void;
}

/** Moves a card among the columns that the filter shows. The pointer and the keyboard both go through it. */
export function moverOf(board: OpenBoard, columns: Columns): Mover {
  const { view, client } = board;
  const titleOf = (id: string): string => client.getState().cards.get(id)?.title ?? "the card";
  const homeOf = (id: string): Drop | undefined => {
    const at = locate(columns, id);
    return at && dropAt(columns, id, at.status, at.index);
  };
  const same = (a: Drop | undefined, b: Drop): boolean => a?.status === b.status && a.after === b.after;
  return {
    lift(id, byKeyboard) {
      const home = homeOf(id);
      const announcement = `Lifted ${titleOf(id)}. ${describePlace(columns, id)}.`;
      if (home) view.set({ drag: { id, byKeyboard, ...home }, cursor: id, announcement });
    },
    moveTo(drop) {
      const { drag } = view.state;
      if (!drag || same(drag, drop)) return;
      const next = { ...drag, ...drop };
      view.set({ drag: next, announcement: `${describePlace(withDrop(columns, next), drag.id)}.` });
    },
    drop() {
      const { drag } = view.state;
      if (!drag) return;
      const { id, status, after } = drag;
      if (!same(homeOf(id), drag))
        void edit(board, { type: "update", cardId: id, set: { status }, place: after === null ? "top" : { after } });
      view.set({
        drag: undefined,
        announcement: `Dropped ${titleOf(id)} in ${describePlace(withDrop(columns, drag), id)}.`,
      });
    },
    cancel() {
      if (view.state.drag) view.set({ drag: undefined, announcement: "Cancelled. The card is back where it was." });
    },
  };
}
