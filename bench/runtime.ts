import { type Runtime, startRuntime } from "../test/runtime.ts";
import { scratch } from "./processes.ts";

/** The tests' runtime, with its state on the project's own disk. */
export function startOnDisk(options: Parameters<typeof startRuntime>[0]): Promise<Runtime> {
  process.env.TMPDIR = scratch();
  return startRuntime(options);
}
