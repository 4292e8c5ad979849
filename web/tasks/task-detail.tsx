import { Link } from "@tanstack/react-router";
import { ArrowRight } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Task } from "../../protocol/api/tasks.ts";
import { assigneeName } from "../../protocol/principal.ts";
import { useSession } from "../accounts/session.ts";
import { shortId } from "../lib/format.ts";
import { runPath, taskPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { PageBody } from "../ui/page.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { TaskBody, useTask } from "./task-body.tsx";

interface TaskDetailProps {
  id: string;
  /** While the list of open tasks has it, it cannot have closed. */
  listed: boolean;
  next: Task | undefined;
}

export function TaskDetail({ id, listed, next }: TaskDetailProps): ReactNode {
  const query = useTask(id, listed ? undefined : 2000);
  const { operator } = useSession();
  const heading = useRef<HTMLHeadingElement>(null);
  const closed = query.data?.outcome !== undefined;
  useEffect(() => {
    // The button that had the focus has gone with the form.
    if (closed && document.activeElement === document.body) heading.current?.focus();
  }, [closed]);
  return (
    <PageBody className="max-w-2xl">
      <Loaded query={query} skeleton={<SkeletonRows rows={4} />}>
        {(task) => (
          <article className="grid grid-cols-1 gap-6">
            <header>
              <div className="flex items-start justify-between gap-4">
                <h2
                  ref={heading}
                  tabIndex={-1}
                  className="wrap-anywhere min-w-0 scroll-mt-8 font-semibold text-xl outline-none"
                >
                  {task.title}
                </h2>
                {closed && next && (
                  <Button asChild variant="primary">
                    <Link to={taskPath(next.id)} search>
                      Next task <ArrowRight />
                    </Link>
                  </Button>
                )}
              </div>
              <p className="wrap-anywhere mt-1 text-faint">
                Asked <Time at={task.openedAt} />
                {operator && (
                  <>
                    {" by run "}
                    <Link
                      to={runPath(task.run)}
                      search={{ node: task.node, iteration: task.iteration.join(".") }}
                      className="inline-link font-mono text-xs"
                    >
                      {shortId(task.run)}
                    </Link>
                  </>
                )}
                {task.assignee && ` · For ${assigneeName(task.assignee)}`}
                {task.expiresAt !== undefined && !closed && (
                  <>
                    {" · Closes "}
                    <Time at={task.expiresAt} />
                  </>
                )}
              </p>
              {task.description && (
                <p className="wrap-anywhere mt-3 whitespace-pre-wrap text-base text-muted">{task.description}</p>
              )}
            </header>
            <TaskBody task={task} withStop />
          </article>
        )}
      </Loaded>
    </PageBody>
  );
}
