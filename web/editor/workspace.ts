import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useSyncExternalStore } from "react";
import { own } from "../../engine/values.ts";
import type { Moves, Positions } from "../../protocol/layout.ts";
import { api } from "../lib/api.ts";
import type { ProgramDetail } from "../shell/contract.ts";
import { toast } from "../ui/toast.ts";
import { type DraftState, DraftStore } from "./draft.ts";
import { History } from "./history.ts";

const POLL_MS = 500;
const TYPING_MS = 300;

/** The files of a project under `weft dev`. It outlives the editor's page, so leaving that loses no edit. */
export interface Workspace {
  store: DraftStore;
  histories: Map<string, History>;
}

async function openWorkspace(): Promise<Workspace | null> {
  const { draft } = await api("GET /editor");
  if (!draft) return null;
  const store = new DraftStore(draft, {
    read: async (known) => (await api("GET /editor", { query: { known } })).draft,
    save: (body) => api("POST /editor/edits", { body }),
  });
  addEventListener("beforeunload", (event) => store.state().unsaved && event.preventDefault());
  setInterval(() => store.state().failure && store.state().unsaved && store.sync(), 4 * POLL_MS);
  return { store, histories: new Map() };
}

/** Null on a deployment. */
export function useWorkspace(): UseQueryResult<Workspace | null> {
  return useQuery({ queryKey: ["workspace"], queryFn: openWorkspace, staleTime: "static", gcTime: Infinity });
}

export interface Editing {
  state: DraftState;
  store: DraftStore;
  history: History;
  change(files: Record<string, string>, moves?: Moves): void;
  type(path: string, text: string): void;
  step(direction: "undo" | "redo"): void;
}

export interface OpenProgram {
  files: Record<string, string>;
  positions: Positions;
  /** Absent on a deployment. */
  editing: Editing | undefined;
}

const NO_POSITIONS: Positions = {};
const never = (): (() => void) => () => {};

/** A program's files, kept current while this is mounted. */
export function useOpenProgram(program: ProgramDetail, workspace: Workspace | null): OpenProgram {
  const { name } = program;
  const state = useSyncExternalStore(workspace?.store.subscribe ?? never, () => workspace?.store.state());
  useEffect(() => {
    if (!workspace) return;
    void workspace.store.sync();
    const polling = setInterval(() => document.hidden || workspace.store.sync(), POLL_MS);
    return () => clearInterval(polling);
  }, [workspace]);

  const actions = useMemo((): Omit<Editing, "state"> | undefined => {
    if (!workspace) return undefined;
    const { store, histories } = workspace;
    const history = histories.get(name) ?? new History(store, name);
    histories.set(name, history);
    let pause: number | undefined;
    return {
      store,
      history,
      change(files, moves) {
        history.change(files, moves);
        void store.sync();
      },
      type(path, text) {
        history.change({ [path]: text }, {}, Date.now());
        clearTimeout(pause);
        pause = setTimeout(() => store.sync(), TYPING_MS);
      },
      step(direction) {
        if (!history.step(direction))
          toast.error(`That place has changed since, so there is nothing to ${direction} there.`);
        void store.sync();
      },
    };
  }, [workspace, name]);

  // A program that comes with the package has no file in the project.
  if (!state || !actions || !Object.hasOwn(state.files, program.entry))
    return { files: program.sources, positions: program.positions, editing: undefined };
  return { files: state.files, positions: own(state.layouts, name) ?? NO_POSITIONS, editing: { ...actions, state } };
}
