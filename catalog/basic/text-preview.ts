import { counted } from "../../protocol/board/text.ts";
import { defineNode, t } from "../define.ts";
import { readFileText } from "../file-text.ts";

interface Budget {
  lines: number;
  chars: number;
}

const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/** Characters are code points, so that a cut never splits an emoji's two halves. */
function measure(text: string): Budget {
  let lines = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return { lines, chars: text.replace(SURROGATE_PAIR, "_").length };
}

const widthAt = (text: string, index: number): number => ((text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1);

function endOfHead(text: string, { lines, chars }: Budget): number {
  let end = 0;
  for (; end < text.length && lines > 0 && chars > 0; chars--) {
    if (text[end] === "\n") lines--;
    end += widthAt(text, end);
  }
  return end;
}

function startOfTail(text: string, { lines, chars }: Budget): number {
  let start = text.length;
  for (; start > 0 && lines > 0 && chars > 0; chars--) {
    start -= widthAt(text, start - 2);
    if (text[start - 1] === "\n") lines--;
  }
  return start;
}

function shorten(text: string, budget: Budget, share: number): string {
  const first = { lines: Math.round(budget.lines * share), chars: Math.round(budget.chars * share) };
  const end = endOfHead(text, first);
  const start = startOfTail(text, { lines: budget.lines - first.lines, chars: budget.chars - first.chars });
  const gone = measure(text.slice(end, start));
  const head = text.slice(0, end);
  const note = `[... ${counted(gone.chars, "character")} in ${counted(gone.lines, "line")} removed ...]`;
  return [head.replace(/\r?\n$/, ""), note, text.slice(start)].filter(Boolean).join("\n");
}

export const textPreview = defineNode({
  name: "TextPreview",
  doc: "Shortens a text for a model. One line replaces the removed part and says how much went.",
  effect: "pure",
  inputs: {
    text: t.string.widget("text").optional().doc("The text to shorten."),
    file: t.file.optional().doc("A text file of up to 16 MB, in place of `text`."),
    keep: t.oneOf("both", "start", "end").default("both").doc("Which end of the text to keep."),
    maxLines: t.number.range({ min: 1 }).default(256).doc("The most lines to keep."),
    maxChars: t.number.range({ min: 1, max: 16_000 }).default(10_000).doc("The most characters to keep."),
    startShare: t.number.range({ min: 0, max: 1 }).default(0.5).doc("Under `both`, the start's share of each budget."),
  },
  outputs: {
    preview: t.string.doc("The shortened text, or `(empty)`."),
    cut: t.boolean.doc("Whether anything was removed."),
    lines: t.number.doc("The lines in the whole text."),
    chars: t.number.doc("The characters in the whole text."),
  },
  requireOneOf: [["text", "file"]],
  check(node, report) {
    if (!node.isDriven("text") || !node.isDriven("file")) return;
    report({ message: "TextPreview takes a text or a file, not both.", hint: "Remove one of them.", input: "file" });
  },
  run({ text = "", file, keep, maxLines, maxChars, startShare }, ctx) {
    const preview = (whole: string): { preview: string; cut: boolean } & Budget => {
      const { lines, chars } = measure(whole);
      const cut = lines > maxLines || chars > maxChars;
      const budget = { lines: Math.floor(maxLines), chars: Math.floor(maxChars) };
      const share = { both: startShare, start: 1, end: 0 }[keep];
      return { preview: cut ? shorten(whole, budget, share) : whole || "(empty)", cut, lines, chars };
    };
    return file ? readFileText(file, ctx.storage()).then(preview) : preview(text);
  },
});
