import type { Resealed } from "../../protocol/backup.ts";
import type { ConnectionInfo, ConnectionsApi, Renewal } from "../../protocol/connections.ts";
import { senderFor } from "../execution/sender.ts";
import { forwarding } from "../forwarding.ts";
import { Resealer } from "../maintenance/reseal.ts";
import { triggersOf } from "../triggers/publish.ts";
import { ConnectionStore } from "./store.ts";

const Base = forwarding(
  ({ storage }, env) => new ConnectionStore(storage.kv, env, senderFor(env)),
  ["list", "picked", "pick", "read", "save", "rename", "forget", "hold", "held"],
);

/** The one object, named `all`, that holds a deployment's connections and picks. Isolates cache what it gives. */
export class Connections extends Base implements ConnectionsApi {
  async renew(id: string, renewal: Renewal): ReturnType<ConnectionsApi["renew"]> {
    const outcome = await this.service.renew(id, renewal);
    if (outcome && "info" in outcome && outcome.info.problem) this.#tellTriggers();
    return outcome;
  }

  markRevoked(info: ConnectionInfo, problem: string): ReturnType<ConnectionsApi["markRevoked"]> {
    return this.service.markRevoked(info, problem).finally(() => this.#tellTriggers());
  }

  /** Not awaited, as it may be the triggers that are asking. They hold events rather than start runs that must fail. */
  #tellTriggers(): void {
    this.ctx.waitUntil(triggersOf(this.env).connectionsChanged());
  }

  async onReseal(): Promise<Resealed> {
    return this.service.reseal(new Resealer(this.env));
  }
}
