import { useState } from "react";
import type { Values } from "../../engine/values.ts";

const storageKey = (key: string): string => `weft.v1.draft.${key}`;

/** What has been typed and not sent. It outlasts a reload and a visit to another page, but not the tab. */
export function useDraft(key: string): [Values, (answers: Values) => void] {
  const [answers, setAnswers] = useState<Values>(() => JSON.parse(sessionStorage.getItem(storageKey(key)) ?? "{}"));
  function save(next: Values): void {
    setAnswers(next);
    try {
      sessionStorage.setItem(storageKey(key), JSON.stringify(next));
    } catch {
      // It is too large to keep, and an older draft must not come back in its place.
      dropDraft(key);
    }
  }
  return [answers, save];
}

export function dropDraft(key: string): void {
  sessionStorage.removeItem(storageKey(key));
}
