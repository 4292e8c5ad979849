import { useQuery } from "@tanstack/react-query";
import { ClipboardList } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Values } from "../../engine/values.ts";
import type { ApiResponse } from "../../protocol/client.ts";
import { api, apiQuery } from "../lib/api.ts";
import { TaskForm } from "../tasks/task-form.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { toast } from "../ui/toast.ts";

type Standing = ApiResponse<"GET /forms">["forms"][number];

/** The forms that start a run, above the inbox. With none it draws nothing. */
export function StandingForms(): ReactNode {
  const forms = useQuery(apiQuery("GET /forms")).data?.forms ?? [];
  const [open, setOpen] = useState<Standing & { requestId: string }>();
  if (!forms.length) return null;

  async function fire({ program, node, form, requestId }: NonNullable<typeof open>, answers: Values): Promise<void> {
    await api("POST /forms/{program}/{node}/fire", { params: { program, node }, body: { answers, requestId } });
    toast.success(`Started: ${form.title}`);
    setOpen(undefined);
  }
  return (
    <section
      aria-label="Forms that start a run"
      className="flex max-h-32 shrink-0 flex-wrap items-center gap-2 overflow-y-auto border-b px-4 py-2"
    >
      <span className="text-faint text-xs">Start</span>
      {forms.map((each) => (
        <Button
          key={`${each.program}/${each.node}`}
          size="sm"
          icon={ClipboardList}
          className="max-w-64"
          onClick={() => setOpen({ ...each, requestId: `${Date.now()}.${Math.random()}` })}
        >
          <span className="truncate">{each.form.title}</span>
        </Button>
      ))}
      {open && (
        <Dialog onClose={() => setOpen(undefined)} title={open.form.title} description={open.form.description}>
          <TaskForm
            draftKey={`form ${open.program}/${open.node}`}
            fields={open.form.fields}
            submitLabel="Fire"
            onSubmit={(answers) => fire(open, answers)}
          />
        </Dialog>
      )}
    </section>
  );
}
