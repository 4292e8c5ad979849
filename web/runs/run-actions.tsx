import { useNavigate } from "@tanstack/react-router";
import { RotateCw, Square, StepForward, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasEnded } from "../../engine/trace.ts";
import { api, refresh } from "../lib/api.ts";
import { useIsPhone } from "../lib/hooks.ts";
import { Lazy } from "../lib/lazy.tsx";
import { runPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy.tsx";
import type { ConfirmProps } from "../ui/dialog.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { toast } from "../ui/toast.ts";
import type { Picture } from "./picture.ts";

const loadConfirm = () => import("../ui/dialog.tsx").then(({ ConfirmDialog }) => ({ default: ConfirmDialog }));
const loadStop = () => import("./stop-dialog.tsx");
const loadResume = () => import("./resume-dialog.tsx");

export function RunActions({ picture, onResumed }: { picture: Picture; onResumed(): void }): ReactNode {
  const { id, status, trigger } = picture.view;
  const params = { id };
  const navigate = useNavigate();
  const [asking, setAsking] = useState<"stop" | "resume" | "again" | "delete">();
  const close = (): void => setAsking(undefined);
  async function again(): Promise<void> {
    await navigate({ to: runPath((await api("POST /runs/{id}/again", { params })).id) });
  }
  async function erase(): Promise<void> {
    await api("DELETE /runs/{id}", { params });
    toast.success("The run was deleted");
    await navigate({ to: "/runs", replace: true });
    await refresh("GET /runs");
  }
  const confirm = (props: Omit<ConfirmProps, "onClose">): ReactNode => (
    <Lazy load={loadConfirm} props={{ ...props, onClose: close }} />
  );
  const ended = hasEnded(status);
  const againIsSmall = useIsPhone() || !ended;
  return (
    <>
      {!ended && (
        <Button size="sm" icon={Square} onClick={() => setAsking("stop")}>
          Stop
        </Button>
      )}
      {!againIsSmall && (
        <Button size="sm" icon={RotateCw} onClick={() => setAsking("again")}>
          Run again
        </Button>
      )}
      {status === "failed" && (
        <Button variant="primary" size="sm" icon={StepForward} onClick={() => setAsking("resume")}>
          Resume
        </Button>
      )}
      {againIsSmall && <IconButton size="sm" icon={RotateCw} label="Run again" onClick={() => setAsking("again")} />}
      <CopyButton text={id} label="Copy the id" className="max-md:hidden" />
      {ended && <IconButton size="sm" icon={Trash2} label="Delete" onClick={() => setAsking("delete")} />}
      {asking === "stop" && <Lazy load={loadStop} props={{ run: id, onClose: close }} />}
      {asking === "resume" && <Lazy load={loadResume} props={{ picture, onClose: close, onResumed }} />}
      {asking === "again" &&
        confirm({
          title: "Run it again?",
          description: `A new run starts on the deployed version${trigger ? ", with the same event" : ""}. Every step runs again, including any that send or charge.`,
          action: "Start a new run",
          variant: "primary",
          onConfirm: again,
        })}
      {asking === "delete" &&
        confirm({
          title: "Delete this run?",
          description: "Its history and values are erased for good.",
          action: "Delete run",
          onConfirm: erase,
        })}
    </>
  );
}
