import { shortened } from "../../engine/text.ts";
import { type Files, fileFault, pathFault } from "../../protocol/workspaces.ts";
import type { EditBlock } from "./blocks.ts";
import { replaceIn } from "./replace.ts";

/** A block's outcome. `path` is where it was aimed, if that is known. */
export type Edit = { block: EditBlock; path?: string; fault?: string };

/** Where a written path leads, or why it leads nowhere. */
export type Placing = (path: string) => { path: string } | { fault: string };

/** Edits on top of one commit. They stay in memory until they are committed, so making them again is harmless. */
export class Draft {
  readonly #sizes: Map<string, number>;
  readonly #texts: Map<string, string>;
  readonly #read: (paths: string[]) => Promise<Files>;
  readonly #changed = new Set<string>();

  constructor(sizes: Record<string, number>, known: Files, read: (paths: string[]) => Promise<Files>) {
    this.#sizes = new Map(Object.entries(sizes));
    this.#texts = new Map(Object.entries(known));
    this.#read = read;
  }

  get changes(): Files {
    return Object.fromEntries(Array.from(this.#changed, (path) => [path, this.#texts.get(path) as string]));
  }

  has(path: string): boolean {
    return this.#sizes.has(path);
  }

  /** Applies the blocks in order. Those that succeed stay applied. */
  async apply(blocks: EditBlock[], place: Placing = (path) => ({ path })): Promise<Edit[]> {
    const edits = blocks.map((block): Edit => ({ block, ...aim(block, place) }));
    const unread = edits.flatMap(({ path }) => (path && this.has(path) && !this.#texts.has(path) ? path : []));
    if (unread.length > 0) {
      for (const [path, text] of Object.entries(await this.#read([...new Set(unread)]))) this.#texts.set(path, text);
    }
    for (const edit of edits) edit.fault ??= this.#edit(edit.path as string, edit.block);
    return edits;
  }

  #edit(path: string, { search, replace }: EditBlock): string | undefined {
    const replaced = replaceIn(this.#texts.get(path), search, replace);
    if ("fault" in replaced) return replaced.fault;
    const text = replaced.text.toWellFormed();
    const before = this.#sizes.get(path);
    this.#sizes.set(path, Buffer.byteLength(text));
    const fault = fileFault(this.#sizes, [path]);
    if (fault && before === undefined) this.#sizes.delete(path);
    else if (fault) this.#sizes.set(path, before as number);
    if (fault) return fault;
    this.#texts.set(path, text);
    this.#changed.add(path);
    return undefined;
  }
}

function aim({ path: written, fault }: EditBlock, place: Placing): Omit<Edit, "block"> {
  if (fault) return { fault };
  if (written === undefined) return { fault: "No file's path stands on the line above it." };
  const path = written
    .replaceAll("\\", "/")
    .replace(/(?<=^|\/)\.\//g, "")
    .replace(/(?<=.)\/\/+/g, "/");
  const wrong = pathFault(path);
  if (wrong) return { fault: `The path ${wrong}.` };
  return place(path);
}

/** Each failed block with its reason, and which blocks are done with. */
export function describeFailures(edits: Edit[]): string {
  const name = ({ path, block }: Edit, index: number): string =>
    `block ${index + 1} (${path ?? block.path ?? "no path"})`;
  const failed = edits.flatMap((edit, index) => {
    const quoted = shortened(edit.block.text, 4000, "\n[…]");
    return edit.fault ? `Edit ${name(edit, index)} failed:\n\n${quoted}\n\n${edit.fault}` : [];
  });
  const applied = edits.flatMap((edit, index) => (edit.fault ? [] : name(edit, index)));
  const more = failed.length > 20 ? [`${failed.length - 20} more blocks failed.`] : [];
  const done = applied.length > 0 ? [`These were applied, so do not send them again: ${applied.join(", ")}.`] : [];
  return failed.length > 0 ? [...failed.slice(0, 20), ...more, ...done].join("\n\n") : "";
}
