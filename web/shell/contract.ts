import type { NavigateFn } from "@tanstack/react-router";
import type { LucideIcon } from "lucide-react";
import type { Member, Plan } from "../../engine/plan.ts";
import type { NodeStatus } from "../../engine/trace.ts";
import type { Value } from "../../engine/values.ts";
import type { RunView } from "../../engine/view.ts";
import type { ApiResponse } from "../../protocol/client.ts";
import type { Load } from "../lib/lazy.tsx";

/** For operators only, unless this opens it to everyone who is signed in. */
export interface Guarded {
  access?: "signed-in";
}

export interface Page {
  /** Below `/app`, with `$name` for a parameter and `{-$name}` for an optional one. */
  path: string;
  /** As for `Guarded`. A public page needs no session, and is drawn without the shell. */
  access?: "signed-in" | "public";
  load: Load;
}

export interface Entry extends Guarded {
  label: string;
  icon: LucideIcon;
  /** Lower comes first. */
  order: number;
}

export interface NavEntry extends Entry {
  to: string;
  /** It is not marked as current on the pages below it, which have entries of their own. */
  exact?: boolean;
  /** The letter that goes there after `g`. */
  key?: string;
  /** A hook that gives the count to show beside it. */
  useCount?: () => string | undefined;
}

export interface Command extends Guarded {
  label: string;
  icon: LucideIcon;
  /** Shown after the label, and searched with it. */
  detail?: string;
  /** Its heading in the palette. */
  group?: string;
  run(context: { navigate: NavigateFn }): unknown;
}

/** A tab with the address `…/<id>`. */
export interface Panel<Props = object> extends Entry {
  id: string;
  load: Load<Props>;
}

export type ProgramDetail = ApiResponse<"GET /programs/{name}">;

export interface ProgramTabProps {
  program: ProgramDetail;
}

/** How a node or loop stands in a run. One that fired in a loop shows the firing most worth a look. */
export interface NodeState {
  status: NodeStatus;
  reused?: boolean;
  error?: string;
  startedAt?: number;
  endedAt?: number;
  /** How often it fired, and how many of those failed. */
  firings: number;
  failures: number;
  /** The iterations that a loop has begun. */
  iterations?: number;
  /** The output ports that carried a value. */
  emitted: ReadonlySet<string>;
}

export interface RunViewProps {
  plan: Plan;
  /** By member id, at the moment shown. A member that is absent was outside the run. Unchanged entries keep their identity. */
  states: ReadonlyMap<string, NodeState>;
  /** The member that the inspector shows. */
  selected: string | undefined;
  onSelect(id: string | undefined): void;
  run: RunView;
  program: ProgramDetail;
}

export interface NodePanelProps {
  program: string;
  /** As the source now has it, which may be ahead of what is served. */
  member: Member;
  /** Writes a value on one of its inputs, or removes it. Absent where the source is read-only. */
  setValue?(input: string, value: Value | undefined): void;
}

/** What a folder of `web/` adds to the app, as the default export of its `feature.ts`. */
export interface Feature {
  pages?: Page[];
  nav?: NavEntry[];
  /** Blocks under the navigation, such as a list of boards. */
  sidebar?: (Guarded & { order: number; load: Load })[];
  commands?: Command[];
  /** Commands that are also in the menu under the person's name. */
  userMenu?: Command[];
  /** Finds things for the palette as the person types. */
  search?: (Guarded & { find(text: string): Promise<Command[]> })[];
  settings?: Panel[];
  /** One that `startsRuns` has its own way to run the program, so the header offers none. */
  programTabs?: (Panel<ProgramTabProps> & { when?(program: ProgramDetail): boolean; startsRuns?: true })[];
  /** Sections in the editor's panel for the selected node, above its inputs. */
  nodePanels?: (Guarded & { order: number; when(member: Member): boolean; load: Load<NodePanelProps> })[];
  /** Ways to show a run, beside its list of steps. On a wide screen the first is the default. */
  runViews?: (Panel<RunViewProps> & { when?(program: ProgramDetail): boolean })[];
}
