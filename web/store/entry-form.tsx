import { type ReactNode, useState } from "react";
import type { ApiResponse } from "../../protocol/client.ts";
import { api, hasStatus, refresh } from "../lib/api.ts";
import { readJson, showJson } from "../lib/json.ts";
import { CodeField, FormDialog, TextField } from "../ui/form.tsx";

type Entry = ApiResponse<"GET /store/entry">;

/** Refuses to write over what a run has stored and this form has not shown. */
async function checkUnchanged(key: string, shown: Entry | undefined): Promise<void> {
  if (!shown) {
    const [first] = (await api("GET /store", { query: { prefix: key, limit: 1 } })).entries;
    if (first?.key === key) throw new Error("That key exists. Open it to change it.");
    return;
  }
  const now = await api("GET /store/entry", { query: { key } }).catch((error) => {
    if (!hasStatus(error, 404)) throw error;
  });
  if (now?.updatedAt !== shown.updatedAt) throw new Error("It has changed since you opened it. Open it again.");
}

/** Adds a key, or changes the value of `entry`, which keeps its expiry. */
export function EntryForm({ entry, onClose }: { entry?: Entry; onClose(): void }): ReactNode {
  const [shown] = useState(entry);
  async function save(field: (name: string) => string): Promise<void> {
    const key = shown?.key ?? field("key");
    const value = readJson(field("value"), "The value");
    await checkUnchanged(key, shown);
    const ttlSecs = shown?.expiresAt && Math.max(1, (shown.expiresAt - Date.now()) / 1000);
    await api("PUT /store/entry", { body: { key, value, ttlSecs } });
    await refresh("GET /store", "GET /store/entry");
    onClose();
  }
  return (
    <FormDialog title={shown ? "Edit the value" : "Add a key"} action="Save" onSubmit={save} onClose={onClose}>
      {!shown && <TextField label="Key" name="key" spellCheck={false} />}
      <CodeField
        label="Value"
        hint={'As JSON, such as 42, "text" in double quotes or {"plan": "pro"}.'}
        required
        name="value"
        defaultValue={shown && showJson(shown.value)}
      />
    </FormDialog>
  );
}
