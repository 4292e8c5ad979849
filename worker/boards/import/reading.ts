import { shortened } from "../../../engine/text.ts";
import type { ImportReport } from "../../../protocol/api/boards.ts";
import { BOARD_LIMITS, type Status } from "../../../protocol/board/records.ts";
import { counted, oneLine } from "../../../protocol/board/text.ts";
import { type FileCard, fileCardOf } from "../../../protocol/board/transfer.ts";
import { labelNamed, plain, priorityNamed, statusNamed } from "./vocabulary.ts";

/** A card as another tool has it. */
export interface Foreign extends Omit<Partial<FileCard>, "status" | "label"> {
  id: string;
  title: string;
  /** Its list or status there. */
  list: string;
  labels: string[];
  /** Paragraphs for what has no field here. They join the description, so that nothing is lost. */
  extras: string[];
}

/** Gathers a file's cards, and what the person should know before importing them. */
export class Reading {
  readonly cards: FileCard[] = [];
  readonly #warnings: string[] = [];
  readonly #columns = new Map<string, ImportReport["columns"][number]>();
  readonly #chosen: Map<string, Status>;
  #cut = 0;

  constructor(columns: Record<string, Status>) {
    this.#chosen = new Map(Object.entries(columns).map(([from, to]) => [plain(from) || from, to]));
  }

  warn(warning: string): void {
    this.#warnings.push(warning);
  }

  #statusOf(list: string): Status {
    const key = plain(list) || list;
    const column = this.#columns.get(key) ?? {
      from: list,
      to: this.#chosen.get(key) ?? statusNamed(list) ?? "inbox",
      cards: 0,
    };
    this.#columns.set(key, column);
    column.cards++;
    return column.to;
  }

  add({ list, labels, extras, title, description = "", ...rest }: Foreign): void {
    const label = labels.find(labelNamed);
    const urgency = rest.priority === undefined ? labels.find(priorityNamed) : undefined;
    const others = labels.filter((each) => each !== label && each !== urgency);
    const wholeTitle = oneLine(title, Number.POSITIVE_INFINITY);
    const paragraphs = [
      wholeTitle.length > BOARD_LIMITS.title && wholeTitle,
      description,
      others.length > 0 && `Labels: ${others.join(", ")}`,
      ...extras,
    ];
    const text = paragraphs.filter(Boolean).join("\n\n");
    if (text.length > BOARD_LIMITS.description) this.#cut++;
    this.cards.push(
      fileCardOf({
        ...rest,
        title: shortened(wholeTitle, BOARD_LIMITS.title) || "Untitled",
        description: shortened(text, BOARD_LIMITS.description),
        status: this.#statusOf(list),
        label: labelNamed(label ?? "") ?? null,
        priority: rest.priority ?? priorityNamed(urgency ?? "") ?? "none",
      }),
    );
  }

  report(): Pick<ImportReport, "columns" | "warnings"> {
    const cut =
      this.#cut > 0 ? [`Cut ${counted(this.#cut, "description")} at ${BOARD_LIMITS.description} characters.`] : [];
    return { columns: [...this.#columns.values()].slice(0, 200), warnings: [...this.#warnings, ...cut] };
  }
}
