import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "./page.tsx";

interface NodeCardProps {
  icon: LucideIcon;
  node: string;
  type: string;
  badge: ReactNode;
  actions: ReactNode;
  /** Why it stands as it does. */
  note?: string;
  children: ReactNode;
}

/** A node that lives between runs, such as a trigger: how it stands, and what can be done to it. */
export function NodeCard({ icon: Icon, node, type, badge, actions, note, children }: NodeCardProps): ReactNode {
  return (
    <Card role="group" aria-label={node} className="grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <div className="flex min-w-48 flex-1 items-center gap-2">
          <Icon className="text-muted" />
          <span className="truncate font-semibold">{node}</span>
          <span className="truncate text-faint">{type}</span>
          {badge}
        </div>
        <div className="flex flex-wrap gap-2">{actions}</div>
      </div>
      {note && <p className="wrap-anywhere whitespace-pre-wrap rounded-lg bg-sunken px-3 py-2 text-muted">{note}</p>}
      {children}
    </Card>
  );
}
