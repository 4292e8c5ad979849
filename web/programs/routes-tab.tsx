import { Link } from "@tanstack/react-router";
import { ArrowRight, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasWiredAuth, type RouteEntry, routesOf } from "../../protocol/routes.ts";
import { formatDuration } from "../lib/format.ts";
import { runPath } from "../lib/paths.ts";
import type { ProgramTabProps } from "../shell/contract.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { CodeField, Form, SelectField, TextField } from "../ui/form.tsx";
import { Card, PageBody, Section } from "../ui/page.tsx";
import { ValueView } from "../ui/value.tsx";
import { type Answer, BODILESS, sampleBody, sendRequest } from "./test-request.ts";

const METHODS = ["POST", "GET", "PUT", "PATCH", "DELETE"].map((method) => ({ value: method, label: method }));

const isSocket = ({ trigger }: RouteEntry): boolean => trigger.type === "Socket";

export default function RoutesTab({ program }: ProgramTabProps): ReactNode {
  return (
    <PageBody className="max-w-3xl gap-10">
      {routesOf(program).map((route) => (
        <Section
          key={route.node}
          title={route.trigger.label ?? route.node}
          description={`Each ${isSocket(route) ? "WebSocket" : `${route.method ?? ""} request`} to this address starts a run.`}
        >
          <Snippet
            text={`${isSocket(route) ? location.origin.replace(/^http/, "ws") : location.origin}/${route.path}`}
            label="Copy the address"
          />
          {!isSocket(route) && <TestForm route={route} />}
        </Section>
      ))}
    </PageBody>
  );
}

function TestForm({ route }: { route: RouteEntry }): ReactNode {
  const [method, setMethod] = useState(route.method ?? "POST");
  const { auth = "none", dataType } = route.settings;
  const [answer, setAnswer] = useState<Answer>();
  return (
    <Card>
      <Form
        className="p-4"
        onSubmit={async (field) => {
          setAnswer(undefined);
          setAnswer(await sendRequest(route, method, field));
        }}
        footer={(busy) => (
          <Button type="submit" variant="primary" icon={Send} busy={busy} className="md:justify-self-start">
            Send
          </Button>
        )}
      >
        <div>
          <h3 className="font-semibold">Send a test request</h3>
          <p className="text-faint text-xs">It starts a real run, with all its effects.</p>
        </div>
        <div className="grid gap-4 empty:hidden md:auto-cols-fr md:grid-flow-col">
          {!route.method && <SelectField label="Method" options={METHODS} value={method} onChange={setMethod} />}
          {route.segments.map(
            ({ text, capture }) => capture && <TextField key={text} label={text} name={`{${text}}`} />,
          )}
          {BODILESS.includes(method) && (
            <TextField label="Query" name="query" placeholder="name=value" required={false} />
          )}
        </div>
        {(auth !== "none" || hasWiredAuth(route.trigger)) && (
          <CodeField
            label="Headers"
            hint="This address checks its callers. Write a header on each line."
            name="headers"
            className="min-h-9"
            defaultValue={auth === "api_keys" ? "X-Api-Key: " : ""}
          />
        )}
        {!BODILESS.includes(method) && (
          <CodeField
            label={dataType === "json" ? "Body, as JSON" : "Body"}
            name="body"
            defaultValue={sampleBody(route)}
          />
        )}
      </Form>
      <div role="status">{answer && <Reply answer={answer} />}</div>
    </Card>
  );
}

function Reply({ answer: { status, ms, body, run } }: { answer: Answer }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-3 rounded-b-xl border-t bg-sunken p-4">
      <div className="flex items-center gap-2">
        <Badge tone={status < 400 ? "success" : "danger"}>{status}</Badge>
        <span className="flex-1 text-muted">
          {status === 202 ? "Accepted" : "Answered"} in {formatDuration(ms)}
        </span>
        {run && (
          <Button asChild size="sm">
            <Link to={runPath(run)}>
              Open the run <ArrowRight />
            </Link>
          </Button>
        )}
      </div>
      {body !== "" && <ValueView value={body} />}
    </div>
  );
}
