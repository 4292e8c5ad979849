import { readFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { posix, relative, sep } from "node:path";
import { type BuildOptions, build, type ImportKind, type Plugin } from "esbuild";
import { catalogDeclarations } from "./declarations.ts";
import { packagedAgent } from "./packaged-agent.ts";
import type { Bundle } from "./products.ts";

/** The runtime and the command. */
export async function bundle(root: string): Promise<Bundle> {
  const parts = await Promise.all([runtime(root), cli(root)]);
  return { sources: parts.flatMap(({ sources }) => sources), files: new Map(parts.flatMap(({ files }) => [...files])) };
}

/** The Worker's modules. Names are kept, so that stack traces and profiles can be read. */
async function runtime(root: string): Promise<Bundle> {
  const part = await esbuild(root, {
    entryPoints: {
      index: "worker/index.ts",
      local: "worker/local.ts",
      sdk: "catalog/sdk.ts",
      "own-nodes": "durable-objects/own-nodes.ts",
    },
    outdir: "dist/runtime",
    platform: "browser",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*", "node:*", ...builtinModules],
    loader: { ".wasm": "copy", ".sql": "text" },
    plugins: [lazyBuiltins("require-call"), packagedAgent],
    define: { "process.env.NODE_ENV": '"production"' },
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 500,
  });
  const modules = [...part.files.keys()].map((path) => posix.relative("dist/runtime", path));
  part.files.set("dist/runtime/modules.json", JSON.stringify(modules));
  return part;
}

/**
 * Importing a built-in module loads all that it could lazily offer, which is a fifth of a brief command's time. And a
 * Worker has no `require`, with which older libraries ask for one.
 */
const lazyBuiltins = (only?: ImportKind): Plugin => ({
  name: "lazy-builtins",
  setup(build) {
    const filter = new RegExp(`^(node:.*|${builtinModules.join("|")})$`);
    build.onResolve({ filter }, ({ path, kind }) =>
      (only ?? kind) === kind ? { path, namespace: "builtin", sideEffects: false } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => {
      const module = `process.getBuiltinModule(${JSON.stringify(path)})`;
      // Even listing the properties of this one loads them, and a bundle lists only a module's own.
      return { contents: `module.exports = ${path === "node:util" ? `Object.create(${module})` : module};` };
    });
  },
});

/** The compiler needs every package's declarations, and Node loads one module much faster than thirty. */
const catalogInOnePiece: Plugin = {
  name: "catalog-in-one-piece",
  setup(build) {
    build.onLoad({ filter: /catalog[\\/]index\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("() => import(", "async () => require("),
      loader: "ts",
    }));
  },
};

function cli(root: string): Promise<Bundle> {
  return esbuild(root, {
    entryPoints: { main: "cli/main.ts", snapshot: "cli/python/snapshot.ts" },
    outdir: "dist/cli",
    platform: "node",
    mainFields: ["module", "main"],
    external: ["miniflare", "esbuild", "pyodide", "dockerode", "ws"],
    plugins: [lazyBuiltins(), catalogInOnePiece, catalogDeclarations(root)],
  });
}

async function esbuild(root: string, options: BuildOptions): Promise<Bundle> {
  const { metafile, outputFiles } = await build({
    absWorkingDir: root,
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2024",
    logLevel: "silent",
    ...options,
    metafile: true,
    write: false,
  });
  const files = outputFiles.map(({ path, contents }) => [relative(root, path).replaceAll(sep, "/"), contents] as const);
  const isEntry = (path: string): number => Number(!/-[A-Z0-9]{8}\.\w+$/.test(path));
  return {
    sources: Object.keys(metafile.inputs).flatMap((path) =>
      /node_modules\/|^builtin:/.test(path) ? [] : path.replace(/(\?| with ).*/, ""),
    ),
    files: new Map(files.sort(([a], [b]) => isEntry(a) - isEntry(b))),
  };
}
