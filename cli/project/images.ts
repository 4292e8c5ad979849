import { readFileSync, statSync } from "node:fs";
import type { Diagnostic } from "../../compiler/diagnostic.ts";
import type { Build, Program } from "../../protocol/build.ts";
import { infraIn } from "../../protocol/infra.ts";
import type { BuildContext } from "../../protocol/infra-spec.ts";
import { packagePath } from "../package.ts";
import { fileFault, ProjectFiles } from "./files.ts";

/** The files travel inside the Worker. */
const MOST_BYTES = 4 * 2 ** 20;
const LEFT_OUT = ["node_modules", ".git", ".env", ".env.*", ".dev.vars*", ".DS_Store"];

/** The files of a folder that has a Dockerfile, or what is wrong with them. */
async function contextOf(files: ProjectFiles, folder: string): Promise<BuildContext | string> {
  const { default: ignore } = await import("ignore");
  // Docker's patterns begin at the folder itself, and Git's at any depth unless they have a slash.
  const own = (files.text(`${folder}/.dockerignore`) ?? "").replace(/^(!?)(?:\.?\/)?(?=[^#\s])/gm, "$1/");
  const ignored = ignore({ ignorecase: false })
    .add(own)
    .add(["!/Dockerfile", ...LEFT_OUT]);
  const context: BuildContext = {};
  let bytes = 0;
  for (const paths = files.list(folder); paths.length; ) {
    const path = paths.shift() as string;
    const real = ignored.ignores(path) ? undefined : files.locate(`${folder}/${path}`);
    const stats = real && statSync(real);
    if (!stats) continue;
    if (stats.isDirectory()) paths.push(...files.list(`${folder}/${path}`).map((name) => `${path}/${name}`));
    else {
      bytes += stats.size;
      if (bytes > MOST_BYTES) return `The files in ${folder} are over ${MOST_BYTES >> 20} MB.`;
      context[path] = { base64: readFileSync(real, "base64"), executable: (stats.mode & 0o100) !== 0 };
    }
  }
  return context;
}

/** What the images of these programs' infrastructure nodes are built from. `folders` says where custom nodes lie. */
export async function imagesFor(
  programs: readonly Program[],
  projectFiles: ProjectFiles,
  folders: Record<string, string>,
): Promise<{ images: Build["images"]; diagnostics: Diagnostic[] }> {
  const types = new Map(programs.flatMap(({ plan }) => infraIn(plan)).map((node) => [node.type, node.package]));
  const images: NonNullable<Build["images"]> = {};
  const diagnostics: Diagnostic[] = [];
  for (const [type, from] of types) {
    // A standard node's image has the name of its package.
    const files = from ? new ProjectFiles({ root: packagePath("host"), stateDir: packagePath() }) : projectFiles;
    const parent = from ? "images" : `nodes/${folders[type]}`;
    for (const name of from ? [from] : files.list(parent)) {
      if (!files.list(`${parent}/${name}`).includes("Dockerfile")) continue;
      const context = await contextOf(files, `${parent}/${name}`);
      if (typeof context !== "string") images[type] = { ...images[type], [name]: context };
      else {
        const hint = "Fetch large files in the Dockerfile, list them in .dockerignore, or use a published `image`.";
        diagnostics.push(fileFault(`${parent}/${name}/Dockerfile`, "custom-node", context, hint));
      }
    }
  }
  return { images: types.size ? images : undefined, diagnostics };
}
