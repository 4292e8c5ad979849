import { Webhook, Workflow } from "lucide-react";
import { apiQuery, queryClient } from "../lib/api.ts";
import { programPath } from "../lib/paths.ts";
import { hasWords } from "../lib/words.ts";
import type { Command, Feature } from "../shell/contract.ts";

async function findPrograms(text: string): Promise<Command[]> {
  const { programs } = await queryClient.fetchQuery(apiQuery("GET /programs"));
  return programs
    .filter(({ name }) => hasWords(text)(name))
    .slice(0, 8)
    .map(({ name }) => ({
      label: name,
      icon: Workflow,
      group: "Programs",
      run: ({ navigate }) => navigate({ to: programPath(name) }),
    }));
}

export default {
  pages: [
    { path: "/programs", load: () => import("./programs-page.tsx") },
    { path: "/programs/$name/{-$tab}", load: () => import("./program-page.tsx") },
  ],
  nav: [{ label: "Programs", to: "/programs", icon: Workflow, order: 40, key: "p" }],
  programTabs: [
    {
      id: "routes",
      label: "Routes",
      icon: Webhook,
      order: 60,
      startsRuns: true,
      when: ({ routes }) => routes.length > 0,
      load: () => import("./routes-tab.tsx"),
    },
  ],
  search: [{ find: findPrograms }],
} satisfies Feature;
