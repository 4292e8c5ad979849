import { useMutation } from "@tanstack/react-query";
import { Ellipsis, KeyRound, Pencil, PlugZap, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ConnectionInfo } from "../../protocol/connections.ts";
import { api, refresh } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { FormDialog, TextField } from "../ui/form.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { Time } from "../ui/time.tsx";
import { toast } from "../ui/toast.ts";
import { ConnectDialog, type Overview } from "./connect-dialog.tsx";

export function ConnectionRow({ connection, overview }: { connection: ConnectionInfo; overview: Overview }): ReactNode {
  const { id, label, identity, problem, updatedAt } = connection;
  const [dialog, setDialog] = useState<"replace" | "rename" | "forget">();
  const close = (): void => setDialog(undefined);
  const onSettled = (): Promise<void> => refresh("GET /connections");
  const test = useMutation({
    mutationFn: () => api("POST /connections/{id}/test", { params: { id } }),
    onSuccess({ tested, problem }) {
      if (problem) toast.error(problem);
      else toast.success(tested ? `“${label}” works` : "This service has no free call to test with");
    },
    onSettled,
  });
  async function rename(field: (name: string) => string): Promise<void> {
    await api("PATCH /connections/{id}", { params: { id }, body: { label: field("label") } }).finally(onSettled);
    close();
  }
  async function forget(): Promise<void> {
    await api("DELETE /connections/{id}", { params: { id } }).finally(onSettled);
    toast.success(`Forgot “${label}”`);
  }
  const service = overview.services.find(({ name }) => name === connection.service);
  const users = overview.slots.filter((slot) => slot.connection === id).length;
  const facts = [identity !== label && identity, users ? `Used by ${plural(users, "node")}` : "Not picked"].filter(
    Boolean,
  );
  return (
    <li className="flex items-center gap-3 px-4 py-3">
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="truncate font-medium">{label}</span>
          {label !== service?.title && <Badge>{service?.title ?? connection.service}</Badge>}
        </div>
        <p className="wrap-anywhere mt-0.5 text-faint text-xs">
          {facts.join(" · ")} · Connected <Time at={updatedAt} />
        </p>
        {problem && <p className="wrap-anywhere mt-1 text-danger text-xs">It no longer works. {problem}</p>}
      </div>
      {problem && service && (
        <Button size="sm" onClick={() => setDialog("replace")}>
          Reconnect
        </Button>
      )}
      <Menu align="end" trigger={<IconButton icon={Ellipsis} busy={test.isPending} label={`Actions for ${label}`} />}>
        <MenuItem icon={PlugZap} onSelect={() => test.mutate()}>
          Test
        </MenuItem>
        <MenuItem icon={KeyRound} disabled={!service} onSelect={() => setDialog("replace")}>
          {connection.kind === "oauth2" ? "Sign in again" : "Replace the key"}
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
          Rename
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("forget")}>
          Forget
        </MenuItem>
      </Menu>
      {dialog === "replace" && (
        <ConnectDialog overview={overview} service={connection.service} replace={connection} onClose={close} />
      )}
      {dialog === "rename" && (
        <FormDialog title={`Rename “${label}”`} action="Rename" onSubmit={rename} onClose={close}>
          <TextField label="Name" name="label" maxLength={100} defaultValue={label} />
        </FormDialog>
      )}
      {dialog === "forget" && (
        <ConfirmDialog
          onClose={close}
          title={`Forget “${label}”?`}
          description={`${users ? `${plural(users, "node")} will lose it, and so will runs under way. ` : ""}Its key stays valid until you revoke it at the service.`}
          action="Forget connection"
          onConfirm={forget}
        />
      )}
    </li>
  );
}
