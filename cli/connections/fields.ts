import { existsSync, readFileSync } from "node:fs";
import type { Field } from "../../engine/service.ts";
import type { Fields } from "../../protocol/connections.ts";
import type { ConnectOptions } from "../commands/connect.ts";
import { CommandError } from "../errors.ts";
import { ProjectFiles } from "../project/files.ts";
import { locateProject } from "../project/project.ts";
import { readDotEnv } from "../project/variables.ts";
import { isInteractive, paint } from "../terminal/output.ts";
import { ask } from "../terminal/prompt.ts";

/** The fields that flags give. No message repeats what was typed, which may be a key. */
export function givenFields(declared: readonly Field[], { set = [], setEnv = [], project }: ConnectOptions): Fields {
  const split = (flag: string, pair: string): [Field, string] => {
    const field = declared.find(({ name }) => pair.startsWith(`${name}=`));
    if (field) return [field, pair.slice(field.name.length + 1)];
    throw new CommandError(
      `${flag} takes a field's name, then =. The fields: ${declared.map(({ name }) => name).join(", ")}.`,
    );
  };
  const fields: Fields = {};
  for (const [field, value] of set.map((pair) => split("--set", pair))) {
    if (!field.public)
      throw new CommandError(
        `${field.name} is secret, and a shell keeps what is typed. Use --set-env ${field.name}=VAR.`,
      );
    fields[field.name] = value;
  }
  const written = readDotEnv(new ProjectFiles(locateProject(project)));
  for (const [{ name }, variable] of setEnv.map((pair) => split("--set-env", pair))) {
    const value = process.env[variable] || written[variable];
    if (!value)
      throw new CommandError(`The variable for ${name} is not set, here or in .env. Give its name, with no $.`);
    fields[name] = value;
  }
  return fields;
}

/** Adds what is lacking. When `replacing`, a field that is left out keeps its stored value. */
export async function askFields(declared: readonly Field[], given: Fields, replacing: boolean): Promise<Fields> {
  const open = declared.filter(({ name }) => !(name in given));
  const needed = replacing ? [] : open.filter((field) => !field.optional && field.default === undefined);
  if (!isInteractive()) {
    if (needed.length === 0) return given;
    const flags = needed.map((field) => (field.public ? `--set ${field.name}=…` : `--set-env ${field.name}=VAR`));
    throw new CommandError(
      `There is no terminal to ask in. Pass ${flags.join(" ")}, or --grant <id> for a stored connection.`,
    );
  }
  const fields = { ...given };
  for (const field of open.length < declared.length ? needed : open) {
    const isFile = field.format === "text";
    const blank = replacing ? "Enter keeps it" : (field.default ?? (field.optional && "optional"));
    const remarks = [
      field.help?.replace(/\.$/, ""),
      isFile ? "the path of its file" : !field.public && "not shown",
      blank,
    ].filter(Boolean);
    const prompt = `${field.label}${remarks.length > 0 ? paint("dim", ` (${remarks.join("; ")})`) : ""}: `;
    const typed = await ask(prompt, !field.public && !isFile);
    if (typed && isFile && !existsSync(typed)) throw new CommandError("There is no such file.");
    if (typed) fields[field.name] = isFile ? readFileSync(typed, "utf8") : typed;
  }
  return fields;
}
