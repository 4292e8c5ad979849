import { createLink } from "@tanstack/react-router";
import { Tabs as Primitive } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { useCallback } from "react";
import { cn } from "./cn.ts";

const ROW = "flex shrink-0 items-center gap-1 overflow-x-auto p-0.5";
const TAB =
  "inline-flex h-7 shrink-0 items-center gap-1.5 whitespace-nowrap rounded-md px-2.5 font-medium text-muted -outline-offset-2 transition-colors hover:bg-hover hover:text-ink aria-selected:bg-active aria-selected:text-ink aria-[current=page]:bg-active aria-[current=page]:text-ink max-md:h-9 max-md:px-2 [&>.lucide]:size-3.5 max-md:[&>.lucide]:hidden";

export const Tabs = Primitive.Root;

export function TabList({ className, ...props }: ComponentProps<typeof Primitive.List>): ReactNode {
  return <Primitive.List className={cn(ROW, className)} {...props} />;
}

export function Tab({ className, ...props }: ComponentProps<typeof Primitive.Trigger>): ReactNode {
  return <Primitive.Trigger className={cn(TAB, className)} {...props} />;
}

export function TabPanel({ className, ...props }: ComponentProps<typeof Primitive.Content>): ReactNode {
  return <Primitive.Content className={cn("-outline-offset-2", className)} {...props} />;
}

/** Tabs that each have an address. */
export function TabNav({ className, ...props }: ComponentProps<"nav">): ReactNode {
  const revealCurrent = useCallback(
    (nav: HTMLElement | null) =>
      void nav?.querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest", inline: "nearest" }),
    [],
  );
  return <nav ref={revealCurrent} className={cn(ROW, className)} {...props} />;
}

export const TabLink = createLink(({ className, ...props }: ComponentProps<"a">) => (
  <a className={cn(TAB, className)} {...props} />
));
