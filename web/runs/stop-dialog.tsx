import type { ReactNode } from "react";
import { api, refresh } from "../lib/api.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";

export default function StopDialog({ run, onClose }: { run: string; onClose(): void }): ReactNode {
  return (
    <ConfirmDialog
      title="Stop this run?"
      description="Its steps are cancelled and its open questions withdrawn. What it has already done is not undone."
      action="Stop the run"
      onClose={onClose}
      onConfirm={() =>
        api("POST /runs/{id}/stop", { params: { id: run }, body: {} }).finally(() =>
          refresh("GET /runs", "GET /tasks", "GET /tasks/counts", "GET /tasks/{id}"),
        )
      }
    />
  );
}
