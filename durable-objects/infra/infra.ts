import type { InfraApi } from "../../protocol/infra.ts";
import { forwarding } from "../forwarding.ts";

const Base = forwarding(
  async ({ storage }, env) => {
    const { InfraService } = await import("./service.ts");
    return new InfraService(storage.kv, (at) => void storage.setAlarm(at), env);
  },
  ["directory", "status", "start", "upgrade", "stop", "terminate", "rebake", "apply", "panel", "alarm"],
);

/** The project's one object for infrastructure: what has been started, and how healthy it is. */
export class Infra extends Base implements InfraApi {}
