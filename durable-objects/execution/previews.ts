import type { TraceEvent } from "../../engine/trace.ts";
import type { Value, Values } from "../../engine/values.ts";
import type { RunView } from "../../engine/view.ts";
import { sizeOf } from "./measure.ts";

const LONGEST_SHOWN = 2000;
const PREVIEW = 500;
/** What one answer may hold. A call between objects carries 32 MB, and a character may take two bytes. */
export const ANSWER_CHARS = 12_000_000;

function preview(value: Value, longest = LONGEST_SHOWN): Value {
  const size = sizeOf(value);
  return size <= longest ? value : { $cut: size, preview: beginningOf(value) };
}

/** Each part takes a character at least, so those past the first few need not be written. */
function beginningOf(value: Value): string {
  let left = PREVIEW;
  const cut = (_: string, part: Value): Value | undefined => {
    if (left-- < 0) return undefined;
    return typeof part === "string" || Array.isArray(part) ? part.slice(0, PREVIEW) : part;
  };
  return (typeof value === "string" ? value : JSON.stringify(value, cut)).slice(0, PREVIEW);
}

function previews(values: Values, longest?: number): Values {
  return Object.fromEntries(Object.entries(values).map(([port, value]) => [port, preview(value, longest)]));
}

/** The event with each long value cut to a preview. */
export function shorten(event: TraceEvent): TraceEvent {
  const data = event.data as { value?: Value; body?: Value; inputs?: Values };
  if (sizeOf(data) <= LONGEST_SHOWN) return event;
  const cut = {
    ...(data.value !== undefined && { value: preview(data.value) }),
    ...(data.body !== undefined && { body: preview(data.body) }),
    ...(data.inputs && { inputs: previews(data.inputs) }),
  };
  return { ...event, data: { ...data, ...cut } } as TraceEvent;
}

/** The view with every value whole, or if they cannot all fit in one answer, with the longest cut. */
export function fitted(view: RunView): RunView {
  const nodes = Object.entries(view.nodes);
  const sizes = nodes.flatMap(([, node]) =>
    [...Object.values(node.inputs), ...Object.values(node.outputs)].map(sizeOf),
  );
  let room = ANSWER_CHARS;
  const tooLong = sizes
    .sort((a, b) => a - b)
    .find((size) => {
      room -= size;
      return room < 0;
    });
  if (tooLong === undefined) return view;
  const cut = nodes.map(([id, node]) => [
    id,
    { ...node, inputs: previews(node.inputs, tooLong - 1), outputs: previews(node.outputs, tooLong - 1) },
  ]);
  return { ...view, nodes: Object.fromEntries(cut) };
}
