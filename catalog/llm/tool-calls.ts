import { isObject, type Values } from "../../engine/values.ts";
import { parseJson } from "../../protocol/json.ts";
import { randomId } from "../../protocol/random-id.ts";
import { NodeFailure } from "../failure.ts";
import { CUT_OFF, findJson } from "./json.ts";
import type { ToolCall } from "./types.ts";

/** Part or all of one call. Servers differ in which of these they send, repeat or reuse. */
export interface CallPiece {
  index?: number;
  id?: string;
  name?: string;
  arguments?: string;
  opaque?: Values;
}

type Draft = CallPiece & { name: string; arguments: string; opaque: Values };

/** Joins the pieces of a reply's tool calls. */
export class ToolCalls {
  readonly #drafts: Draft[] = [];

  get any(): boolean {
    return this.#drafts.length > 0;
  }

  addWhole(piece: CallPiece): void {
    this.#drafts.push({
      ...piece,
      name: piece.name ?? "",
      arguments: piece.arguments ?? "",
      opaque: { ...piece.opaque },
    });
  }

  addPiece(piece: CallPiece): void {
    const draft = this.#likeliestOwner(piece);
    if (!draft || startsAnother(piece, draft)) {
      this.addWhole(piece);
      return;
    }
    const more = piece.arguments ?? "";
    const isResent = piece.name && more === draft.arguments && parseJson(more);
    draft.id ||= piece.id;
    if (piece.name && piece.name !== draft.name) draft.name += piece.name;
    // Some servers open a call with `{}` and then send the real arguments.
    if (draft.arguments === "{}" && more.trim()) draft.arguments = more;
    else if (!isResent) draft.arguments += more;
    draft.opaque = { ...draft.opaque, ...piece.opaque };
  }

  /** The finished calls, each with an id of its own and a JSON object as arguments. */
  async finish(service: string): Promise<ToolCall[]> {
    const calls: ToolCall[] = [];
    const ids = new Set<string>();
    for (const { id: given, name, arguments: text, opaque } of this.#drafts) {
      if (!name) throw new NodeFailure("work", "The model called a tool without naming it.");
      const id = given && !ids.has(given) ? given : `call_${randomId()}`;
      ids.add(id);
      const kept = Object.keys(opaque).length > 0 && { opaque: { [service]: opaque } };
      calls.push({ id, name, arguments: await checkedArguments(name, text), ...kept });
    }
    return calls;
  }

  #likeliestOwner({ index, id, name }: CallPiece): Draft | undefined {
    const atIndex = (draft: Draft): boolean =>
      index === undefined || draft.index === undefined || draft.index === index;
    return (
      (id ? this.#drafts.findLast((draft) => draft.id === id && atIndex(draft)) : undefined) ??
      this.#drafts.findLast(atIndex) ??
      (id || name ? undefined : this.#drafts.at(-1))
    );
  }
}

function startsAnother({ index, id, name, arguments: more = "" }: CallPiece, draft: Draft): boolean {
  if (!name || !draft.name) return false;
  if (id && id !== draft.id) return true;
  // Under one index or id, a different name before any arguments is the rest of the name.
  if (name !== draft.name) return draft.arguments !== "" || (index === undefined && !id);
  const opens = more.startsWith("{") ? !id || more !== draft.arguments : !id && more === "";
  return opens && !(id && draft.arguments === "{}") && isObject(parseJson(draft.arguments));
}

async function checkedArguments(tool: string, text: string): Promise<string> {
  const value = parseJson(text);
  if (isObject(value)) return text;
  if (value === null || !text.trim()) return "{}";
  // Some servers encode the arguments twice.
  if (typeof value === "string" && isObject(parseJson(value))) return value;
  const found = await findJson(text, isObject);
  if (found === CUT_OFF) {
    throw new NodeFailure("work", `The reply was cut off inside its call of "${tool}", so no tool was called.`);
  }
  if (found.length === 1 && isObject(found[0])) return JSON.stringify(found[0]);
  throw new NodeFailure(
    "work",
    `The model called "${tool}" with arguments that are not a JSON object: ${text.slice(0, 200)}`,
  );
}
