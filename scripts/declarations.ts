import { join, sep } from "node:path";
import { type Plugin as BundlePlugin, build } from "esbuild";
import type { Plugin } from "vite";
import { declarationsOnly } from "../cli/declarations-plugin.ts";

/** Bundles the catalog as declarations, without its nodes' bodies. */
export function catalogDeclarations(root: string): BundlePlugin {
  const catalog = join(root, "catalog", sep);
  return declarationsOnly((path) => path.startsWith(catalog) && path !== join(catalog, "index.ts"));
}

/** Gives the web app `virtual:catalog`: the catalog's declarations, which the editor compiles against. */
export function catalogModule(root: string): Plugin {
  const resolved = "\0catalog";
  return {
    name: "catalog",
    resolveId: (id, importer) => (id === "virtual:catalog" ? resolved : importer === resolved ? false : undefined),
    load: (id) => (id === resolved ? bundleDeclarations(root) : undefined),
  };
}

/** The catalog without its bodies, as one module for a browser. */
async function bundleDeclarations(root: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(root, "catalog", "index.ts")],
    bundle: true,
    format: "esm",
    platform: "browser",
    external: ["node:*"],
    write: false,
    logLevel: "silent",
    plugins: [catalogDeclarations(root)],
  });
  return outputFiles[0]?.text as string;
}
