import { useQuery } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog, Dialog, focusItself } from "../ui/dialog.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.ts";
import { ValueView } from "../ui/value.tsx";
import { EntryForm } from "./entry-form.tsx";

export function EntryDialog({ entryKey: key, onClose }: { entryKey: string; onClose(): void }): ReactNode {
  // Runs change it at any time, so it is read afresh whenever it is opened.
  const query = useQuery({ ...apiQuery("GET /store/entry", { query: { key } }), gcTime: 0 });
  const [doing, setDoing] = useState<"editing" | "deleting">();
  async function remove(): Promise<void> {
    await api("DELETE /store/entry", { query: { key } }).finally(() => refresh("GET /store"));
    toast.success("Deleted the key");
    onClose();
  }
  if (doing === "editing" && query.data) return <EntryForm entry={query.data} onClose={() => setDoing(undefined)} />;
  return (
    <Dialog onClose={onClose} onOpenAutoFocus={focusItself} title={key} className="md:max-w-2xl">
      <Loaded query={query} skeleton={<SkeletonRows rows={3} />}>
        {(entry) => (
          <>
            <ValueView value={entry.value} className="rounded-lg border p-3" />
            <Facts>
              <Fact name="Changed">
                <Time at={entry.updatedAt} />
              </Fact>
              <Fact name="Expires">{entry.expiresAt === undefined ? "Never" : <Time at={entry.expiresAt} />}</Fact>
            </Facts>
            <div className="flex gap-2">
              <Button icon={Pencil} onClick={() => setDoing("editing")}>
                Edit
              </Button>
              <Button variant="danger" icon={Trash2} className="ml-auto" onClick={() => setDoing("deleting")}>
                Delete
              </Button>
            </div>

            {doing === "deleting" && (
              <ConfirmDialog
                onClose={() => setDoing(undefined)}
                title="Delete this key?"
                description="If it was a claim, the next run to claim it will be the first again."
                action="Delete key"
                onConfirm={remove}
              />
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
