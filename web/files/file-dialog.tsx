import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Link2, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { folderOf, type StoredFile } from "../../protocol/files.ts";
import { api, queryClient, refresh } from "../lib/api.ts";
import { DAY, formatBytes, shortId } from "../lib/format.ts";
import { runPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { copyText } from "../ui/copy.tsx";
import { ConfirmDialog, Dialog, focusItself } from "../ui/dialog.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.ts";
import { DownloadButton, Preview, useFile } from "./preview.tsx";

export function Lifetime({ file: { key, idleMs, expiresAt } }: { file: StoredFile }): ReactNode {
  if (key.startsWith("asset/")) return "While a program names it";
  if (expiresAt === undefined)
    return idleMs === undefined && key.startsWith("execution/") ? "With its run" : "Until deleted";
  return (
    <>
      Expires <Time at={expiresAt} />
    </>
  );
}

export function FileDialog({ fileKey: key, onClose }: { fileKey: string; onClose(): void }): ReactNode {
  const query = useFile(key);
  const [asking, setAsking] = useState(false);
  const [scope, run] = folderOf(key).split("/");
  const share = useMutation({
    mutationFn: async () => copyText((await api("GET /file", { query: { key, linkSecs: DAY / 1000 } })).url),
    onSuccess: (copied) => copied && toast.success("Copied a link that anyone can open for a day"),
  });
  async function remove(): Promise<void> {
    const { filename } = await api("DELETE /file", { query: { key } }).finally(() =>
      refresh("GET /files", "GET /files/usage"),
    );
    toast.success(`Deleted “${filename}”`);
    onClose();
    void queryClient.invalidateQueries({ queryKey: ["GET /file"], refetchType: "none" });
  }
  return (
    <Dialog
      onClose={onClose}
      onOpenAutoFocus={focusItself}
      title={query.data?.filename ?? "File"}
      className="md:max-w-2xl"
    >
      <Loaded query={query} skeleton={<SkeletonRows rows={3} />}>
        {(file) => (
          <>
            <div className="grid grid-cols-1">
              <Preview file={file} className="max-h-[45dvh]" />
            </div>
            <Facts>
              <Fact name="Type">{file.mimeType}</Fact>
              <Fact name="Size">{formatBytes(file.sizeBytes)}</Fact>
              <Fact name="Stored">
                <Time at={file.createdAt} />
              </Fact>
              <Fact name="Belongs to">
                {run ? (
                  <Link to={runPath(run)} className="inline-link">
                    Run {shortId(run)}
                  </Link>
                ) : scope === "asset" ? (
                  "A program, as an @asset"
                ) : (
                  "The project"
                )}
              </Fact>
              <Fact name="Kept">
                <Lifetime file={file} />
                {file.idleMs && scope !== "asset" ? ", unless it is read again" : ""}
              </Fact>
            </Facts>
            <div className="flex flex-wrap gap-2">
              <DownloadButton file={file} />
              <Button icon={Link2} busy={share.isPending} onClick={() => share.mutate()}>
                Copy link
              </Button>
              <Button variant="danger" icon={Trash2} className="ml-auto" onClick={() => setAsking(true)}>
                Delete
              </Button>
            </div>
            {asking && (
              <ConfirmDialog
                onClose={() => setAsking(false)}
                title={`Delete “${file.filename}”?`}
                description="Its links stop working, and a run that still needs it fails."
                action="Delete file"
                onConfirm={remove}
              />
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
