import { Check, CloudOff, GitMerge, LoaderCircle, Lock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { messageOf } from "../lib/api.ts";
import { Button } from "../ui/button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/states.tsx";
import type { Editing } from "./workspace.ts";

export function SaveState({ editing }: { editing: Editing | undefined }): ReactNode {
  const { failure, unsaved } = editing?.state ?? {};
  const [Icon, label] = !editing
    ? [Lock, "Read-only"]
    : failure
      ? [CloudOff, unsaved ? "Not saved" : "Offline"]
      : unsaved
        ? [LoaderCircle, "Saving"]
        : [Check, "Saved"];
  return (
    <span
      role="status"
      aria-label="State of the files"
      title={editing ? undefined : "A deployment's source is read-only. Edit it under weft dev, and deploy."}
      className="flex items-center gap-1 whitespace-nowrap px-1.5 text-faint text-xs"
    >
      <Icon className="size-3.5" />
      {label}
    </span>
  );
}

/** Tells an author of each edit that is not in the files. */
export function SaveNotices({ editing: { state, store } }: { editing: Editing }): ReactNode {
  const [reading, setReading] = useState(false);
  const [conflict] = state.conflicts;
  return (
    <div role="alert" className="shrink-0 *:rounded-none *:border-b">
      {state.failure && state.unsaved && (
        <Notice
          tone="danger"
          icon={CloudOff}
          title="Your changes are not saved yet"
          action={
            <Button size="sm" onClick={() => store.discard()}>
              Discard them
            </Button>
          }
        >
          {messageOf(state.failure)} They are kept in this tab, which keeps trying.
        </Notice>
      )}
      {conflict && (
        <Notice
          tone="warning"
          icon={GitMerge}
          title={`Your edit to ${conflict.path} was not saved`}
          action={
            <>
              <Button size="sm" onClick={() => setReading(true)}>
                Show my version
              </Button>
              <Button size="sm" onClick={() => store.dismiss(conflict)}>
                Dismiss
              </Button>
            </>
          }
        >
          The same place was changed elsewhere first. You now see that version.
        </Notice>
      )}
      {reading && conflict && (
        <Dialog onClose={() => setReading(false)} title={`Your version of ${conflict.path}`} className="md:max-w-2xl">
          <Snippet text={conflict.text} label="Copy my version" />
        </Dialog>
      )}
    </div>
  );
}
