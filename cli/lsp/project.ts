import { posix } from "node:path";
import { loadCatalog } from "../../catalog/index.ts";
import { loadWorkflows } from "../../compiler/compile.ts";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import { type Analysis, analyze } from "../../compiler/service/index.ts";
import type { NodeDeclaration } from "../../engine/declaration.ts";
import { type CustomNodes, loadCustomNodes } from "../nodes/load.ts";
import { Assets } from "../project/assets.ts";
import { checkWhole, explainRefusals } from "../project/faults.ts";
import { findPrograms, type ProgramSource } from "../project/project.ts";
import { bundleRouter } from "../project/router.ts";
import { type Buffers, type Folder, Kept, type Reading } from "./reading.ts";

/** A project as the editor has it now. */
export interface Checked {
  folder: Folder;
  programs: Analysis[];
  custom: CustomNodes;
  diagnostics: Diagnostic[];
  /** The text of the files that diagnostics may point into. */
  sources: Record<string, string>;
}

/** The made-up entry through which a group that no program includes is checked. No file can have this name. */
const HOLDER = "\0holder.weft";

const STAND_IN_TYPES = {
  Image: "image/png",
  Video: "video/mp4",
  Audio: "audio/mpeg",
  Blob: "application/octet-stream",
};

/** Checks what `weft validate` checks, but compiles only the programs that changed, and stores and downloads nothing. */
export class OpenProject {
  readonly #folder: Folder;
  readonly #buffers: Buffers;
  readonly #nodes: Kept<{ custom: CustomNodes; nodes: NodeDeclaration[] }>;
  readonly #found: Kept<ProgramSource[]>;
  readonly #programs = new Map<string, Kept<Analysis>>();
  readonly #whole: Kept<Checked>;

  constructor(folder: Folder, buffers: Buffers) {
    this.#folder = folder;
    this.#buffers = buffers;
    // Custom nodes are bundled from the disk.
    this.#nodes = new Kept(folder, new Map());
    this.#found = new Kept(folder, buffers);
    this.#whole = new Kept(folder, buffers);
  }

  /** Gives the same object for as long as nothing changes. */
  async check(): Promise<Checked> {
    const folder = this.#folder;
    const { custom, nodes } = await this.#nodes.get([], async (files) => {
      const catalog = await loadCatalog();
      const custom = await loadCustomNodes(folder, files, catalog);
      return { custom, nodes: [...catalog, ...custom.declarations] };
    });
    const found = await this.#found.get([], (files) => findPrograms(folder, files));
    const programs: Analysis[] = [];
    for (const source of found) {
      const kept = this.#programs.get(source.entry) ?? new Kept(folder, this.#buffers);
      this.#programs.set(source.entry, kept);
      programs.push(await kept.get([nodes], (files) => this.#analyze(source, files, nodes)));
    }
    return this.#whole.get([found, ...programs], (files) => {
      const sound = programs.flatMap(({ plan, sources, options: { program: name, entry } }) =>
        plan && entry !== HOLDER ? { name, version: "", plan, entry, sources } : [],
      );
      const whole = checkWhole(files, found, sound, nodes);
      const all = [...custom.diagnostics, ...programs.flatMap(({ diagnostics }) => diagnostics), ...whole.diagnostics];
      // While a custom node is at fault, every use of it would be reported as well.
      const diagnostics = all.filter(
        ({ code, file }) => file !== HOLDER && !(code === "unknown-type" && custom.diagnostics.length > 0),
      );
      const sources = { ...whole.sources, ...custom.sources };
      for (const program of programs) Object.assign(sources, program.sources);
      return { folder, programs, custom, diagnostics, sources };
    });
  }

  async #analyze(source: ProgramSource, files: Reading, nodes: NodeDeclaration[]): Promise<Analysis> {
    const holder = `part = @include(${JSON.stringify(source.entry)})`;
    const { download } = new Assets(this.#folder, files).optionsFor([]);
    const from = (entry: string): Analysis =>
      analyze({
        program: source.name,
        entry,
        root: source.folder,
        nodes,
        read: (path) => (path === HOLDER ? holder : files.source(path)),
        bundleRouter: (path) => bundleRouter(files.root, path),
        download,
        asset: (path, kind) =>
          /^https?:\/\//i.test(path) || files.locate(path)
            ? { $file: path, filename: posix.basename(path), mimeType: STAND_IN_TYPES[kind], sizeBytes: 0 }
            : undefined,
      });
    let analysis = from(source.entry);
    if (this.#folder.loneFile && analysis.trees.get(source.entry)?.anonymous.length) analysis = from(HOLDER);
    if (analysis.needsWorkflows) analysis = await loadWorkflows().then(() => from(analysis.options.entry));
    const known = analysis.diagnostics.filter(({ message }) => !message.startsWith("Nothing could be downloaded"));
    return { ...analysis, diagnostics: explainRefusals(known, files) };
  }
}
