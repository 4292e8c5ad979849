import { BEGIN, type StateMachine } from "../../engine/workflow.ts";
import { checkWorkflow, type WorkflowFile } from "./check.ts";
import { readDocument } from "./document.ts";
import type { WorkflowFrontEnd } from "./front-end.ts";
import { workflowKey } from "./names.ts";
import { loadRouter } from "./router.ts";

/** A faulty workflow still gives its ports, so that the graph around it is checked too. */
export const lowerWorkflow: WorkflowFrontEnd = (file, as, host) => {
  const document = readDocument<WorkflowFile>(file, host.report);
  const machine = document && checkWorkflow(document, workflowKey(file.path), host.report);
  const router = loadRouter(file.path.replace(/[^/]*$/, ""), host);
  const nodes = members(machine && { ...machine, router });
  return as === "program" ? nodes : group(nodes, machine?.description || machine?.name || "");
};

const members = (machine: StateMachine | undefined): string => `
${BEGIN} = WorkflowBegin { stateMachine: ${JSON.stringify(machine ?? {})} }
turns = Loop(stateMachine: JsonDict, task: String) -> (progress: WorkflowProgress) {
  # One agent's turn, and the choice of the next state.
  carry: ["progress"]
  max_iters: ${machine?.maxTurns ?? 1}
  turn = WorkflowTurn { stateMachine: self.stateMachine, task: self.task, progress: self.progress }
  self.progress = turn.next
  self.done = turn.done
}
turns.stateMachine = ${BEGIN}.machine
turns.task = ${BEGIN}.task
turns.progress = ${BEGIN}.progress
finish = WorkflowFinish { stateMachine: ${BEGIN}.machine, progress: turns.progress }
`;

const INPUTS = { message: "String", session: "String", files: "Dict[String, String]" };
const OUTPUTS = {
  content: "String",
  reply: "String",
  decisions: "JsonDict",
  endReason: "String",
  success: "Boolean",
  error: "String",
  workspace: "WorkspaceRef",
};

function group(nodes: string, description: string): string {
  const signature = (ports: object, mark: string): string =>
    Object.entries(ports)
      .map(([name, type]) => `${name}${mark}: ${type}`)
      .join(", ");
  return `Group(${signature(INPUTS, "?")}) -> (${signature(OUTPUTS, "")}) {
# ${description.replace(/[\s\p{Cc}]+/gu, " ")}
${nodes}
${Object.keys(INPUTS)
  .map((name) => `${BEGIN}.${name} = self.${name}\n`)
  .join("")}
${Object.keys(OUTPUTS)
  .map((name) => `self.${name} = finish.${name}\n`)
  .join("")}
}`;
}
