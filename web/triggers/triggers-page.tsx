import { Link } from "@tanstack/react-router";
import { ArrowRight, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { TriggerStatus } from "../../protocol/triggers.ts";
import { programPath } from "../lib/paths.ts";
import { Button } from "../ui/button.tsx";
import { NameFilter } from "../ui/name-filter.tsx";
import { PageBody, PageHeader, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { TriggerCard } from "./trigger-card.tsx";
import { useTriggers } from "./use-triggers.ts";

/** Those with a faulty trigger come first, or it would be lost among the others. */
function programsOf(triggers: TriggerStatus[]): string[] {
  const names = (some: TriggerStatus[]): string[] => some.map(({ program }) => program).sort();
  return [...new Set([...names(triggers.filter(({ faulty }) => faulty)), ...names(triggers)])];
}

export default function TriggersPage(): ReactNode {
  const query = useTriggers();
  return (
    <>
      <PageHeader title="Triggers" />
      <Loaded query={query}>
        {({ triggers }) =>
          triggers.length ? (
            <NameFilter
              label="Search by name or type"
              items={triggers}
              wordsOf={({ program, node, type }) => [program, node, type]}
            >
              {(found) => (
                <PageBody className="max-w-3xl gap-8">
                  {programsOf(found).map((program) => (
                    <Section
                      key={program}
                      title={program}
                      action={
                        <Button asChild size="sm" variant="ghost">
                          <Link to={programPath(program)} aria-label={`Open the program ${program}`}>
                            Program <ArrowRight />
                          </Link>
                        </Button>
                      }
                    >
                      {found.map(
                        (trigger) =>
                          trigger.program === program && <TriggerCard key={trigger.node} trigger={trigger} />,
                      )}
                    </Section>
                  ))}
                </PageBody>
              )}
            </NameFilter>
          ) : (
            <EmptyState icon={Zap} title="No triggers yet">
              Add a Route, a Cron or a HumanTrigger to a program, and it starts runs by itself.
            </EmptyState>
          )
        }
      </Loaded>
    </>
  );
}
