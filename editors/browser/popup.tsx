import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, ExternalLink, Inbox, Plug, Settings } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Task } from "../../protocol/api/tasks.ts";
import { plural } from "../../web/lib/format.ts";
import { Button } from "../../web/ui/button.tsx";
import { IconButton } from "../../web/ui/icon-button.tsx";
import { Paged } from "../../web/ui/more.tsx";
import { SkeletonRows } from "../../web/ui/skeleton.tsx";
import { EmptyState, Loaded, StaleBanner } from "../../web/ui/states.tsx";
import { Time } from "../../web/ui/time.tsx";
import { type Account, openTasks } from "./account.ts";

import { checkNow, logoUrl, platform } from "./platform.ts";
import { TaskView } from "./task-view.tsx";

const REFRESH_MS = 3000;
/** A popup takes its size from its content. A notification opens the same page in a tab, with a `#`. */
const FRAME = location.href.includes("#") ? "mx-auto h-dvh max-w-xl" : "h-[34rem] w-[24rem]";
const OPEN_TASK = "weft.v1.open-task";

// A click anywhere else closes a popup and ends its session, and the form's drafts must outlast that.
Object.defineProperty(window, "sessionStorage", { value: localStorage });

const openSettings = (): void => void platform.runtime.openOptionsPage();

function Tasks({ connected }: { connected: Account }): ReactNode {
  const [shown, setShown] = useState(location.hash.slice(1) || localStorage.getItem(OPEN_TASK) || undefined);
  /** The list may lag a second behind an answer. */
  const [closed, setClosed] = useState<string[]>([]);
  const list = useQuery({ queryKey: ["tasks"], queryFn: () => openTasks(connected), refetchInterval: REFRESH_MS });
  useEffect(() => void (list.data && checkNow()), [list.data]);
  useEffect(() => localStorage.setItem(OPEN_TASK, shown && !closed.includes(shown) ? shown : ""), [shown, closed]);

  const inApp = `${connected.origin}/app/tasks${shown ? `/${encodeURIComponent(shown)}` : ""}`;
  return (
    <>
      {/* Pictures in forms have addresses from the deployment's root. */}
      <base href={connected.origin} />
      <header className="flex h-12 shrink-0 items-center gap-2 border-b px-3">
        {shown ? (
          <IconButton icon={ArrowLeft} label="All tasks" onClick={() => setShown(undefined)} />
        ) : (
          <img src={logoUrl()} alt="" className="mx-1 size-6" />
        )}
        <h1 className="font-semibold">Tasks</h1>
        <span className="mr-auto truncate text-faint">{new URL(connected.origin).host}</span>
        <IconButton icon={ExternalLink} label="Open the web app" onClick={() => platform.tabs.create({ url: inApp })} />
        <IconButton icon={Settings} label="Settings" onClick={openSettings} />
      </header>
      <StaleBanner query={list} />
      <main key={shown} className="flex min-h-0 flex-1 flex-col overflow-y-auto">
        {shown ? (
          <TaskView
            connected={connected}
            id={shown}
            onClosed={() => setClosed((ids) => [...ids, shown])}
            onBack={() => setShown(undefined)}
          />
        ) : (
          <Loaded query={list} skeleton={<SkeletonRows rows={4} />}>
            {({ tasks, count }) => (
              <TaskList
                tasks={tasks.filter(({ id }) => !closed.includes(id))}
                more={count - tasks.length}
                onOpen={setShown}
              />
            )}
          </Loaded>
        )}
      </main>
    </>
  );
}

function TaskList({ tasks, more, onOpen }: { tasks: Task[]; more: number; onOpen(id: string): void }): ReactNode {
  if (tasks.length === 0) {
    return (
      <EmptyState icon={Inbox} title="Nothing to answer">
        You will be told when a program has a question for you.
      </EmptyState>
    );
  }
  return (
    <div>
      <Paged items={tasks} first={50}>
        {({ id, title, program, openedAt }) => (
          <button
            key={id}
            type="button"
            className="block w-full border-b px-4 py-2.5 text-left -outline-offset-2 hover:bg-hover"
            onClick={() => onOpen(id)}
          >
            <span className="block truncate font-medium">{title}</span>
            <span className="flex justify-between gap-3 text-faint text-xs">
              <span className="truncate">{program}</span>
              <Time at={openedAt} />
            </span>
          </button>
        )}
      </Paged>
      {more > 0 && <p className="px-4 py-3 text-faint">And {plural(more, "newer task")}, in the web app.</p>}
    </div>
  );
}

export function Popup({ connected }: { connected: Account | undefined }): ReactNode {
  return (
    <div className={`flex flex-col ${FRAME}`}>
      {connected ? (
        <Tasks connected={connected} />
      ) : (
        <main className="flex flex-1">
          <EmptyState
            icon={Plug}
            title="Connect to Weft"
            action={
              <Button variant="primary" onClick={openSettings}>
                Connect
              </Button>
            }
          >
            Give your deployment's address and a token, and your open tasks appear here.
          </EmptyState>
        </main>
      )}
    </div>
  );
}
