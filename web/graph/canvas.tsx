import "./graph.css";
import {
  Background,
  type FinalConnectionState,
  type OnNodesChange,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Viewport,
} from "@xyflow/react";
import { Minus, Plus, Scan } from "lucide-react";
import {
  type ReactNode,
  useCallback,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Member, Plan } from "../../engine/plan.ts";
import type { Moves, Positions } from "../../protocol/layout.ts";
import { cn } from "../ui/cn.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { type BoxNode, BoxView, FoldContext } from "./box.tsx";
import { LEAST_ZOOM, opening, revealing, type Size, showingAll } from "./camera.ts";
import { draw, type Link, type Pin } from "./drawing.ts";
import { edgesOf, nodeOf, type States, withGroups } from "./elements.ts";
import { LooseWire, type WireEdge, WireView } from "./wire.tsx";

/** Where a dragged wire was let go: on a port, on a member, or on nothing. */
export type Drop = { pin: Pin } | { member: Member } | undefined;

export interface CanvasProps {
  plan: Plan;
  positions: Positions;
  /** Draws a run. A member that is absent was outside it. */
  states?: States;
  /** The first error of each member that has one. */
  problems?: ReadonlyMap<string, string>;
  selected: readonly string[];
  onSelect(ids: string[]): void;
  /** A member to keep in view, until the person moves the view. */
  following?: string;
  /** With these, boxes can be moved and wires drawn. */
  editing?: {
    selectedWire: string | undefined;
    onSelectWire(link: Link): void;
    onMove(moves: Moves): void;
    onDrop(from: Pin, drop: Drop): void;
  };
  /** Drawn over the graph. */
  children?: ReactNode;
}

export const FLOATING_BAR = "absolute z-10 flex items-center gap-0.5 rounded-lg border bg-raised p-0.5 shadow-xs";

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { wire: WireView };
/** With more members than this, groups start folded and only what is in view is drawn. */
const LARGE = 60;
/** Farther out than this, a box shows only its name. */
const FAR = 0.55;
/** Farther out than this, not even that can be read, and a box is a plain shape. */
const TINY = 0.2;

/** A Plan as boxes and wires. It holds no more than its view and what is folded. */
export function Canvas({ children, ...props }: CanvasProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => {
    const element = holder.current as HTMLElement;
    const measure = (): void => {
      if (element.clientWidth) setSize({ width: element.clientWidth, height: element.clientHeight });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return (
    <section ref={holder} aria-label="Graph" className="relative min-h-0 min-w-0 flex-1 overflow-hidden bg-sunken">
      {children}
      <ReactFlowProvider>{size && <Surface {...props} size={size} />}</ReactFlowProvider>
    </section>
  );
}

function Surface(props: CanvasProps & { size: Size }): ReactNode {
  const { plan, positions, problems, selected, onSelect, following, editing, size } = props;
  const flow = useReactFlow();
  const [folds, setFolds] = useState<ReadonlyMap<string, boolean>>(new Map());
  const fold = useCallback((id: string, open: boolean) => setFolds((old) => new Map(old).set(id, open)), []);
  const isLarge = plan.members.length > LARGE;
  const drawing = useMemo(() => {
    const byDefault = (member: Member): boolean => !isLarge && !(member.kind === "group" && member.include);
    return draw(plan, (member) => folds.get(member.id) ?? byDefault(member), positions);
  }, [plan, folds, positions, isLarge]);

  const [dragged, setDragged] = useState<ReadonlyMap<string, { x: number; y: number }>>(new Map());
  const states = useMemo(() => props.states && withGroups(plan, props.states), [plan, props.states]);
  const nodes = useMemo(() => {
    const chosen = new Set(selected);
    return [...drawing.boxes].map(([id, box]) =>
      nodeOf(box, {
        standing: states && (states.get(id) ?? "outside"),
        problem: problems?.get(id),
        selected: chosen.has(id),
        position: dragged.get(id) ?? box,
      }),
    );
  }, [drawing, states, problems, selected, dragged]);
  const selectedWire = editing?.selectedWire;
  const edges = useMemo(
    () => edgesOf(plan, drawing.links, states, selectedWire),
    [plan, drawing, states, selectedWire],
  );

  const [first] = useState(() => opening(drawing, size));
  const [far, setFar] = useState(first.zoom < FAR);
  const [tiny, setTiny] = useState(first.zoom < TINY);
  /** Until the person takes over, the view keeps up with the graph. */
  const steered = useRef(false);
  const show = (view: Viewport | undefined): void => {
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 250;
    if (view) void flow.setViewport(view, { duration, interpolate: "linear" });
  };
  const focus = selected.length === 1 ? selected[0] : undefined;
  const aim = useEffectEvent((id: string | undefined) => {
    const all = opening(drawing, size);
    const isWhole = !steered.current && all.zoom === showingAll(drawing, size).zoom;
    show(isWhole ? all : id === undefined ? undefined : revealing(drawing, id, flow.getViewport(), size));
  });
  const hasFocus = focus !== undefined && drawing.boxes.has(focus);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a member that has just appeared is brought into view
  useEffect(() => aim(focus), [focus, hasFocus]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the view follows these
  useEffect(() => void (steered.current || aim(focus ?? following)), [drawing, size, following]);
  useEffect(() => {
    // Whatever selects a member unfolds the boxes around it.
    const around = focus?.split(".").slice(0, -1) ?? [];
    for (const depth of around.keys()) fold(around.slice(0, depth + 1).join("."), true);
  }, [focus, fold]);

  const onNodesChange: OnNodesChange<BoxNode> = (changes) => {
    const chosen = new Set(selected);
    const moving = new Map<string, { x: number; y: number }>();
    const moves: Moves = {};
    let reselected = false;
    for (const change of changes) {
      if (change.type === "select") {
        reselected = true;
        chosen[change.selected ? "add" : "delete"](change.id);
      } else if (change.type === "position" && change.position) {
        const { x, y } = change.position;
        if (change.dragging) moving.set(change.id, { x, y });
        else moves[change.id] = [Math.round(x), Math.round(y)];
      }
    }
    if (reselected) onSelect([...chosen].filter((id) => drawing.boxes.has(id)));
    const dropped = Object.keys(moves).length > 0;
    if (dropped) editing?.onMove(moves);
    if (dropped || moving.size) {
      steered.current = true;
      setDragged(moving);
    }
  };

  const onConnectEnd = (event: MouseEvent | TouchEvent, { fromHandle, toHandle }: FinalConnectionState): void => {
    const pinOf = (handle: typeof fromHandle): Pin | undefined =>
      drawing.boxes.get(handle?.nodeId ?? "")?.pins.find(({ id }) => id === handle?.id);
    const [from, pin] = [pinOf(fromHandle), pinOf(toHandle)];
    if (!from || pin === from) return;
    const { clientX, clientY } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const under = document.elementFromPoint(clientX, clientY)?.closest<HTMLElement>(".react-flow__node");
    const member = drawing.boxes.get(under?.dataset.id ?? "")?.member;
    editing?.onDrop(from, pin && pin.role !== from.role ? { pin } : member && { member });
  };

  const steer = (move: () => unknown) => (): void => {
    steered.current = true;
    move();
  };
  return (
    <FoldContext value={fold}>
      <ReactFlow<BoxNode, WireEdge>
        className={cn("graph", far && "graph-far", tiny && "graph-tiny")}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        connectionLineComponent={LooseWire}
        defaultViewport={first}
        minZoom={LEAST_ZOOM}
        maxZoom={1.5}
        // From afar, boxes would come and go by the hundred.
        onlyRenderVisibleElements={isLarge && !tiny}
        nodesDraggable={!!editing}
        nodesConnectable={!!editing}
        edgesFocusable={false}
        connectOnClick={false}
        connectionRadius={16}
        deleteKeyCode={null}
        zoomOnDoubleClick={false}
        elevateNodesOnSelect={false}
        panOnScroll
        onNodesChange={onNodesChange}
        onEdgeClick={(_, { data }) => data && editing?.onSelectWire(data.link)}
        onPaneClick={() => onSelect([])}
        onConnectEnd={onConnectEnd}
        onMove={(event, { zoom }) => {
          if (event) steered.current = true;
          setFar(zoom < FAR);
          setTiny(zoom < TINY);
        }}
      >
        <Background gap={20} color="var(--color-line-strong)" />
      </ReactFlow>
      <div className={cn(FLOATING_BAR, "bottom-3 left-3")}>
        <IconButton size="sm" icon={Minus} label="Zoom out" onClick={steer(flow.zoomOut)} />
        <IconButton size="sm" icon={Plus} label="Zoom in" onClick={steer(flow.zoomIn)} />
        <IconButton size="sm" icon={Scan} label="Show all" onClick={steer(() => show(showingAll(drawing, size)))} />
      </div>
    </FoldContext>
  );
}
