import type { NodeDefinition } from "../catalog/define.ts";
import { loadPackage } from "../catalog/index.ts";
import type { Build, Program } from "../protocol/build.ts";
import type { Env } from "./env.ts";
import { storeOnce } from "./retry.ts";

export interface Deployment {
  /** Under `weft dev` this changes with each saved edit. It returns the same object until then. */
  build(env: Env): Build | Promise<Build>;
  /** The project's own nodes. */
  nodes: NodeDefinition[];
}

let installed: Deployment | undefined;

/** The Worker's entry calls this as it loads, so the Worker and its Durable Objects see the same project. */
export function install(deployment: Deployment): void {
  installed = deployment;
}

export function deployment(): Deployment {
  if (!installed) throw new Error("The Worker's entry did not install a project. Run `weft build`.");
  return installed;
}

export async function definitionOf(node: { type: string; package?: string }): Promise<NodeDefinition | undefined> {
  const definitions = node.package ? await loadPackage(node.package) : deployment().nodes;
  return definitions.find(({ name }) => name === node.type);
}

const storageKey = (version: string): string => `programs/${version}.json`;
const stored = new Set<string>();

/** Makes sure that a version outlives this deployment. Await it before starting a run of that version. */
export async function keepProgram(env: Env, program: Program): Promise<void> {
  if (stored.has(program.version)) return;
  if (program.assets) await (await import("./files/assets.ts")).keepAssets(env, program.assets);
  const key = storageKey(program.version);
  await storeOnce(
    () => env.FILES.head(key),
    () => env.FILES.put(key, JSON.stringify(program)),
  );
  stored.add(program.version);
}

/** A program as it was at some version, deployed now or earlier. */
export async function programAt(env: Env, version: string): Promise<Program | undefined> {
  const { programs } = await deployment().build(env);
  const current = programs.find((program) => program.version === version);
  return current ?? (await env.FILES.get(storageKey(version)))?.json<Program>();
}
