import { readFile } from "node:fs/promises";
import { type AnyNode, type ObjectExpression, parse } from "acorn";
import { type Plugin, transform } from "esbuild";
import MagicString from "magic-string";

const BODIES = new Set(["run", "prepare", "repeatableWhen", "setupTrigger", "provisionInfra", "signIn"]);
/** Which argument of each function holds them. */
const SPEC_ARGUMENT = new Map([
  ["defineNode", 0],
  ["defineAccess", 1],
]);

/** Removes the code that only the runner needs from every node and service that is declared in a JavaScript module. */
function cutBodies(code: string): string {
  const edited = new MagicString(code);
  for (const { properties, end } of nodeSpecs(parse(code, { ecmaVersion: "latest", sourceType: "module" }))) {
    for (const [index, property] of properties.entries()) {
      if (property.type !== "Property" || property.computed || property.key.type !== "Identifier") continue;
      if (BODIES.has(property.key.name)) edited.remove(property.start, properties[index + 1]?.start ?? end - 1);
    }
  }
  return edited.toString();
}

function* nodeSpecs(tree: unknown): Generator<ObjectExpression> {
  if (typeof tree !== "object" || tree === null) return;
  const node = tree as AnyNode;
  if (node.type === "CallExpression" && node.callee.type === "Identifier" && SPEC_ARGUMENT.has(node.callee.name)) {
    const spec = node.arguments[SPEC_ARGUMENT.get(node.callee.name) as number];
    if (spec?.type === "ObjectExpression") yield spec;
  } else for (const child of Object.values(node)) yield* nodeSpecs(child);
}

/**
 * Bundles the nodes in the TypeScript files that `holdsNodes` picks as declarations: their bodies are cut, and a module
 * that only the bodies used is left out, whatever it would do on loading.
 */
export function declarationsOnly(holdsNodes: (path: string) => boolean): Plugin {
  return {
    name: "declarations-only",
    setup(build) {
      const resolving = Symbol();
      build.onResolve({ filter: /./ }, async ({ path, importer, kind, resolveDir, pluginData, with: attributes }) => {
        if (pluginData === resolving || !holdsNodes(importer)) return undefined;
        // A declaration's functions are synchronous, so only a body can wait for a module.
        if (kind === "dynamic-import") return { path, external: true };
        const found = await build.resolve(path, {
          importer,
          kind,
          resolveDir,
          with: attributes,
          pluginData: resolving,
        });
        const onlyInWorkers = path.startsWith("cloudflare:") || found.path.endsWith(".wasm");
        return onlyInWorkers ? { path, external: true, sideEffects: false } : { ...found, sideEffects: false };
      });
      build.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        if (!holdsNodes(path)) return undefined;
        const source = await readFile(path, "utf8");
        if (!/define(Node|Access)/.test(source)) return undefined;
        const { code } = await transform(source, { loader: "ts", sourcefile: path });
        return { contents: cutBodies(code), loader: "js" };
      });
    },
  };
}
