const plain = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** A test of whether some texts hold every word that was typed, in any order, letter case or accents. */
export function hasWords(typed: string): (...texts: (string | undefined)[]) => boolean {
  const words = plain(typed).split(/\s+/).filter(Boolean);
  return (...texts) => {
    const all = words.length ? plain(texts.join(" ")) : "";
    return words.every((word) => all.includes(word));
  };
}

/** A message that marks code with backticks, for a place that shows plain text. */
export function withoutTicks(text: string): string {
  return text.replaceAll("`", "");
}
