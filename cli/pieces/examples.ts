import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { closest } from "../../compiler/suggest.ts";
import { nodeOf } from "../../engine/pieces/outcome.ts";
import { PARAM_FIELDS, type RunParams } from "../../engine/pieces/params.ts";
import { isObject } from "../../engine/values.ts";
import { EXAMPLE_FORMAT, EXAMPLE_NAME, type Example, type FrozenExample, isFrozen } from "../../protocol/example.ts";
import { replaceFile } from "../disk.ts";
import { CommandError } from "../errors.ts";
import { ProjectFiles } from "../project/files.ts";
import { findPrograms, type ProgramSource, type Project, programsNamed } from "../project/project.ts";

/** Where an example is, or is to be. */
export interface Place {
  program: ProgramSource;
  name: string;
  /** Relative to the project root. */
  file: string;
}

/** The files `examples/<name>.json` in the folders of a project's programs. */
export class Examples {
  readonly project: Project;
  readonly programs: ProgramSource[];

  /** With `only`, those of that program. */
  constructor(project: Project, only?: string) {
    this.project = project;
    this.programs = programsNamed(findPrograms(project, new ProjectFiles(project)), only);
  }

  list(): Place[] {
    return this.programs.flatMap((program) => {
      const folder = join(this.project.root, this.#folder(program));
      const files = existsSync(folder) ? readdirSync(folder).sort() : [];
      return files.flatMap((file) => (/^[^.].*\.json$/.test(file) ? this.#place(program, file.slice(0, -5)) : []));
    });
  }

  /** Lone files that lie side by side are separate projects. */
  #folder({ name, folder }: ProgramSource): string {
    return posix.join(folder, "examples", this.project.loneFile && name !== "main" ? name : "");
  }

  #place(program: ProgramSource, name: string): Place {
    return { program, name, file: `${this.#folder(program)}/${name}.json` };
  }

  /** A file's name or path does as well as the example's own. */
  find(given: string): Place {
    const name = posix.basename(given.replaceAll("\\", "/"), ".json");
    const all = this.list();
    const [found, rival] = all.filter((place) => place.name === name);
    if (found && rival)
      throw new CommandError(
        `"${found.program.name}" and "${rival.program.name}" both have an example "${name}". Give --program.`,
      );
    if (found) return found;
    const guess = closest(
      name,
      all.map((place) => place.name),
    );
    const hint = guess ? `Did you mean "${guess}"?` : "`weft examples` lists them. A program is named with --program.";
    throw new CommandError(`There is no example "${name}". ${hint}`);
  }

  read({ file }: Place): Example {
    let example: Example;
    try {
      // The decoder drops a byte order mark.
      example = JSON.parse(new TextDecoder().decode(readFileSync(join(this.project.root, file))));
    } catch (error) {
      throw new CommandError(`${file} cannot be read: ${(error as Error).message}`);
    }
    if (example?.format > EXAMPLE_FORMAT) throw new CommandError(`${file} was written by a later release of Weft.`);
    if (!isObject(example?.params)) throw new CommandError(`${file} is not an example: it has no "params".`);
    const unknown = Object.keys(example.params).find((field) => !(PARAM_FIELDS as readonly string[]).includes(field));
    if (unknown)
      throw new CommandError(
        `${file} has the unknown parameter "${unknown}". These exist: ${PARAM_FIELDS.join(", ")}.`,
      );
    const lacking =
      isFrozen(example) && (["run", "expect", "answers", "recording"] as const).find((part) => !example[part]);
    if (lacking) throw new CommandError(`${file} has lost its "${lacking}". Restore it, or freeze it again.`);
    return example;
  }

  readFrozen(place: Place): FrozenExample {
    const { name } = place;
    const example = this.read(place);
    if (isFrozen(example)) return example;
    throw new CommandError(`The example "${name}" holds only parameters. Run it, then \`weft freeze ${name}\`.`);
  }

  /** Checks a name for a new example. */
  placeFor(program: string, given: string): Place {
    const name = given.replace(/\.json$/, "");
    if (!EXAMPLE_NAME.test(name)) {
      throw new CommandError(
        `"${name}" cannot name an example. Use up to 100 letters, digits, dots, dashes and underscores.`,
      );
    }
    const source = this.programs.find((each) => each.name === program);
    if (!source) throw new CommandError(`The run is of the program "${program}", which is not the one here.`);
    return this.#place(source, name);
  }

  /** What is frozen in the file stays. */
  save(place: Place, params: RunParams): void {
    const earlier = existsSync(join(this.project.root, place.file)) ? this.read(place) : undefined;
    this.#write(place, { ...earlier, format: EXAMPLE_FORMAT, params });
  }

  freeze(name: string, example: FrozenExample, expect: string[] = []): Place {
    const { id, program, status } = example.run;
    const place = this.placeFor(program, name);
    if (status !== "completed")
      throw new CommandError(`Only a completed run can be frozen, and run ${id} is ${status}.`);
    const nodes = new Set(Object.keys(example.expected).map(nodeOf));
    for (const node of expect) {
      if ([...nodes].some((other) => `${other}.`.startsWith(`${node}.`))) continue;
      const guess = closest(node, nodes);
      throw new CommandError(`Run ${id} has no node "${node}" to expect.${guess ? ` Did you mean "${guess}"?` : ""}`);
    }
    this.#write(place, { ...example, expect });
    return place;
  }

  #write({ file }: Place, example: Example): void {
    replaceFile(join(this.project.root, file), `${JSON.stringify(example, null, 2)}\n`);
  }
}
