import { CircleAlert, Search } from "lucide-react";
import { type ComponentProps, type ReactNode, useId } from "react";
import { cn } from "./cn.ts";
import { Kbd } from "./kbd.tsx";

/** The look of anything that takes a value. A phone zooms in on text smaller than `lg`. */
export const CONTROL =
  "w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-sm outline-none transition-[border-color,box-shadow] placeholder:text-faint focus-visible:border-accent focus-visible:ring-3 focus-visible:ring-accent/20 disabled:opacity-60 aria-invalid:border-danger max-md:text-lg";

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return (
    <input className={cn(CONTROL, "h-8 read-only:bg-hover read-only:text-muted max-md:h-10", className)} {...props} />
  );
}

/** Grows with its text. */
export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea
      rows={4}
      className={cn(CONTROL, "field-sizing-content max-h-[60dvh] min-h-20 py-1.5", className)}
      {...props}
    />
  );
}

export function SearchInput({ className, hotkey, ...props }: ComponentProps<"input"> & { hotkey?: string }): ReactNode {
  return (
    <div className={cn("relative flex items-center", className)}>
      <Search className="pointer-events-none absolute left-2.5 size-3.5 text-faint" />
      <Input
        type="search"
        aria-label={props.placeholder}
        className="peer text-ellipsis pl-8 md:placeholder-shown:pr-8"
        {...props}
      />
      {hotkey && !props.value && <Kbd hotkey={hotkey} className="absolute right-2 peer-focus:hidden" />}
    </div>
  );
}

interface ChoiceProps extends ComponentProps<"input"> {
  type: "checkbox" | "radio";
  hint?: ReactNode;
}

/** A checkbox or radio button with its label. */
export function Choice({ className, children, hint, ...props }: ChoiceProps): ReactNode {
  return (
    <label className={cn("flex cursor-pointer items-start gap-2.5 has-disabled:cursor-default", className)}>
      <span className="flex h-lh items-center">
        <input className="size-4 accent-accent" {...props} />
      </span>
      <span className="wrap-anywhere min-w-0">
        {children}
        {hint && <span className="block text-faint text-xs">{hint}</span>}
      </span>
    </label>
  );
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: string;
  className?: string;
  /** Makes the control, which must take these props. */
  children: (control: { id: string; "aria-describedby"?: string; "aria-invalid"?: true }) => ReactNode;
}

/** A control with its label, and its hint or error. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const note = error || hint ? `${id}-note` : undefined;
  return (
    <div className={cn("grid grid-cols-1 content-start gap-1.5", className)}>
      <label htmlFor={id} className="wrap-anywhere font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": note, "aria-invalid": error ? true : undefined })}
      {error ? (
        <FieldError id={note}>{error}</FieldError>
      ) : (
        hint && (
          <p id={note} className="text-faint text-xs">
            {hint}
          </p>
        )
      )}
    </div>
  );
}

export function FieldError({ children, id }: { children: ReactNode; id?: string }): ReactNode {
  return (
    <p id={id} role="alert" className="wrap-anywhere flex gap-1.5 text-danger text-xs">
      <CircleAlert className="mt-0.5 size-3.5" />
      {children}
    </p>
  );
}
