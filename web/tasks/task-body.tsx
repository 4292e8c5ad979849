import { type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task } from "../../protocol/api/tasks.ts";
import { assigneeName } from "../../protocol/principal.ts";
import { useSession } from "../accounts/session.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import StopDialog from "../runs/stop-dialog.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/states.tsx";
import { settle } from "./settle.ts";
import { ShareDialog } from "./share-dialog.tsx";
import { SkipDialog } from "./skip-dialog.tsx";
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

/** A task for someone who is signed in: its form while it is open, then its outcome. */
export function TaskBody({ task, withStop }: { task: Task; withStop?: boolean }): ReactNode {
  const { id, fields, outcome, canAnswer } = task;
  const params = { id };
  const { operator } = useSession();
  const [asking, setAsking] = useState<"skip" | "stop" | "share">();
  const close = (): void => setAsking(undefined);

  const decide = (decision: Promise<Task>): Promise<void> =>
    settle(taskQuery(id).queryKey, decision).finally(() => void refresh("GET /tasks", "GET /tasks/counts"));
  if (outcome) return <ClosedTask fields={fields} outcome={outcome} />;
  return (
    <div className="grid grid-cols-1 gap-5">
      {!canAnswer && <Notice icon={Lock} title={`Only ${assigneeName(task.assignee ?? "")} can answer this`} />}
      <TaskForm
        key={id}
        draftKey={id}
        fields={fields}
        readOnly={!canAnswer}
        onSubmit={(answers) => decide(api("POST /tasks/{id}/answer", { params, body: { answers } }))}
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
        <SkipDialog onClose={close} onConfirm={() => decide(api("POST /tasks/{id}/skip", { params }))} />
      )}
      {asking === "share" && <ShareDialog id={id} onClose={close} />}
      {asking === "stop" && <StopDialog run={task.run} onClose={close} />}
    </div>
  );
}
