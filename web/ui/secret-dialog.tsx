import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Snippet } from "./copy.tsx";
import { Dialog, DialogFooter } from "./dialog.tsx";

interface SecretDialogProps {
  noun: "link" | "token";
  text: string;
  /** What to do with it. */
  children: ReactNode;
  onClose(): void;
}

/** Shows something that cannot be shown again, so a stray click does not close it. */
export function SecretDialog({ noun, text, children, onClose }: SecretDialogProps): ReactNode {
  return (
    <Dialog
      onClose={onClose}
      onInteractOutside={(event) => event.preventDefault()}
      title={`Copy your ${noun} now`}
      description={<>It is shown only this once. {children}</>}
    >
      <Snippet text={text} label={`Copy the ${noun}`} />
      <DialogFooter>
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
