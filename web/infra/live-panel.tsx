import { useMutation, useQuery } from "@tanstack/react-query";
import { Eye, EyeOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LiveItem } from "../../protocol/infra.ts";
import { api, apiQuery, messageOf, refresh } from "../lib/api.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { SkeletonRows } from "../ui/skeleton.tsx";

export type Place = { program: string; node: string };

/** What a node's container says of itself. It refreshes while the page is visible. */
export function LivePanel({ place }: { place: Place }): ReactNode {
  const { data, error } = useQuery({
    ...apiQuery("GET /infra/{program}/{node}/live", { params: place }),
    refetchInterval: 2000,
    // It may hold a password, and a QR code soon goes stale.
    gcTime: 0,
  });
  if (error)
    return (
      <p role="alert" className="wrap-anywhere text-danger">
        {messageOf(error)}
      </p>
    );
  if (!data) return <SkeletonRows rows={2} />;
  return (
    <dl className="grid grid-cols-1 gap-3 border-t pt-3">
      {data.items.map((item) => (
        <div key={item.label}>
          <dt className="wrap-anywhere text-muted text-xs">{item.label}</dt>
          <dd className="mt-0.5 flex items-center gap-2">
            <Data item={item} />
            {item.action && <Action place={place} action={item.action} />}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** A code is no use until all of it shows. */
const bringIntoView = (image: HTMLImageElement | null): void => void image?.scrollIntoView({ block: "nearest" });

function Data({ item: { type, label, data } }: { item: LiveItem }): ReactNode {
  const [isShown, setShown] = useState(false);
  const text = String(data);
  if (type === "progress") {
    return <progress aria-label={label} value={Number(data) || 0} className="h-2 min-w-0 flex-1 accent-accent" />;
  }
  if (type === "image" && text.startsWith("data:image/")) {
    return (
      <img
        ref={bringIntoView}
        src={text}
        alt={label}
        className="mt-1 aspect-[auto_1] w-64 min-w-0 rounded-lg border bg-white"
      />
    );
  }
  // The page's policy loads nothing from other origins.
  if (type === "image" && /^https?:\/\//.test(text)) {
    return (
      <a href={text} target="_blank" rel="noreferrer" className="inline-link">
        Open the image
      </a>
    );
  }
  if (type !== "secret") return <span className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap">{text}</span>;
  return (
    <>
      <code className="wrap-anywhere min-w-0 flex-1 text-xs">{isShown ? text : "••••••••••••"}</code>
      <IconButton
        size="sm"
        icon={isShown ? EyeOff : Eye}
        label={isShown ? "Hide" : "Show"}
        onClick={() => setShown(!isShown)}
      />
      <CopyButton text={text} />
    </>
  );
}

function Action({ place, action }: { place: Place; action: NonNullable<LiveItem["action"]> }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const send = (): Promise<unknown> =>
    api("POST /infra/{program}/{node}/press", { params: place, body: { action: action.actionKind } }).finally(() =>
      refresh("GET /infra/{program}/{node}/live"),
    );
  const press = useMutation({ mutationFn: send });
  return (
    <>
      <Button size="sm" busy={press.isPending} onClick={() => (action.confirm ? setAsking(true) : press.mutate())}>
        {action.label}
      </Button>
      {isAsking && (
        <ConfirmDialog
          onClose={() => setAsking(false)}
          title={`${action.label}?`}
          description={action.confirm}
          action={action.label}
          onConfirm={send}
        />
      )}
    </>
  );
}
