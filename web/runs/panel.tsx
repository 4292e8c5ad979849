import type { ReactNode } from "react";
import { Scroller } from "../ui/scroller.tsx";

/** The part of the inspector that scrolls. */
export function PanelBody({ children }: { children: ReactNode }): ReactNode {
  return <Scroller className="gap-5 p-4 *:shrink-0">{children}</Scroller>;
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
