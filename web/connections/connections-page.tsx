import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Plug, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SlotInfo } from "../../protocol/api/connections.ts";
import { apiQuery } from "../lib/api.ts";
import { programPath } from "../lib/paths.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card, PageBody, PageHeader, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { ConnectDialog, type Overview } from "./connect-dialog.tsx";
import { ConnectionRow } from "./connection-row.tsx";
import { ConnectionPicker } from "./picker.tsx";

export default function ConnectionsPage(): ReactNode {
  const query = useQuery(apiQuery("GET /connections"));
  const [connecting, setConnecting] = useState(false);
  return (
    <>
      <PageHeader title="Connections">
        <Button variant="primary" size="sm" icon={Plus} disabled={!query.data} onClick={() => setConnecting(true)}>
          New connection
        </Button>
      </PageHeader>
      <Loaded query={query}>
        {(overview) => (
          <PageBody className="max-w-3xl">
            <Section
              title="Accounts"
              description="Keys are stored sealed and never shown again. Each goes only to its own service."
            >
              <Card>
                {overview.connections.length > 0 ? (
                  <ul className="divide-y">
                    {overview.connections.map((connection) => (
                      <ConnectionRow key={connection.id} connection={connection} overview={overview} />
                    ))}
                  </ul>
                ) : (
                  <EmptyState icon={Plug} title="No connections yet">
                    Connect an account once, then pick it for the nodes that call its service.
                  </EmptyState>
                )}
              </Card>
            </Section>
            {overview.slots.length > 0 && (
              <Section
                title="Nodes"
                description="What each node uses on this deployment. The source never names an account."
              >
                <Card>
                  <ul className="divide-y">
                    {overview.slots.map((slot) => (
                      <SlotRow key={`${slot.program}/${slot.node}`} slot={slot} overview={overview} />
                    ))}
                  </ul>
                </Card>
              </Section>
            )}
            {connecting && <ConnectDialog overview={overview} onClose={() => setConnecting(false)} />}
          </PageBody>
        )}
      </Loaded>
    </>
  );
}

function SlotRow({ slot, overview }: { slot: SlotInfo; overview: Overview }): ReactNode {
  const { program, node, type, connection, without } = slot;
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-48">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="truncate font-medium">{node}</span>
          {!connection && !without && <Badge tone="warning">Needs a connection</Badge>}
        </div>
        <p className="wrap-anywhere mt-0.5 text-faint text-xs">
          {type} in{" "}
          <Link to={programPath(program)} className="inline-link">
            {program}
          </Link>
        </p>
      </div>
      <ConnectionPicker
        slot={slot}
        overview={overview}
        aria-label={`Connection of ${node} in ${program}`}
        className="w-80 max-md:w-full"
      />
    </li>
  );
}
