// `process.exit` waits for V8's compiler threads, and one that needs memory waits in turn for the main thread to collect
// garbage. The process then hangs for good, deaf to signals: https://github.com/nodejs/node/issues/54918

/** Long enough for sockets that are closing to close. */
const LINGER_MS = 20;

/** Collects first, which answers a thread that has asked and leaves room for the others. */
export function exitNow(code = process.exitCode): never {
  process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
  process.getBuiltinModule("node:vm").runInNewContext("gc()");
  process.exit(code);
}

/** A process that runs out of work stops those threads in good order, so it is forced only if something stays open. */
export function exitSoon(): void {
  setTimeout(exitNow, LINGER_MS).unref();
}
