import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn.ts";
import { CONTROL } from "./input.tsx";

export interface SelectProps extends Omit<ComponentProps<"select">, "onChange"> {
  options: readonly { value: string; label: string }[];
  onChange?(value: string): void;
}

/** The browser's own select, which a phone shows as its picker. For choices with icons, use a `Menu`. */
export function Select({ options, onChange, className, ...props }: SelectProps): ReactNode {
  return (
    <div className={cn("relative flex items-center", className)}>
      <select
        className={cn(CONTROL, "h-8 cursor-pointer appearance-none truncate pr-8 max-md:h-10")}
        onChange={(event) => onChange?.(event.target.value)}
        {...props}
      >
        {options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2.5 size-3.5 text-faint" />
    </div>
  );
}
