import type { ReactNode } from "react";
import { Dialog, type DialogProps, focusItself } from "./dialog.tsx";

/** Holds a side panel where the screen has no room for it. Load it with `Lazy`, as a wide screen never needs it. */
export default function Sheet(props: DialogProps): ReactNode {
  return <Dialog bare onOpenAutoFocus={focusItself} {...props} />;
}
