import * as z from "zod";
import { shortened } from "../../../engine/text.ts";
import { BOARD_LIMITS } from "../../../protocol/board/records.ts";
import { counted, oneLine } from "../../../protocol/board/text.ts";
import type { Reading } from "./reading.ts";

const list = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const words = z.string().nullish();
const moment = z.string().refine((text) => !Number.isNaN(Date.parse(text)), "expected a date");
const pos = z.coerce.number().catch(0);
const listed = { id: z.string(), name: z.string(), closed: z.boolean().nullish(), pos };
const label = z.object({ id: words, name: words });

/** The part of "Export as JSON" that is read. */
export const trelloBoard = z.object({
  lists: z.array(z.object(listed)),
  cards: z.array(
    z.object({
      ...listed,
      idList: z.string(),
      desc: words,
      due: moment.nullish(),
      labels: list(label),
      idLabels: list(z.string()),
      idMembers: list(z.string()),
      attachments: list(z.object({ name: words, url: words })),
    }),
  ),
  labels: list(label),
  members: list(z.object({ id: z.string(), fullName: words, username: words })),
  checklists: list(
    z.object({ idCard: words, name: words, pos, checkItems: list(z.object({ name: z.string(), state: words, pos })) }),
  ),
  actions: list(
    z.object({
      type: z.string(),
      date: moment,
      data: z.object({ text: words, card: z.object({ id: words }).nullish() }).catch({}),
      memberCreator: z.object({ fullName: words }).nullish(),
    }),
  ),
});

/** Trello's export holds only this many of a board's latest actions, comments among them. */
const EXPORTED_ACTIONS = 1000;

const inOrder = <T extends { pos: number }>(items: T[] = []): T[] => items.toSorted((a, b) => a.pos - b.pos);

export function readTrello(board: z.output<typeof trelloBoard>, reading: Reading): void {
  const members = new Map(board.members.map(({ id, fullName, username }) => [id, fullName || username]));
  const labels = new Map(board.labels.map(({ id, name }) => [id, name]));
  const checklists = Map.groupBy(board.checklists, ({ idCard }) => idCard);
  const comments = Map.groupBy(
    board.actions.filter(({ type, data }) => type === "commentCard" && data.text),
    ({ data }) => data.card?.id,
  );
  const open = Map.groupBy(
    board.cards.filter(({ closed }) => !closed),
    ({ idList }) => idList,
  );

  for (const { id: listId, name: listName } of inOrder(board.lists.filter(({ closed }) => !closed))) {
    for (const card of inOrder(open.get(listId))) {
      const people = card.idMembers.flatMap((id) => members.get(id) || []);
      const ticks = inOrder(checklists.get(card.id)).map(({ name, checkItems }) =>
        [
          `**${name || "Checklist"}**`,
          ...inOrder(checkItems).map((item) => `- [${item.state === "complete" ? "x" : " "}] ${item.name}`),
        ].join("\n"),
      );
      const files = card.attachments.flatMap(({ name, url }) =>
        url ? `Attachment: ${name && name !== url ? `${name} ` : ""}<${url}>` : [],
      );
      const named =
        card.labels.length > 0 ? card.labels.map(({ name }) => name) : card.idLabels.map((id) => labels.get(id));
      reading.add({
        id: `trello:${card.id}`,
        title: card.name,
        description: card.desc ?? "",
        list: listName,
        labels: named.flatMap((name) => name || []),
        assignee: people.join(", ") || null,
        due: card.due ? new Date(card.due).toISOString().slice(0, 10) : null,
        extras: [...ticks, ...files, ...(people.length > 1 ? [`Members: ${people.join(", ")}`] : [])],
        comments: (comments.get(card.id) ?? [])
          .map(({ date, data, memberCreator }) => ({
            author: oneLine(memberCreator?.fullName || "Someone", 200),
            at: Date.parse(date),
            text: shortened(data.text ?? "", BOARD_LIMITS.comment),
          }))
          .sort((a, b) => a.at - b.at),
      });
    }
  }
  const left = board.cards.length - reading.cards.length;
  if (left > 0) reading.warn(`Left out ${counted(left, "card")} archived in Trello.`);
  if (board.actions.length >= EXPORTED_ACTIONS)
    reading.warn("Trello exports only its latest 1,000 actions, so older comments are missing.");
}
