import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { isObject, own, type Values } from "../../engine/values.ts";
import { rewriteFile } from "../disk.ts";
import { CommandError } from "../errors.ts";
import type { Project } from "../project/project.ts";

/** A deployment. Its name is what follows `--on`: a name in weft.toml, or the address itself. */
export interface Target {
  name: string;
  url: string;
}

const NAME = /^[A-Za-z0-9][\w-]*$/;
const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;

const settingsPath = ({ root }: Project): string => join(root, "weft.toml");

function settingsText(project: Project): string {
  return existsSync(settingsPath(project)) ? readFileSync(settingsPath(project), "utf8") : "";
}

function parsed(text: string): Values {
  try {
    return parse(text.replace(/^\uFEFF/, "")) as Values;
  } catch (error) {
    throw new CommandError(`weft.toml: ${(error as Error).message}`);
  }
}

function listed(project: Project): Values {
  const { targets } = parsed(settingsText(project));
  return isObject(targets) ? targets : {};
}

/** The origin of an address as people type or paste it. A token never travels in the clear beyond this machine. */
export function originOf(address: string): string {
  const given = address.trim();
  const isLocal = (url: URL | null): boolean => LOOPBACK.test(url?.hostname ?? "");
  const scheme = isLocal(URL.parse(`http://${given}`)) ? "http" : "https";
  const url = URL.parse(given.includes("://") ? given : `${scheme}://${given}`);
  if (url && (url.protocol === "https:" || (url.protocol === "http:" && isLocal(url)))) return url.origin;
  throw new CommandError(`"${given}" is not a deployment's address. Give one such as https://hello.example.com.`);
}

export function findTarget(project: Project, name: string): Target | undefined {
  if (!NAME.test(name)) return { name: originOf(name), url: originOf(name) };
  const entry = own(listed(project), name);
  if (entry === undefined) return undefined;
  if (isObject(entry) && typeof entry.url === "string") return { name, url: originOf(entry.url) };
  throw new CommandError(`[targets.${name}] in weft.toml needs url = "https://…".`);
}

export function requireTarget(project: Project, name: string): Target {
  const target = findTarget(project, name);
  if (target) return target;
  const names = Object.keys(listed(project));
  const known = names.length > 0 ? ` It has ${names.join(", ")}.` : "";
  throw new CommandError(`weft.toml has no target "${name}".${known} To add it: weft login ${name} <address>`);
}

/** Adds a target to weft.toml, and leaves the rest of the file as it is. */
export function addTarget(project: Project, { name, url }: Target): void {
  const before = settingsText(project);
  const table = `${before ? "\n\n" : ""}[targets.${name}]\nurl = "${url}"\n`;
  const after = before.trimEnd() + (before.includes("\r\n") ? table.replaceAll("\n", "\r\n") : table);
  parsed(after);
  rewriteFile(settingsPath(project), after);
}
