import { useNavigate } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, refresh } from "../lib/api.ts";
import { programPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog, TextField } from "../ui/form.tsx";
import { useWorkspace } from "./workspace.ts";

/** Starts an empty program. A deployment has no such button. */
export default function NewProgram(): ReactNode {
  const navigate = useNavigate();
  const workspace = useWorkspace().data;
  const [typed, setTyped] = useState<string>();
  const name = (typed ?? "").trim().toLowerCase().replace(/\s+/g, "-");
  async function create(): Promise<void> {
    await api("POST /editor/programs", { body: { name } });
    await Promise.all([workspace?.store.sync(), refresh("GET /programs")]);
    await navigate({ to: programPath(name) });
  }
  if (!workspace) return null;
  return (
    <>
      <Button variant="primary" size="sm" icon={Plus} onClick={() => setTyped("")}>
        New program
      </Button>
      {typed !== undefined && (
        <FormDialog title="New program" action="Create" onSubmit={create} onClose={() => setTyped(undefined)}>
          <TextField
            label="Name"
            hint={`It is saved as programs/${name || "name"}/main.weft.`}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
        </FormDialog>
      )}
    </>
  );
}
