import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { basename, resolve, sep } from "node:path";
import { type BuildFailure, type BuildOptions, build, type Message, type Metafile, type Plugin } from "esbuild";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import { declarationsOnly } from "../declarations-plugin.ts";
import { packagePath } from "../package.ts";

export interface NodeFolder {
  /** Its name under `nodes/`. */
  name: string;
  /** Its `tests.ts`, if that is to be bundled. */
  tests?: string;
}

export interface NodesBundle {
  /** The Worker's modules by name, in base64. The first is the entry. */
  modules: Record<string, string>;
  /** A module that exports the declarations, for Node and for browsers. */
  declarations: string;
  /** For each folder, the hash of all the code that its node imports. */
  hashes: string[];
  /** The files that went in, relative to the project root. */
  inputs: string[];
}

const nodeFile = ({ name }: NodeFolder): string => `nodes/${name}/node.ts`;

/** Bundles a project's nodes, or says why it cannot. */
export async function bundleNodes(root: string, folders: NodeFolder[]): Promise<NodesBundle | Diagnostic[]> {
  const importing = (name: string, path: string): string => `import ${name} from ${JSON.stringify(`./${path}`)};`;
  const imports = folders.map((folder, i) => importing(`n${i}`, nodeFile(folder)));
  const list = `[${folders.map((_, i) => `n${i}`)}]`;
  const tests = folders.flatMap(({ name, tests }, i) => (tests ? { name, tests, i } : []));
  const entry = [
    'import { adopt } from "weft:runtime";',
    ...imports,
    ...tests.map(({ tests, i }) => importing(`t${i}`, tests)),
    `const nodes = ${list}.map(adopt);`,
    "export default nodes;",
    `export const tests = {${tests.map(({ name, i }) => `${JSON.stringify(name)}: { node: nodes[${i}], tests: t${i} }`)}};`,
  ];
  const common = (lines: string[]) =>
    ({
      absWorkingDir: root,
      stdin: { contents: lines.join("\n"), resolveDir: root, sourcefile: "nodes" },
      outdir: "out",
      bundle: true,
      format: "esm",
      target: "es2024",
      platform: "browser",
      conditions: ["workerd", "worker"],
      external: ["cloudflare:*"],
      loader: { ".wasm": "copy", ".txt": "text", ".md": "text", ".html": "text", ".sql": "text" },
      define: { "process.env.NODE_ENV": '"production"' },
      logLevel: "silent",
      metafile: true,
      write: false,
    }) satisfies BuildOptions;
  const isOwn = (path: string): boolean =>
    !path.includes(`${sep}node_modules${sep}`) && !path.startsWith(packagePath("dist"));

  try {
    const worker = await build({ ...common(entry), inject: ["weft:fetch"], plugins: [runtime, builtins] });
    const declared = await build({
      ...common([...imports, `export default ${list};`]),
      minify: true,
      plugins: [sdk, builtins, declarationsOnly(isOwn)],
    });
    const script = worker.outputFiles.find(({ path }) => path.endsWith(".js"));
    const others = worker.outputFiles
      .filter((file) => file !== script)
      .map(({ path, contents }) => [basename(path), contents] as const);
    const files = [
      [`nodes-${hash("sha256", script?.text ?? "").slice(0, 16)}.js`, script?.contents ?? []] as const,
      ...others,
    ];
    const digests = new Map<string, string>();
    return {
      modules: Object.fromEntries(files.map(([name, contents]) => [name, Buffer.from(contents).toString("base64")])),
      declarations: declared.outputFiles.find(({ path }) => path.endsWith(".js"))?.text ?? "",
      hashes: folders.map((folder) => codeHash(root, nodeFile(folder), worker.metafile, digests)),
      inputs: Object.keys(worker.metafile.inputs).filter(isFile).map(withoutSuffix),
    };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    return errors.map(toDiagnostic);
  }
}

const isFile = (input: string): boolean => input !== "nodes" && !/^(weft|builtin|\(disabled\)):/.test(input);
const withoutSuffix = (input: string): string => input.replace(/(\?| with ).*/, "");

/** Line ends are left out, so that a checkout on another system has the same hash. */
function codeHash(root: string, file: string, { inputs }: Metafile, digests: Map<string, string>): string {
  // A node reached through a link is listed under its real path.
  const reached = new Set([inputs.nodes?.imports.find(({ original }) => original === `./${file}`)?.path ?? file]);
  for (const path of reached) {
    for (const { path: next, external } of inputs[path]?.imports ?? [])
      if (!external && isFile(next)) reached.add(next);
    if (digests.has(path)) continue;
    digests.set(
      path,
      hash("sha256", readFileSync(resolve(root, withoutSuffix(path)), "latin1").replaceAll("\r\n", "\n")),
    );
  }
  return hash("sha256", Array.from(reached, (path) => digests.get(path)).join()).slice(0, 32);
}

/** In the Worker the SDK is the runtime's own, so that a `NodeFailure` is the class that the runner knows. */
const runtime: Plugin = {
  name: "runtime",
  setup(build) {
    build.onResolve({ filter: /^weft-edge$/ }, () => ({ path: "./sdk.js", external: true }));
    build.onResolve({ filter: /^weft:runtime$/ }, () => ({ path: "./own-nodes.js", external: true }));
    build.onResolve({ filter: /^weft:fetch$/ }, () => ({ path: "fetch", namespace: "weft" }));
    build.onLoad({ filter: /./, namespace: "weft" }, () => ({
      contents:
        'import { fetch } from "weft:runtime"; export { fetch, fetch as "globalThis.fetch", fetch as "self.fetch" };',
    }));
  },
};

const sdk: Plugin = {
  name: "sdk",
  setup: (build) =>
    build.onResolve({ filter: /^weft-edge$/ }, () => ({ path: packagePath("dist", "runtime", "sdk.js") })),
};

/** Libraries name built-in modules with or without `node:`, and older ones `require` them. */
const builtins: Plugin = {
  name: "builtins",
  setup(build) {
    build.onResolve({ filter: new RegExp(`^(node:.+|${builtinModules.join("|")})$`) }, ({ path, kind }) => {
      const name = path.replace(/^(node:)?/, "node:");
      return {
        path: name,
        sideEffects: false,
        ...(kind === "require-call" ? { namespace: "builtin" } : { external: true }),
      };
    });
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
  },
};

function toDiagnostic({ text, location }: Message): Diagnostic {
  const fault = { code: "custom-node", severity: "error", line: 1, column: 1 } as const;
  const lacking = /^No matching export in "(.+)" for import "default"/.exec(text)?.[1];
  if (lacking && location?.file === "nodes") {
    const hint = `Write \`export default ${lacking.endsWith("tests.ts") ? "defineTests" : "defineNode"}({ … })\`.`;
    return { ...fault, file: lacking, message: "This file has no default export.", hint };
  }
  const library = /^Could not resolve "((?:@[^/"]+\/)?[^./"][^/"]*)/.exec(text)?.[1];
  const { file = "nodes", line = 1, column = 0, length = 0 } = location ?? {};
  return {
    ...fault,
    file,
    line,
    column: column + 1,
    ...(length > 0 && { endLine: line, endColumn: column + length + 1 }),
    message: `${text}.`,
    hint: library ? `Install it in the project: npm install ${library}` : "",
  };
}
