import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { useHotkey } from "../lib/keys.ts";
import { cn } from "./cn.ts";
import { SearchInput } from "./input.tsx";

interface ListSearchProps extends Pick<ComponentProps<"input">, "placeholder" | "className"> {
  value: string;
  onChange(value: string): void;
  /** For a search that the server does: it is told only once the typing has paused. */
  patient?: boolean;
}

const PAUSE_MS = 200;

/** The box in a list's toolbar, which `/` goes to. What is typed runs ahead of `value`, which rules once it is left. */
export function ListSearch({ value, onChange, patient, className, placeholder }: ListSearchProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef(0);
  const [typed, setTyped] = useState<string>();
  useHotkey("/", () => input.current?.select());
  useEffect(() => () => clearTimeout(pause.current), []);
  return (
    <SearchInput
      ref={input}
      hotkey="/"
      placeholder={placeholder}
      maxLength={200}
      className={cn("w-full md:w-64 md:[&>input]:h-7", className)}
      value={typed ?? value}
      onChange={({ target: { value } }) => {
        setTyped(value);
        clearTimeout(pause.current);
        if (patient) pause.current = setTimeout(onChange, PAUSE_MS, value);
        else onChange(value);
      }}
      onKeyDown={({ key, currentTarget }) =>
        (key === "Enter" || (key === "Escape" && !currentTarget.value)) && currentTarget.blur()
      }
      onBlur={() => {
        clearTimeout(pause.current);
        if (typed !== undefined && typed !== value) onChange(typed);
        setTyped(undefined);
      }}
    />
  );
}
