import type { Card } from "../../protocol/board/records.ts";
import { hasWords } from "../lib/words.ts";

export const FILTER_KEYS = ["q", "assignee", "label", "priority", "due"] as const;

/** As the address holds it. `assignee` may be `me` or `none`, and `due` is `overdue` or `week`. */
export type Filter = Partial<Record<(typeof FILTER_KEYS)[number], string>>;

/** The date here, this many days on, as `YYYY-MM-DD`. */
function day(ahead = 0): string {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + ahead)).toISOString().slice(0, 10);
}

export function isOverdue({ due, status }: Card): boolean {
  return due !== null && status !== "done" && due < day();
}

/** Undefined if it lets every card through. */
export function cardTest(
  { q = "", assignee, label, priority, due }: Filter,
  you?: string,
): ((card: Card) => boolean) | undefined {
  if (!(q.trim() || assignee || label || priority || due)) return undefined;
  const owner = assignee === "me" ? you : assignee === "none" ? null : assignee;
  const holds = hasWords(q);
  const weekEnd = day(7);
  return (card) => {
    if ((assignee && card.assigneeId !== owner) || (label && card.label !== label)) return false;
    if (priority && card.priority !== priority) return false;
    if (due === "overdue" && !isOverdue(card)) return false;
    if (due === "week" && (card.due === null || card.due > weekEnd || card.status === "done")) return false;
    return holds(card.ref, card.title);
  };
}
