import { MessagesSquare, Workflow } from "lucide-react";
import { isWorkflowFile } from "../../engine/workflow.ts";
import type { Feature, ProgramDetail } from "../shell/contract.ts";

const isWorkflow = ({ entry }: ProgramDetail): boolean => isWorkflowFile(entry);

export default {
  programTabs: [
    {
      id: "workflow",
      label: "Workflow",
      icon: Workflow,
      order: 5,
      when: isWorkflow,
      startsRuns: true,
      load: () => import("./program-tab.tsx"),
    },
  ],
  runViews: [
    {
      id: "workflow",
      label: "Workflow",
      icon: MessagesSquare,
      order: 15,
      when: ({ plan }) => plan.members.some((member) => member.kind === "node" && member.type === "WorkflowBegin"),
      load: () => import("./run-view.tsx"),
    },
  ],
} satisfies Feature;
