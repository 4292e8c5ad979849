import { useEffect, useEffectEvent } from "react";

const FIELDS = "input:not([type=radio],[type=checkbox],[type=range]), textarea, select, [contenteditable=true]";
const LAYERS = "[role=menu], [role=listbox], [role=combobox], [role=dialog], [role=alertdialog], [popover]";

export function isWithin({ target }: KeyboardEvent, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Whether a plain key press is meant for a field, a menu or a dialog rather than for the page. */
export function isTyping(event: KeyboardEvent): boolean {
  return isWithin(event, `${FIELDS}, ${LAYERS}`);
}

/** Hears every key press in the window. */
export function useKeyDown(listener: (event: KeyboardEvent) => void, capture = false): void {
  const onKey = useEffectEvent(listener);
  useEffect(() => {
    addEventListener("keydown", onKey, capture);
    return () => removeEventListener("keydown", onKey, capture);
  }, [capture]);
}

/**
 * Runs on a key such as `/`, which is ignored while typing, or `mod+d` (Cmd or Ctrl), which is not. Neither reaches the
 * page from a dialog or a menu over it, unless `anywhere`.
 */
export function useHotkey(hotkey: string, run: (event: KeyboardEvent) => void, { anywhere = false } = {}): void {
  useKeyDown((event) => {
    const modified = event.metaKey || event.ctrlKey;
    if (event.defaultPrevented || event.altKey) return;
    if (`${modified ? "mod+" : ""}${event.key}`.toLowerCase() !== hotkey.toLowerCase()) return;
    if (!anywhere && (modified ? isWithin(event, LAYERS) : isTyping(event))) return;
    event.preventDefault();
    run(event);
  });
}
