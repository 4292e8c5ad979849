import { type ReactNode, useState } from "react";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { Dialog, DialogFooter, focusItself } from "../ui/dialog.tsx";
import { Field, Textarea } from "../ui/input.tsx";
import { saveText } from "./actions.ts";
import { type Unsaved, useBoard, useShared } from "./open-board.ts";

const stay = (event: Event): void => event.preventDefault();

/** A text that was refused, beside the one that it clashed with. Only a choice closes it. */
export function UnsavedDialog({ unsaved }: { unsaved: Unsaved }): ReactNode {
  const { cardId, field, theirs, error } = unsaved;
  const board = useBoard();
  const gone = useShared(({ cards }) => !cards.has(cardId));
  const [mine, setMine] = useState(unsaved.mine);
  const clash = theirs !== undefined;
  const drop = (): void => board.view.set({ unsaved: board.view.state.unsaved.filter((other) => other !== unsaved) });
  function save(): void {
    drop();
    if (gone) void board.client.edit({ type: "restore", cardId });
    void saveText(board, cardId, field, theirs, mine);
  }
  return (
    <Dialog
      bare
      role="alertdialog"
      title={`Your ${field} is not saved yet`}
      onClose={drop}
      onOpenAutoFocus={focusItself}
      onEscapeKeyDown={stay}
      onInteractOutside={stay}
      className={cn("gap-4 p-5", clash && "md:max-w-3xl")}
    >
      <div>
        <p aria-hidden className="font-semibold text-lg">
          Your {field} is not saved yet
        </p>
        <p className="mt-1 text-muted">{error}</p>
      </div>
      <div className={cn("grid gap-4", clash && "md:grid-cols-2")}>
        {clash && (
          <Field label="Theirs">
            {(control) => <Textarea {...control} readOnly value={theirs} className="bg-hover" />}
          </Field>
        )}
        <Field label="Yours" hint={clash && "You can copy from theirs into yours."}>
          {(control) => <Textarea {...control} value={mine} onChange={({ target }) => setMine(target.value)} />}
        </Field>
      </div>
      <DialogFooter>
        <Button onClick={drop}>{clash ? "Keep theirs" : "Discard mine"}</Button>
        <Button variant="primary" onClick={save}>
          {gone ? "Restore the card and save" : "Save mine"}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
