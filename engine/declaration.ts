import type { ConnectionSlot } from "./service.ts";
import type { Type } from "./types.ts";
import type { Value } from "./values.ts";

/**
 * - `pure`: computes from its inputs. It may run again at any time.
 * - `repeatable`: reaches outside, and doing so twice is harmless (reads, model calls).
 * - `effect`: changes the outside world. Caught midway, it fails as `interrupted` rather than run again.
 */
export type Effect = "pure" | "repeatable" | "effect";

export interface InputDeclaration {
  type: Type;
  doc?: string;
  optional?: true;
  default?: Value;
  /** `written` takes any literal or `@file`; `inline` takes a literal in the source only. */
  accepts?: "wire" | "written" | "inline";
  options?: readonly string[];
  min?: number;
  max?: number;
  /** How editors show it. */
  widget?: "text" | "code" | EntriesWidget;
}

/** A written list of `{"kind": ...}` objects, each of which names a port under `nameKey`. */
export interface EntriesWidget {
  /** What one entry is called, such as "case". */
  noun: string;
  nameKey: string;
  kinds: Record<string, { title: string; keys: Record<string, InputDeclaration> }>;
}

export interface OutputDeclaration {
  type: Type;
  doc?: string;
  /** A signature may restate the output with a type that fits this one, besides one that fits `type`. */
  restatable?: Type;
  /** On an infrastructure node: saved when it is provisioned. A run that reads only such outputs skips the body. */
  baked?: true;
}

/** All that the compiler, the editor and the docs know of a node type. Its functions are pure. */
export interface NodeDeclaration {
  name: string;
  doc: string;
  /** Set by the catalog from the folder it sits in. Absent for a project's own node. */
  package?: string;
  effect: Effect;
  /** It costs money even with no provider or metered connection wired to it, so a budget holds it back. */
  metered?: true;
  role?: "trigger" | "infra";
  /** The shape of a trigger's event. */
  firesWith?: Type;
  /** Present if a connection is picked for each node of this type. */
  connection?: ConnectionSlot;
  inputs: Record<string, InputDeclaration>;
  outputs: Record<string, OutputDeclaration>;
  /** Present if programs may add inputs. `type` is shared by all of them; `optional` makes them all optional. */
  addedInputs?: { type?: Type; optional?: true; atLeastOne?: true };
  addedOutputs?: true;
  requireOneOf?: string[][];
  /** Ports that follow from written values or added inputs. Runs before types are resolved. */
  derive?(node: DraftNode, report: Report): DerivedPorts;
  /** The node type's own rules. Runs once types are resolved. */
  check?(node: CheckedNode, report: Report): void;
}

export interface DerivedPorts {
  inputs?: (InputDeclaration & { name: string })[];
  outputs?: (OutputDeclaration & { name: string })[];
}

export interface DraftNode {
  id: string;
  /** The value written on an input in the source, not its default. In `derive` it has not been type checked. */
  written(input: string): Value | undefined;
  /** Whether a wire or a written value drives the input. */
  isDriven(input: string): boolean;
  /** Names stated in the signature or driven that are not declared inputs, in order. */
  addedInputs: readonly string[];
}

export interface CheckedNode extends DraftNode {
  addedOutputs: readonly string[];
  /** Undefined when the port is unknown or its type could not be worked out, which is already reported. */
  inputType(input: string): Type | undefined;
  outputType(output: string): Type | undefined;
  /** Whether a wire reads the output. */
  isRead(output: string): boolean;
  /** What a full id names in this program: a node or loop that fires once, one inside a loop, or a group. */
  memberKind(id: string): "single" | "repeated" | "group" | undefined;
  /** The node types of the triggers whose runs cover this node. Undefined while other errors hide the graph. */
  triggers(): readonly string[] | undefined;
}

export interface Finding {
  /** `rule-structural` unless given. */
  code?: string;
  severity?: "error" | "warning";
  message: string;
  hint: string;
  /** What to underline: an input's driver (or one entry of its JSON list), an output, or else the node. */
  input?: string;
  entry?: number;
  output?: string;
}

export type Report = (finding: Finding) => void;
