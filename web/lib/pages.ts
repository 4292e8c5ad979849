import { keepPreviousData, type QueryKey, useInfiniteQuery } from "@tanstack/react-query";

/** A list that the API gives a page at a time. `Loaded` and `StaleBanner` take it as a query. */
export interface Pages<Item> {
  data: Item[] | undefined;
  error: Error | null;
  refetch(): unknown;
  /** Fetches the next page, if there is one. */
  more(): void;
}

interface PagesOptions<Item> {
  /** The endpoint first, so that `refresh` finds it. */
  queryKey: QueryKey;
  read(cursor: string | undefined, signal: AbortSignal): Promise<{ items: Item[]; next?: string }>;
  /** How often a single page is read again. Each refresh reads them all, so more are read less often. */
  pollMs?: number;
}

export function usePages<Item>({ queryKey, read, pollMs }: PagesOptions<Item>): Pages<Item> {
  const { data, error, refetch, hasNextPage, isFetchingNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey,
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => pollMs && pollMs * (state.data?.pages.length ?? 1),
  });
  const more = (): void => void (hasNextPage && !isFetchingNextPage && fetchNextPage());
  return { data: data?.pages.flatMap(({ items }) => items), error, refetch, more };
}
