import { shortened } from "../../engine/text.ts";
import {
  type Activity,
  AGENT,
  BOARD_LIMITS,
  type Card,
  type Notification,
  type Person,
} from "../../protocol/board/records.ts";
import { folded, oneLine } from "../../protocol/board/text.ts";
import { named, type Source } from "./history.ts";
import { programCard } from "./reads.ts";
import type { Room } from "./room.ts";
import type { Errand } from "./store.ts";

export function notify(
  room: Room,
  userIds: string[],
  { id, text, ...about }: Pick<Notification, "id" | "kind" | "cardId" | "runId" | "text">,
): Errand[] {
  const boardId = room.board.id;
  const notice = { ...about, id: `${boardId}.${id}`, boardId, text: oneLine(text, 300), at: Date.now(), read: false };
  return userIds
    .filter((user) => room.person(user))
    .map((userId) => ({ kind: "notify", notice: { ...notice, userId } }));
}

/** Those named after an `@`, outside code: by their whole name, first name or email. The longest match wins. */
function mentioned(people: readonly Person[], text: string): Person[] {
  const prose = folded(text.replace(/```[\s\S]*?```|`[^`\n]*`/g, " "));
  const names = people.flatMap((person) => {
    const { name, email = name } = person;
    return [name, name.split(" ")[0], email, email.split("@")[0]].map((each) => ({ person, name: folded(each ?? "") }));
  });
  const found = [...prose.matchAll(/(?<![\p{L}\p{N}_/])@/gu)].flatMap(({ index }) => {
    const fits = names.filter(({ name }) => {
      const end = index + 1 + name.length;
      return name && prose.startsWith(name, index + 1) && !/^[./-]?[\p{L}\p{N}_]/u.test(prose.slice(end, end + 2));
    });
    const longest = Math.max(...fits.map(({ name }) => name.length));
    return fits.filter(({ name }) => name.length === longest).map(({ person }) => person);
  });
  return [...new Set(found)];
}

/** Who and what must hear of a change to a card: the people named in it, the agent, and triggers. */
export function consequences(room: Room, { cause = [] }: Source, activity: Activity, card: Card): Errand[] {
  const { id, actor, kind, after, text, runId = null } = activity;
  const errands: Errand[] = [];
  const tell = (users: string[], why: Notification["kind"], words: string): void => {
    const others = users.filter((user) => user !== actor.id);
    errands.push(...notify(room, others, { id, kind: why, cardId: card.id, runId, text: `${actor.name} ${words}` }));
  };

  const assignee = kind === "create" ? card.assigneeId : after?.assigneeId;
  if (assignee) tell([assignee], "assignment", `assigned you ${named(card)}`);

  if (text !== undefined) {
    const ids = mentioned(room.kept.people, text).map((person) => person.id);
    tell(ids, "mention", `mentioned you on ${named(card)}: ${text}`);
    // Only a person can call the agent this way: a program's comment may quote a stranger.
    if (ids.includes(AGENT.id) && room.person(actor.id)) {
      const prompt = shortened(text, BOARD_LIMITS.prompt);
      const request = { requestId: `comment:${id}`, cardId: card.id, prompt, preview: false, requester: actor, cause };
      errands.push({ kind: "request", request: { ...request, kind: "ask" } });
    }
  }

  const happened = kind === "create" ? "created" : kind === "comment" ? "commented" : after?.status && "moved";
  if (happened) {
    const event = { card: programCard(room, card), actor: actor.name, comment: text ?? null };
    const topic = `card:${room.board.slug}:${happened}`;
    errands.push({ kind: "publish", event: { topic, id: `${room.board.id}.${id}`, event, meta: { cause } } });
  }
  return errands;
}
