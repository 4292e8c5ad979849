import { Plus, SquareKanban, StickyNote } from "lucide-react";
import { api, apiQuery, queryClient } from "../lib/api.ts";
import { hasWords } from "../lib/words.ts";
import type { Command, Feature } from "../shell/contract.ts";
import { boardLink } from "./links.ts";

const access = "signed-in";

async function findBoards(text: string): Promise<Command[]> {
  const { boards } = await queryClient.fetchQuery(apiQuery("GET /boards"));
  return boards
    .filter(({ name }) => hasWords(text)(name))
    .slice(0, 8)
    .map(({ id, name, teamName }) => ({
      label: name,
      detail: teamName,
      icon: SquareKanban,
      group: "Boards",
      run: ({ navigate }) => navigate(boardLink(id)),
    }));
}

async function findCards(q: string): Promise<Command[]> {
  const cards = q ? (await api("GET /cards", { query: { q, limit: 12 } })).cards : [];
  return cards.map(({ id, ref, title, boardId, boardName }) => ({
    label: title,
    detail: `${ref} · ${boardName}`,
    icon: StickyNote,
    group: "Cards",
    run: ({ navigate }) => navigate(boardLink(boardId, id)),
  }));
}

export default {
  pages: [
    { path: "/boards", access, load: () => import("./boards-page.tsx") },
    { path: "/boards/$id", access, load: () => import("./board-page.tsx") },
    { path: "/board", access, load: () => import("./usual-board.tsx") },
  ],
  nav: [{ label: "Boards", to: "/boards", exact: true, icon: SquareKanban, order: 15, key: "b", access }],
  sidebar: [{ order: 10, access, load: () => import("./sidebar-boards.tsx") }],
  commands: [
    {
      label: "New board",
      icon: Plus,
      access,
      run: ({ navigate }) => navigate({ to: "/boards", search: { new: "1" } }),
    },
  ],
  search: [
    { access, find: findBoards },
    { access, find: findCards },
  ],
} satisfies Feature;
