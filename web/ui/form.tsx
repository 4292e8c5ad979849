import { useMutation } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { messageOf } from "../lib/api.ts";
import { Button } from "./button.tsx";
import { cn } from "./cn.ts";
import { Dialog, DialogFooter } from "./dialog.tsx";
import { Field, FieldError, Input, Textarea } from "./input.tsx";
import { Select, type SelectProps } from "./select.tsx";

export interface FormProps {
  /** Gets a reader of the fields, by name. If it rejects, the form shows why and keeps what was typed. */
  onSubmit(field: (name: string) => string, form: HTMLFormElement): Promise<unknown>;
  footer(busy: boolean): ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Form({ onSubmit, footer, className, children }: FormProps): ReactNode {
  const send = useMutation({
    mutationFn(form: HTMLFormElement) {
      const data = new FormData(form);
      return onSubmit((name) => `${data.get(name) ?? ""}`, form);
    },
    // The form shows the error.
    onError: undefined,
    gcTime: 0,
  });
  return (
    <form
      className={cn("grid grid-cols-1 gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!send.isPending) send.mutate(event.currentTarget);
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.requestSubmit();
      }}
    >
      {children}
      {send.error && <FieldError>{messageOf(send.error)}</FieldError>}
      {footer(send.isPending)}
    </form>
  );
}

type Labelled<Props> = Props & { label: string; hint?: ReactNode };

export function TextField({ label, hint, ...input }: Labelled<ComponentProps<"input">>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <Input required autoComplete="off" {...control} {...input} />}
    </Field>
  );
}

export function SelectField({ label, hint, ...select }: Labelled<SelectProps>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <Select {...control} {...select} />}
    </Field>
  );
}

/** For JSON, and other text that a machine reads. */
export function CodeField({ label, hint, className, ...box }: Labelled<ComponentProps<"textarea">>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <Textarea spellCheck={false} className={cn("font-mono text-xs", className)} {...control} {...box} />
      )}
    </Field>
  );
}

interface FormDialogProps extends Pick<FormProps, "onSubmit" | "children"> {
  title: string;
  description?: ReactNode;
  /** The words on the button that sends it. */
  action: string;
  variant?: "danger" | "primary";
  onClose(): void;
}

export function FormDialog({
  title,
  description,
  action,
  variant = "primary",
  onClose,
  ...form
}: FormDialogProps): ReactNode {
  const footer = (busy: boolean): ReactNode => (
    <DialogFooter>
      <Button onClick={onClose}>Cancel</Button>
      <Button type="submit" variant={variant} busy={busy}>
        {action}
      </Button>
    </DialogFooter>
  );
  return (
    <Dialog onClose={onClose} title={title} description={description}>
      <Form footer={footer} {...form} />
    </Dialog>
  );
}
