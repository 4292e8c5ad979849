import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { Play } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { apiQuery } from "../lib/api.ts";
import { shortId } from "../lib/format.ts";
import { Lazy } from "../lib/lazy.tsx";
import { programPath } from "../lib/paths.ts";
import type { ProgramTabProps } from "../shell/contract.ts";
import { useRegistered } from "../shell/registry.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { PageHeader, Toolbar } from "../ui/page.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { TabLink, TabNav } from "../ui/tabs.tsx";
import { needsTrigger, useStartRun } from "./start-run.ts";

export default function ProgramPage(): ReactNode {
  const { name = "", tab: id } = useParams({ strict: false });
  const query = useQuery(apiQuery("GET /programs/{name}", { params: { name } }));
  const tabs = useRegistered("programTabs").filter(({ when }) => query.data && (when?.(query.data) ?? true));
  const tab = tabs.find((each) => each.id === id) ?? tabs[0];
  const version = query.data && (
    <Badge className="font-mono font-normal max-md:hidden" title="The deployed version">
      {shortId(query.data.version)}
    </Badge>
  );
  return (
    <>
      <PageHeader title={name} crumbs={[{ label: "Programs", to: "/programs" }]} detail={version}>
        {query.data && !tab?.startsRuns && <Start program={query.data} />}
      </PageHeader>
      <Loaded query={query}>
        {(program) => (
          <>
            <Toolbar>
              <TabNav key={name} aria-label="Program" className="max-w-full">
                {tabs.map(({ id, label, icon: Icon }, index) => (
                  <TabLink
                    key={id}
                    to={programPath(program.name, index ? id : undefined)}
                    activeOptions={{ exact: true, includeSearch: false }}
                    aria-current={id === tab?.id ? "page" : undefined}
                  >
                    <Icon />
                    {label}
                  </TabLink>
                ))}
              </TabNav>
            </Toolbar>
            {tab && <Lazy key={`${name} ${tab.id}`} load={tab.load} props={{ program }} fallback={<SkeletonRows />} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Start({ program }: ProgramTabProps): ReactNode {
  const start = useStartRun(program.name);
  const triggered = useMemo(() => needsTrigger(program.plan), [program]);
  if (triggered) {
    return (
      program.routes.length > 0 && (
        <Button asChild variant="primary" size="sm" icon={Play}>
          <Link to={programPath(program.name, "routes")}>Try it</Link>
        </Button>
      )
    );
  }
  return (
    <Button variant="primary" size="sm" icon={Play} busy={start.isPending} onClick={() => start.mutate()}>
      Run
    </Button>
  );
}
