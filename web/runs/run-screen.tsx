import { Info, ListTree, ScrollText, WifiOff } from "lucide-react";
import { type ReactNode, useCallback, useDeferredValue, useRef, useState } from "react";
import { firingKey } from "../../engine/run.ts";
import { isWorkflowFile } from "../../engine/workflow.ts";
import { useSession } from "../accounts/session.ts";
import { shortId } from "../lib/format.ts";
import { useIsPhone, useMediaQuery, useSearchParams } from "../lib/hooks.ts";
import { useHotkey } from "../lib/keys.ts";
import { Lazy, onFirstInput, preload } from "../lib/lazy.tsx";
import { programPath } from "../lib/paths.ts";
import type { ProgramDetail } from "../shell/contract.ts";
import { useRegistered } from "../shell/registry.ts";
import { AvatarStack } from "../ui/avatar-stack.tsx";
import { PageHeader, Toolbar } from "../ui/page.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Banner } from "../ui/states.tsx";
import { StatusBadge } from "../ui/status.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import type { RunFeed } from "./feed.ts";
import { mostTelling, Picture } from "./picture.ts";
import { RunActions } from "./run-actions.tsx";
import { SceneContext } from "./run-context.ts";
import { Attention, RunSummary } from "./run-summary.tsx";
import { Timeline } from "./timeline.tsx";
import { nameOf } from "./words.ts";

const loadSteps = () => import("./step-list.tsx");
const loadEvents = () => import("./event-list.tsx");
const loadSheet = () => import("../ui/sheet.tsx");
const loadInspector = () => import("./inspector.tsx");
onFirstInput(() => preload(loadInspector));

const PANEL = "relative flex min-h-0 flex-1 flex-col";

export function RunScreen({ id, feed, program }: { id: string; feed: RunFeed; program: ProgramDetail }): ReactNode {
  const { plan } = program;
  const { events } = feed;
  const [params, setParams] = useSearchParams<"node" | "iteration" | "view">();
  const [seq, seek] = useState<number>();
  const [present] = useState(() => new Picture(id, plan));
  present.advance(events);
  // The handle follows the pointer at once, and the picture as fast as it can be folded.
  const shownSeq = useDeferredValue(seq);
  const past = useRef<Picture>(undefined);
  if (shownSeq !== undefined && (past.current?.view.seq ?? Infinity) > shownSeq) past.current = new Picture(id, plan);
  const picture = (shownSeq !== undefined && past.current?.advance(events, shownSeq)) || present;

  const select = useCallback(
    (node: string | undefined, iteration?: readonly number[]) => setParams({ node, iteration: iteration?.join(".") }),
    [setParams],
  );
  useHotkey("escape", () => select(undefined));
  const member = picture.members.get(params.node ?? "");
  const firing =
    member && params.iteration
      ? picture.firings.get(firingKey(member.id, params.iteration.split(".").map(Number)))
      : mostTelling(picture.byNode.get(member?.id ?? "") ?? []);

  const isPhone = useIsPhone();
  const hasSide = useMediaQuery("(width >= 64rem)");
  const added = useRegistered("runViews").filter(({ when }) => when?.(program) ?? true);
  const own = [
    { id: "steps", label: "Steps", icon: ListTree },
    { id: "events", label: "Events", icon: ScrollText },
    ...(hasSide ? [] : [{ id: "details", label: "Details", icon: Info }]),
  ];
  const tabs = isPhone && !isWorkflowFile(program.entry) ? [...own, ...added] : [...added, ...own];
  const tab = tabs.find(({ id }) => id === params.view) ?? tabs[0];
  const { name: me, operator } = useSession();
  const inspector = member && <Lazy key={member.id} load={loadInspector} props={{ member, firing }} />;

  return (
    <SceneContext value={{ picture, isPresent: picture === present, select, seek }}>
      <PageHeader
        title={shortId(id)}
        crumbs={
          operator
            ? [
                { label: "Runs", to: "/runs" },
                { label: program.name, to: programPath(program.name) },
              ]
            : [{ label: "Board", to: "/board" }]
        }
        detail={
          <span role="status" aria-label="Status of the run" className="flex">
            <StatusBadge status={present.view.status} />
          </span>
        }
      >
        <AvatarStack label="Also watching" names={feed.watchers.filter((name) => name !== me)} most={isPhone ? 1 : 4} />
        {operator && <RunActions picture={present} onResumed={feed.catchUp} />}
      </PageHeader>
      {feed.connection === "lost" && (
        <Banner icon={WifiOff}>The connection was lost. Reconnecting; nothing will be missed.</Banner>
      )}
      <div className="flex min-h-0 flex-1">
        <Tabs value={tab?.id} onValueChange={(view) => setParams({ view })} className="flex min-w-0 flex-1 flex-col">
          <Toolbar>
            <TabList aria-label="Ways to show the run" className="max-w-full">
              {tabs.map(({ id, label, icon: Icon }) => (
                <Tab key={id} value={id}>
                  <Icon />
                  {label}
                </Tab>
              ))}
            </TabList>
          </Toolbar>
          {!hasSide && tab?.id !== "details" && <Attention most={1} className="m-3 mb-1" />}
          {added.map(({ id, load }) => (
            <TabPanel key={id} value={id} className={PANEL} tabIndex={-1}>
              {id === tab?.id && (
                <Lazy
                  load={load}
                  props={{
                    plan,
                    states: picture.states(),
                    selected: member?.id,
                    onSelect: select,
                    run: picture.view,
                    program,
                  }}
                  fallback={<SkeletonRows />}
                />
              )}
            </TabPanel>
          ))}
          <TabPanel value="steps" className={PANEL} tabIndex={-1}>
            <Lazy load={loadSteps} props={{ selected: firing }} fallback={<SkeletonRows />} />
          </TabPanel>
          <TabPanel value="events" className={PANEL} tabIndex={-1}>
            <Lazy load={loadEvents} props={{ events }} fallback={<SkeletonRows />} />
          </TabPanel>
          {!hasSide && (
            <TabPanel value="details" className={PANEL} tabIndex={-1}>
              <RunSummary />
            </TabPanel>
          )}
          <Timeline events={events} seq={seq} live={feed.connection === "live"} />
        </Tabs>
        {hasSide ? (
          <section aria-label="Inspector" className="flex w-88 shrink-0 flex-col border-l xl:w-100">
            {inspector ?? <RunSummary />}
          </section>
        ) : (
          member && (
            <Lazy
              load={loadSheet}
              props={{
                title: nameOf(member),
                className: "overflow-hidden bg-surface",
                onClose: () => select(undefined),
                children: inspector,
              }}
            />
          )
        )}
      </div>
    </SceneContext>
  );
}
