import { forwarding } from "../forwarding.ts";
import type { ContainerApi } from "./containers-adapter.ts";

const Base = forwarding(
  async ({ container, storage }, env) => {
    const { ContainerKeeper } = await import("./container-keeper.ts");
    return new ContainerKeeper(container, storage.kv, env);
  },
  ["apply", "stop", "terminate", "status", "fetch"],
);

/** Owns one node's Cloudflare container. It holds nothing that `weft infra start` cannot make again. */
export class InfraContainer extends Base implements ContainerApi {}
