import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Archive } from "lucide-react";
import type { ReactNode } from "react";
import { BOARD_LIMITS, type Board } from "../../protocol/board/records.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { useSearchParams } from "../lib/hooks.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog, Dialog, focusItself } from "../ui/dialog.tsx";
import { FormDialog, TextField } from "../ui/form.tsx";
import { Kbd } from "../ui/kbd.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { edit } from "./actions.ts";
import { CardDialog } from "./card-dialog.tsx";
import { ImportDialog } from "./import-dialog.tsx";
import { useBoard, useShared, useView } from "./open-board.ts";
import { PropertyPicker } from "./picker.tsx";
import { UnsavedDialog } from "./unsaved-dialog.tsx";

type Closing = { onClose(): void };

/** Everything that opens over a board. */
export default function Dialogs(): ReactNode {
  const { view } = useBoard();
  const [{ card }, setParams] = useSearchParams<"card">();
  const dialog = useView((state) => state.dialog);
  const unsaved = useView((state) => state.unsaved[0]);
  const onClose = (): void => view.set({ dialog: undefined });
  const Named =
    typeof dialog === "string" &&
    { help: Help, import: ImportDialog, archive: Deleted, edit: EditBoard, delete: DeleteBoard }[dialog];
  return (
    <>
      {card && <CardDialog idOrRef={card} onClose={() => setParams({ card: undefined })} />}
      {Named && <Named onClose={onClose} />}
      {typeof dialog === "object" && <PropertyPicker property={dialog.pick} cards={dialog.cards} onClose={onClose} />}
      {unsaved && <UnsavedDialog key={unsaved.mine} unsaved={unsaved} />}
    </>
  );
}

const SHORTCUTS = {
  Board: {
    "New card": "n",
    "Filter cards": "/",
    "Show or hide the agent": "a",
    "Search all boards": "mod+k",
    Undo: "mod+z",
    "Move between cards": "← ↑ ↓ →",
    "This list": "?",
  },
  Card: {
    Open: "enter",
    "Lift, then drop": "space",
    Select: "x",
    Status: "s",
    Priority: "p",
    Label: "l",
    Assignee: "o",
    "Assign to me": "i",
    Delete: "del",
  },
};

function Help({ onClose }: Closing): ReactNode {
  return (
    <Dialog onClose={onClose} onOpenAutoFocus={focusItself} title="Keyboard shortcuts" className="md:max-w-xl">
      <div className="grid gap-x-10 gap-y-4 md:grid-cols-2">
        {Object.entries(SHORTCUTS).map(([group, keys]) => (
          <section key={group}>
            <h3 className="mb-1 text-faint text-xs">{group}</h3>
            {Object.entries(keys).map(([what, hotkey]) => (
              <p key={what} className="flex h-7 items-center justify-between">
                {what} <span className="sr-only">{hotkey}</span>
                <Kbd hotkey={hotkey} className="text-muted max-md:inline-flex" />
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}

function Deleted({ onClose }: Closing): ReactNode {
  const board = useBoard();
  const onBoard = useShared(({ cards }) => cards);
  const query = useQuery({ ...apiQuery("GET /boards/{id}/archive", { params: { id: board.id } }), gcTime: 0 });
  return (
    <Dialog onClose={onClose} onOpenAutoFocus={focusItself} title="Deleted cards" className="md:max-w-xl">
      <Loaded query={query}>
        {({ cards }) =>
          cards.length ? (
            <ul className="divide-y">
              {cards.map(({ id, ref, title, archivedAt }) => (
                <li key={id} className="flex items-center gap-3 py-2">
                  <span className="shrink-0 text-faint text-xs">{ref}</span>
                  <span className="min-w-0 flex-1 truncate">{title}</span>
                  <Time at={archivedAt ?? 0} className="text-faint text-xs" />
                  <Button
                    size="sm"
                    disabled={onBoard.has(id)}
                    onClick={() => edit(board, { type: "restore", cardId: id })}
                  >
                    {onBoard.has(id) ? "Restored" : "Restore"}
                  </Button>
                </li>
              ))}
            </ul>
          ) : (
            <EmptyState icon={Archive} title="Nothing has been deleted">
              A deleted card waits here, in case you want it back.
            </EmptyState>
          )
        }
      </Loaded>
    </Dialog>
  );
}

function EditBoard({ onClose }: Closing): ReactNode {
  const { id, name, description } = useShared(({ board }) => board as Board);
  return (
    <FormDialog
      title="Edit board"
      action="Save"
      onClose={onClose}
      onSubmit={async (field) => {
        await api("PATCH /boards/{id}", {
          params: { id },
          body: { name: field("name"), description: field("description") },
        });
        void refresh("GET /boards");
        onClose();
      }}
    >
      <TextField label="Name" name="name" defaultValue={name} maxLength={BOARD_LIMITS.name} />
      <TextField
        label="Description"
        name="description"
        required={false}
        defaultValue={description}
        maxLength={BOARD_LIMITS.boardDescription}
      />
    </FormDialog>
  );
}

function DeleteBoard({ onClose }: Closing): ReactNode {
  const { id, name } = useShared(({ board }) => board as Board);
  const count = useShared(({ cards }) => cards.size);
  const navigate = useNavigate();
  async function remove(): Promise<void> {
    await api("DELETE /boards/{id}", { params: { id } });
    await Promise.all([refresh("GET /boards"), navigate({ to: "/boards" })]);
  }
  return (
    <ConfirmDialog
      onClose={onClose}
      title={`Delete ${name}?`}
      description={`Its ${plural(count, "card")} and their history go for good. Export it first if you may want them.`}
      action="Delete board"
      onConfirm={remove}
    />
  );
}
