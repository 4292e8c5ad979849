import type { Env } from "../../durable-objects/env.ts";
import type { Draft, editorEndpoints } from "../../protocol/api/editor.ts";
import { askDesk } from "./dev-desk.ts";
import type { Handlers } from "./handlers.ts";

const ask = (env: Env, action: string, body: object): Promise<Draft> =>
  askDesk(env, action, body, "A deployment's source is read-only. Edit it under weft dev, and deploy.");

export const editorHandlers: Handlers<typeof editorEndpoints> = {
  async "GET /editor"({ env, query }) {
    if (!env.WEFT_DEV) return { editable: false };
    return { editable: true, draft: (await ask(env, "read", query)) ?? undefined };
  },
  "POST /editor/edits": ({ env, body }) => ask(env, "save", body),
  "POST /editor/programs": ({ env, body }) => ask(env, "create", body),
};
