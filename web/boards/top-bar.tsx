import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import {
  Archive,
  ChevronDown,
  Download,
  Ellipsis,
  Keyboard,
  Pencil,
  Plus,
  Sparkles,
  Trash2,
  Upload,
  UserPlus,
} from "lucide-react";
import type { ReactNode } from "react";
import { AGENT, type AgentPresence, type Board } from "../../protocol/board/records.ts";
import { apiUrl } from "../../protocol/client.ts";
import { apiQuery, refresh } from "../lib/api.ts";
import { formatCount } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { PageHeader } from "../ui/page.tsx";
import { LateMenu } from "./late-menu.tsx";
import { boardLink } from "./links.ts";
import { Face } from "./marks.tsx";
import Notifications from "./notifications.tsx";
import { useBoard, useFaces, useShared, type View } from "./open-board.ts";

const MOST_FACES = 4;

export function TopBar({ showsAgent, onToggleAgent }: { showsAgent: boolean; onToggleAgent(): void }): ReactNode {
  const { name } = useShared(({ board }) => board as Board);
  return (
    <PageHeader title={name} detail={<Switcher />}>
      <WhoIsHere />
      <AgentPill open={showsAgent} onToggle={onToggleAgent} />
      <div className="-mr-2 flex">
        <Notifications />
        <BoardMenu />
      </div>
    </PageHeader>
  );
}

function Switcher(): ReactNode {
  const current = useBoard().id;
  const count = useShared(({ cards }) => cards.size);
  const navigate = useNavigate();
  const boards = useQuery(apiQuery("GET /boards")).data?.boards ?? [];
  return (
    <LateMenu
      className="w-64"
      trigger={
        <IconButton
          size="sm"
          icon={ChevronDown}
          label="Switch board"
          className="-ml-1"
          onPointerEnter={() => refresh("GET /boards")}
        />
      }
    >
      {({ MenuItem, MenuSeparator }) => (
        <>
          {boards.map(({ id, name, cards }) => (
            <MenuItem
              key={id}
              className={cn(id === current && "font-semibold")}
              onSelect={() => navigate(boardLink(id))}
            >
              <span className="flex-1 truncate">{name}</span>
              <span className="font-normal text-faint text-xs tabular-nums">
                {formatCount(id === current ? count : cards)}
              </span>
            </MenuItem>
          ))}
          <MenuSeparator />
          <MenuItem icon={Plus} onSelect={() => navigate({ to: "/boards", search: { new: "1" } })}>
            New board
          </MenuItem>
        </>
      )}
    </LateMenu>
  );
}

function activityOf({ activity, progress }: AgentPresence): string {
  return progress ? `${progress.done} of ${progress.total} · ${activity}` : activity;
}

function WhoIsHere(): ReactNode {
  const { presence, agent, you, cards } = useShared((state) => state);
  const faceOf = useFaces();
  const people = presence
    .toSorted((a, b) => +(a.user.id === you?.id) - +(b.user.id === you?.id))
    .map(({ user, cardId, field }) => {
      const ref = cards.get(cardId ?? "")?.ref;
      const doing = ref ? (field ? `editing the ${field} of ${ref}` : `viewing ${ref}`) : "on the board";
      return { who: faceOf(user), text: user.id === you?.id ? `${user.name} (you)` : `${user.name} is ${doing}` };
    });
  const here = [...(agent ? [{ who: AGENT, text: `${AGENT.name}: ${activityOf(agent)}` }] : []), ...people];
  const rest = here.slice(MOST_FACES).map(({ text }) => text);
  return (
    <ul aria-label="Who is here" className="flex items-center -space-x-1">
      {here.slice(0, MOST_FACES).map(({ who, text }) => (
        <li key={who.id} title={text} aria-label={text} className="flex motion-safe:animate-pop">
          <Face who={who} className="ring-2 ring-surface" />
        </li>
      ))}
      {rest.length > 0 && (
        <li title={rest.join("\n")} aria-label={rest.join(". ")} className="pl-2 text-faint text-xs">
          +{rest.length}
        </li>
      )}
    </ul>
  );
}

/** What the agent is doing, in a few words, or undefined if nothing. */
export function useAgentStatus(): string | undefined {
  const { id } = useBoard();
  return useShared(({ agent, queue: { holder }, runs }) => {
    if (agent) return activityOf(agent);
    if (holder) return holder.boardId === id ? "Starting" : `Working on ${holder.boardName}`;
    return runs.some(({ status }) => status === "waiting") ? "Waiting for an answer" : undefined;
  });
}

function AgentPill({ open, onToggle }: { open: boolean; onToggle(): void }): ReactNode {
  const status = useAgentStatus();
  return (
    <Button
      size="sm"
      aria-expanded={open}
      title={`${open ? "Hide" : "Show"} the agent (a)`}
      onClick={onToggle}
      className={cn(
        "rounded-full px-2.5",
        status && "border-violet/30 bg-violet/10 text-violet hover:border-violet/60",
      )}
    >
      <Sparkles className={cn("text-violet", status && "motion-safe:animate-pulse")} />
      <span className="max-w-88 truncate max-lg:sr-only">{status ?? `Ask ${AGENT.name}`}</span>
    </Button>
  );
}

function BoardMenu(): ReactNode {
  const { id, view } = useBoard();
  const navigate = useNavigate();
  const show = (dialog: View["dialog"]) => () => view.set({ dialog });
  const download = (format: "csv" | "json") => () => {
    const href = apiUrl(location.origin, "GET /boards/{id}/export", { params: { id }, query: { format } });
    Object.assign(document.createElement("a"), { href, download: "" }).click();
  };
  return (
    <LateMenu align="end" trigger={<IconButton icon={Ellipsis} label="Board menu" />}>
      {({ MenuItem, MenuSeparator }) => (
        <>
          <MenuItem icon={Pencil} onSelect={show("edit")}>
            Rename or describe
          </MenuItem>
          <MenuItem icon={UserPlus} onSelect={() => navigate({ to: "/settings/teams" })}>
            Team and invitations
          </MenuItem>
          <MenuItem icon={Archive} onSelect={show("archive")}>
            Deleted cards
          </MenuItem>
          <MenuSeparator />
          <MenuItem icon={Upload} onSelect={show("import")}>
            Import from Trello or CSV
          </MenuItem>
          <MenuItem icon={Download} onSelect={download("csv")}>
            Export as CSV
          </MenuItem>
          <MenuItem icon={Download} onSelect={download("json")}>
            Export as JSON
          </MenuItem>
          <MenuSeparator />
          <MenuItem icon={Keyboard} hotkey="?" onSelect={show("help")}>
            Keyboard shortcuts
          </MenuItem>
          <MenuItem danger icon={Trash2} onSelect={show("delete")}>
            Delete board
          </MenuItem>
        </>
      )}
    </LateMenu>
  );
}
