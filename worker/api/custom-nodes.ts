import { deployment } from "../../durable-objects/deployment.ts";
import type { customNodeEndpoints } from "../../protocol/api/custom-nodes.ts";
import { type Handlers, HEADERS } from "./handlers.ts";

export const customNodeHandlers: Handlers<typeof customNodeEndpoints> = {
  "GET /nodes/custom": async ({ env }) => ({ nodes: (await deployment().build(env)).customNodes?.declarations ?? [] }),

  async "GET /nodes/custom.js"({ env }) {
    const { customNodes } = await deployment().build(env);
    return new Response(customNodes?.script ?? "export default [];", {
      headers: { "content-type": "text/javascript", ...HEADERS },
    });
  },
};
