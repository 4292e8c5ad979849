// What the editor draws over its canvas.
import { CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { writablePorts } from "../../compiler/service/ports.ts";
import type { Plan } from "../../engine/plan.ts";
import { type Link, wiresOf } from "../graph/drawing.ts";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import type { Fault } from "./analysis.ts";
import { InputRow } from "./input-row.tsx";
import { FaultNotice, Prose } from "./prose.tsx";

export function ProblemsMenu({ errors, onShow }: { errors: Fault[]; onShow(fault: Fault): void }): ReactNode {
  return (
    <Menu
      className="w-96"
      trigger={
        <Button variant="danger" size="sm" icon={CircleAlert}>
          <span>
            {errors.length}
            <span className="max-md:sr-only"> {errors.length === 1 ? "problem" : "problems"}</span>
          </span>
        </Button>
      }
    >
      {errors.map((fault) => (
        <MenuItem
          key={`${fault.file} ${fault.start} ${fault.message}`}
          className="block h-auto py-1.5 max-md:h-auto"
          onSelect={() => onShow(fault)}
        >
          <Prose text={fault.message} />
          <span className="block text-muted text-xs">
            {fault.file}, line {fault.line}
          </span>
        </MenuItem>
      ))}
    </Menu>
  );
}

export interface Refused {
  message: string;
  hint: string;
  /** Makes the wire through a `Cast`, where that would do. */
  convert?(): void;
}

export function RefusalCard({ refusal, onDismiss }: { refusal: Refused; onDismiss(): void }): ReactNode {
  return (
    <div role="alert" className="rounded-lg border bg-raised shadow-md motion-safe:animate-pop">
      <FaultNotice
        message={refusal.message}
        hint={refusal.hint}
        action={
          <>
            {refusal.convert && (
              <Button size="sm" onClick={refusal.convert}>
                Add a Cast
              </Button>
            )}
            <IconButton size="sm" icon={X} label="Dismiss" onClick={onDismiss} />
          </>
        }
      />
    </div>
  );
}

/** The selected wire, for as long as its input has one. */
export function WireCard({ plan, link: { to } }: { plan: Plan; link: Link }): ReactNode {
  const member = plan.members.find(({ id }) => id === to.end.id);
  const found = member && wiresOf(member).find(([{ port, self }]) => port === to.end.port && self === to.end.self);
  if (!found) return null;
  const type = writablePorts(member, to.end.self).find(({ name }) => name === to.end.port)?.type ?? to.type;
  return (
    <section
      aria-label="Wire"
      className="rounded-lg border bg-raised px-3 pt-1.5 pb-3 shadow-md motion-safe:animate-pop"
    >
      <InputRow to={to.end} label={to.label} input={{ type, accepts: "wire" }} wire={found[1]} />
    </section>
  );
}
