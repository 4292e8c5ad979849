import { Link } from "@tanstack/react-router";
import { EyeOff, History, Lock, Radio } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Member } from "../../engine/plan.ts";
import { Canvas, FLOATING_BAR } from "../graph/canvas.tsx";
import { shortId } from "../lib/format.ts";
import { Lazy, type Load } from "../lib/lazy.tsx";
import { runPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { Menu, MenuChoices, MenuLabel, MenuSeparator } from "../ui/menu.tsx";
import { Banner } from "../ui/states.tsx";
import { STATUSES, StatusIcon } from "../ui/status.tsx";
import { Tab, TabList, TabPanel, Tabs } from "../ui/tabs.tsx";
import { Time } from "../ui/time.tsx";
import type { RunInspectorProps } from "./run-inspector.tsx";
import type { ShownRun } from "./use-shown-run.ts";

const MODES = [
  { value: "follow", label: "Follow the newest run", short: "Following", icon: Radio },
  { value: "locked", label: "Lock on this run", short: "Locked", icon: Lock },
  { value: "off", label: "Show no run", short: "Runs off", icon: EyeOff },
] as const;

/** Which run is drawn, and the way to its own page. */
export function WatchBar({ shown }: { shown: ShownRun }): ReactNode {
  const { mode, setMode, recent, id, picture, states, other, lock } = shown;
  if (recent.length === 0 && !id) return null;
  const { short, icon } = MODES.find(({ value }) => value === mode) ?? MODES[0];
  const runs = recent.map(({ id, status, startedAt, endedAt, error }) => ({
    value: id,
    label: (
      <>
        <StatusIcon status={status} />
        <span className="font-mono text-xs">{shortId(id)}</span>
        <span className="text-muted text-xs">
          <Time at={startedAt} />
        </span>
        {error && !endedAt && <span className="text-danger text-xs">A step failed</span>}
      </>
    ),
  }));
  return (
    <div className={cn(FLOATING_BAR, "right-3 bottom-5")}>
      {id && picture && (
        <Button asChild variant="ghost" size="sm">
          <Link to={runPath(id)} title="Open this run">
            <StatusIcon status={picture.view.status} />
            <span role="status" aria-label="Status of the run">
              {STATUSES[picture.view.status].label}
              {!states && !other && <span className="max-md:sr-only">, before your edits</span>}
            </span>
          </Link>
        </Button>
      )}
      <Menu
        align="end"
        side="top"
        trigger={
          <Button variant="ghost" size="sm" icon={icon}>
            {short}
          </Button>
        }
      >
        <MenuChoices value={mode} onChange={setMode} options={MODES} />
        <MenuSeparator />
        <MenuLabel>Recent runs</MenuLabel>
        <MenuChoices value={id ?? ""} onChange={lock} options={runs} />
      </Menu>
    </div>
  );
}

const loadInspector: Load<RunInspectorProps> = () => import("./run-inspector.tsx");

interface LastRunProps {
  shown: ShownRun;
  member: Member;
  settings: ReactNode;
  onSelect(id: string | undefined): void;
}

/** A member's settings, and beside them what it did in the run that is shown. */
export function LastRun({ shown: { picture }, member, settings, onSelect }: LastRunProps): ReactNode {
  const [tab, setTab] = useState("settings");
  const ran = picture?.members.get(member.id);
  return (
    <Tabs value={ran ? tab : "settings"} onValueChange={setTab} className="flex min-h-0 flex-1 flex-col">
      <TabList aria-label="About this node" className={cn("border-b px-2 py-1", !ran && "hidden")}>
        <Tab value="settings">Settings</Tab>
        <Tab value="run">In this run</Tab>
      </TabList>
      <TabPanel value="settings" tabIndex={-1} className="flex min-h-0 flex-1 flex-col">
        {settings}
      </TabPanel>
      <TabPanel value="run" tabIndex={-1} className="flex min-h-0 flex-1 flex-col">
        {picture && ran && <Lazy load={loadInspector} props={{ picture, member: ran, onSelect }} />}
      </TabPanel>
    </Tabs>
  );
}

/** A locked run of another version, on that version's graph. */
export function OtherVersion({ shown }: { shown: ShownRun }): ReactNode {
  const [selected, setSelected] = useState<string[]>([]);
  const { other, picture } = shown;
  if (!other || !picture) return null;
  const member = picture.members.get(selected[0] ?? "");
  return (
    <>
      <Banner icon={History}>
        This is the version that the run used.
        <button type="button" className="underline" onClick={() => shown.setMode("follow")}>
          Back to the current one
        </button>
      </Banner>
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <Canvas
          plan={other.plan}
          positions={other.positions}
          states={picture.states()}
          selected={selected}
          onSelect={setSelected}
        >
          <WatchBar shown={shown} />
        </Canvas>
        {member && (
          <section
            aria-label="Inspector"
            className="flex min-h-0 flex-col max-lg:flex-1 max-lg:border-t lg:w-96 lg:border-l"
          >
            <Lazy
              load={loadInspector}
              props={{ picture, member, titled: true, onSelect: (id) => setSelected(id ? [id] : []) }}
            />
          </section>
        )}
      </div>
    </>
  );
}
