import type { StoreApi } from "../../protocol/store.ts";
import { forwarding } from "../forwarding.ts";
import { maintenanceOf } from "../maintenance/classes.ts";
import { Shard } from "./shard.ts";

const Base = forwarding(
  ({ storage }, env) =>
    new Shard(storage, (run, key) => env.EXECUTION.getByName(run).deliver(key, null, { keepOne: true })),
  ["get", "list", "change", "join", "ahead", "leave", "spend", "spentToday", "approveToday", "alarm"],
);

/** One of the objects that hold what runs remember. */
export class Store extends Base implements StoreApi {
  onUnpause(): Promise<void> {
    return this.service.dropAbsent((run) => maintenanceOf(this.env, "Execution", run).holdsKeys());
  }
}
