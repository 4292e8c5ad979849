import { Link, useParams } from "@tanstack/react-router";
import { CheckCheck, Inbox, Timer } from "lucide-react";
import type { ReactNode } from "react";
import type { Task } from "../../protocol/api/tasks.ts";
import { assigneeName } from "../../protocol/principal.ts";
import { useSession } from "../accounts/session.ts";
import { api } from "../lib/api.ts";
import { formatCount, plural } from "../lib/format.ts";
import { useMediaQuery, useSearchParams } from "../lib/hooks.ts";
import { usePages } from "../lib/pages.ts";
import { taskPath } from "../lib/paths.ts";
import { ProgramSelect } from "../programs/program-select.tsx";
import { StandingForms } from "../triggers/standing-forms.tsx";
import { Badge } from "../ui/badge.tsx";
import { cn } from "../ui/cn.ts";
import { PageHeader, Toolbar } from "../ui/page.tsx";
import { EmptyState, Loaded, StaleBanner } from "../ui/states.tsx";
import { TabLink, TabNav } from "../ui/tabs.tsx";
import { Time } from "../ui/time.tsx";
import { ROW, RULED, VirtualList } from "../ui/virtual-list.tsx";
import { useTaskCounts } from "./counts.ts";
import { TaskDetail } from "./task-detail.tsx";

const POLL_MS = 2500;
/** Up to this many need no filter. */
const FEW = 8;

export default function TasksPage(): ReactNode {
  const { id } = useParams({ strict: false });
  const [{ show, program }] = useSearchParams<"show" | "program">();
  const { operator } = useSession();
  const everyones = operator && show === "all";
  const counts = useTaskCounts(POLL_MS);
  const sideBySide = useMediaQuery("(width >= 64rem)");
  const query = usePages({
    queryKey: ["GET /tasks", everyones, program],
    async read(cursor, signal) {
      const { tasks, next } = await api("GET /tasks", {
        query: { answerable: !everyones, program, limit: 50, cursor },
        signal,
      });
      return { items: tasks, next };
    },
    pollMs: POLL_MS,
  });
  const tasks = query.data ?? [];
  const others = counts && !program ? counts.open - counts.answerable : 0;
  const alone = !id && (!sideBySide || query.data?.length === 0 || (!query.data && query.error));

  const list = (
    <div className={cn("flex min-w-0 flex-col", alone ? "flex-1" : "w-88 shrink-0 border-r")}>
      {operator && (
        <Toolbar>
          <TabNav aria-label="Whose tasks">
            <TabLink to="." search={{ program }} activeOptions={{ exact: true }}>
              For me {!program && <Count of={counts?.answerable} />}
            </TabLink>
            <TabLink to="." search={{ show: "all", program }}>
              Everyone's {!program && <Count of={counts?.open} />}
            </TabLink>
          </TabNav>
        </Toolbar>
      )}
      <Loaded query={query}>
        {() =>
          tasks.length ? (
            <VirtualList label="Open tasks" items={tasks} keyOf={(task) => task.id} rowHeight={84} onEnd={query.more}>
              {(task, tabIndex) => <TaskRow task={task} tabIndex={tabIndex} />}
            </VirtualList>
          ) : (
            <EmptyState icon={CheckCheck} title={program ? `Nothing waits in ${program}` : "All caught up"}>
              {others
                ? `${plural(others, "task is", "tasks are")} waiting for other people.`
                : "When a run needs a person's answer, its question shows here."}
            </EmptyState>
          )
        }
      </Loaded>
    </div>
  );
  return (
    <>
      {id && !sideBySide ? (
        <PageHeader title="Question" crumbs={[{ label: "Tasks", to: "/tasks" }]} />
      ) : (
        <PageHeader title="Tasks">{operator && (program || (counts?.open ?? 0) > FEW) && <ProgramSelect />}</PageHeader>
      )}
      <StaleBanner query={query} />
      {(sideBySide || !id) && <StandingForms />}
      <div className="flex min-h-0 flex-1">
        {(sideBySide || !id) && list}
        {id ? (
          <TaskDetail
            key={id}
            id={id}
            listed={tasks.some((task) => task.id === id)}
            next={tasks.find((task) => task.id !== id && task.canAnswer)}
          />
        ) : (
          !alone &&
          tasks.length > 0 && (
            <EmptyState icon={Inbox} title="Choose a task">
              The one that has waited longest is at the top.
            </EmptyState>
          )
        )}
      </div>
    </>
  );
}

function Count({ of }: { of: number | undefined }): ReactNode {
  return of !== undefined && <span className="font-normal text-muted text-xs tabular-nums">{formatCount(of)}</span>;
}

/** Many tasks share a title, so the texts that they show tell them apart. */
function gist({ fields, description }: Task): string {
  const texts = fields.flatMap(({ kind, value }) =>
    kind === "display" && ["string", "number"].includes(typeof value) ? `${value}`.slice(0, 120) : [],
  );
  return texts.join(" · ") || description || fields.map(({ label }) => label).join(", ");
}

function TaskRow({ task, tabIndex }: { task: Task; tabIndex: number }): ReactNode {
  const { id, title, program, assignee, openedAt, expiresAt } = task;
  return (
    <Link
      to={taskPath(id)}
      search
      tabIndex={tabIndex}
      className={cn(ROW, RULED, "flex-col items-stretch justify-center gap-0.5")}
    >
      <span className="flex items-baseline justify-between gap-3">
        <span className="truncate font-medium max-md:text-base">{title}</span>
        <Time at={openedAt} className="text-faint text-xs" />
      </span>
      <span className="truncate text-muted">{gist(task)}</span>
      <span className="flex h-5 items-center gap-2 text-faint text-xs">
        <span className="flex-1 truncate">
          {program}
          {assignee && ` · for ${assigneeName(assignee)}`}
        </span>
        {expiresAt !== undefined && (
          <Badge tone="warning" className="pl-1.5">
            <Timer />
            Closes <Time at={expiresAt} />
          </Badge>
        )}
      </span>
    </Link>
  );
}
