import { useQuery } from "@tanstack/react-query";
import { Link, Outlet, useLocation, useMatches, useNavigate, useRouter } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import { SIGN_IN_PATH, sessionQuery, useSession } from "../accounts/session.ts";
import { useIsPhone } from "../lib/hooks.ts";
import { isTyping, useHotkey, useKeyDown } from "../lib/keys.ts";
import { Lazy, type Load, onFirstInput, preload } from "../lib/lazy.tsx";
import { Button } from "../ui/button.tsx";
import { Logo } from "../ui/page.tsx";
import { EmptyState, ErrorState } from "../ui/states.tsx";
import { useRegistered } from "./registry.ts";
import { Sidebar } from "./sidebar.tsx";
import { TabBar } from "./tab-bar.tsx";

const loadPalette: Load<{ onClose(): void }> = () => import("./palette.tsx");
const loadSheet = () => import("../ui/sheet.tsx");
onFirstInput(() => preload(loadPalette));

/** Everything around a page. It shows only to someone who is signed in. */
export function Shell(): ReactNode {
  const { data: session, error, refetch } = useQuery(sessionQuery);
  const router = useRouter();
  useEffect(() => {
    const { href, pathname } = router.state.location;
    if (session !== null || pathname === SIGN_IN_PATH) return;
    void router.navigate({ to: SIGN_IN_PATH, search: { next: pathname === "/" ? undefined : href }, replace: true });
  }, [session, router]);
  if (session) return <Frame />;
  return (
    <main className="flex h-dvh">
      {error ? (
        <ErrorState error={error} onRetry={refetch} />
      ) : (
        <Logo className="m-auto size-10 motion-safe:animate-placeholder" />
      )}
    </main>
  );
}

/** Stands where a page cannot be shown, with a way out. */
export function DeadEnd(props: Omit<ComponentProps<typeof EmptyState>, "action">): ReactNode {
  const home = (
    <Button asChild>
      <Link to="/">Go to the start</Link>
    </Button>
  );
  return <EmptyState action={home} {...props} />;
}

function Frame(): ReactNode {
  const isPhone = useIsPhone();
  const { operator } = useSession();
  const refused =
    useMatches({ select: (matches) => matches.some(({ staticData }) => staticData.operatorsOnly) }) && !operator;
  const pathname = useLocation({ select: (location) => location.pathname });
  const main = useRef<HTMLElement>(null);
  const [searching, setSearching] = useState(false);
  // The phone's menu belongs to the page that it was opened on, so following a link closes it.
  const [menuAt, setMenuAt] = useState<string>();
  if (menuAt !== undefined && menuAt !== pathname) setMenuAt(undefined);
  useHotkey("mod+k", () => setSearching(!searching), { anywhere: true });
  useGoKeys();
  const sidebar = (
    <Sidebar
      onSearch={() => {
        setMenuAt(undefined);
        setSearching(true);
      }}
    />
  );
  return (
    <div className="flex h-dvh overflow-hidden max-md:flex-col">
      <Button className="fixed top-2 left-2 z-50 not-focus:-translate-y-16" onClick={() => main.current?.focus()}>
        Skip to the page
      </Button>
      {!isPhone && <aside className="flex w-56 shrink-0">{sidebar}</aside>}
      <main
        ref={main}
        tabIndex={-1}
        className="relative flex min-h-0 min-w-0 flex-1 flex-col overflow-hidden bg-surface outline-none md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-xs"
      >
        {refused ? (
          <DeadEnd icon={Lock} title="This page is for operators">
            Ask an operator of this deployment if you need to see it.
          </DeadEnd>
        ) : (
          <Outlet />
        )}
      </main>
      {isPhone && <TabBar onMenu={() => setMenuAt(pathname)} />}
      {isPhone && menuAt !== undefined && (
        <Lazy load={loadSheet} props={{ title: "Menu", onClose: () => setMenuAt(undefined), children: sidebar }} />
      )}
      {searching && <Lazy load={loadPalette} props={{ onClose: () => setSearching(false) }} />}
    </div>
  );
}

const SEQUENCE_MS = 1500;

/** `g` and then an entry's letter goes to its page. */
function useGoKeys(): void {
  const entries = useRegistered("nav");
  const navigate = useNavigate();
  const armedUntil = useRef(0);
  // It captures, so that the second letter never also sets off a page's own hotkey.
  useKeyDown((event: KeyboardEvent) => {
    if (event.metaKey || event.ctrlKey || event.altKey || isTyping(event)) return;
    const entry = event.timeStamp < armedUntil.current && entries.find(({ key }) => key === event.key);
    armedUntil.current = event.key === "g" ? event.timeStamp + SEQUENCE_MS : 0;
    if (!entry) return;
    event.preventDefault();
    void navigate({ to: entry.to });
  }, true);
}
