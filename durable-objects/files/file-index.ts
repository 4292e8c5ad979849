import type { FileIndexApi } from "../../protocol/files.ts";
import { forwarding } from "../forwarding.ts";
import { FileTable } from "./table.ts";

const Base = forwarding(
  ({ storage }, env) => new FileTable(storage, env.FILES, async () => (await import("./assets.ts")).assetsInUse(env)),
  ["add", "withIdentity", "find", "list", "usage", "touch", "keep", "remove", "release"],
);

/** The one object, named `all`, that lists the files in R2 and deletes them when they expire. */
export class FileIndex extends Base implements FileIndexApi {
  override alarm(): Promise<void> {
    return this.service.sweep();
  }
}
