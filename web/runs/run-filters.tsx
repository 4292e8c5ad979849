import { useQuery } from "@tanstack/react-query";
import { CalendarDays, CircleDot, type LucideIcon, Tag, Workflow, X } from "lucide-react";
import type { ReactNode } from "react";
import type { RunStatus } from "../../engine/trace.ts";
import { apiQuery } from "../lib/api.ts";
import { DAY, HOUR } from "../lib/format.ts";
import { useSearchParams } from "../lib/hooks.ts";
import { Button } from "../ui/button.tsx";
import { cn } from "../ui/cn.ts";
import { ListSearch } from "../ui/list-search.tsx";
import { Menu, MenuCheckItem, MenuChoices } from "../ui/menu.tsx";
import { Toolbar } from "../ui/page.tsx";
import { STATUSES } from "../ui/status.tsx";

export const NO_FILTERS = { status: "", search: "", tag: "", period: "", program: "" };
export type FilterKey = keyof typeof NO_FILTERS;

export const PERIODS = [
  { value: "1h", label: "Last hour", ms: HOUR },
  { value: "24h", label: "Last 24 hours", ms: DAY },
  { value: "7d", label: "Last 7 days", ms: 7 * DAY },
  { value: "30d", label: "Last 30 days", ms: 30 * DAY },
];

const RUN_STATUSES: RunStatus[] = ["running", "waiting", "completed", "failed", "stuck", "cancelled"];

export function RunFilters({ withProgram }: { withProgram: boolean }): ReactNode {
  const [params, setParams] = useSearchParams<FilterKey>();
  const { program = "", period = "", tag, search = "" } = params;
  const chosen = RUN_STATUSES.filter((status) => params.status?.split(",").includes(status));
  const programs = useQuery({ ...apiQuery("GET /programs"), enabled: withProgram }).data?.programs ?? [];
  const toggle = (status: RunStatus, on: boolean): void =>
    setParams({ status: RUN_STATUSES.filter((other) => (other === status ? on : chosen.includes(other))).join(",") });
  return (
    <Toolbar>
      <ListSearch
        patient
        placeholder="Search by id, tag or error"
        value={search}
        onChange={(typed) => setParams({ search: typed.trim() })}
      />
      <Filter icon={CircleDot} name="Status" value={chosen.map((status) => STATUSES[status].label).join(", ")}>
        {RUN_STATUSES.map((status) => {
          const { icon: Icon, color, label } = STATUSES[status];
          return (
            <MenuCheckItem key={status} checked={chosen.includes(status)} onCheckedChange={(on) => toggle(status, on)}>
              <Icon style={{ color }} />
              {label}
            </MenuCheckItem>
          );
        })}
      </Filter>
      {withProgram && (
        <Filter icon={Workflow} name="Program" value={program}>
          <MenuChoices
            value={program}
            onChange={(program) => setParams({ program })}
            options={[
              { value: "", label: "All programs" },
              ...programs.map(({ name }) => ({ value: name, label: name })),
            ]}
          />
        </Filter>
      )}
      <Filter icon={CalendarDays} name="Started" value={PERIODS.find(({ value }) => value === period)?.label}>
        <MenuChoices
          value={period}
          onChange={(period) => setParams({ period })}
          options={[{ value: "", label: "Any time" }, ...PERIODS]}
        />
      </Filter>
      {tag && (
        <Button
          size="sm"
          icon={Tag}
          className={ACTIVE}
          aria-label={`Remove the tag filter ${tag}`}
          onClick={() => setParams({ tag: "" })}
        >
          <span className="truncate">{tag}</span>
          <X />
        </Button>
      )}
      {Object.keys(NO_FILTERS).some((key) => key in params) && (
        <Button variant="ghost" size="sm" onClick={() => setParams(NO_FILTERS)}>
          Clear
        </Button>
      )}
    </Toolbar>
  );
}

const ACTIVE = "max-w-56 border-accent/40 bg-accent/8 text-link shadow-none";

function Filter({
  icon,
  name,
  value,
  children,
}: {
  icon: LucideIcon;
  name: string;
  value?: string;
  children: ReactNode;
}): ReactNode {
  const trigger = (
    <Button
      size="sm"
      icon={icon}
      aria-label={value ? `${name}: ${value}` : name}
      className={cn(value ? ACTIVE : "text-muted")}
    >
      <span className="truncate">{value || name}</span>
    </Button>
  );
  return <Menu trigger={trigger}>{children}</Menu>;
}
