/** Cuts text to a length, never inside a character, and shows that it did. */
export function shortened(text: string, most: number, mark = "…"): string {
  return text.length <= most ? text : text.slice(0, most - mark.length).replace(/[\ud800-\udbff]$/, "") + mark;
}
