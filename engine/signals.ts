import type { Value, Values } from "./values.ts";

/** One field of a form. `value` is what its input held: the thing to display, the starting text or the options. */
export type FormField = {
  kind: string;
  key: string;
  label: string;
  placeholder?: string;
  options?: string[];
  approveLabel?: string;
  rejectLabel?: string;
  value?: Value;
};

export type Form = {
  title: string;
  description?: string;
  fields: FormField[];
  assignee?: string;
  tags?: string[];
  /** The ids of the card that it sits on. */
  card?: { board: string; id: string };
};

/** What a firing parks on. Times are epoch milliseconds; `until` is a deadline. */
export type Signal =
  | { kind: "timer"; until: number }
  | { kind: "form"; form: Form; until?: number }
  /**
   * With `holdsCaller`, a route's caller is kept waiting for the answer instead of being sent 202. With `rechecks`, the
   * event only says to look again, so one may be made up where the real one could have been missed.
   */
  | { kind: "event"; key: string; until?: number; holdsCaller?: true; rechecks?: true };

/** How a wait ended. `time` is a timer coming due or a deadline passing. */
export type Resolution =
  | { kind: "time"; at: number }
  | { kind: "answer"; at: number; answers: Values; by: string }
  | { kind: "skip"; at: number; by: string }
  | { kind: "event"; at: number; value: Value };
