import type { ReactNode } from "react";
import { ConfirmDialog, type ConfirmProps } from "../ui/dialog.tsx";

export function SkipDialog(props: Pick<ConfirmProps, "onConfirm" | "onClose">): ReactNode {
  return (
    <ConfirmDialog
      title="Skip this question?"
      description="The run goes on without an answer, and skips the steps that needed one."
      action="Skip it"
      variant="primary"
      {...props}
    />
  );
}
