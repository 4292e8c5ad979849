import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { dropDraft } from "../../web/lib/draft.ts";
import { settle } from "../../web/tasks/settle.ts";
import { SkipDialog } from "../../web/tasks/skip-dialog.tsx";
import { TaskForm } from "../../web/tasks/task-form.tsx";
import { ClosedTask } from "../../web/tasks/task-outcome.tsx";
import { Button } from "../../web/ui/button.tsx";
import { SkeletonRows } from "../../web/ui/skeleton.tsx";
import { Loaded } from "../../web/ui/states.tsx";
import { type Account, apiOf } from "./account.ts";

interface TaskViewProps {
  connected: Account;
  id: string;
  onClosed(): void;
  onBack(): void;
}

/** A task's form while it is open, then its outcome. */
export function TaskView({ connected, id, onClosed, onBack }: TaskViewProps): ReactNode {
  const api = apiOf(connected);
  const params = { id };
  const queryKey = ["task", id];
  const query = useQuery({ queryKey, queryFn: () => api("GET /tasks/{id}", { params }) });

  const [isSkipping, setSkipping] = useState(false);

  const isClosed = query.data?.outcome !== undefined;
  const closed = useEffectEvent(() => {
    dropDraft(id);
    onClosed();
  });
  useEffect(() => void (isClosed && closed()), [isClosed]);

  return (
    <Loaded query={query} skeleton={<SkeletonRows rows={4} />}>
      {({ title, description, fields, outcome, canAnswer }) => (
        <div className="grid grid-cols-1 gap-4 p-4">
          <div>
            <h2 className="wrap-anywhere font-semibold text-lg">{title}</h2>
            {description && <p className="wrap-anywhere mt-1 whitespace-pre-wrap text-muted">{description}</p>}
          </div>

          {outcome ? (
            <>
              <ClosedTask fields={fields} outcome={outcome} />
              <Button size="lg" onClick={onBack}>
                Back to the tasks
              </Button>
            </>
          ) : (
            <>
              <TaskForm
                draftKey={id}
                fields={fields}
                readOnly={!canAnswer}
                onSubmit={(answers) => settle(queryKey, api("POST /tasks/{id}/answer", { params, body: { answers } }))}
              />
              <Button variant="ghost" size="sm" className="justify-self-center" onClick={() => setSkipping(true)}>
                Skip this question
              </Button>
              {isSkipping && (
                <SkipDialog
                  onClose={() => setSkipping(false)}
                  onConfirm={() => settle(queryKey, api("POST /tasks/{id}/skip", { params }))}
                />
              )}
            </>
          )}
        </div>
      )}
    </Loaded>
  );
}
