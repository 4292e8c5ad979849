import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Download, FolderOpen, History } from "lucide-react";
import { type ReactNode, useState } from "react";
import { apiUrl } from "../../protocol/client.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { formatBytes, plural } from "../lib/format.ts";
import { hasWords } from "../lib/words.ts";
import { Button } from "../ui/button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { SearchInput } from "../ui/input.tsx";
import { Select } from "../ui/select.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.ts";
import { Disclosure } from "./disclosure.tsx";

const SHOWN = 200;
const FEW = 3;

/** A workspace's files at `head`, or at any other of its commits. */
export function Files({ workspace, head }: { workspace: string; head: string | null }): ReactNode {
  const params = { id: workspace };
  const [picked, pick] = useState<string>();
  const [asking, setAsking] = useState(false);
  const log = useQuery({
    queryKey: ["GET /workspaces/{id}/commits", workspace, head],
    queryFn: () => api("GET /workspaces/{id}/commits", { params }),
    placeholderData: keepPreviousData,
  });
  const commit = picked ?? head;
  async function restore(commit: string): Promise<void> {
    const { head } = await api("POST /workspaces/{id}/restore", { params, body: { commit } });
    await refresh("GET /workspaces/{id}/commits");
    pick(head ?? undefined);
    toast.success("The files are restored.");
  }
  if (!commit) {
    return (
      <EmptyState icon={FolderOpen} title="No files yet">
        Each turn that edits files makes a commit here.
      </EmptyState>
    );
  }
  const options = (log.data?.commits ?? []).map(({ id, message }) => ({
    value: id,
    label: `${id.slice(0, 7)} ${message}`,
  }));
  const isOld = options.length > 0 && options[0]?.value !== commit && !log.isPlaceholderData;
  if (!options.some(({ value }) => value === commit)) options.push({ value: commit, label: commit.slice(0, 7) });
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <Select
          aria-label="Commit"
          value={commit}
          options={options}
          onChange={pick}
          className="min-w-0 flex-1 basis-48"
        />
        {isOld && (
          <Button icon={History} onClick={() => setAsking(true)}>
            Restore
          </Button>
        )}
        <Button asChild icon={Download} title="A git bundle: git clone workspace.bundle">
          <a href={apiUrl(location.origin, "GET /workspaces/{id}/bundle", { params }).href} download>
            History
          </a>
        </Button>
      </div>
      <FileList workspace={workspace} commit={commit} />
      {asking && (
        <ConfirmDialog
          onClose={() => setAsking(false)}
          title={`Restore ${commit.slice(0, 7)}?`}
          description="A new commit brings back these files. Later runs in this workspace go on from them, and no history is lost."
          action="Restore"
          variant="primary"
          onConfirm={() => restore(commit)}
        />
      )}
    </>
  );
}

function FileList({ workspace, commit }: { workspace: string; commit: string }): ReactNode {
  const [search, setSearch] = useState("");
  const query = useQuery({
    ...apiQuery("GET /workspaces/{id}/files", { params: { id: workspace }, query: { commit } }),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  return (
    <Loaded query={query}>
      {({ files }) => {
        const holds = hasWords(search);
        const found = files.filter(({ path }) => holds(path));
        return (
          <div className="flex flex-col gap-1">
            {(files.length > 20 || search) && (
              <SearchInput
                placeholder="Find a file"
                className="mb-2"
                value={search}
                onChange={({ target }) => setSearch(target.value)}
              />
            )}
            {found.slice(0, SHOWN).map(({ path, size }) => (
              <Disclosure
                key={path}
                open={files.length <= FEW}
                label={
                  <>
                    <code className="mr-2 text-ink">{path}</code>
                    {formatBytes(size)}
                  </>
                }
              >
                {!query.isPlaceholderData && <FileText workspace={workspace} commit={commit} path={path} />}
              </Disclosure>
            ))}
            {found.length > SHOWN && <p className="text-muted">And {plural(found.length - SHOWN, "more file")}.</p>}
            {found.length === 0 && <p className="text-muted">No files.</p>}
          </div>
        );
      }}
    </Loaded>
  );
}

function FileText({ workspace, commit, path }: { workspace: string; commit: string; path: string }): ReactNode {
  const query = useQuery({
    ...apiQuery("GET /workspaces/{id}/file", { params: { id: workspace }, query: { commit, path } }),
    staleTime: Infinity,
  });
  return <Loaded query={query}>{({ text }) => <Snippet text={text} label={`Copy ${path}`} />}</Loaded>;
}
