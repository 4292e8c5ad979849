import { createRootRoute, createRoute, createRouter, lazyRouteComponent, Navigate } from "@tanstack/react-router";
import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { sessionQuery } from "../accounts/session.ts";
import { queryClient } from "../lib/api.ts";
import { SkeletonRows } from "../ui/skeleton.tsx";
import { ErrorState } from "../ui/states.tsx";
import { registered, useRegistered } from "./registry.ts";
import { DeadEnd, Shell } from "./shell.tsx";

declare module "@tanstack/react-router" {
  interface StaticDataRouteOption {
    operatorsOnly?: boolean;
  }
}

function Home(): ReactNode {
  const [first] = useRegistered("nav");
  return first && <Navigate to={first.to} replace />;
}

function NotFound(): ReactNode {
  return (
    <DeadEnd icon={Compass} title="There is no page here">
      The address may be mistyped, or the page may have moved.
    </DeadEnd>
  );
}

const root = createRootRoute();

const shell = createRoute({
  getParentRoute: () => root,
  id: "shell",
  // Not awaited, so that the session and the page's script are fetched side by side.
  beforeLoad: () => void queryClient.prefetchQuery(sessionQuery),
  component: Shell,
});

const pages = registered("pages").map(({ path, access, load }) => {
  const parent = access === "public" ? root : shell;
  const staticData = { operatorsOnly: access === undefined };
  return {
    parent,
    route: createRoute({ getParentRoute: () => parent, path, staticData, component: lazyRouteComponent(load) }),
  };
});

const under = (wanted: object) => pages.filter(({ parent }) => parent === wanted).map(({ route }) => route);

export const router = createRouter({
  basepath: "/app",
  routeTree: root.addChildren([
    ...under(root),
    shell.addChildren([
      createRoute({ getParentRoute: () => shell, path: "/", component: Home }),
      createRoute({ getParentRoute: () => shell, path: "$", component: NotFound }),
      ...under(shell),
    ]),
  ]),
  defaultPreload: "intent",
  defaultPendingComponent: () => <SkeletonRows className="mt-12" />,
  defaultPendingMinMs: 0,
  defaultErrorComponent: ({ error }) => <ErrorState error={error} onRetry={() => location.reload()} />,
  // The default reads values as JSON, which would turn a search for 1e3 into one for 1000.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch(search) {
    const query = new URLSearchParams(
      Object.entries(search).filter(([, value]) => value !== undefined && value !== ""),
    );
    return query.size ? `?${query}` : "";
  },
});
