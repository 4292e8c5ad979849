import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useDebounced } from "../lib/hooks.ts";
import { THEMES, theme } from "../lib/theme.ts";
import { hasWords } from "../lib/words.ts";
import { Kbd } from "../ui/kbd.tsx";
import { SearchDialog } from "../ui/search-dialog.tsx";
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

export default function Palette({ onClose }: { onClose(): void }): ReactNode {
  const navigate = useNavigate();
  const [typed, setTyped] = useState("");
  const text = typed.trim();
  const { found, searching } = useFound(text);
  const holds = hasWords(text);
  const matches = ({ label, detail, group }: Item): boolean => holds(label, detail, group);
  // While a search is under way, what an earlier one found must not be taken by a quick Enter.
  const items = [...useCommands().filter(matches), ...(searching ? found.filter(matches) : found)];
  return (
    <SearchDialog
      title="Search and commands"
      placeholder="Search, or type a command"
      typed={typed}
      onType={setTyped}
      empty={searching ? "Searching…" : undefined}
      onClose={onClose}
      found={items.map(({ label, detail, group = "Actions", icon: Icon, hotkey, run }) => ({
        id: `${group} ${label} ${detail}`,
        group,
        pick: () => run({ navigate }),
        row: (
          <>
            <Icon className="text-muted" />
            <span className="truncate">{label}</span>
            <span className="min-w-0 flex-1 truncate text-muted text-xs">{detail}</span>
            {hotkey && <Kbd hotkey={hotkey} className="text-muted" />}
          </>
        ),
      }))}
    />
  );
}
