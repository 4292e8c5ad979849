import { hash } from "node:crypto";
import { basename } from "node:path";
import { loadCatalog } from "../../catalog/index.ts";
import { compile, loadWorkflows } from "../../compiler/compile.ts";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { FileRef } from "../../engine/values.ts";
import type { Build, Program } from "../../protocol/build.ts";
import { readLayouts } from "../editor/layouts.ts";
import { type CustomNodes, codeUsedBy, loadCustomNodes } from "../nodes/load.ts";
import { Assets } from "./assets.ts";
import { checkWhole, distinct, explainRefusals } from "./faults.ts";
import { ProjectFiles } from "./files.ts";
import { imagesFor } from "./images.ts";
import { findPrograms, type ProgramSource, type Project } from "./project.ts";
import { bundleRouter } from "./router.ts";
import { readDotEnv, variablesFor } from "./variables.ts";

export interface Compilation {
  ok: boolean;
  /** Holds only the programs that have no errors. */
  build: Build;
  diagnostics: Diagnostic[];
  /** The text of the files that diagnostics may point into. */
  sources: Record<string, string>;
  /** What the Worker gets when it runs locally. They are no part of the build. */
  variables: Record<string, string>;
  files: ProjectFiles;
  nodes: readonly NodeDeclaration[];
  custom: CustomNodes;
}

export async function compileProject(project: Project, { nodeTests = false } = {}): Promise<Compilation> {
  const files = new ProjectFiles(project);
  const catalog = await loadCatalog();
  const custom = await loadCustomNodes(project, files, catalog, nodeTests);
  const nodes = [...catalog, ...custom.declarations];
  const dotEnv = readDotEnv(files);
  const found = findPrograms(project, files);
  const assets = new Assets(project, files);
  // With a custom node missing, every use of it would be reported as well.
  const wanted = custom.diagnostics.length ? [] : found;
  const compileAll = () =>
    assets.withDownloads(() => wanted.map((source) => compileProgram(source, files, nodes, assets, custom.code)));
  let compiled = await compileAll();
  if (compiled.some(({ needsWorkflows }) => needsWorkflows)) compiled = await loadWorkflows().then(compileAll);
  const programs = compiled.flatMap(({ program }) => program ?? []);

  // Its client is generated from the routes, so it waits until all of them are known.
  const hasFront = !project.loneFile && programs.length === found.length && files.exists("front/index.html");
  const web = hasFront ? await (await import("../front/build.ts")).buildFront(project, files, programs) : undefined;

  const whole = checkWhole(files, found, programs, nodes);
  const { name = basename(project.root), keepForMs, allowHosts, policy, budget, infraHost } = whole.settings;
  const { images, diagnostics: ofImages } = await imagesFor(programs, files, custom.folders);
  const diagnostics = distinct([
    ...custom.diagnostics,
    ...explainRefusals(
      compiled.flatMap((each) => each.diagnostics),
      files,
    ),
    ...whole.diagnostics,
    ...(web?.diagnostics ?? []),
    ...ofImages,
  ]);
  return {
    ok: diagnostics.every(({ severity }) => severity !== "error"),
    build: {
      project: name,
      programs,
      layouts: readLayouts(files, found),
      keepForMs,
      allowHosts,
      policy,
      budget,
      front: web?.front,
      infraHost,
      images,
      customNodes: custom.shipped,
    },
    diagnostics,
    sources: Object.assign({ ...whole.sources, ...custom.sources }, ...compiled.map(({ sources }) => sources)),
    variables: variablesFor(programs, dotEnv, process.env),
    files,
    nodes,
    custom,
  };
}

function compileProgram(
  { name, entry, folder }: ProgramSource,
  files: ProjectFiles,
  nodes: readonly NodeDeclaration[],
  assets: Assets,
  customCode: Record<string, string>,
): { program?: Program; diagnostics: Diagnostic[]; sources: Record<string, string>; needsWorkflows?: boolean } {
  const read = (path: string): string | undefined => files.source(path);
  const named: FileRef[] = [];
  const { plan, diagnostics, sources, needsWorkflows } = compile({
    program: name,
    entry,
    root: folder,
    read,
    nodes,
    bundleRouter: (path) => bundleRouter(files.root, path),
    ...assets.optionsFor(named),
  });
  if (!plan) return { diagnostics, sources, needsWorkflows };
  const code = codeUsedBy(plan, customCode);
  const version = hash("sha256", JSON.stringify([plan, entry, sources, code]));
  return {
    program: { name, version, plan, entry, sources, code, ...(named.length > 0 && { assets: named }) },
    diagnostics,
    sources,
  };
}
