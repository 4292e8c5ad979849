import { Link2, Sparkles, Trash2, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Card } from "../../protocol/board/records.ts";
import OpenTask from "../tasks/open-task.tsx";
import { Button } from "../ui/button.tsx";
import { copyText } from "../ui/copy.tsx";
import { ConfirmDialog, Dialog, focusItself } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { EmptyState, Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.ts";
import { deleteCards, edit } from "./actions.ts";
import { AgentQuestion } from "./agent-run.tsx";
import { CardProperties } from "./card-properties.tsx";
import { Subtasks } from "./card-subtasks.tsx";
import { Description, Title } from "./card-text.tsx";
import { Thread } from "./card-thread.tsx";
import { Face } from "./marks.tsx";
import { useBoard, useFaces, useShared } from "./open-board.ts";

export function CardDialog({ idOrRef, onClose }: { idOrRef: string; onClose(): void }): ReactNode {
  const board = useBoard();
  const card = useShared(
    ({ cards }) => cards.get(idOrRef) ?? cards.values().find(({ ref }) => ref === idOrRef.toUpperCase()),
  );
  const cardId = card?.id ?? null;
  useEffect(() => {
    board.client.focus({ cardId, field: null });
    return () => board.client.focus({ cardId: null, field: null });
  }, [board, cardId]);
  const actions = (
    <>
      <Button onClick={onClose}>Close</Button>
      <Button onClick={() => edit(board, { type: "restore", cardId: idOrRef })}>Restore it</Button>
    </>
  );
  return (
    <Dialog
      bare
      onClose={onClose}
      // A focused field would tell the others that it is being edited.
      onOpenAutoFocus={focusItself}
      onEscapeKeyDown={(event) => (event.target as Element).hasAttribute("data-keeps-escape") && event.preventDefault()}
      title={card?.title ?? "Deleted card"}
      className="overflow-hidden max-md:h-[92dvh] md:-mt-[6dvh] md:max-h-[86dvh] md:max-w-4xl"
    >
      {card ? (
        <CardBody key={card.id} card={card} onClose={onClose} />
      ) : (
        <EmptyState icon={Trash2} title="This card was deleted" action={actions}>
          It is no longer on this board.
        </EmptyState>
      )}
    </Dialog>
  );
}

function CardBody({ card, onClose }: { card: Card; onClose(): void }): ReactNode {
  const board = useBoard();
  const boardName = useShared((state) => state.board?.name);
  const questions = useShared((state) => state.questions).filter(({ cardId }) => cardId === card.id);
  const runs = useShared((state) => state.runs).filter(({ cardId }) => cardId === card.id);
  const [deleting, setDeleting] = useState(false);
  async function copyLink(): Promise<void> {
    if (await copyText(`${location.origin}${location.pathname}?card=${card.id}`)) toast.success("Link copied");
  }
  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-1 border-b pr-2 pl-5 text-muted">
        <span className="mr-auto truncate">
          {boardName} <span className="px-1 text-faint">/</span>{" "}
          <span className="font-medium text-ink">{card.ref}</span>
        </span>
        <Viewers cardId={card.id} />
        <IconButton icon={Link2} label="Copy link" onClick={copyLink} />
        <IconButton icon={Trash2} label="Delete card" onClick={() => setDeleting(true)} />
        <IconButton icon={X} label="Close" hotkey="escape" onClick={onClose} />
      </header>
      <div className="grid min-h-0 grid-cols-1 content-start overflow-y-auto md:grid-cols-[minmax(0,1fr)_16.5rem] md:grid-rows-[auto_1fr]">
        <div className="px-5 pt-4">
          <Title card={card} />
        </div>
        <div className="px-5 py-3 md:row-span-2 md:border-l md:bg-sunken md:px-4 md:py-4">
          <CardProperties card={card} />
        </div>
        <div className="grid grid-cols-1 content-start gap-6 px-5 pt-3 pb-5">
          {questions.map(({ task }) => (
            <OpenTask key={task} id={task} />
          ))}
          {runs.map((run) => (
            <AgentQuestion key={run.runId} run={run} />
          ))}
          {card.note && (
            <Notice tone="violet" icon={Sparkles} title={<span className="font-normal">{card.note}</span>} />
          )}
          <Description card={card} />
          <Subtasks card={card} />
          <Thread card={card} />
        </div>
      </div>
      {deleting && (
        <ConfirmDialog
          onClose={() => setDeleting(false)}
          title={`Delete ${card.ref}?`}
          description="Its subtasks stay. You can restore it from Deleted cards, in the board's menu."
          action="Delete card"
          onConfirm={() => {
            onClose();
            deleteCards(board, [card.id]);
          }}
        />
      )}
    </>
  );
}

function Viewers({ cardId }: { cardId: string }): ReactNode {
  const you = useShared((state) => state.you);
  const others = useShared(({ presence }) => presence).filter(
    (each) => each.cardId === cardId && each.user.id !== you?.id,
  );
  const faceOf = useFaces();
  if (others.length === 0) return null;
  return (
    <ul aria-label="Also viewing" className="mr-2 flex -space-x-1">
      {others.map(({ user }) => (
        <li key={user.id} title={`${user.name} is viewing`} className="flex">
          <Face who={faceOf(user)} className="ring-2 ring-raised" />
        </li>
      ))}
    </ul>
  );
}
