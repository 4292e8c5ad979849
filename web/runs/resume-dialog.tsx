import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { isObject, type Values } from "../../engine/values.ts";
import { api } from "../lib/api.ts";
import { plural } from "../lib/format.ts";
import { readJson, showJson } from "../lib/json.ts";
import { runPath } from "../lib/paths.ts";
import { sampleOf } from "../lib/sample.ts";
import { CodeField, FormDialog } from "../ui/form.tsx";
import { Choice } from "../ui/input.tsx";
import { StatusIcon } from "../ui/status.tsx";
import type { Firing, Picture } from "./picture.ts";
import { iterationName, nameOf } from "./words.ts";

const MOST_LISTED = 20;

function readOutputs(key: string, text: string): Values {
  const outputs = readJson(text, `What you gave for ${key}`);
  if (!isObject(outputs)) throw new Error(`The outputs of ${key} should be an object, with a key for each output.`);
  return outputs;
}

interface ResumeProps {
  picture: Picture;
  onClose(): void;
  onResumed(): void;
}

export default function ResumeDialog({ picture, onClose, onResumed }: ResumeProps): ReactNode {
  const failed = picture.failed.filter(({ member }) => member.kind === "node");
  const navigate = useNavigate();
  async function resume(_: unknown, form: HTMLFormElement): Promise<void> {
    const emit = Object.fromEntries([...new FormData(form)].map(([key, text]) => [key, readOutputs(key, `${text}`)]));
    const { id } = await api("POST /runs/{id}/resume", { params: { id: picture.view.id }, body: { emit } });
    // A workflow goes on as a new run.
    if (id === picture.view.id) onResumed();
    else void navigate({ to: runPath(id) });
    onClose();
  }
  return (
    <FormDialog
      title="Resume this run"
      description="Steps that finished keep their results. Those that failed run again."
      action="Resume the run"
      onSubmit={resume}
      onClose={onClose}
    >
      {failed.slice(0, MOST_LISTED).map((firing) => (
        <FailedStep key={firing.key} firing={firing} />
      ))}
      {failed.length > MOST_LISTED && (
        <p className="text-muted">And {plural(failed.length - MOST_LISTED, "more step")}, which will run again.</p>
      )}
    </FormDialog>
  );
}

function FailedStep({ firing: { key, member, iteration, error } }: { firing: Firing }): ReactNode {
  const [isSupplied, setSupplied] = useState(false);
  return (
    <div className="grid grid-cols-1 gap-2.5 rounded-lg border p-3">
      <div>
        <h3 className="flex items-center gap-2 font-medium">
          <StatusIcon status="failed" />
          <span className="truncate">
            {nameOf(member)} {iterationName(iteration)}
          </span>
        </h3>
        <p className="wrap-anywhere mt-0.5 line-clamp-4 pl-6 text-muted">{error}</p>
      </div>
      <Choice type="checkbox" onChange={({ target }) => setSupplied(target.checked)}>
        Don't run it again: I will give its outputs
      </Choice>
      {isSupplied && (
        <CodeField
          label="Outputs"
          hint="As JSON. An output that you leave out gives no value."
          name={key}
          defaultValue={showJson(sampleOf({ kind: "record", fields: member.outputs }))}
        />
      )}
    </div>
  );
}
