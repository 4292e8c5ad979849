import { Link } from "@tanstack/react-router";
import { Activity, ListFilter } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "../lib/api.ts";
import { useIsPhone, useSearchParams } from "../lib/hooks.ts";
import { usePages } from "../lib/pages.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState, Loaded, StaleBanner } from "../ui/states.tsx";
import { RULED, VirtualList } from "../ui/virtual-list.tsx";
import { type FilterKey, NO_FILTERS, PERIODS, RunFilters } from "./run-filters.tsx";
import { RunRow } from "./run-row.tsx";

const PAGE = 100;
const POLL_MS = 2000;

/** Runs, newest first and kept current, under filters that live in the address. `program` fixes that filter. */
export function RunList({ program }: { program?: string }): ReactNode {
  const [params, setParams] = useSearchParams<FilterKey>();
  const { status, search, tag, period } = params;
  const filter = { status, search, tag, program: program ?? params.program };
  const isPhone = useIsPhone();
  const query = usePages({
    queryKey: ["GET /runs", filter, period],
    async read(cursor, signal) {
      const span = PERIODS.find(({ value }) => value === period)?.ms;
      const { runs, next } = await api("GET /runs", {
        query: { ...filter, since: span && Date.now() - span, limit: PAGE, cursor },
        signal,
      });
      return { items: runs, next };
    },
    // A search may read the whole index.
    pollMs: POLL_MS * (search || tag ? 15 : 1),
  });
  const filtered = Boolean(status || search || tag || period || params.program);
  const empty = filtered ? (
    <EmptyState
      icon={ListFilter}
      title="No runs match"
      action={<Button onClick={() => setParams(NO_FILTERS)}>Clear the filters</Button>}
    >
      Try other words, or a longer time.
    </EmptyState>
  ) : (
    <EmptyState
      icon={Activity}
      title="No runs yet"
      action={
        !program && (
          <Button asChild>
            <Link to="/programs">Choose a program to run</Link>
          </Button>
        )
      }
    >
      Each time a program is started, by you or by a trigger, the run shows here.
    </EmptyState>
  );
  return (
    <>
      <RunFilters withProgram={!program} />
      <StaleBanner query={query} />
      <Loaded query={query}>
        {(runs) => {
          if (runs.length === 0) return empty;
          return (
            <>
              <div
                aria-hidden
                className="flex h-8 shrink-0 items-center gap-3 border-b bg-sunken pr-4 pl-11 text-faint text-xs max-md:hidden"
              >
                <span className="w-60">Run</span>
                <span className="flex-1">Details</span>
                <span>Cost</span>
                <span className="w-16 text-right">Took</span>
                <span className="w-16 text-right">Started</span>
              </div>
              <VirtualList
                key={JSON.stringify([filter, period])}
                label="Runs"
                items={runs}
                keyOf={({ id }) => id}
                rowHeight={isPhone ? 60 : 44}
                onEnd={query.more}
              >
                {(run, tabIndex) => <RunRow run={run} tabIndex={tabIndex} className={RULED} />}
              </VirtualList>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
