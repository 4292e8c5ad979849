import { type ComponentType, type ReactNode, useEffect, useState } from "react";

/** Fetches a component when it is first needed: `() => import("./page.tsx")`. Give the same function each time. */
export type Load<Props = object> = () => Promise<{ default: ComponentType<Props> }>;

const loaded = new WeakMap<object, unknown>();

export async function preload<Props>(load: Load<Props>): Promise<void> {
  loaded.set(load, (await load()).default);
}

/** Fetches something that must be there at once when wanted, or while the network is down, once a person stirs. */
export function onFirstInput(fetch: () => Promise<unknown>): void {
  // If this fails, it is fetched when it is needed, and the failure shows then.
  for (const type of ["pointerdown", "keydown"])
    addEventListener(type, () => fetch().catch(() => {}), { once: true, capture: true });
}

interface LazyProps<Props> {
  load: Load<Props>;
  props: Props;
  fallback?: ReactNode;
}

/** Draws a component as soon as it has arrived. `Suspense` would hold its fallback for 300 ms, however quick that was. */
export function Lazy<Props extends object>({ load, props, fallback }: LazyProps<Props>): ReactNode {
  const [outcome, setOutcome] = useState<{ failed?: object }>({});
  const Component = loaded.get(load) as ComponentType<Props> | undefined;
  useEffect(() => {
    if (Component) return;
    preload(load).then(
      () => setOutcome({}),
      () => setOutcome({ failed: load }),
    );
  }, [load, Component]);
  if (Component) return <Component {...props} />;
  return outcome.failed === load ? <NotLoaded /> : fallback;
}

/** The network is down, or a deploy has replaced the script. The rest of the page, and what was typed in it, stays. */
function NotLoaded(): ReactNode {
  return (
    <p
      role="alert"
      className="fixed inset-x-3 bottom-16 z-50 mx-auto w-fit rounded-lg border bg-raised px-3 py-2 shadow-md"
    >
      Part of this page could not be loaded.{" "}
      <button type="button" className="inline-link" onClick={() => location.reload()}>
        Reload
      </button>
    </p>
  );
}
