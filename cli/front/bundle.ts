import { basename, posix } from "node:path";
import { type BuildFailure, build } from "esbuild";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import { FRONT_BUNDLES } from "../../protocol/front.ts";
import { fileFault } from "../project/files.ts";

export const PAGE = "front/index.html";

interface Bundled {
  /** Contents by the path that they are served at. */
  served: Map<string, string | Uint8Array>;
  /** The files that went in, relative to the project root. */
  inputs: string[];
  diagnostics: Diagnostic[];
}

const TAG = /<!--[\s\S]*?-->|<(script|link)\b[^>]*>/gi;
const AS_FILES = "png jpg jpeg gif webp avif svg ico woff woff2 ttf otf mp3 mp4 webm".split(" ");

const attribute = (tag: string, name: string): string | undefined =>
  new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, "i").exec(tag)?.slice(1).find(Boolean);

export const frontFault = (file: string, line: number, message: string, hint = "", column = 1): Diagnostic => ({
  ...fileFault(file, "front", message, hint),
  line,
  column,
});

/** Bundles the scripts and style sheets that the page names, and makes the page name the bundles. */
export async function bundlePage(root: string, html: string, exists: (path: string) => boolean): Promise<Bundled> {
  const diagnostics: Diagnostic[] = [];
  const entries = new Map<string, string>();
  for (const { 0: tag, 1: element, index } of html.matchAll(TAG)) {
    const isScript = element?.toLowerCase() === "script" && !attribute(tag, "type")?.includes("json");
    if (!element || !(isScript || attribute(tag, "rel")?.toLowerCase() === "stylesheet")) continue;
    const address = attribute(tag, isScript ? "src" : "href") ?? "";
    const path = posix.join("front", address);
    const isOutside = /^(\w+:|\/\/|$)/.test(address);
    const fault = (message: string, hint: string): number =>
      diagnostics.push(frontFault(PAGE, html.slice(0, index).split("\n").length, message, hint));
    if (!isOutside && exists(path)) entries.set(tag, path);
    else if (isScript && isOutside)
      fault("Only scripts that are bundled may run here.", "Move it to a file in front/, or install it from npm.");
    else if (isScript || !(isOutside || exists(posix.join("front/public", address))))
      fault(`There is no file \`${path}\`.`, "Paths in the page start from front/.");
  }
  try {
    const { outputFiles, metafile } = await build({
      absWorkingDir: root,
      entryPoints: [...new Set(entries.values())].map((path) => `./${path}`),
      outdir: "out",
      publicPath: FRONT_BUNDLES,
      entryNames: "[name]-[hash]",
      bundle: true,
      splitting: true,
      format: "esm",
      target: "es2022",
      jsx: "automatic",
      minify: true,
      loader: Object.fromEntries(AS_FILES.map((extension) => [`.${extension}`, "file"])),
      logLevel: "silent",
      metafile: true,
      write: false,
    });
    const urlOf = (path: string): string => FRONT_BUNDLES + encodeURIComponent(basename(path));
    const sheet = (path: string): string => `<link rel="stylesheet" href="${urlOf(path)}">`;
    const page = html.replace(TAG, (tag) => {
      const entry = entries.get(tag);
      const found = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entry && entryPoint === entry);
      if (!found) return tag;
      const [path, { cssBundle }] = found;
      if (path.endsWith(".css"))
        return tag.replace(/\shref\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)/i, ` href="${urlOf(path)}"`);
      return `${cssBundle ? sheet(cssBundle) : ""}<script type="module" src="${urlOf(path)}">`;
    });
    const served: Bundled["served"] = new Map(
      outputFiles.map(({ path, contents }) => [FRONT_BUNDLES + basename(path), contents]),
    );
    return { served: served.set("/", page), inputs: Object.keys(metafile.inputs), diagnostics };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    for (const { text, location: at } of errors)
      diagnostics.push(frontFault(at?.file ?? PAGE, at?.line ?? 1, text, "", (at?.column ?? 0) + 1));
    return { served: new Map(), inputs: diagnostics.map(({ file }) => file), diagnostics };
  }
}
