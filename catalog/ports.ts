import type { InputDeclaration, OutputDeclaration } from "../engine/declaration.ts";
import { type Atom, FILE_KINDS, type FileKind, type Type, union } from "../engine/types.ts";
import type { AccessRef, BusRef, FileRef, SecretRef, Value, Values } from "../engine/values.ts";

type Declaration = InputDeclaration & OutputDeclaration;

/** A port's declaration, carrying the TypeScript type of its values. */
export class Port<T = unknown, Optional extends boolean = boolean> {
  declare readonly value: T;
  declare readonly isOptional: Optional;
  readonly declaration: Declaration;

  constructor(declaration: Declaration) {
    this.declaration = declaration;
  }

  #with<O extends boolean = Optional>(more: Partial<Declaration>): Port<T, O> {
    return new Port({ ...this.declaration, ...more });
  }

  doc(doc: string): Port<T, Optional> {
    return this.#with({ doc });
  }

  optional(): Port<T, true> {
    return this.#with({ optional: true });
  }

  default(value: T): Port<T, false> {
    return this.#with({ default: value as Value });
  }

  /** Takes only a wire, only a written value, or only a literal in the source (no `@file`). */
  only(accepts: "wire" | "written" | "inline"): Port<T, Optional> {
    return this.#with({ accepts });
  }

  /** Both ends are included. */
  range(limits: { min?: number; max?: number }): Port<T, Optional> {
    return this.#with(limits);
  }

  widget(widget: InputDeclaration["widget"]): Port<T, Optional> {
    return this.#with({ widget });
  }

  /** An output of an infrastructure node that is saved when it is provisioned. */
  baked(): Port<T, Optional> {
    return this.#with({ baked: true });
  }

  /** Lets a signature restate this output with any type that fits `wider`. */
  restatable(wider: Port): Port<Value, Optional> {
    return new Port({ ...this.declaration, restatable: wider.declaration.type });
  }
}

export type Ports = Record<string, Port>;

type OptionalKeys<P extends Ports> = { [K in keyof P]: P[K]["isOptional"] extends true ? K : never }[keyof P];
type Flat<T> = { [K in keyof T]: T[K] } & {};

/** The object that a set of ports, or a record's fields, describes. */
export type Shape<P extends Ports, Missing = never> = Flat<
  { [K in Exclude<keyof P, OptionalKeys<P>>]: P[K]["value"] } & { [K in OptionalKeys<P>]?: P[K]["value"] | Missing }
>;

const port = <T>(type: Type): Port<T, false> => new Port({ type });
const atom = <T>(kind: Atom | FileKind): Port<T, false> => port({ kind });
const typeOf = ({ declaration }: Port): Type => declaration.type;
const files = (kinds: readonly FileKind[]): Port<FileRef, false> => port(union(kinds.map((kind) => ({ kind }))));

/** The types of the language, for declaring ports. */
export const t = {
  string: atom<string>("String"),
  number: atom<number>("Number"),
  boolean: atom<boolean>("Boolean"),
  null: atom<null>("Null"),
  json: atom<Value>("Json"),
  jsonDict: atom<Values>("JsonDict"),
  bus: atom<BusRef>("Bus"),
  mustOverride: atom<Value>("MustOverride"),
  image: atom<FileRef>("Image"),
  video: atom<FileRef>("Video"),
  audio: atom<FileRef>("Audio"),
  blob: atom<FileRef>("Blob"),
  media: files(["Image", "Video", "Audio"]),
  file: files(FILE_KINDS),
  /** A `String` that is one of these. */
  oneOf: <const O extends readonly string[]>(...options: O): Port<O[number], false> =>
    new Port({ type: { kind: "String" }, options }),
  variable: (name = "T"): Port<Value, false> => port({ kind: "variable", name }),
  list: <T>(of: Port<T>): Port<T[], false> => port({ kind: "List", of: typeOf(of) }),
  dict: <T>(of: Port<T>): Port<Record<string, T>, false> => port({ kind: "Dict", of: typeOf(of) }),
  /** An input is read with `for await`; an output is written with `ctx.yield` or `ctx.emit`. */
  generator: <T>(of: Port<T>): Port<AsyncIterable<T>, false> => port({ kind: "Generator", of: typeOf(of) }),
  secret: (of: Port): Port<SecretRef, false> => port({ kind: "Secret", of: typeOf(of) }),
  access: (service?: string): Port<AccessRef, false> => port({ kind: "Access", ...(service && { service }) }),
  union: <P extends Port[]>(...members: P): Port<P[number]["value"], false> => port(union(members.map(typeOf))),
  /** A named type. Programs can use the name of any that a node's ports mention. */
  named: <T>(name: string, body: Port<T>): Port<T, false> => port({ kind: "named", name, body: typeOf(body) }),
  record: <P extends Ports>(fields: P, { open }: { open?: true } = {}): Port<Shape<P, null>, false> =>
    port({
      kind: "record",
      fields: Object.entries(fields).map(([name, { declaration }]) => ({
        name,
        type: declaration.type,
        ...(declaration.optional && { optional: true }),
      })),
      ...(open && { open }),
    }),
};
