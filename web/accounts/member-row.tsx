import { useMutation } from "@tanstack/react-query";
import { Crown, Pencil, UserMinus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { MemberChange, Team } from "../../protocol/api/people.ts";
import { MEMBER_COLORS, type Member } from "../../protocol/members.ts";
import { api, queryClient } from "../lib/api.ts";
import { Badge } from "../ui/badge.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { FormDialog, TextField } from "../ui/form.tsx";
import { MenuItem } from "../ui/menu.tsx";
import { PersonRow } from "./person-row.tsx";
import { useSession } from "./session.ts";

export function MemberRow({ team, member, manages }: { team: Team; member: Member; manages: boolean }): ReactNode {
  const { id, name, email, title, color, role } = member;
  const isSelf = useSession().user?.id === id;
  const params = { id: team.id, user: id };
  const [open, setOpen] = useState<"edit" | "remove">();
  const close = (): void => setOpen(undefined);
  // Leaving a team also changes which boards and tasks are the caller's.
  const saved = (): Promise<void> => queryClient.invalidateQueries().then(close);
  const change = (body: MemberChange): Promise<void> =>
    api("PATCH /teams/{id}/members/{user}", { params, body }).then(saved);
  const setRole = useMutation({ mutationFn: () => change({ role: role === "owner" ? "member" : "owner" }) });

  const leave = isSelf ? "Leave team" : "Remove from team";
  const actions = role !== "agent" && (manages || isSelf) && (
    <>
      <MenuItem icon={Pencil} onSelect={() => setOpen("edit")}>
        Job title and colour
      </MenuItem>
      {manages && (
        <MenuItem icon={Crown} onSelect={() => setRole.mutate()}>
          {role === "owner" ? "Make a member" : "Make an owner"}
        </MenuItem>
      )}
      <MenuItem danger icon={UserMinus} onSelect={() => setOpen("remove")}>
        {leave}
      </MenuItem>
    </>
  );
  const badges = role !== "member" && (
    <Badge tone={role === "agent" ? "violet" : "neutral"}>{role === "agent" ? "Agent" : "Owner"}</Badge>
  );
  return (
    <PersonRow
      name={name}
      color={color}
      detail={[title, email].filter(Boolean).join(" · ")}
      badges={badges}
      actions={actions}
    >
      {open === "edit" && (
        <FormDialog
          title={`${name} in ${team.name}`}
          action="Save"
          onClose={close}
          onSubmit={(field) => change({ title: field("title"), color: field("color") as MemberChange["color"] })}
        >
          <TextField
            label="Job title"
            hint="The agent reads it when it assigns cards."
            name="title"
            required={false}
            maxLength={80}
            defaultValue={title}
          />
          <fieldset className="flex flex-wrap gap-2.5">
            <legend className="mb-2 font-medium">Colour</legend>
            {Object.entries(MEMBER_COLORS).map(([label, value]) => (
              <input
                key={value}
                type="radio"
                name="color"
                aria-label={label}
                value={value}
                defaultChecked={value === color}
                style={{ background: value }}
                className="size-7 cursor-pointer appearance-none rounded-full ring-ink ring-offset-2 ring-offset-raised checked:ring-2"
              />
            ))}
          </fieldset>
        </FormDialog>
      )}
      {open === "remove" && (
        <ConfirmDialog
          onClose={close}
          title={isSelf ? `Leave ${team.name}?` : `Remove ${name} from ${team.name}?`}
          description="Access to its boards and tasks ends at once. So do the team's shared invitation links."
          action={leave}
          onConfirm={() => api("DELETE /teams/{id}/members/{user}", { params }).finally(saved)}
        />
      )}
    </PersonRow>
  );
}
