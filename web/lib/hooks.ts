import { useNavigate, useSearch } from "@tanstack/react-router";
import { useCallback, useEffect, useState, useSyncExternalStore } from "react";

export function useMediaQuery(query: string): boolean {
  const subscribe = useCallback(
    (changed: () => void) => {
      const media = matchMedia(query);
      media.addEventListener("change", changed);
      return () => media.removeEventListener("change", changed);
    },
    [query],
  );
  return useSyncExternalStore(subscribe, () => matchMedia(query).matches);
}

/** Below Tailwind's `md`. */
export function useIsPhone(): boolean {
  return useMediaQuery("(width < 48rem)");
}

/** The time, renewed this often. With no interval it stands still. */
export function useNow(everyMs: number | undefined): number {
  const [, tick] = useState(0);
  useEffect(() => {
    if (everyMs === undefined) return;
    const timer = setInterval(() => tick((count) => count + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

/** The value, once it has stopped changing for this long. */
export function useDebounced<T>(value: T, ms: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

type Params<Key extends string> = Partial<Record<Key, string>>;

/** The address's query, and a function that changes some of it. An empty or undefined value removes its key. */
export function useSearchParams<Key extends string>(): [
  Params<Key>,
  (change: Params<Key>, options?: { push?: boolean }) => void,
] {
  const navigate = useNavigate();
  const update = useCallback(
    (change: Params<Key>, { push = false } = {}) =>
      void navigate({ to: ".", search: (old: object) => ({ ...old, ...change }), replace: !push }),
    [navigate],
  );
  return [useSearch({ strict: false }), update];
}
