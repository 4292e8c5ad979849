import type { QueryKey } from "@tanstack/react-query";
import { hasStatus, queryClient } from "../lib/api.ts";
import { toast } from "../ui/toast.ts";

/** Puts what a decision led to in a task's query: the closed task, or how someone else closed it first. */
export async function settle(queryKey: QueryKey, decision: Promise<object>): Promise<void> {
  try {
    const task = await decision;
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueryData(queryKey, task);
  } catch (error) {
    if (!hasStatus(error, 410)) throw error;
    toast.error("This question had already closed, so your answer was not used.");
    await queryClient.invalidateQueries({ queryKey });
  }
}
