import { useQuery } from "@tanstack/react-query";
import { useMemo, useState, useSyncExternalStore } from "react";
import type { RunStatus } from "../../engine/trace.ts";
import type { RunView } from "../../engine/view.ts";
import type { States } from "../graph/elements.ts";
import { busiest } from "../graph/run-graph.tsx";
import { apiQuery } from "../lib/api.ts";
import { useSearchParams } from "../lib/hooks.ts";
import { preference, usePreference } from "../lib/preference.ts";
import { RunFeed } from "../runs/feed.ts";
import { Picture } from "../runs/picture.ts";
import type { ProgramDetail } from "../shell/contract.ts";

type Mode = "follow" | "locked" | "off";

const UNLOCKED = preference("editor-run", ["follow", "off"]);
const LIST_MS = 1500;

export interface ShownRun {
  mode: Mode;
  setMode(mode: Mode): void;
  recent: { id: string; status: RunStatus; startedAt: number; endedAt?: number; error?: string }[];
  id: string | undefined;
  lock(id: string): void;
  /** Shows a run that was just started here, without waiting for the list to have it. */
  started(run: RunView): void;
  picture: Picture | undefined;
  /** Present while the run is of the version that the graph shows. */
  states: States | undefined;
  following: string | undefined;
  /** The version of a locked run, when it is not the one in the editor. */
  other: ProgramDetail | undefined;
}

const never = (): (() => void) => () => {};

/** The run that the editor draws. A locked one is in the address. */
export function useShownRun(name: string, version: string | undefined): ShownRun {
  const [{ run: locked }, setParams] = useSearchParams<"run">();
  const unlocked = usePreference(UNLOCKED);
  const mode = locked ? "locked" : unlocked;
  const list = useQuery({
    ...apiQuery("GET /runs", { query: { program: name, limit: 8 } }),
    refetchInterval: mode === "off" ? false : LIST_MS,
  });
  const recent = list.data?.runs ?? [];
  const [own, setOwn] = useState<RunView>();
  const newest = own && own.startedAt >= (recent[0]?.startedAt ?? 0) ? own.id : recent[0]?.id;
  const id = mode === "follow" ? newest : locked;

  const feed = useMemo(() => (id ? new RunFeed(id) : undefined), [id]);
  useSyncExternalStore(feed?.subscribe ?? never, () => feed?.revision());
  const first = feed?.loaded ? feed.events[0] : undefined;
  const ran = first?.kind === "run_started" && first.data.program === name ? first.data.version : undefined;
  const { data: program } = useQuery({
    ...apiQuery("GET /programs/{name}", { params: { name }, query: { version: ran } }),
    enabled: !!ran,
    staleTime: Infinity,
  });
  const plan = ran ? program?.plan : undefined;
  const picture = useMemo(() => (id && plan ? new Picture(id, plan) : undefined), [id, plan]);
  if (feed) picture?.advance(feed.events);
  const states = ran === version ? picture?.states() : undefined;
  const setMode = (next: Mode): void => {
    if (next !== "locked") UNLOCKED.set(next);
    setParams({ run: next === "locked" ? (id ?? recent[0]?.id) : undefined });
  };
  return {
    mode,
    setMode,
    recent,
    id,
    picture,
    states,
    following: busiest(states),
    other: locked && picture && version && ran !== version ? program : undefined,
    lock: (run) => setParams({ run }),
    started(run) {
      setOwn(run);
      setMode("follow");
    },
  };
}
