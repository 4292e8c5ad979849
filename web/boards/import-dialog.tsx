import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileUp, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ImportReport } from "../../protocol/api/boards.ts";
import { COLUMN_NAMES, STATUSES } from "../../protocol/board/records.ts";
import { ApiError, apiUrl } from "../../protocol/client.ts";
import { hasStatus, messageOf } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, DialogFooter } from "../ui/dialog.tsx";
import { FieldError } from "../ui/input.tsx";
import { Select } from "../ui/select.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.ts";
import { Due, PriorityIcon, StatusIcon } from "./marks.tsx";
import { useBoard } from "./open-board.ts";

interface Choices {
  file: File;
  dates?: "dmy" | "mdy";
  encoding?: string;
  columns: Record<string, string>;
}

const COLUMNS = STATUSES.map((value) => ({ value, label: COLUMN_NAMES[value] }));

const ENCODINGS = Object.entries({
  "": "Choose the file's alphabet…",
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  shift_jis: "Japanese",
  gbk: "Chinese, simplified",
}).map(([value, label]) => ({ value, label }));

/** The file goes as its bytes, so that the server can tell its encoding. */
async function upload(id: string, { file, columns, ...reading }: Choices, preview: boolean): Promise<ImportReport> {
  const query = { preview, ...reading, columns: JSON.stringify(columns) };
  const response = await fetch(apiUrl(location.origin, "POST /boards/{id}/import", { params: { id }, query }), {
    method: "POST",
    body: file,
  });
  const body = await response.json();
  if (!response.ok) throw new ApiError(response.status, body.error, body.problems);
  return body;
}

export function ImportDialog({ onClose }: { onClose(): void }): ReactNode {
  const { id } = useBoard();
  const [choices, choose] = useState<Choices>();
  const { name, size, lastModified } = choices?.file ?? {};
  const preview = useQuery({
    queryKey: ["import", id, name, size, lastModified, choices?.dates, choices?.encoding, choices?.columns],
    queryFn: () => upload(id, choices as Choices, true),
    enabled: choices !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const run = useMutation({
    mutationFn: () => upload(id, choices as Choices, false),
    onSuccess({ total }) {
      toast.success(`Imported ${plural(total, "card")}`);
      onClose();
    },
  });
  const report = preview.data;
  const { dates: asksDates, encoding: asksEncoding } = (hasStatus(preview.error, 400) && preview.error.problems) || {};
  return (
    <Dialog
      onClose={onClose}
      title="Import cards"
      description="From Trello's JSON export, a spreadsheet saved as CSV, or another board's export."
      className="md:max-w-xl"
    >
      <label className="relative flex shrink-0 items-center justify-center gap-2 rounded-lg border border-line-strong border-dashed p-5 text-muted outline-accent hover:bg-hover has-focus-visible:outline-2">
        <FileUp /> <span className="truncate">{name ?? "Choose a file, or drop it here"}</span>
        <input
          type="file"
          accept=".json,.csv,.tsv,.txt"
          className="absolute inset-0 cursor-pointer opacity-0"
          onChange={({ target }) => target.files?.[0] && choose({ file: target.files[0], columns: {} })}
        />
      </label>
      {preview.isLoading && <SkeletonRows rows={3} />}
      {preview.error && <FieldError>{messageOf(preview.error)}</FieldError>}
      {choices && asksDates && (
        <div className="flex gap-2">
          <Button onClick={() => choose({ ...choices, dates: "dmy" })}>Day first (31/12)</Button>
          <Button onClick={() => choose({ ...choices, dates: "mdy" })}>Month first (12/31)</Button>
        </div>
      )}
      {choices && (asksEncoding || choices.encoding) && (
        <Select
          aria-label="The file's alphabet"
          options={ENCODINGS}
          value={choices.encoding ?? ""}
          onChange={(encoding) => choose({ ...choices, encoding: encoding || undefined })}
        />
      )}
      {choices && report && (
        <Preview
          report={report}
          onMap={(from, to) => choose({ ...choices, columns: { ...choices.columns, [from]: to } })}
        />
      )}
      <DialogFooter>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          disabled={!report?.total || preview.isPlaceholderData}
          busy={run.isPending}
          onClick={() => run.mutate()}
        >
          {report ? `Import ${plural(report.total, "card")}` : "Import"}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}

function Preview({
  report: { columns, sample, total, existing, warnings },
  onMap,
}: {
  report: ImportReport;
  onMap(from: string, to: string): void;
}): ReactNode {
  const notes = [
    ...(existing ? [`${plural(existing, "card is", "cards are")} here already, and will be left out.`] : []),
    ...warnings,
  ];
  return (
    <>
      <div className="grid gap-1.5">
        {columns.map(({ from, to, cards }) => (
          <div key={from} className="flex items-center gap-3">
            <span className="min-w-0 flex-1 truncate">
              {from || "No status"} <span className="ml-1 text-faint text-xs">{plural(cards, "card")}</span>
            </span>
            <Select
              aria-label={`Column for ${from}`}
              options={COLUMNS}
              value={to}
              onChange={(value) => onMap(from, value)}
              className="w-40"
            />
          </div>
        ))}
      </div>
      {notes.length > 0 && (
        <Notice tone="warning" icon={TriangleAlert} title="Before you import">
          {notes.join("\n")}
        </Notice>
      )}
      <ul aria-label="Preview" className="shrink-0 divide-y rounded-lg border empty:hidden">
        {sample.slice(0, 6).map((card) => (
          <li key={card.id} className="flex h-8 items-center gap-2 px-3">
            <StatusIcon status={card.status} />
            <span className="min-w-0 flex-1 truncate">{card.title}</span>
            <Due card={card} />
            <PriorityIcon priority={card.priority} />
          </li>
        ))}
        {total > 6 && <li className="px-3 py-1.5 text-faint text-xs">and {total - 6} more</li>}
      </ul>
    </>
  );
}
