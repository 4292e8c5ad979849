import { mark } from "./format.ts";
import { note, oneLine, paint, plain } from "./output.ts";

const RUN_TROUBLE = /^\{"event":"(node_failed|run_stuck)",/;
const REFUSAL = /^\{"event":"(call|push)_refused",/;
/** workerd tells a node only of an "internal error", and logs the cause with a stack of addresses. */
const NATIVE_FAULT = /^e = \S+: failed: (.*)/;

/** Shows a line that the Worker logged. A command that follows a run tells of its failure itself. */
export function showWorkerLog(line: string, isServing: boolean): void {
  const cause = NATIVE_FAULT.exec(line)?.[1];
  if (cause) showCause(cause);
  else if (REFUSAL.test(line)) note(showRefusal(JSON.parse(line)));
  else if (!RUN_TROUBLE.test(line)) note(plain(line));
  else if (isServing) note(showTrouble(JSON.parse(line)));
}

let lastCause = "";

/** One fault is logged by each layer that it passes. */
function showCause(cause: string): void {
  if (cause !== lastCause) note(paint("dim", `The runtime says: ${oneLine(cause)}`));
  lastCause = cause;
}

function showRefusal({ method, route, error }: Record<string, string | undefined>): string {
  return plain(`Refused ${route === undefined ? "a push" : `${method} /${route}`}: ${error}`);
}

function showTrouble({ run, program, node, error = "" }: Record<string, string | undefined>): string {
  const what = oneLine(`A run of ${program} ${node ? "failed" : "is stuck"}: ${error}`, 1200);
  return `${mark("failed")} ${what}\n  ${paint("dim", `weft logs ${run}`)}`;
}
