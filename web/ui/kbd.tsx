import type { ReactNode } from "react";

import { cn } from "./cn.ts";

const NAMES = new Map([
  ["mod", /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl"],
  ["enter", "↵"],
  ["escape", "Esc"],
  ["shift", "⇧"],
]);

/** Shows keys as `useHotkey` names them (`mod+k`), or one after another (`g r`). A phone has none. */
export function Kbd({ hotkey, className }: { hotkey: string; className?: string }): ReactNode {
  return (
    <span aria-hidden className={cn("inline-flex gap-0.5 text-faint max-md:hidden", className)}>
      {hotkey.split(/[+ ]/).map((key) => (
        <kbd
          key={key}
          className="min-w-4.5 rounded border border-current/25 px-1 text-center font-medium font-sans text-2xs capitalize"
        >
          {NAMES.get(key) ?? key}
        </kbd>
      ))}
    </span>
  );
}
