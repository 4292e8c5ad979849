import { useQuery } from "@tanstack/react-query";
import { Equal, GitCompare } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Difference } from "../../engine/pieces/outcome.ts";
import type { Value } from "../../engine/values.ts";
import type { ExampleSummary } from "../../protocol/api/examples.ts";
import { api, apiQuery, refresh } from "../lib/api.ts";
import { formatRelative, shortId } from "../lib/format.ts";
import { readJson, showJson } from "../lib/json.ts";
import { Badge } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CodeField, FormDialog, SelectField, TextField } from "../ui/form.tsx";
import { Paged } from "../ui/more.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.ts";
import { ValueView } from "../ui/value.tsx";
import type { ShownRun } from "./use-shown-run.ts";

export interface ValuesRequest {
  /** What was last typed under this key is offered again. */
  key: string;
  title: string;
  label: string;
  sample: Value;
  run(value: Value): Promise<void>;
}

const lastTyped = new Map<string, string>();

/** Asks for the values that a piece of the program starts from. */
export function ValuesDialog({ request, onClose }: { request: ValuesRequest; onClose(): void }): ReactNode {
  const { key, title, label, sample, run } = request;
  return (
    <FormDialog
      title={title}
      description="The steps that follow really run, and may send or charge."
      action="Start the run"
      onClose={onClose}
      onSubmit={async (field) => {
        await run(readJson(field("values")));
        lastTyped.set(key, field("values"));
        onClose();
      }}
    >
      <CodeField label={label} name="values" defaultValue={lastTyped.get(key) ?? showJson(sample)} />
    </FormDialog>
  );
}

interface AboutRun {
  program: string;
  run: string;
  examples: ExampleSummary[];
  onClose(): void;
}

export function FreezeDialog({ program, examples, onClose, ...props }: AboutRun): ReactNode {
  // The editor may follow a newer run while this is open.
  const [run] = useState(props.run);
  const [example, setExample] = useState("");
  return (
    <FormDialog
      title="Freeze this run"
      description="What it started from and what it gave are kept as an example, to run again and compare with."
      action={examples.some(({ name }) => name === example) ? "Replace the example" : "Freeze"}
      onClose={onClose}
      onSubmit={async () => {
        const params = { name: program, example };
        const { file } = await api("PUT /programs/{name}/examples/{example}", { params, body: { run } });
        toast.success(`Frozen in ${file}`);
        onClose();
        await refresh("GET /programs/{name}/examples");
      }}
    >
      <TextField label="Name" value={example} onChange={({ target }) => setExample(target.value.trim())} />
    </FormDialog>
  );
}

const KINDS: Record<Difference["kind"], string> = {
  changed: "Changed",
  added: "New",
  removed: "Gone",
  closed: "No longer gives a value",
  opened: "Now gives a value",
  status: "Ended another way",
  request: "Made another request",
  question: "Asked another question",
};

export function CompareDialog({
  program,
  examples,
  recent,
  onClose,
  ...props
}: AboutRun & Pick<ShownRun, "recent">): ReactNode {
  const [run] = useState(props.run);
  const options = [
    ...examples
      .filter(({ frozen }) => frozen)
      .map(({ name }) => ({ value: `example:${name}`, label: `The example ${name}` })),
    ...recent
      .filter(({ id }) => id !== run)
      .map(({ id, startedAt }) => ({
        value: id,
        label: `The run ${shortId(id)}, ${formatRelative(startedAt, Date.now())}`,
      })),
  ];
  const [chosen, choose] = useState<string>();
  const other = chosen ?? options[0]?.value;
  const query = useQuery({
    ...apiQuery("POST /runs/diff", { body: { program, a: other ?? "", b: run } }),
    enabled: !!other,
    gcTime: 0,
  });
  return (
    <Dialog onClose={onClose} title={`Compare the run ${shortId(run)}`} className="md:max-w-2xl">
      {other ? (
        <>
          <SelectField label="With" value={other} options={options} onChange={choose} />
          <Loaded query={query}>
            {({ differences }) =>
              differences.length ? (
                <Paged items={differences} first={20}>
                  {(each) => <Row key={`${each.firing} ${each.port} ${each.kind}`} {...each} />}
                </Paged>
              ) : (
                <EmptyState icon={Equal} title="No differences">
                  Every node gave the same values.
                </EmptyState>
              )
            }
          </Loaded>
        </>
      ) : (
        <EmptyState icon={GitCompare} title="Nothing to compare with">
          Run the program again, or freeze a run as an example.
        </EmptyState>
      )}
    </Dialog>
  );
}

function Row({ firing, port, kind, before, after }: Difference): ReactNode {
  const name = port ? `${firing}.${port}` : firing;
  return (
    <section aria-label={name} className="grid grid-cols-2 gap-2">
      <h3 className="col-span-2 flex items-center gap-2 font-medium font-mono text-xs">
        {name}
        <Badge className="font-sans">{KINDS[kind]}</Badge>
      </h3>
      {Object.entries({ Before: before, Now: after }).map(([label, value]) => (
        <div key={label} className="min-w-0 rounded-lg border bg-sunken px-2.5 py-2">
          <div className="text-faint text-xs">{label}</div>
          {value === undefined ? "Nothing" : <ValueView value={value} />}
        </div>
      ))}
    </section>
  );
}
