import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Command as Cmdk } from "cmdk";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useDebounced } from "../lib/hooks.ts";
import { THEMES, theme } from "../lib/theme.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Kbd } from "../ui/kbd.tsx";
import type { Command } from "./contract.ts";
import { useRegistered } from "./registry.ts";

type Item = Command & { hotkey?: string };

const THEME_COMMANDS: Item[] = THEMES.map(({ value, label, icon }) => ({
  label: `${label} theme`,
  icon,
  group: "Appearance",
  run: () => theme.set(value),
}));

function useCommands(): Item[] {
  const goTo = (to: string): Pick<Item, "run"> => ({ run: ({ navigate }) => navigate({ to }) });
  return [
    ...useRegistered("nav").map(({ label, icon, to, key }) => ({
      label,
      icon,
      group: "Go to",
      hotkey: key && `g ${key}`,
      ...goTo(to),
    })),
    ...useRegistered("commands"),
    ...useRegistered("settings").map(({ label, icon, id }) => ({
      label,
      icon,
      group: "Settings",
      ...goTo(`/settings/${id}`),
    })),
    ...THEME_COMMANDS,
    ...useRegistered("userMenu"),
  ];
}

/** What the features find for this text. One that fails is left out, and the rest still show. */
function useFound(text: string): { found: Item[]; searching: boolean } {
  const sources = useRegistered("search");
  const settled = useDebounced(text, 120);
  const { data = [], isFetching } = useQuery({
    queryKey: ["palette", settled],
    placeholderData: keepPreviousData,
    async queryFn() {
      const results = await Promise.allSettled(sources.map(({ find }) => find(settled)));
      return results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    },
  });
  return { found: data, searching: isFetching || settled !== text };
}

function matches({ label, detail, group }: Item, text: string): boolean {
  const all = `${label} ${detail ?? ""} ${group ?? ""}`.toLowerCase();
  return text
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

export default function Palette({ onClose }: { onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const [typed, setTyped] = useState("");
  const text = typed.trim();
  const { found, searching } = useFound(text);
  // While a search is under way, what an earlier one found must not be taken by a quick Enter.
  const current = searching ? found.filter((item) => matches(item, text)) : found;
  const items = [...useCommands().filter((item) => matches(item, text)), ...current];
  const groups = Map.groupBy(items, ({ group }) => group ?? "Actions");
  return (
    <Dialog bare onClose={onClose} title="Search and commands" className="overflow-hidden max-md:h-[92dvh] md:max-w-xl">
      <Cmdk label="Search and commands" loop shouldFilter={false} vimBindings={false} className="flex min-h-0 flex-col">
        <div className="flex shrink-0 items-center gap-3 border-b px-4">
          <Search className="text-faint" />
          <Cmdk.Input
            value={typed}
            onValueChange={setTyped}
            maxLength={200}
            placeholder="Search, or type a command"
            className="h-13 min-w-0 flex-1 text-lg outline-none placeholder:text-faint"
          />
          <Kbd hotkey="escape" />
        </div>
        <Cmdk.List className="scroll-py-8 overflow-y-auto p-1.5 md:max-h-96">
          {[...groups].map(([group, commands]) => (
            <Cmdk.Group key={group} heading={<div className="px-2.5 pt-2 pb-1 text-faint text-xs">{group}</div>}>
              {commands.map(({ label, detail, icon: Icon, hotkey, run }) => (
                <Cmdk.Item
                  key={`${label} ${detail}`}
                  value={`${group} ${label} ${detail}`}
                  onSelect={() => {
                    onClose();
                    run({ navigate });
                  }}
                  className="flex h-9 cursor-pointer items-center gap-3 rounded-md px-2.5 aria-selected:bg-active max-md:h-11"
                >
                  <Icon className="text-muted" />
                  <span className="truncate">{label}</span>
                  <span className="min-w-0 flex-1 truncate text-muted text-xs">{detail}</span>
                  {hotkey && <Kbd hotkey={hotkey} className="text-muted" />}
                </Cmdk.Item>
              ))}
            </Cmdk.Group>
          ))}
        </Cmdk.List>
        <p role="status" className="text-center text-muted not-empty:pt-7 not-empty:pb-10">
          {items.length === 0 && (searching ? "Searching…" : "Nothing matches that.")}
        </p>
      </Cmdk>
    </Dialog>
  );
}
