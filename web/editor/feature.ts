import { FileCode, Workflow } from "lucide-react";
import { isWeft } from "../graph/feature.ts";
import type { Feature } from "../shell/contract.ts";

export default {
  programTabs: [
    {
      id: "graph",
      label: "Graph",
      icon: Workflow,
      order: 10,
      when: isWeft,
      startsRuns: true,
      load: () => import("./graph-tab.tsx"),
    },
    {
      id: "source",
      label: "Source",
      icon: FileCode,
      order: 20,
      when: (program) => !isWeft(program),
      load: () => import("./source-tab.tsx"),
    },
  ],
} satisfies Feature;
