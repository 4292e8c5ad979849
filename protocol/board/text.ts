import { shortened } from "../../engine/text.ts";
import type { Card } from "./records.ts";

/** Text as it is compared: without letter case or accents. */
export const folded = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

export const searchText = ({ ref, title, description }: Card): string => folded(`${ref} ${title} ${description}`);

/** A card matches when its `searchText` holds all of these. */
export const searchWords = (query: string): string[] => [...new Set(folded(query).split(/\s+/).filter(Boolean))];

export const oneLine = (text: string, most: number): string =>
  shortened(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), most);

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
