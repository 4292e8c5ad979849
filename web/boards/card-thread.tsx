import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { newId } from "../../protocol/board/client.ts";
import { type Activity, type Actor, AGENT, BOARD_LIMITS, type Card } from "../../protocol/board/records.ts";
import { api, messageOf } from "../lib/api.ts";
import { useDraft } from "../lib/draft.ts";
import { Button } from "../ui/button.tsx";
import { FieldError, Textarea } from "../ui/input.tsx";
import { Kbd } from "../ui/kbd.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.ts";
import { Heading } from "./card-text.tsx";
import Markdown from "./markdown.tsx";
import { Face } from "./marks.tsx";
import { useBoard, useFaces, useShared } from "./open-board.ts";

/** How a summary names its card, which goes without saying here. */
const NAMED = /\w+-\d+ “.*”:? ?/;

type Line = Pick<Activity, "id" | "at" | "actor" | "kind" | "summary" | "text">;

/** A card's comments and history, and the box that adds to them. */
export function Thread({ card }: { card: Card }): ReactNode {
  const { id, client } = useBoard();
  const you = useShared((state) => state.you as Actor);
  const [sent, setSent] = useState<Line[]>([]);
  const { data, error, refetch, hasNextPage, fetchNextPage, isFetchingNextPage } = useInfiniteQuery({
    queryKey: ["GET /boards/{id}/cards/{card}", id, card.id],
    // Until then the server does not have the card.
    enabled: card.ref !== "",
    staleTime: 0,
    initialPageParam: undefined as number | undefined,
    queryFn: ({ pageParam: before, signal }) =>
      api("GET /boards/{id}/cards/{card}", { params: { id, card: card.id }, query: { before }, signal }),
    getNextPageParam: ({ more, activity }) => (more ? activity[0]?.seq : undefined),
  });
  const read = data?.pages[0]?.card.rev;
  useEffect(() => {
    if (read !== undefined && read < card.rev) void refetch();
  }, [read, card.rev, refetch]);

  const known = data?.pages.toReversed().flatMap(({ activity }) => activity) ?? [];
  const lines = [...known, ...sent.filter((line) => !known.some((other) => other.id === line.id))];

  async function comment(text: string): Promise<boolean> {
    const line: Line = { id: newId(), at: Date.now(), actor: you, kind: "comment", summary: "", text };
    setSent((before) => [...before, line]);
    const outcome = await client.edit({ type: "comment", cardId: card.id, text }, line.id);
    if (outcome.ok) return true;
    setSent((before) => before.filter((other) => other !== line));
    toast.error(outcome.error);
    return false;
  }

  return (
    <section aria-label="Activity" className="grid grid-cols-1 gap-2">
      <Heading
        actions={
          hasNextPage && (
            <Button size="sm" variant="ghost" busy={isFetchingNextPage} onClick={() => fetchNextPage()}>
              Show earlier
            </Button>
          )
        }
      >
        Activity
      </Heading>
      {error && !data && <FieldError>The history could not be loaded. {messageOf(error)}</FieldError>}
      <ol className="grid grid-cols-1 gap-2.5 empty:hidden">
        {lines.map((line) => (
          <Entry key={line.id} line={line} />
        ))}
      </ol>
      <CommentBox cardId={card.id} onSend={comment} />
    </section>
  );
}

function Entry({ line: { actor, at, kind, summary, text = "" } }: { line: Line }): ReactNode {
  const who = useFaces()(actor);
  const isComment = kind === "comment";
  return (
    <li className="flex gap-2.5">
      <span aria-hidden className="flex w-6 shrink-0 justify-center">
        <Face who={who} className={isComment ? "mt-1.5" : "mt-px size-4 text-[0.5rem]"} />
      </span>
      {isComment ? (
        <div className="min-w-0 flex-1 rounded-lg border px-3 py-2">
          <p className="mb-0.5">
            <span className="font-medium">{who.name}</span> <Time at={at} className="ml-1 text-faint text-xs" />
          </p>
          <Markdown text={text} />
        </div>
      ) : (
        <p className="wrap-anywhere min-w-0 text-faint text-xs">
          <span className="font-medium text-muted">{who.name}</span> · {summary.replace(NAMED, "")} · <Time at={at} />
        </p>
      )}
    </li>
  );
}

function CommentBox({ cardId, onSend }: { cardId: string; onSend(text: string): Promise<boolean> }): ReactNode {
  const [draft, setDraft] = useDraft(`comment.${cardId}`);
  const text = `${draft.text ?? ""}`;
  const box = useRef<HTMLTextAreaElement>(null);
  const people = useShared((state) => state.people);
  const begun = /(?:^|\s)@(\p{L}*)$/u.exec(text)?.[1];
  const offered =
    begun === undefined
      ? []
      : people.filter(({ name }) => name.toLowerCase().startsWith(begun.toLowerCase())).slice(0, 6);
  const tooLong = text.length > BOARD_LIMITS.comment;

  function mention({ name }: Actor): void {
    setDraft({ text: `${text.slice(0, text.lastIndexOf("@"))}@${name} ` });
    box.current?.focus();
  }
  async function send(): Promise<void> {
    if (!text.trim() || tooLong) return;
    setDraft({});
    if (!(await onSend(text.trim()))) setDraft({ text });
  }
  return (
    <div className="mt-1 grid grid-cols-1 gap-2">
      <Textarea
        ref={box}
        aria-label="Comment"
        placeholder={`Write a comment. @name tells a teammate, and @${AGENT.name} asks the agent.`}
        className="min-h-16"
        value={text}
        onChange={({ target }) => setDraft({ text: target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
          if (event.metaKey || event.ctrlKey) void send();
          else if (offered[0]) mention(offered[0]);
          else return;
          event.preventDefault();
        }}
      />
      {tooLong && <FieldError>A comment has at most {BOARD_LIMITS.comment} characters.</FieldError>}
      <div className="flex flex-wrap gap-1.5">
        {offered.map((person, index) => (
          <Button key={person.id} size="sm" aria-label={`Mention ${person.name}`} onClick={() => mention(person)}>
            <Face who={person} className="size-4 text-[0.5rem]" /> {person.name} {index === 0 && <Kbd hotkey="enter" />}
          </Button>
        ))}
        <Button size="sm" variant="primary" className="ml-auto" disabled={!text.trim() || tooLong} onClick={send}>
          Comment
        </Button>
      </div>
    </div>
  );
}
