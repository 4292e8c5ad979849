import { join } from "node:path";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { Plan } from "../../engine/plan.ts";
import type { Build } from "../../protocol/build.ts";
import { readJson, replaceFile, stampOf } from "../disk.ts";
import { packagePath } from "../package.ts";
import { fileFault, type ProjectFiles } from "../project/files.ts";
import { makeIgnoredFolder, type Project } from "../project/project.ts";
import type { NodeFolder, NodesBundle } from "./bundle.ts";

/** A project's own node types. */
export interface CustomNodes {
  declarations: NodeDeclaration[];
  /** The hash of each type's code, and its folder under `nodes/`. */
  code: Record<string, string>;
  folders: Record<string, string>;
  bundle?: NodesBundle;
  /** What a build tells browsers of them. */
  shipped?: Build["customNodes"];
  diagnostics: Diagnostic[];
  /** The text of the files that the diagnostics point into. */
  sources?: Record<string, string>;
}

interface Cache {
  /** What it was made by and from. */
  key: string;
  stamps: Record<string, string>;
  bundle: NodesBundle;
}

const INSTALLED = ["node_modules", "node_modules/.package-lock.json", "package.json", "tsconfig.json"];
const EFFECTS = ["pure", "repeatable", "effect"];

export async function loadCustomNodes(
  project: Project,
  files: ProjectFiles,
  catalog: readonly NodeDeclaration[],
  withTests = false,
): Promise<CustomNodes> {
  const nodes: CustomNodes = { declarations: [], code: {}, folders: {}, diagnostics: [] };
  const folders = files.list("nodes").flatMap((name): NodeFolder[] => {
    if (name.startsWith(".") || !files.exists(`nodes/${name}/node.ts`)) return [];
    const tests = `nodes/${name}/tests.ts`;
    return [withTests && files.exists(tests) ? { name, tests } : { name }];
  });
  if (folders.length === 0) return nodes;

  const bundle = await currentBundle(project, files, folders, withTests);
  if (Array.isArray(bundle)) {
    const sources = bundle.flatMap(({ file }) => (file === "nodes" ? [] : [[file, files.text(file) ?? ""]]));
    return { ...nodes, diagnostics: bundle, sources: Object.fromEntries(sources) };
  }
  const fault = (file: string, message: string, hint: string): number =>
    nodes.diagnostics.push(fileFault(file, "custom-node", message, hint));
  let declared: NodeDeclaration[];
  try {
    declared = (await import(`data:text/javascript;base64,${Buffer.from(bundle.declarations).toString("base64")}`))
      .default;
  } catch (error) {
    const cause = String((error as Error).message ?? error).replace(/data:text\/javascript\S+/g, "the nodes");
    fault(
      "nodes",
      `A node failed as it was loaded: ${cause}`,
      "Code outside `run` also runs at compile time. Move it inside.",
    );
    return nodes;
  }
  for (const [i, { name: folder }] of folders.entries()) {
    const node = declared[i] as NodeDeclaration;
    const problem = problemOf(node, catalog, nodes.folders);
    if (problem) fault(`nodes/${folder}/node.ts`, ...problem);
    else {
      nodes.declarations.push(node);
      nodes.code[node.name] = bundle.hashes[i] as string;
      nodes.folders[node.name] = folder;
    }
  }
  return { ...nodes, bundle, shipped: { declarations: nodes.declarations, script: bundle.declarations } };
}

/** The hashes of the custom types in a Plan, if it has any. */
export function codeUsedBy({ members }: Plan, code: Record<string, string>): Record<string, string> | undefined {
  const used = members.flatMap((member) =>
    member.kind === "node" && !member.package ? [[member.type, code[member.type]]] : [],
  );
  return used.length ? Object.fromEntries(used) : undefined;
}

/** Bundling takes longer than a whole seeded run, so its result is kept until one of its files changes. */
async function currentBundle(
  { root, stateDir }: Project,
  files: ProjectFiles,
  folders: NodeFolder[],
  withTests: boolean,
): Promise<NodesBundle | Diagnostic[]> {
  const path = join(stateDir, withTests ? "nodes-with-tests.json" : "nodes.json");
  const key = JSON.stringify([root, folders, stampOf(packagePath("dist", "runtime", "sdk.js"))]);
  const look = (paths: string[]): Record<string, string> =>
    Object.fromEntries(paths.map((input) => [input, files.exists(input) ? stampOf(join(root, input)) : ""]));
  const cache = readJson<Cache>(path);
  const known = look(Object.keys(cache?.stamps ?? {}));
  if (cache?.key === key && JSON.stringify(known) === JSON.stringify(cache.stamps)) return cache.bundle;

  // Files are stamped before they are read, so that an edit made meanwhile is not missed.
  const beside = folders.flatMap(({ name }) => files.list(`nodes/${name}`).map((file) => `nodes/${name}/${file}`));
  const before = { ...known, ...look([...INSTALLED, ...beside]) };
  const bundle = await (await import("./bundle.ts")).bundleNodes(root, folders);
  if (Array.isArray(bundle)) look(bundle.flatMap(({ file }) => [file, join(file, "..")]));
  else {
    const watched = look([...INSTALLED, ...bundle.inputs.filter((input) => !input.includes("node_modules/"))]);
    const stamps = Object.fromEntries(Object.entries(watched).map(([input, stamp]) => [input, before[input] ?? stamp]));
    makeIgnoredFolder(stateDir);
    replaceFile(path, JSON.stringify({ key, stamps, bundle } satisfies Cache));
  }
  return bundle;
}

/** Nothing checks a project's TypeScript before this, so the declaration may be anything. */
function problemOf(
  node: NodeDeclaration | undefined,
  catalog: readonly NodeDeclaration[],
  folders: Record<string, string>,
): [message: string, hint: string] | undefined {
  if (!node?.inputs || !node.outputs)
    return ["Its default export is not a node.", "Write `export default defineNode({ … })`."];
  const { name, doc, effect } = node;
  if (typeof name !== "string" || !/^[A-Z][A-Za-z0-9]*$/.test(name)) {
    return [
      `${JSON.stringify(name)} cannot name a node type.`,
      'Use letters and digits, from a capital: `name: "WordCount"`.',
    ];
  }
  if (["Group", "Loop"].includes(name) || catalog.some((other) => other.name === name)) {
    return [`${name} is already a standard node type.`, "Choose another name."];
  }
  if (Object.hasOwn(folders, name)) return [`nodes/${folders[name]}/node.ts also declares ${name}.`, "Rename one."];
  if (typeof doc !== "string") return [`${name} has no \`doc\`.`, "Say in a sentence what it does."];
  if (!EFFECTS.includes(effect)) {
    const hint =
      'Give "pure" if it only computes, "repeatable" if it reads, or "effect" if it changes something outside.';
    return [`${name} has no valid \`effect\`.`, hint];
  }
  for (const [port, declaration] of [...Object.entries(node.inputs), ...Object.entries(node.outputs)]) {
    if (!/^[A-Za-z]\w*$/.test(port))
      return [`"${port}" cannot name a port.`, "Use letters, digits and underscores, from a letter."];
    if (!declaration?.type)
      return [`The port "${port}" of ${name} has no type.`, `Declare it with \`t\`, as in \`${port}: t.string\`.`];
  }
  return undefined;
}
