import type { ReactNode } from "react";
import { cn } from "../ui/cn.ts";
import { Scroller } from "../ui/scroller.tsx";

/** The part of the inspector that scrolls. */
export function PanelBody({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return <Scroller className={cn("gap-5 p-4 *:shrink-0", className)}>{children}</Scroller>;
}

export function PanelSection({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-2">
      <div className="flex h-5 items-center justify-between">
        <h3 className="font-semibold text-xs">{title}</h3>
        {action}
      </div>
      {children}
    </section>
  );
}
