import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { SearchX, WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { STATUSES } from "../../protocol/board/records.ts";
import { apiQuery, queryClient, SESSION_KEY } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { useIsPhone, useSearchParams } from "../lib/hooks.ts";
import { useHotkey } from "../lib/keys.ts";
import { Lazy, onFirstInput, preload } from "../lib/lazy.tsx";
import { usePreference } from "../lib/preference.ts";
import { Button } from "../ui/button.tsx";
import { Skeleton } from "../ui/skeleton.tsx";
import { Banner, EmptyState } from "../ui/states.tsx";
import { agentPanel } from "./actions.ts";
import { AgentPanel } from "./agent-panel.tsx";
import { COLUMN } from "./column.tsx";
import { BoardColumns, COLUMNS } from "./columns.tsx";
import type { Filter } from "./filter.ts";
import { FilterBar } from "./filter-bar.tsx";
import { LAST_BOARD_KEY } from "./links.ts";
import { BoardContext, useBoard, useOpenBoard, useShared, useView } from "./open-board.ts";
import { TopBar } from "./top-bar.tsx";

const loadSheet = () => import("../ui/sheet.tsx");
const loadDialogs = () => import("./dialogs.tsx");
// A card must open while the network is down.
onFirstInput(() => preload(loadDialogs));

export default function BoardPage(): ReactNode {
  const { id = "" } = useParams({ strict: false });
  const board = useOpenBoard(id);
  return (
    board && (
      <BoardContext key={id} value={board}>
        <Connected />
      </BoardContext>
    )
  );
}

/** The board once it has loaded, and otherwise why it has not. */
function Connected(): ReactNode {
  const { id } = useBoard();
  const connection = useShared((state) => state.connection);
  const loaded = useShared(({ board }) => board !== undefined);
  // A browser does not say why a socket was refused, so the list of boards has to.
  const { data, isFetching } = useQuery(apiQuery("GET /boards"));
  const unlisted =
    connection === "offline" && data !== undefined && !isFetching && !data.boards.some((board) => board.id === id);
  useEffect(() => {
    if (connection === "live") localStorage.setItem(LAST_BOARD_KEY, id);
    else if (connection !== "connecting") {
      for (const queryKey of [SESSION_KEY, ["GET /boards"]]) void queryClient.invalidateQueries({ queryKey });
    }
  }, [connection, id]);

  if (unlisted || connection === "removed" || connection === "deleted") {
    const all = (
      <Button asChild>
        <Link to="/boards">See your boards</Link>
      </Button>
    );
    return (
      <EmptyState
        icon={SearchX}
        title={connection === "deleted" ? "This board was deleted" : "Board not found"}
        action={all}
      >
        {connection === "removed"
          ? "You are no longer on its team."
          : connection !== "deleted" && "It may have been deleted, or belong to a team that you are not on."}
      </EmptyState>
    );
  }
  return (
    <>
      <ConnectionBanner />
      {loaded ? <Screen /> : <Placeholder />}
    </>
  );
}

function ConnectionBanner(): ReactNode {
  const connection = useShared((state) => state.connection);
  const unsent = useShared(({ pending, connection }) => (connection === "offline" ? pending : 0));
  if (connection === "live" || connection === "connecting") return null;
  if (connection !== "offline") return <Banner icon={WifiOff}>This page is out of date. Reload it to go on.</Banner>;
  return (
    <Banner icon={WifiOff}>
      Offline. Reconnecting… {unsent > 0 ? `${plural(unsent, "change")} will be sent then.` : "You can keep working."}
    </Banner>
  );
}

function Placeholder(): ReactNode {
  return (
    <div role="status" aria-label="Loading the board" className={`${COLUMNS} mt-23`}>
      {STATUSES.map((status) => (
        <div key={status} className={`${COLUMN} gap-2 p-2`}>
          <Skeleton className="m-2 w-20" />
          <Skeleton className="h-20 rounded-lg" />
          <Skeleton className="h-20 rounded-lg" />
        </div>
      ))}
    </div>
  );
}

function Screen(): ReactNode {
  const { view } = useBoard();
  const [{ card, q, assignee, label, priority, due }] = useSearchParams<keyof Filter | "card">();
  const filter = useMemo(() => ({ q, assignee, label, priority, due }), [q, assignee, label, priority, due]);
  const hasDialog = useView(({ dialog, unsaved }) => dialog !== undefined || unsaved.length > 0);
  const isPhone = useIsPhone();
  const [drawer, setDrawer] = useState(false);
  const remembered = usePreference(agentPanel) === "open";
  const showsAgent = isPhone ? drawer : remembered;
  const toggleAgent = (): void => (isPhone ? setDrawer(!drawer) : agentPanel.set(remembered ? "closed" : "open"));
  const agent = <AgentPanel onClose={toggleAgent} />;
  useHotkey("a", toggleAgent);
  useHotkey("n", () => view.set({ adding: "inbox" }));
  useHotkey("?", () => view.set({ dialog: "help" }));
  return (
    <>
      <TopBar showsAgent={showsAgent} onToggleAgent={toggleAgent} />
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          <FilterBar filter={filter} />
          <BoardColumns filter={filter} />
        </div>
        {showsAgent && !isPhone && (
          <aside aria-label="Agent" className="flex w-76 shrink-0 flex-col border-l">
            {agent}
          </aside>
        )}
      </div>
      {showsAgent && isPhone && (
        <Lazy
          load={loadSheet}
          props={{ title: "Agent", className: "h-[80dvh] overflow-hidden", onClose: toggleAgent, children: agent }}
        />
      )}
      {(card || hasDialog) && <Lazy load={loadDialogs} props={{}} />}
    </>
  );
}
