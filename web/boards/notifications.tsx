import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { AtSign, Bell, CheckCheck, MessageCircleQuestion, Sparkles, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { Time } from "../ui/time.tsx";
import { LateMenu } from "./late-menu.tsx";
import { boardLink } from "./links.ts";

const ICONS = { mention: AtSign, assignment: UserCheck, approval: MessageCircleQuestion, run: Sparkles };
const POLL_MS = 15_000;

export default function Notifications(): ReactNode {
  const navigate = useNavigate();
  const { data: { notifications = [], unread = 0 } = {} } = useQuery({
    ...apiQuery("GET /notifications"),
    refetchInterval: POLL_MS,
  });
  const read = useMutation({
    mutationFn: (ids?: string[]) => api("POST /notifications/read", { body: { ids } }),
    onSettled: () => refresh("GET /notifications"),
  });
  const bell = (
    <IconButton
      icon={Bell}
      label={unread ? `Notifications, ${unread} unread` : "Notifications"}
      className="relative"
      onPointerEnter={() => refresh("GET /notifications")}
    >
      {unread > 0 && <span className="absolute top-1.5 right-1.5 size-2 rounded-full bg-accent ring-2 ring-surface" />}
    </IconButton>
  );
  return (
    <LateMenu align="end" trigger={bell} className="w-88">
      {({ MenuItem, MenuLabel, MenuSeparator }) => (
        <>
          <MenuLabel>
            {notifications.length ? "Notifications" : "Mentions, assignments and finished runs show here."}
          </MenuLabel>
          {unread > 0 && (
            <>
              <MenuItem icon={CheckCheck} onSelect={() => read.mutate(undefined)}>
                Mark all as read
              </MenuItem>
              <MenuSeparator />
            </>
          )}
          {notifications.map(({ id, kind, text, at, boardId, cardId, read: isRead }) => (
            <MenuItem
              key={id}
              icon={ICONS[kind]}
              className="h-auto items-start py-1.5 max-md:h-auto [&>.lucide]:mt-0.5"
              onSelect={() => {
                read.mutate([id]);
                void navigate(boardLink(boardId, cardId));
              }}
            >
              <span className={cn("wrap-anywhere line-clamp-2 flex-1", isRead ? "text-muted" : "font-medium")}>
                {text}
              </span>
              <Time at={at} className="text-faint text-xs" />
            </MenuItem>
          ))}
        </>
      )}
    </LateMenu>
  );
}
