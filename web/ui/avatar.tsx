import type { ReactNode } from "react";
import { cn } from "./cn.ts";

/** A person's own colour, the same everywhere. White text is readable on it. */
export function personColor(name: string): string {
  let hash = 0;
  for (const letter of name) hash = Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 0x01000193);
  return `oklch(0.5 0.13 ${(hash >>> 8) % 360})`;
}

function initials(name: string): string {
  const words = name.replace(/@.*/, "").match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  return words
    .slice(0, 2)
    .map(([first]) => first)
    .join("")
    .toUpperCase();
}

export function Avatar({ name, color, className }: { name: string; color?: string; className?: string }): ReactNode {
  return (
    <span
      role="img"
      aria-label={name}
      style={{ background: color ?? personColor(name) }}
      className={cn(
        "inline-flex size-6 shrink-0 select-none items-center justify-center rounded-full font-semibold text-[0.625rem] text-white",
        className,
      )}
    >
      {initials(name)}
    </span>
  );
}
