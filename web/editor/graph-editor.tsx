import { Plus, Search, WandSparkles, Workflow } from "lucide-react";
import { type ReactNode, useDeferredValue, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { applyEdits, Refusal, type TextEdit, unwire, wire, wireThroughCast } from "../../compiler/edits/index.ts";
import { typeText } from "../../compiler/service/ports.ts";
import { castable } from "../../engine/cast.ts";
import type { Member, Plan } from "../../engine/plan.ts";
import { equal } from "../../engine/values.ts";
import type { Moves, Positions } from "../../protocol/layout.ts";
import { mayFit } from "../graph/box.tsx";
import { Canvas, type CanvasProps, type Drop, FLOATING_BAR } from "../graph/canvas.tsx";
import type { Link, Pin } from "../graph/drawing.ts";
import { useHotkey } from "../lib/keys.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { EmptyState } from "../ui/states.tsx";
import { analysisOf, type Fault, faultsOf, type ProgramText } from "./analysis.ts";
import { deleting, duplicating, type Gesture, type Workbench, WorkbenchContext } from "./gestures.ts";
import { NodePanel, PanelHead } from "./node-panel.tsx";
import { ProblemsMenu, RefusalCard, type Refused, WireCard } from "./overlays.tsx";
import { Picker, type Question } from "./picker.tsx";
import { inputQuestion, memberOptions, readings, sourceQuestion, typeOptions } from "./questions.tsx";

export interface GraphEditorProps extends Pick<CanvasProps, "states" | "following" | "selected" | "onSelect"> {
  text: ProgramText;
  positions: Positions;
  /** What to draw in place of the text's own graph, such as a deployment's Plan. */
  plan?: Plan;
  /** Takes one gesture, to be undone as one. Without it the graph is read-only. */
  onEdit?(edits: TextEdit[], moves: Moves): void;
  /** Asks for a place in the source to be shown. */
  onOpen?(place: { file: string; start: number; end: number }): void;
  /** Leaves the panel shut, as for a selection that follows a text cursor. */
  withoutPanel?: boolean;
  /** Other features' sections in a member's panel. */
  sections?(member: Member): ReactNode;
  /** Wraps a member's settings, to put more beside them. */
  panel?(member: Member, settings: ReactNode): ReactNode;
  /** More buttons for the toolbar, things to draw over the canvas, and what shares the column beside it. */
  tools?: ReactNode;
  children?: ReactNode;
  aside?: ReactNode;
}

const REFUSAL_MS = 10_000;

/** A program's text as a graph that can be edited. It needs no server: all comes in as props, and leaves as edits. */
export function GraphEditor(props: GraphEditorProps): ReactNode {
  const { text, positions, selected, onSelect, onEdit, onOpen, aside } = props;
  // Typing in the source stays quick while a large graph catches up. A gesture shows at once, or the field that was
  // just left would flash its old value, and move what is being clicked.
  const [gestured, setGestured] = useState<ProgramText["files"]>();
  const deferred = useDeferredValue(text);
  const analysis = analysisOf(gestured && equal(gestured, text.files) ? text : deferred);
  const plan = props.plan ?? analysis.graph;
  const [question, ask] = useState<Question>();
  const [refusal, refuse] = useState<Refused>();
  const [chosenWire, chooseWire] = useState<Link>();
  useEffect(() => {
    const timer = refusal && setTimeout(() => refuse(undefined), REFUSAL_MS);
    return () => clearTimeout(timer);
  }, [refusal]);

  // A gesture may come from a list that was drawn long ago, or right after another gesture.
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
  });
  const select = (ids: string[]): void => {
    chooseWire(undefined);
    onSelect(ids);
  };
  const act = (gesture: Gesture, quiet = false): Refusal | undefined => {
    const { text, positions, onEdit } = latest.current;
    try {
      const outcome = gesture(analysisOf(text), positions);
      const { edits, moves = {}, select: ids } = Array.isArray(outcome) ? { edits: outcome } : outcome;
      const files = { ...text.files, ...applyEdits(text.files, edits) };
      latest.current = { ...latest.current, text: { ...text, files } };
      setGestured(files);
      if (edits.length || Object.keys(moves).length) onEdit?.(edits, moves);
      if (ids) select(ids);
      refuse(undefined);
      return undefined;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!quiet) refuse(error);
      return error;
    }
  };
  const bench: Workbench = {
    analysis,
    editable: !!onEdit,
    act,
    chooseSource: (to) => ask(sourceQuestion(bench, to)),
    chooseType: (scope) => ask({ title: `Add a node inside ${scope}`, options: typeOptions(bench, scope) }),
    openFile: (file) => onOpen?.({ file, start: 0, end: 0 }),
  };

  const member = selected.length === 1 ? plan.members.find(({ id }) => id === selected[0]) : undefined;
  const search = (): void => {
    const found = memberOptions(plan.members, (id) => select([id]));
    const title = `${onEdit ? "Add or find" : "Find"} a node${onEdit && member?.parent ? ` in ${member.parent}` : ""}`;
    ask({ title, options: [...(onEdit ? typeOptions(bench, member?.parent) : []), ...found] });
  };
  const remove = (): void => {
    if (!onEdit) return;
    if (chosenWire) act((now) => ({ edits: unwire(now, chosenWire.to.end), select: [] }));
    else if (selected.length) act(deleting(selected));
  };
  useHotkey("mod+p", search);
  useHotkey("mod+d", () => onEdit && selected.length > 0 && act(duplicating(selected)));
  useHotkey("delete", remove);
  useHotkey("backspace", remove);
  useHotkey("escape", () => select([]));

  const onDrop = (held: Pin, drop: Drop): void => {
    if (drop && "pin" in drop) {
      const [from, to] = held.role === "source" ? [held, drop.pin] : [drop.pin, held];
      const refused = act((now) => wire(now, from.end, to.end));
      if (!refused || mayFit(from.type, to.type)) return;
      // A record that does not fit may have a field that does.
      if (readings(from.type).some(({ type }) => mayFit(type, to.type)))
        ask(sourceQuestion(bench, to.end, from.end.id));
      else if (castable(from.type, to.type)) {
        const convert = (): unknown => act((now) => wireThroughCast(now, from.end, to.end, typeText(to.type)));
        refuse({
          message: refused.message,
          hint: "A wire changes nothing on the way, but a `Cast` node can.",
          convert,
        });
      }
    } else if (drop?.member.id === held.end.id && !held.end.self) select([held.end.id]);
    else if (held.role === "target") ask(sourceQuestion(bench, held.end, drop?.member.id));
    else if (drop) ask(inputQuestion(bench, held.end, held.type, drop.member));
    else ask({ title: `What comes after ${held.label}?`, options: typeOptions(bench, undefined, held.end) });
  };

  const editable = !!onEdit;
  const errors = useMemo(
    () => (editable ? faultsOf(analysis).filter(({ severity }) => severity === "error") : []),
    [analysis, editable],
  );
  const problems = useMemo(() => {
    const marked = new Map<string, string>();
    for (const { member = "", message } of errors) {
      for (let id = member; id && !marked.has(id); id = id.replace(/\.?[^.]*$/, "")) marked.set(id, message);
    }
    return marked;
  }, [errors]);
  const show = (fault: Fault): void =>
    fault.member && fault.code !== "parse" ? select([fault.member]) : onOpen?.(fault);

  const settings = member && (
    <NodePanel key={member.id} member={member}>
      {props.sections?.(member)}
    </NodePanel>
  );
  const panel = member && !props.withoutPanel && (
    <section aria-label="Node" className={cn("flex min-h-0 flex-[2] flex-col", aside && "border-b")}>
      <PanelHead member={member} onClose={() => select([])} />
      {props.panel?.(member, settings) ?? settings}
    </section>
  );

  return (
    <WorkbenchContext value={bench}>
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <Canvas
          plan={plan}
          positions={positions}
          states={props.states}
          following={props.following}
          problems={problems}
          selected={selected}
          onSelect={select}
          editing={
            onEdit && {
              selectedWire: chosenWire?.id,
              onSelectWire(link) {
                onSelect([]);
                chooseWire(link);
              },
              onMove: (moves) => onEdit([], moves),
              onDrop,
            }
          }
        >
          <div className={cn(FLOATING_BAR, "top-3 left-3")}>
            <Button variant="ghost" size="sm" icon={onEdit ? Plus : Search} className="text-ink" onClick={search}>
              {onEdit ? "Add" : "Find"}
            </Button>
            {onEdit && Object.keys(positions).length > 0 && (
              <IconButton
                size="sm"
                icon={WandSparkles}
                label="Tidy up"
                onClick={() => onEdit([], Object.fromEntries(Object.keys(positions).map((id) => [id, null])))}
              />
            )}
            {props.tools}
            {errors.length > 0 && <ProblemsMenu errors={errors} onShow={show} />}
          </div>
          {props.children}
          {plan.members.length === 0 && (
            <div className="pointer-events-none absolute inset-0 z-5 flex">
              <EmptyState
                icon={Workflow}
                title="Nothing here yet"
                action={
                  onEdit && (
                    <Button variant="primary" icon={Plus} className="pointer-events-auto" onClick={search}>
                      Add the first node
                    </Button>
                  )
                }
              >
                A program is nodes that do the work, and wires that carry values between them.
              </EmptyState>
            </div>
          )}
          <div className="pointer-events-none absolute inset-x-3 bottom-14 z-10 mx-auto grid max-w-md gap-2 *:pointer-events-auto">
            {refusal && <RefusalCard refusal={refusal} onDismiss={() => refuse(undefined)} />}
            {chosenWire && <WireCard plan={plan} link={chosenWire} />}
          </div>
        </Canvas>
        {(panel || aside) && (
          <div className="flex min-h-0 flex-col max-lg:flex-[1.3] max-lg:border-t lg:w-[36%] lg:max-w-140 lg:border-l">
            {panel}
            {aside && <div className={cn("flex min-h-0 flex-1", panel && "max-lg:hidden")}>{aside}</div>}
          </div>
        )}
      </div>
      {question && <Picker key={question.title} {...question} onClose={() => ask(undefined)} />}
    </WorkbenchContext>
  );
}
