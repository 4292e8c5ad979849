import type { ReactNode } from "react";
import type { Overview } from "../../protocol/api/overview.ts";
import { DAY, HOUR } from "../lib/format.ts";
import { cn } from "../ui/cn.ts";

export type Period = Overview["periods"][number];

export interface Series {
  name: string;
  color: string;
  of(period: Period): number | undefined;
}

/** The least of 2, 4, 6, 10, 20, 40… that reaches a value, so that half of it is round too. */
function roundUp(value: number): number {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * ([1, 2, 4, 6, 8].find((step) => step * decade >= value) ?? 10);
}

const TIME_UNITS = [DAY, HOUR, HOUR / 60];

/** The top of a chart's scale. */
export function ceilingOf(highest: number, kind: "count" | "usd" | "ms"): number {
  if (kind === "usd") return roundUp(highest || 1);
  const unit = (kind === "ms" && TIME_UNITS.find((unit) => highest > unit)) || 1;
  return roundUp(Math.max(highest / unit, 2)) * unit;
}

export function stackOf(series: Series[], period: Period): number {
  return series.reduce((sum, { of }) => sum + (of(period) ?? 0), 0);
}

interface MarksProps {
  periods: Period[];
  series: Series[];
  top: number;
  /** The period being read, if any. */
  at?: number;
  className?: string;
}

/** A stack for each period, the first series lowest. */
export function Bars({ periods, series, top, at, className }: MarksProps): ReactNode {
  return (
    <span aria-hidden className={cn("flex size-full", className)}>
      {periods.map((period, index) => (
        <span
          key={period.at}
          className={cn(
            "flex min-w-0 flex-1 flex-col-reverse items-center transition-opacity",
            at !== undefined && at !== index && "opacity-45",
          )}
        >
          {series.map(
            ({ name, color, of }) =>
              !!of(period) && (
                <span
                  key={name}
                  className="min-h-0.5 w-3/4 last:rounded-t-[2px]"
                  style={{ height: `${(100 * (of(period) ?? 0)) / top}%`, background: color }}
                />
              ),
          )}
        </span>
      ))}
    </span>
  );
}

/** A line for each series, broken where a period has no figure. The second is dashed. */
export function Lines({ periods, series, top, at }: MarksProps): ReactNode {
  const x = (index: number): string => `${(100 * (index + 0.5)) / periods.length}%`;
  const y = (value: number): string => `${100 - (100 * value) / top}%`;
  return (
    <svg aria-hidden="true" className="size-full overflow-visible">
      {series.map(({ name, color, of }, order) => (
        <g key={name} stroke={color} fill={color} strokeWidth={1.75} strokeDasharray={order ? "3 3" : undefined}>
          {periods.map((period, index) => {
            const value = of(period);
            const [before, after] = [periods[index - 1], periods[index + 1]].map((other) => other && of(other));
            const alone = before === undefined && after === undefined;
            return (
              value !== undefined && (
                <g key={period.at}>
                  {after !== undefined && <line x1={x(index)} y1={y(value)} x2={x(index + 1)} y2={y(after)} />}
                  <circle cx={x(index)} cy={y(value)} r={index === at ? 3.5 : alone ? 2.5 : 0.875} stroke="none" />
                </g>
              )
            );
          })}
        </g>
      ))}
    </svg>
  );
}

/** A program's runs and failures, small enough for a row. */
export function Sparkline({ periods, className }: { periods: Period[]; className?: string }): ReactNode {
  const series: Series[] = [
    {
      name: "Others",
      color: "color-mix(in srgb, var(--color-accent) 65%, transparent)",
      of: ({ runs, failed }) => runs - failed,
    },
    { name: "Failed", color: "var(--color-failed)", of: ({ failed }) => failed },
  ];
  const top = Math.max(1, ...periods.map(({ runs }) => runs));
  return <Bars periods={periods} series={series} top={top} className={cn("h-6 w-28 shrink-0 border-b", className)} />;
}
