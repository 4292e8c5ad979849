import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { Button } from "./button.tsx";
import { cn } from "./cn.ts";

export interface DialogProps extends Omit<ComponentProps<typeof Primitive.Content>, "title"> {
  onClose(): void;
  title: ReactNode;
  description?: ReactNode;
  /** No heading, padding or close button: the title is only read aloud. */
  bare?: boolean;
}

/** A dialog that takes the place of another finds nothing focused, and gives the focus back where that one would. */
let lastOpener: Element | null = null;

/** A window over the page, and on a phone a sheet from its foot, open for as long as it is drawn. */
export function Dialog(props: DialogProps): ReactNode {
  const { onClose, title, description, bare, className, children, onOpenAutoFocus, ...rest } = props;
  const opener = useRef<Element | null>(null);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 flex items-end justify-center bg-scrim motion-safe:animate-fade md:items-start md:p-6 md:pt-[12dvh]">
          <Primitive.Content
            {...(!description && { "aria-describedby": undefined })}
            onOpenAutoFocus={(event) => {
              if (document.activeElement !== document.body) lastOpener = document.activeElement;
              opener.current = lastOpener;
              onOpenAutoFocus?.(event);
            }}
            onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
            className={cn(
              "relative flex max-h-[92dvh] w-full flex-col overflow-y-auto border bg-raised shadow-lg outline-none",
              "max-md:rounded-t-2xl max-md:motion-safe:animate-rise md:max-h-full md:max-w-md md:rounded-xl md:motion-safe:animate-pop",
              !bare && "scroll-pb-20 gap-4 p-5",
              className,
            )}
            {...rest}
          >
            <div className={bare ? "sr-only" : "pr-8"}>
              <Primitive.Title className="wrap-anywhere font-semibold text-lg">{title}</Primitive.Title>
              {description && <Primitive.Description className="mt-1 text-muted">{description}</Primitive.Description>}
            </div>
            {children}
            {!bare && (
              <Primitive.Close asChild>
                <Button
                  variant="ghost"
                  size="sm"
                  icon={X}
                  aria-label="Close"
                  className="absolute top-4 right-4 aspect-square px-0"
                />
              </Primitive.Close>
            )}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

/** For `onOpenAutoFocus`, where no field or button should be singled out. */
export function focusItself(event: Event): void {
  event.preventDefault();
  (event.target as HTMLElement).focus();
}

/** Its buttons stay in sight while a long dialog scrolls. */
export function DialogFooter({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="sticky -bottom-5 -mx-5 -mt-2 -mb-5 flex justify-end gap-2 bg-raised px-5 pt-3 pb-5 max-md:*:flex-1">
      {children}
    </div>
  );
}

export interface ConfirmProps extends Pick<DialogProps, "onClose" | "title" | "description"> {
  /** The words on the button that goes ahead. */
  action: string;
  variant?: "danger" | "primary";
  /** The dialog closes once this has settled, and a failure shows as a toast. */
  onConfirm(): unknown;
}

/** Asks before something that cannot be undone. */
export function ConfirmDialog({ action, variant = "danger", onConfirm, ...dialog }: ConfirmProps): ReactNode {
  const confirm = useMutation({ mutationFn: async () => onConfirm() });
  return (
    <Dialog role="alertdialog" {...dialog}>
      <DialogFooter>
        <Button onClick={dialog.onClose}>Go back</Button>
        <Button
          variant={variant}
          busy={confirm.isPending}
          onClick={() => confirm.mutate(undefined, { onSettled: () => dialog.onClose() })}
        >
          {action}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
