import { type Session, useSession } from "../accounts/session.ts";
import type { Feature } from "./contract.ts";

type Part<Kind extends keyof Feature> = NonNullable<Feature[Kind]>[number];

const features = import.meta.glob<Feature>("../*/feature.ts", { eager: true, import: "default" });

const orderOf = (part: object): number => ("order" in part ? Number(part.order) : 0);

/** What every feature adds of one kind, in order. */
export function registered<Kind extends keyof Feature>(kind: Kind): Part<Kind>[] {
  return Object.values(features)
    .flatMap((feature): Part<Kind>[] => feature[kind] ?? [])
    .sort((a, b) => orderOf(a) - orderOf(b));
}

function mayUse(session: Session, { access }: { access?: string }): boolean {
  return session.operator || access !== undefined;
}

/** The same, but only what the person may use. */
export function useRegistered<Kind extends keyof Feature>(kind: Kind): Part<Kind>[] {
  const session = useSession();
  return registered(kind).filter((part) => mayUse(session, part));
}
