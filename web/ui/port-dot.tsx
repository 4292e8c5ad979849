import type { ReactNode } from "react";
import type { Type } from "../../engine/types.ts";
import { portColor } from "./port-color.ts";

export function PortDot({ type }: { type: Type }): ReactNode {
  return <span className="size-2 shrink-0 rounded-full" style={{ background: portColor(type) }} />;
}
