import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Download, File, FileAudio, FileImage, FileText, FileVideo, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { FileRef } from "../../engine/values.ts";
import type { ApiResponse } from "../../protocol/client.ts";
import { apiQuery, hasStatus, messageOf } from "../lib/api.ts";
import { formatBytes } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { Skeleton } from "../ui/skeleton.tsx";

/** A file and a signed link to it. */
export type Linked = Omit<FileRef, "$file"> & { url: string };

/** Long enough to play a long recording, and asked for again well before it lapses. */
const LINK_SECS = 4 * 3600;
const TEXT_BYTES = 32_768;
/** A larger picture is fetched only when asked for. */
const EAGER_BYTES = 8 * 2 ** 20;

const TEXT_TYPE = /^text\/|[/+-](json|ndjson|xml|yaml|toml|javascript)$/;
const ICONS: Record<string, LucideIcon> = { image: FileImage, audio: FileAudio, video: FileVideo, text: FileText };

function kindOf(mimeType: string): string {
  const family = mimeType.replace(/\/.*/, "");
  return Object.hasOwn(ICONS, family) ? family : TEXT_TYPE.test(mimeType) ? "text" : "other";
}

export const iconOf = (mimeType: string): LucideIcon => ICONS[kindOf(mimeType)] ?? File;

export function useFile(key: string): UseQueryResult<ApiResponse<"GET /file">> {
  return useQuery({
    ...apiQuery("GET /file", { query: { key, linkSecs: LINK_SECS } }),
    staleTime: (LINK_SECS * 1000) / 2,
  });
}

/** The page may load only from its own origin, and the deployment may go by several. */
const local = (url: string): string => new URL(url, location.origin).pathname;

export function DownloadButton({ file, size }: { file: Linked; size?: "sm" }): ReactNode {
  return (
    <Button asChild size={size} icon={Download}>
      <a href={local(file.url)} download={file.filename} aria-label={`Download ${file.filename}`}>
        Download
      </a>
    </Button>
  );
}

/** A picture, a player or the start of a text. Nothing in a file is ever run. */
export function Preview({ file, className }: { file: Linked; className?: string }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  const media = { src: local(file.url), onError: () => setBroken(true) };
  const player = { ...media, controls: true, preload: "metadata", "aria-label": file.filename };
  switch (isBroken ? "other" : kindOf(file.mimeType)) {
    case "image":
      return (
        <img
          {...media}
          alt={file.filename}
          loading="lazy"
          className={cn("max-w-full justify-self-start rounded-md border bg-sunken object-contain", className)}
        />
      );
    case "video":
      return <video {...player} className={cn("w-full rounded-md bg-black", className)} />;
    case "audio":
      return <audio {...player} className="w-full" />;
    case "text":
      return <TextStart file={file} className={className} />;
    default:
      return <p className="text-faint">This file cannot be shown here. Download it to open it.</p>;
  }
}

function TextStart({ file: { url, sizeBytes, filename }, className }: { file: Linked; className?: string }): ReactNode {
  const isCut = sizeBytes > TEXT_BYTES;
  const { data, error } = useQuery({
    queryKey: ["text", url],
    staleTime: Number.POSITIVE_INFINITY,
    async queryFn({ signal }) {
      const response = await fetch(local(url), {
        signal,
        headers: isCut ? { range: `bytes=0-${TEXT_BYTES - 1}` } : {},
      });
      if (!response.ok) throw new Error((await response.json()).error);
      return new TextDecoder().decode(await response.arrayBuffer(), { stream: true });
    },
  });
  if (error) return <p className="text-danger">{messageOf(error)}</p>;
  if (data === undefined) return <Skeleton className="h-16" />;
  return (
    <section
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
      tabIndex={0}
      aria-label={filename}
      className={cn("overflow-auto rounded-md border bg-sunken p-3", className)}
    >
      <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{data || "(empty)"}</pre>
      {isCut && (
        <p className="mt-2 text-faint text-xs">
          The first {formatBytes(TEXT_BYTES)} of {formatBytes(sizeBytes)}.
        </p>
      )}
    </section>
  );
}

/** A file within a value: media show at once, and anything else on a press. */
function FileCard({ file, note }: { file: Omit<Linked, "url"> & { url?: string }; note?: string }): ReactNode {
  const { url, filename, mimeType, sizeBytes } = file;
  const kind = kindOf(mimeType);
  const [isOpen, setOpen] = useState(
    kind === "image" ? sizeBytes <= EAGER_BYTES : kind === "audio" || kind === "video",
  );
  const Icon = iconOf(mimeType);
  const linked = url === undefined ? undefined : { ...file, url };
  return (
    <div className="my-0.5 grid max-w-md grid-cols-1 gap-2 rounded-lg border bg-surface p-2 font-sans text-sm">
      <div className="flex min-h-7 items-center gap-2">
        <Icon className="text-faint" />
        <div className="min-w-0 flex-1">
          <div className="truncate" title={filename}>
            {filename}
          </div>
          <div className="text-faint text-xs">{[formatBytes(sizeBytes), note].filter(Boolean).join(" · ")}</div>
        </div>
        {linked && kind !== "other" && (
          <Button
            size="sm"
            variant="ghost"
            aria-label={`${isOpen ? "Hide" : "Show"} ${filename}`}
            onClick={() => setOpen(!isOpen)}
          >
            {isOpen ? "Hide" : "Show"}
          </Button>
        )}
        {linked && <DownloadButton file={linked} size="sm" />}
      </div>
      {linked && isOpen && <Preview file={linked} className="max-h-64" />}
    </div>
  );
}

/** A marker's file. Someone who may not read files sees its name. */
export default function StoredFileCard({ marker }: { marker: FileRef }): ReactNode {
  const { data, error } = useFile(marker.$file);
  return <FileCard file={data ?? marker} note={hasStatus(error, 404) ? "No longer stored" : undefined} />;
}
