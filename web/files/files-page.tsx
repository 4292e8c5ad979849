import { useQuery } from "@tanstack/react-query";
import { FolderOpen, ListFilter } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { FILE_SCOPES, type FileScope, type StoredFile } from "../../protocol/files.ts";
import { api, apiQuery } from "../lib/api.ts";
import { formatBytes, plural } from "../lib/format.ts";
import { useIsPhone, useSearchParams } from "../lib/hooks.ts";
import { usePages } from "../lib/pages.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { ListSearch } from "../ui/list-search.tsx";
import { PageHeader, Toolbar } from "../ui/page.tsx";
import { Select } from "../ui/select.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { ROW, RULED, VirtualList } from "../ui/virtual-list.tsx";
import { FileDialog, Lifetime } from "./file-dialog.tsx";
import { iconOf } from "./preview.tsx";

const PAGE = 100;
const SCOPE_NAMES: Record<FileScope, string> = { execution: "Run", project: "Project", asset: "Asset" };
const SCOPES = [
  { value: "", label: "All files" },
  ...FILE_SCOPES.map((value) => ({ value, label: `${SCOPE_NAMES[value]} files` })),
];

export default function FilesPage(): ReactNode {
  const [params, setParams] = useSearchParams<"scope" | "search" | "file">();
  const scope = FILE_SCOPES.find((each) => each === params.scope);
  const { search = "" } = params;
  const isPhone = useIsPhone();
  const query = usePages({
    queryKey: ["GET /files", scope, search],
    async read(cursor, signal) {
      const { files, next } = await api("GET /files", { query: { scope, search, limit: PAGE, cursor }, signal });
      return { items: files, next };
    },
  });
  const usage = useQuery(apiQuery("GET /files/usage")).data?.usage.filter((each) => !scope || each.scope === scope);
  const total = (of: "files" | "sizeBytes"): number => usage?.reduce((sum, each) => sum + each[of], 0) ?? 0;
  const empty =
    scope || search ? (
      <EmptyState
        icon={ListFilter}
        title="No files match"
        action={<Button onClick={() => setParams({ search: "", scope: "" })}>Clear the filters</Button>}
      />
    ) : (
      <EmptyState icon={FolderOpen} title="No files yet">
        What your programs download, receive or make shows here.
      </EmptyState>
    );
  return (
    <>
      <PageHeader title="Files">
        {usage && (
          <span className="text-faint text-xs">
            {plural(total("files"), "file")} · {formatBytes(total("sizeBytes"))}
          </span>
        )}
      </PageHeader>
      <Toolbar>
        <ListSearch
          patient
          placeholder="Search by name"
          className="max-md:w-0 max-md:flex-1"
          value={search}
          onChange={(search) => setParams({ search })}
        />
        <Select
          aria-label="Scope"
          className="md:[&>select]:h-7"
          options={SCOPES}
          value={scope ?? ""}
          onChange={(scope) => setParams({ scope })}
        />
      </Toolbar>
      <Loaded query={query}>
        {(files) =>
          files.length ? (
            <VirtualList
              key={`${scope} ${search}`}
              label="Files"
              items={files}
              keyOf={({ key }) => key}
              rowHeight={isPhone ? 52 : 44}
              onEnd={query.more}
            >
              {(file, tabIndex) => (
                <FileRow
                  file={file}
                  tabIndex={tabIndex}
                  onClick={() => setParams({ file: file.key }, { push: true })}
                />
              )}
            </VirtualList>
          ) : (
            empty
          )
        }
      </Loaded>
      {params.file && <FileDialog key={params.file} fileKey={params.file} onClose={() => setParams({ file: "" })} />}
    </>
  );
}

function FileRow({ file, ...button }: ComponentProps<"button"> & { file: StoredFile }): ReactNode {
  const Icon = iconOf(file.mimeType);
  return (
    <button type="button" className={cn(ROW, RULED)} {...button}>
      <Icon className="text-faint" />
      <span className="min-w-0 truncate font-medium">{file.filename}</span>
      <Badge>{SCOPE_NAMES[file.key.replace(/\/.*/, "") as FileScope]}</Badge>
      <span className="ml-auto w-40 shrink-0 text-faint text-xs max-md:hidden">
        <Lifetime file={file} />
      </span>
      <span className="w-16 shrink-0 text-right text-muted tabular-nums max-md:ml-auto">
        {formatBytes(file.sizeBytes)}
      </span>
      <Time at={file.createdAt} className="w-20 shrink-0 text-right text-faint text-xs max-md:hidden" />
    </button>
  );
}
