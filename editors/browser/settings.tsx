// A page of its own, since a popup closes as soon as someone goes to copy their token.

import { useMutation } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../../web/ui/button.tsx";
import { TextField } from "../../web/ui/form.tsx";
import { FieldError } from "../../web/ui/input.tsx";
import { Notice } from "../../web/ui/states.tsx";
import { type Account, account, openTasks, originOf } from "./account.ts";

import { checkNow, logoUrl, platform } from "./platform.ts";

/** Firefox asks for a permission only while it is handling a click, so nothing is awaited before that. */
async function connect(form: FormData): Promise<Account> {
  const origin = originOf(`${form.get("address")}`);
  const token = `${form.get("token")}`.trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) throw new Error("That is not a token. Copy it again, with nothing around it.");
  const { protocol, hostname } = new URL(origin);
  if (!(await platform.permissions.request({ origins: [`${protocol}//${hostname}/*`] }))) {
    throw new Error(`The extension needs your permission to reach ${hostname}.`);
  }
  await openTasks({ origin, token });
  await account.set({ origin, token });
  checkNow();
  return { origin, token };
}

async function disconnect(): Promise<undefined> {
  await platform.storage.local.clear();
  localStorage.clear();
  checkNow();
}

export function Settings({ connected: first }: { connected: Account | undefined }): ReactNode {
  const [connected, setConnected] = useState(first);
  const change = useMutation({
    mutationFn: (changing: Promise<Account | undefined>) => changing,
    onSuccess: (now) => setConnected(now),
    onError: undefined,
  });
  return (
    <main className="mx-auto grid max-w-md grid-cols-1 gap-5 px-5 py-16">
      <title>Weft settings</title>
      <img src={logoUrl()} alt="" className="size-10" />
      <div>
        <h1 className="font-semibold text-xl">Weft tasks</h1>
        <p className="text-muted">See, hear of and answer the questions that programs have for you.</p>
      </div>
      {connected && (
        <div role="status">
          <Notice
            tone="success"
            icon={CircleCheck}
            title={`Connected to ${new URL(connected.origin).host}`}
            action={<Button onClick={() => change.mutate(disconnect())}>Disconnect</Button>}
          >
            Pin the extension to the toolbar to see its count.
          </Notice>
        </div>
      )}
      <form
        key={connected?.token}
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate(connect(new FormData(event.currentTarget)));
        }}
      >
        <TextField
          label="Address"
          hint="Your deployment's, or the one that weft dev prints."
          name="address"
          defaultValue={connected?.origin}
        />
        <TextField
          label="Token"
          hint="Make one in the web app's settings, or with weft token mint."
          name="token"
          type="password"
        />
        {change.error && <FieldError>{change.error.message}</FieldError>}
        <Button type="submit" size="lg" variant={connected ? "secondary" : "primary"} busy={change.isPending}>
          {connected ? "Change" : "Connect"}
        </Button>
      </form>
    </main>
  );
}
