import { useMutation, useQuery } from "@tanstack/react-query";
import { ExternalLink } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { ConnectOutcome, ServiceInfo } from "../../protocol/api/connections.ts";
import type { ApiResponse } from "../../protocol/client.ts";
import type { ConnectionInfo, Place } from "../../protocol/connections.ts";
import { api, apiQuery, hasStatus, messageOf, refresh } from "../lib/api.ts";
import { Button } from "../ui/button.tsx";
import { Snippet } from "../ui/copy.tsx";
import { Dialog, DialogFooter } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/form.tsx";
import { Choice, Field, FieldError, Input, Textarea } from "../ui/input.tsx";
import { toast } from "../ui/toast.ts";

export type Overview = ApiResponse<"GET /connections">;
type Way = ServiceInfo["ways"][number];

const CONSENT_POLL_MS = 700;

interface ConnectProps {
  overview: Overview;
  /** Unset, the person chooses. */
  service?: string;
  pick?: Place;
  replace?: ConnectionInfo;
  onClose(): void;
}

export function ConnectDialog({ overview, service: fixed, pick, replace, onClose }: ConnectProps): ReactNode {
  const services = overview.services.toSorted((a, b) => a.title.localeCompare(b.title));
  const [name, setName] = useState(
    fixed ?? overview.slots.find((slot) => !slot.connection)?.service ?? services[0]?.name,
  );
  const [kind, setKind] = useState<string | undefined>(replace?.kind);
  const service = services.find((each) => each.name === name) as ServiceInfo;
  const way = service.ways.find((each) => each.kind === kind) ?? (service.ways[0] as Way);
  const keeps = replace?.kind === way.kind;
  const permissions = way.kind === "static" ? [] : Object.entries(service.permissions);

  const finish = async ({ connection }: ConnectOutcome): Promise<void> => {
    if (!connection) return;
    await refresh("GET /connections");
    toast.success(`Connected “${connection.label}”`);
    onClose();
  };
  const connect = useMutation({
    mutationFn(form: FormData) {
      const typed = way.fields.map(({ name }) => [name, `${form.get(`field ${name}`)}`]);
      const body = {
        service: service.name,
        kind: way.kind,
        fields: Object.fromEntries(typed.filter(([, value]) => value)),
        label: `${form.get("label")}`.trim() || undefined,
        permissions: permissions.length > 0 ? form.getAll("permission").map(String) : undefined,
        replace: replace?.id,
        pick,
      };
      return api("POST /connections", { body });
    },
    onSuccess: finish,
    // The form shows the error.
    onError: undefined,
    gcTime: 0,
  });
  const consent = connect.data?.consent;
  const problems = hasStatus(connect.error, 400) ? connect.error.problems : undefined;
  const title = replace ? `Reconnect “${replace.label}”` : fixed ? `Connect ${service.title}` : "New connection";

  return (
    <Dialog
      onClose={onClose}
      onInteractOutside={(event) => event.preventDefault()}
      title={title}
      description={consent ? undefined : service.help}
    >
      {consent && <Consent consent={consent} onOutcome={finish} onBack={connect.reset} />}
      <form
        hidden={consent !== undefined}
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          connect.mutate(new FormData(event.currentTarget));
        }}
      >
        {!fixed && (
          <SelectField
            label="Service"
            options={services.map(({ name, title }) => ({ value: name, label: title }))}
            value={name}
            onChange={setName}
          />
        )}
        {service.ways.length > 1 && (
          <SelectField
            label="Connect with"
            options={service.ways.map(({ kind, title }) => ({ value: kind, label: title }))}
            value={way.kind}
            onChange={setKind}
          />
        )}
        {way.kind === "oauth2" && (
          <div className="grid grid-cols-1 gap-1.5">
            <p className="text-muted">Make an OAuth app at the service, and allow it this redirect address.</p>
            <Snippet text={overview.redirectUri} label="Copy the redirect address" />
          </div>
        )}
        {way.fields.map((field) => (
          <FieldInput key={`${name} ${field.name}`} field={field} keeps={keeps} error={problems?.[field.name]} />
        ))}
        {permissions.length > 0 && (
          <fieldset key={name} className="grid gap-2">
            <legend className="mb-1.5 font-medium">Permissions</legend>
            {permissions.map(([scope, purpose]) => (
              <Choice
                key={scope}
                type="checkbox"
                name="permission"
                value={scope}
                hint={scope}
                defaultChecked={replace?.permissions?.includes(scope) ?? true}
              >
                {purpose}
              </Choice>
            ))}
          </fieldset>
        )}
        <TextField
          label="Name"
          hint="Optional. Runs show it in place of the key."
          name="label"
          required={false}
          maxLength={100}
          defaultValue={replace?.label}
        />
        {connect.error && !problems && <FieldError>{messageOf(connect.error)}</FieldError>}
        <DialogFooter>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={connect.isPending}>
            {way.kind === "oauth2" ? "Continue" : "Connect"}
          </Button>
        </DialogFooter>
      </form>
    </Dialog>
  );
}

function FieldInput({
  field,
  keeps,
  error,
}: {
  field: Way["fields"][number];
  keeps: boolean;
  error?: string;
}): ReactNode {
  const shared = {
    name: `field ${field.name}`,
    required: !keeps && !field.optional && field.default === undefined,
    placeholder: keeps ? "Unchanged" : field.default,
    spellCheck: false,
  };
  const type = field.format === "url" ? "url" : field.public ? "text" : "password";
  return (
    <Field
      label={field.label}
      hint={[field.optional && "Optional.", field.help].filter(Boolean).join(" ")}
      error={error}
    >
      {(control) =>
        field.format === "text" ? (
          <Textarea {...control} {...shared} autoComplete="off" className="max-h-40 font-mono" />
        ) : (
          // Otherwise a browser fills in the person's own password.
          <Input {...control} {...shared} type={type} autoComplete={field.public ? "off" : "new-password"} />
        )
      }
    </Field>
  );
}

interface ConsentProps {
  consent: { id: string; url: string };
  onOutcome(outcome: ConnectOutcome): unknown;
  onBack(): void;
}

function Consent({ consent: { id, url }, onOutcome, onBack }: ConsentProps): ReactNode {
  const { data, error } = useQuery({
    ...apiQuery("GET /consents/{id}", { params: { id } }),
    refetchInterval: ({ state }) => !(state.error || state.data?.connection || state.data?.refusal) && CONSENT_POLL_MS,
    refetchIntervalInBackground: true,
  });
  const report = useEffectEvent(onOutcome);
  useEffect(() => void (data && report(data)), [data]);
  const fault = data?.refusal ?? (error && messageOf(error));
  return (
    <>
      {fault ? (
        <FieldError>{fault}</FieldError>
      ) : (
        <p role="status" className="text-muted">
          Sign in at {new URL(url).host} and agree. This window closes by itself once you have.
        </p>
      )}
      <DialogFooter>
        <Button onClick={onBack}>Back</Button>
        {!fault && (
          <Button asChild autoFocus variant="primary" icon={ExternalLink}>
            <a href={url} target="_blank" rel="noreferrer">
              Sign in
            </a>
          </Button>
        )}
      </DialogFooter>
    </>
  );
}
