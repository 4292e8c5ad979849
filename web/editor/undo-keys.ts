import { isWithin, useKeyDown } from "../lib/keys.ts";

/** Gives the undo keys to the program, except in a form field, which has its own. */
export function useUndoKeys(step: ((direction: "undo" | "redo") => void) | undefined): void {
  useKeyDown((event) => {
    const key = event.key.toLowerCase();
    if (!step || !(event.metaKey || event.ctrlKey) || event.altKey || (key !== "z" && key !== "y")) return;
    if (isWithin(event, "input, textarea, [role=dialog]")) return;
    event.preventDefault();
    step(key === "y" || event.shiftKey ? "redo" : "undo");
  });
}
