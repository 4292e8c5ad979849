import { loadCatalog } from "virtual:catalog";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Code, Redo2, Undo2 } from "lucide-react";
import { type ReactNode, useDeferredValue, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { loadWorkflows } from "../../compiler/compile.ts";
import { applyEdits } from "../../compiler/edits/index.ts";
import { memberAt } from "../../compiler/service/symbols.ts";
import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { Member } from "../../engine/plan.ts";
import { own } from "../../engine/values.ts";
import { isWorkflowFile } from "../../engine/workflow.ts";
import { refresh } from "../lib/api.ts";
import { useMediaQuery } from "../lib/hooks.ts";
import { Lazy, type Load } from "../lib/lazy.tsx";
import { preference, usePreference } from "../lib/preference.ts";
import type { NodePanelProps, ProgramTabProps } from "../shell/contract.ts";
import { useRegistered } from "../shell/registry.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Loaded } from "../ui/states.tsx";
import { analysisOf, faultsOf, type ProgramText } from "./analysis.ts";
import { useWorkbench } from "./gestures.ts";
import { GraphEditor } from "./graph-editor.tsx";
import { writing } from "./input-row.tsx";
import type { LanguageHost } from "./language.ts";
import { RunBar } from "./run-bar.tsx";
import { SaveNotices, SaveState } from "./save-state.tsx";
import { LastRun, OtherVersion, WatchBar } from "./shown-run.tsx";
import type { Place, SourcePaneProps } from "./source-pane.tsx";
import { useUndoKeys } from "./undo-keys.ts";
import { useShownRun } from "./use-shown-run.ts";
import { type OpenProgram, useOpenProgram, useWorkspace, type Workspace } from "./workspace.ts";

const loadSource: Load<SourcePaneProps> = () => import("./source-pane.tsx");
const WIDE_SOURCE = preference("source", ["shown", "hidden"]);
const NARROW_SOURCE = preference("narrow-source", ["hidden", "shown"]);

async function loadNodes(revision: string): Promise<NodeDeclaration[]> {
  const custom = import(/* @vite-ignore */ `/_weft/nodes/custom.js?${revision}`);
  return [...(await loadCatalog()), ...(await custom).default];
}

export default function GraphTab({ program }: ProgramTabProps): ReactNode {
  return <Loaded query={useWorkspace()}>{(workspace) => <WithNodes program={program} workspace={workspace} />}</Loaded>;
}

function WithNodes({ program, workspace }: ProgramTabProps & { workspace: Workspace | null }): ReactNode {
  const open = useOpenProgram(program, workspace);
  const saved = open.editing?.state.saved;
  // A project with errors is not served, and neither are its node types.
  const [revision, setRevision] = useState(saved?.nodes ?? program.version);
  if (saved?.nodes && saved.nodes !== revision) setRevision(saved.nodes);
  const nodes = useQuery({
    queryKey: ["node types", revision],
    queryFn: () => loadNodes(revision),
    staleTime: Infinity,
    structuralSharing: false,
    placeholderData: keepPreviousData,
  });
  const version = saved && own(saved.versions, program.name);
  useEffect(() => {
    if (version && version !== program.version) void refresh("GET /programs/{name}", "GET /programs");
  }, [version, program.version]);
  return <Loaded query={nodes}>{(nodes) => <Editor program={program} nodes={nodes} {...open} />}</Loaded>;
}

function Editor({
  program,
  nodes,
  files,
  positions,
  editing,
}: ProgramTabProps & OpenProgram & { nodes: NodeDeclaration[] }): ReactNode {
  const { name, entry } = program;
  // The YAML front end is fetched once the project has a file that needs it.
  const readsYaml = useQuery({
    queryKey: ["workflow front end"],
    queryFn: () => loadWorkflows().then(() => true),
    enabled: Object.keys(files).some(isWorkflowFile),
    staleTime: Infinity,
  }).data;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the same text compiles differently once YAML can be read
  const text = useMemo((): ProgramText => {
    // A deployment's files have the line ends that they were saved with.
    const plain = Object.entries(files).map(([path, text]) => [path, text.replace(/\r\n?/g, "\n")]);
    return { entry, nodes, files: Object.fromEntries(plain) };
  }, [entry, nodes, files, readsYaml]);
  const settled = useDeferredValue(text);
  const analysis = analysisOf(settled);
  const [{ ids: selected, byCursor }, setSelection] = useState({ ids: [] as string[], byCursor: false });
  const [place, setPlace] = useState<Place>();
  const sourceChoice = useMediaQuery("(width >= 64rem)") ? WIDE_SOURCE : NARROW_SOURCE;
  const showsSource = usePreference(sourceChoice) === "shown";
  useUndoKeys(editing?.step);

  // The version that the graph shows. There is none while it has edits that are not served.
  const saved = editing?.state.saved;
  const isSaved = Object.keys(analysis.sources).every((path) => own(saved?.files ?? {}, path)?.text === files[path]);
  const version = saved ? (isSaved ? own(saved.versions, name) : undefined) : program.version;
  const shown = useShownRun(name, version);

  const origin = selected.length === 1 && !byCursor ? analysis.originOf(selected[0] as string) : undefined;
  const span = origin?.declaration ?? origin?.syntax;
  const [file, start, end] = [span?.file.path, span?.start ?? 0, span?.end ?? 0];
  useEffect(() => {
    if (!document.activeElement?.closest(".cm-editor")) setPlace(file ? { file, start, end } : undefined);
  }, [file, start, end]);
  const goTo = (place: Place): void => {
    sourceChoice.set("shown");
    setSelection(({ ids }) => ({ ids, byCursor: true }));
    // After the selection's own place has been let go.
    setTimeout(() => setPlace({ file: place.file, start: place.start, end: place.end, focus: true }));
  };

  const latest = useRef(text);
  useLayoutEffect(() => {
    latest.current = text;
  });
  const hostFor = (file: string): LanguageHost => ({
    analyze(typed) {
      const now = latest.current;
      return analysisOf(now.files[file] === typed ? now : { ...now, files: { ...now.files, [file]: typed } });
    },
    open: ({ file, start, end }) => goTo({ file: file.path, start, end }),
    change: editing?.change,
  });
  const editable = !!editing;
  const marks = useMemo(
    () => ({ files: settled.files, list: editable ? faultsOf(analysis) : [] }),
    [settled, analysis, editable],
  );
  const source: SourcePaneProps = {
    paths: [...new Set([entry, ...Object.keys(analysis.sources)])],
    files: text.files,
    editing,
    marks,
    place,
    hostFor,
    onCursor(file, offset) {
      const id = memberAt(analysisOf(latest.current), file, offset)?.id;
      if (id !== selected[0]) setSelection({ ids: id ? [id] : [], byCursor: byCursor || selected.length !== 1 });
      setPlace(undefined);
    },
  };

  if (shown.other) return <OtherVersion shown={shown} />;
  const plan = editing ? analysis.graph : program.plan;
  return (
    <>
      {editing && <SaveNotices editing={editing} />}
      <GraphEditor
        text={text}
        plan={editing ? undefined : plan}
        positions={positions}
        states={shown.states}
        following={shown.following}
        selected={selected}
        withoutPanel={byCursor}
        onSelect={(ids) => setSelection({ ids, byCursor: false })}
        onEdit={editing && ((edits, moves) => editing.change(applyEdits(editing.store.state().files, edits), moves))}
        onOpen={goTo}
        sections={(member) => <Sections program={name} member={member} />}
        panel={(member, settings) => (
          <LastRun
            shown={shown}
            member={member}
            settings={settings}
            onSelect={(id) => setSelection({ ids: id ? [id] : [], byCursor: false })}
          />
        )}
        aside={showsSource && <Lazy load={loadSource} props={source} fallback={<SkeletonRows />} />}
        tools={
          <>
            {editing && (
              <>
                <IconButton
                  size="sm"
                  icon={Undo2}
                  label="Undo"
                  hotkey="mod+z"
                  disabled={!editing.history.can("undo")}
                  onClick={() => editing.step("undo")}
                />
                <IconButton
                  size="sm"
                  icon={Redo2}
                  label="Redo"
                  hotkey="mod+shift+z"
                  disabled={!editing.history.can("redo")}
                  onClick={() => editing.step("redo")}
                />
              </>
            )}
            <IconButton
              size="sm"
              icon={Code}
              label="Source"
              aria-pressed={showsSource}
              onClick={() => sourceChoice.set(showsSource ? "hidden" : "shown")}
            />
            {!showsSource && (
              <span className="max-md:sr-only">
                <SaveState editing={editing} />
              </span>
            )}
          </>
        }
      >
        <RunBar program={name} plan={plan} selected={selected} editing={editing} shown={shown} />
        <WatchBar shown={shown} />
      </GraphEditor>
    </>
  );
}

function Sections({ program, member }: { program: string; member: Member }): ReactNode {
  const { editable, act } = useWorkbench();
  const setValue: NodePanelProps["setValue"] = editable
    ? (port, value) => act(writing({ id: member.id, port }, value))
    : undefined;
  return useRegistered("nodePanels").map(
    ({ when, load }, index) =>
      // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes
      when(member) && <Lazy key={index} load={load} props={{ program, member, setValue }} />,
  );
}
