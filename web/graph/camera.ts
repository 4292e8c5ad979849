import type { Viewport } from "@xyflow/react";
import { boundsOf, type Drawing } from "./drawing.ts";
import type { Item } from "./layered.ts";

export interface Size {
  width: number;
  height: number;
}

const MARGIN = 32;
/** Below this, names cannot be read. */
const READABLE = 0.33;
const CLOSE = 0.7;
export const LEAST_ZOOM = 0.04;

function extentOf({ boxes }: Drawing): Item {
  let [x, y, right, bottom] = boxes.size ? [Infinity, Infinity, -Infinity, -Infinity] : [0, 0, 1, 1];
  for (const box of boxes.values().filter(({ member }) => member.parent === undefined)) {
    [x, y] = [Math.min(x, box.x), Math.min(y, box.y)];
    [right, bottom] = [Math.max(right, box.x + box.width), Math.max(bottom, box.y + box.height)];
  }
  return { x, y, width: right - x, height: bottom - y };
}

function centredOn({ x, y, width, height }: Item, size: Size, zoom: number): Viewport {
  return { zoom, x: size.width / 2 - (x + width / 2) * zoom, y: size.height / 2 - (y + height / 2) * zoom };
}

export function showingAll(drawing: Drawing, size: Size): Viewport {
  const extent = extentOf(drawing);
  const zoom = Math.min(1, (size.width - 2 * MARGIN) / extent.width, (size.height - 4 * MARGIN) / extent.height);
  return centredOn(extent, size, Math.max(LEAST_ZOOM, zoom));
}

/** All of the graph if it can be read so, and otherwise its start. */
export function opening(drawing: Drawing, size: Size): Viewport {
  const all = showingAll(drawing, size);
  if (all.zoom >= READABLE) return all;
  const top = drawing.boxes.values().filter(({ member }) => member.parent === undefined);
  const first = top.reduce((a, b) => (b.x < a.x ? b : a));
  const extent = extentOf(drawing);
  const fits = extent.height * CLOSE < size.height;
  const { y } = centredOn(fits ? extent : first, size, CLOSE);
  // One that is cut off below leaves no more room above than the toolbar takes.
  return { zoom: CLOSE, x: MARGIN - first.x * CLOSE, y: fits ? y : Math.min(y, 2 * MARGIN - extent.y * CLOSE) };
}

/** A view that shows a member, or the folded box that holds it. Undefined if this one does. */
export function revealing(drawing: Drawing, id: string, view: Viewport, size: Size): Viewport | undefined {
  const box = drawing.boxes.get(id);
  if (!box) return id.includes(".") ? revealing(drawing, id.replace(/\.[^.]*$/, ""), view, size) : undefined;
  const whole = boundsOf(drawing, box);
  const bounds = box.open ? { ...whole, width: 200, height: 50 } : whole;
  const [left, top] = [view.x + bounds.x * view.zoom, view.y + bounds.y * view.zoom];
  const [right, bottom] = [left + bounds.width * view.zoom, top + bounds.height * view.zoom];
  if (left >= 0 && top >= 0 && right <= size.width && bottom <= size.height) return undefined;
  return centredOn(bounds, size, Math.max(view.zoom, READABLE));
}
