import { Database, ListFilter, Plus } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { StoreListing } from "../../protocol/store.ts";
import { api } from "../lib/api.ts";
import { useIsPhone, useSearchParams } from "../lib/hooks.ts";
import { usePages } from "../lib/pages.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { ListSearch } from "../ui/list-search.tsx";
import { PageHeader, Toolbar } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { ROW, RULED, VirtualList } from "../ui/virtual-list.tsx";
import { EntryDialog } from "./entry-dialog.tsx";
import { EntryForm } from "./entry-form.tsx";

export default function StorePage(): ReactNode {
  const [params, setParams] = useSearchParams<"prefix" | "key">();
  const [adding, setAdding] = useState(false);
  const { prefix = "" } = params;
  const isPhone = useIsPhone();
  const query = usePages({
    queryKey: ["GET /store", prefix],
    async read(cursor, signal) {
      const { entries, next } = await api("GET /store", { query: { prefix, cursor }, signal });
      return { items: entries, next };
    },
  });
  const empty = prefix ? (
    <EmptyState
      icon={ListFilter}
      title="No key begins with that"
      action={<Button onClick={() => setParams({ prefix: "" })}>Show all keys</Button>}
    />
  ) : (
    <EmptyState icon={Database} title="Nothing is stored yet">
      What your programs remember between runs, with StoreSet and StoreClaim, shows here.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Store">
        <Button variant="primary" size="sm" icon={Plus} onClick={() => setAdding(true)}>
          Add a key
        </Button>
      </PageHeader>
      <Toolbar>
        <ListSearch
          patient
          placeholder="Keys that begin with"
          value={prefix}
          onChange={(prefix) => setParams({ prefix })}
        />
      </Toolbar>
      <Loaded query={query}>
        {(entries) =>
          entries.length ? (
            <VirtualList
              key={prefix}
              label="Keys"
              items={entries}
              keyOf={({ key }) => key}
              rowHeight={isPhone ? 56 : 44}
              onEnd={query.more}
            >
              {(entry, tabIndex) => (
                <EntryRow
                  entry={entry}
                  tabIndex={tabIndex}
                  onClick={() => setParams({ key: entry.key }, { push: true })}
                />
              )}
            </VirtualList>
          ) : (
            empty
          )
        }
      </Loaded>
      {params.key && <EntryDialog key={params.key} entryKey={params.key} onClose={() => setParams({ key: "" })} />}
      {adding && <EntryForm onClose={() => setAdding(false)} />}
    </>
  );
}

function EntryRow({ entry, ...button }: ComponentProps<"button"> & { entry: StoreListing }): ReactNode {
  const { key, preview, updatedAt, expiresAt } = entry;
  return (
    <button type="button" className={cn(ROW, RULED)} {...button}>
      <span className="flex min-w-0 flex-1 gap-x-3 font-mono text-xs max-md:flex-col max-md:gap-y-0.5">
        <span className="shrink-0 truncate font-medium md:w-72">{key}</span>
        <span className="truncate text-muted">{preview}</span>
      </span>
      {expiresAt !== undefined && (
        <span className="shrink-0 text-faint text-xs max-md:hidden">
          Expires <Time at={expiresAt} />
        </span>
      )}
      <Time at={updatedAt} className="w-20 shrink-0 text-right text-faint text-xs" />
    </button>
  );
}
