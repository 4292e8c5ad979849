import { type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task } from "../../protocol/api/tasks.ts";
import { useSession } from "../accounts/session.ts";
import { api, apiQuery, hasStatus, queryClient, refresh } from "../lib/api.ts";
import StopDialog from "../runs/stop-dialog.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.ts";
import { assigneeName } from "./assignee.ts";
import { ShareDialog } from "./share-dialog.tsx";
import { TaskForm } from "./task-form.tsx";
import { ClosedTask } from "./task-outcome.tsx";

const taskQuery = (id: string): UseQueryOptions<Task> => apiQuery("GET /tasks/{id}", { params: { id } });

/** Reading a task wakes its run, so ask for `pollMs` only while it may have closed. */
export function useTask(id: string, pollMs?: number): UseQueryResult<Task> {
  return useQuery({
    ...taskQuery(id),
    refetchInterval: ({ state }) => (state.data && !state.data.outcome && pollMs) || false,
  });
}

/** Shows what a decision led to: the closed task, or how someone else closed it first. */
async function settle(id: string, decision: Promise<Task>): Promise<void> {
  const { queryKey } = taskQuery(id);
  try {
    const task = await decision;
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueryData(queryKey, task);
  } catch (error) {
    if (!hasStatus(error, 410)) throw error;
    toast.error("This task had already closed, so your answer was not used.");
    await queryClient.invalidateQueries({ queryKey });
  } finally {
    void refresh("GET /tasks", "GET /tasks/counts");
  }
}

/** A task for someone who is signed in: its form while it is open, then its outcome. */
export function TaskBody({ task, withStop }: { task: Task; withStop?: boolean }): ReactNode {
  const { id, fields, outcome, canAnswer } = task;
  const params = { id };
  const { operator } = useSession();
  const [asking, setAsking] = useState<"skip" | "stop" | "share">();
  const close = (): void => setAsking(undefined);

  if (outcome) return <ClosedTask fields={fields} outcome={outcome} />;
  return (
    <div className="grid grid-cols-1 gap-5">
      {!canAnswer && <Notice icon={Lock} title={`Only ${assigneeName(task.assignee ?? "")} can answer this`} />}
      <TaskForm
        key={id}
        draftKey={id}
        fields={fields}
        readOnly={!canAnswer}
        onSubmit={(answers) => settle(id, api("POST /tasks/{id}/answer", { params, body: { answers } }))}
      />
      <div className="-mt-2 flex flex-wrap justify-center gap-2 empty:hidden">
        {canAnswer && (
          <Button variant="ghost" size="sm" onClick={() => setAsking("skip")}>
            Skip this question
          </Button>
        )}
        {operator && (
          <Button variant="ghost" size="sm" onClick={() => setAsking("share")}>
            Ask someone by link
          </Button>
        )}
        {operator && withStop && (
          <Button variant="ghost" size="sm" onClick={() => setAsking("stop")}>
            Cancel the run
          </Button>
        )}
      </div>
      {asking === "skip" && (
        <ConfirmDialog
          onClose={close}
          title="Skip this question?"
          description="The run goes on without an answer, and skips the steps that needed one."
          action="Skip it"
          variant="primary"
          onConfirm={() => settle(id, api("POST /tasks/{id}/skip", { params }))}
        />
      )}
      {asking === "share" && <ShareDialog id={id} onClose={close} />}
      {asking === "stop" && <StopDialog run={task.run} onClose={close} />}
    </div>
  );
}
