import { useQuery } from "@tanstack/react-query";
import { Navigate, useParams } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import { useSession } from "../accounts/session.ts";
import { apiQuery, hasStatus } from "../lib/api.ts";
import { plural, shortId } from "../lib/format.ts";
import { useIsPhone, useSearchParams } from "../lib/hooks.ts";
import { preload } from "../lib/lazy.tsx";
import { runPath } from "../lib/paths.ts";
import { useRegistered } from "../shell/registry.ts";
import { PageHeader } from "../ui/page.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { ErrorState, Loaded } from "../ui/states.tsx";
import { RunFeed } from "./feed.ts";
import { RunScreen } from "./run-screen.tsx";

const WHOLE_ID = 32;
/** Enough to take a noticeable time. */
const MANY_EVENTS = 50_000;

export default function RunPage(): ReactNode {
  const { id = "" } = useParams({ strict: false });
  return id.length < WHOLE_ID ? <Prefix id={id} /> : <Run key={id} id={id} />;
}

function Header({ id }: { id: string }): ReactNode {
  const crumb = useSession().operator ? { label: "Runs", to: "/runs" } : { label: "Board", to: "/board" };
  return <PageHeader title={shortId(id)} crumbs={[crumb]} />;
}

function Prefix({ id }: { id: string }): ReactNode {
  const query = useQuery(apiQuery("GET /runs/{id}", { params: { id } }));
  return (
    <>
      <Header id={id} />
      <Loaded query={query}>{(run) => <Navigate to={runPath(run.id)} search replace />}</Loaded>
    </>
  );
}

function Run({ id }: { id: string }): ReactNode {
  // A browser never tells why a socket was refused, so a plain request finds out.
  const [refusal, setRefusal] = useState<Error>();
  if (!refusal) return <Following id={id} onRefused={setRefusal} />;
  return (
    <>
      <Header id={id} />
      <ErrorState error={refusal} />
    </>
  );
}

function Following({ id, onRefused }: { id: string; onRefused(error: Error): void }): ReactNode {
  const [feed] = useState(() => new RunFeed(id));
  useSyncExternalStore(feed.subscribe, feed.revision);
  const probe = useQuery({
    ...apiQuery("GET /runs/{id}/events", { params: { id }, query: { limit: 1 } }),
    enabled: feed.connection === "lost",
    refetchInterval: 10_000,
    gcTime: 0,
  });
  useEffect(() => {
    if (hasStatus(probe.error, 403, 404)) onRefused(probe.error);
  }, [probe.error, onRefused]);

  // The usual view is the largest script of the page, and would otherwise wait for the socket and then the program.
  const [usual] = useRegistered("runViews");
  const [{ view }] = useSearchParams<"view">();
  const showsUsual = !useIsPhone() && (view ?? usual?.id) === usual?.id;
  useEffect(() => {
    if (usual && showsUsual) preload(usual.load).catch(() => {});
  }, [usual, showsUsual]);

  const [first] = feed.events;
  const { program: name = "", version = "" } = first?.kind === "run_started" ? first.data : {};
  const program = useQuery({
    ...apiQuery("GET /programs/{name}", { params: { name }, query: { version } }),
    enabled: first !== undefined,
    staleTime: Number.POSITIVE_INFINITY,
  });
  if (program.data && feed.loaded) return <RunScreen id={id} feed={feed} program={program.data} />;
  const failed = [program, probe].find(({ error }) => error);
  return (
    <>
      <Header id={id} />
      {failed ? (
        <ErrorState error={failed.error} onRetry={() => Promise.all([failed.refetch(), feed.catchUp()])} />
      ) : (
        <>
          <SkeletonRows />
          {feed.events.length > MANY_EVENTS && (
            <p className="px-4 text-faint tabular-nums">Read {plural(feed.events.length, "event")} so far…</p>
          )}
        </>
      )}
    </>
  );
}
