import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu as Primitive } from "radix-ui";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { cn } from "./cn.ts";
import { Kbd } from "./kbd.tsx";

/** The look of anything that floats beside its trigger. */
const FLOATING =
  "z-50 max-h-(--radix-popper-available-height) max-w-[calc(100vw-1rem)] origin-(--radix-popper-transform-origin) overflow-y-auto rounded-lg border bg-raised shadow-md outline-none motion-safe:animate-pop";

const ITEM =
  "flex h-8 cursor-pointer select-none items-center gap-2 rounded-md px-2 outline-none data-disabled:pointer-events-none data-highlighted:bg-active data-disabled:opacity-50 max-md:h-10";

interface MenuProps extends ComponentProps<typeof Primitive.Content> {
  trigger: ReactElement;
  defaultOpen?: boolean;
}

export function Menu({ trigger, defaultOpen, className, ...props }: MenuProps): ReactNode {
  return (
    <Primitive.Root modal={false} defaultOpen={defaultOpen}>
      <Primitive.Trigger asChild>{trigger}</Primitive.Trigger>
      <Primitive.Portal>
        <Primitive.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className={cn(FLOATING, "min-w-48 p-1", className)}
          {...props}
        />
      </Primitive.Portal>
    </Primitive.Root>
  );
}

interface MenuItemProps extends ComponentProps<typeof Primitive.Item> {
  icon?: LucideIcon;
  hotkey?: string;
  danger?: boolean;
}

export function MenuItem({ icon: Icon, hotkey, danger, className, children, ...props }: MenuItemProps): ReactNode {
  return (
    <Primitive.Item className={cn(ITEM, danger && "text-danger", className)} {...props}>
      {Icon && <Icon className={cn(!danger && "text-faint")} />}
      {children}
      {hotkey && <Kbd hotkey={hotkey} className="ml-auto pl-4" />}
    </Primitive.Item>
  );
}

const TICK = (
  <Primitive.ItemIndicator className="ml-auto pl-4">
    <Check className="text-link" />
  </Primitive.ItemIndicator>
);

/** One of several that may be on. The menu stays open. */
export function MenuCheckItem({ children, ...props }: ComponentProps<typeof Primitive.CheckboxItem>): ReactNode {
  return (
    <Primitive.CheckboxItem className={ITEM} onSelect={(event) => event.preventDefault()} {...props}>
      {children}
      {TICK}
    </Primitive.CheckboxItem>
  );
}

interface MenuChoicesProps<Value extends string> {
  value: Value;
  onChange(value: Value): void;
  options: readonly { value: Value; label: ReactNode; icon?: LucideIcon }[];
}

/** Items of which exactly one is on. */
export function MenuChoices<Value extends string>({ value, onChange, options }: MenuChoicesProps<Value>): ReactNode {
  return (
    <Primitive.RadioGroup value={value} onValueChange={(chosen) => onChange(chosen as Value)}>
      {options.map(({ value, label, icon: Icon }) => (
        <Primitive.RadioItem key={value} value={value} className={ITEM}>
          {Icon && <Icon className="text-faint" />}
          {label}
          {TICK}
        </Primitive.RadioItem>
      ))}
    </Primitive.RadioGroup>
  );
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return <Primitive.Label className="truncate px-2 py-1 text-faint text-xs">{children}</Primitive.Label>;
}

export function MenuSeparator(): ReactNode {
  return <Primitive.Separator className="-mx-1 my-1 border-t" />;
}
