import { type Type, unnamed } from "../../engine/types.ts";
import type { Value } from "../../engine/values.ts";
import type { ProgramSummary } from "../../protocol/api/programs.ts";
import type { Build, Program } from "../../protocol/build.ts";
import { hasWiredAuth, isCalled, type RouteEntry, type RouteSettings, routesOf } from "../../protocol/routes.ts";
import { triggersIn } from "../../protocol/triggers.ts";
import type { Compilation } from "../project/compile.ts";
import { variablesRead } from "../project/variables.ts";
import { table } from "./format.ts";
import { oneLine, paint } from "./output.ts";
import { shellWord } from "./shell.ts";

export function routeList(program: Program): ProgramSummary["routes"] {
  return routesOf(program).map(({ node, method, path }) => ({ node, method, path: `/${path}` }));
}

/** A line for each trigger, for each program that has none, and for each variable that is not set. */
export function showRoutes({ build, variables }: Compilation, url: string): string {
  const keyNote = ({ secretEnv }: RouteSettings): string => {
    if (secretEnv === undefined) return "";
    if (Object.hasOwn(variables, secretEnv)) return paint("dim", `checks callers with ${oneLine(secretEnv)}`);
    return paint("yellow", `refuses all calls until you set ${oneLine(secretEnv)} in .env`);
  };
  const rows = build.programs.flatMap((program) => {
    const name = `  ${oneLine(program.name)}`;
    const routes = routesOf(program).map(({ method = "*", path, settings, trigger }) => [
      name,
      `${trigger.type === "Socket" ? url.replace(/^http/, "ws") : `${oneLine(method)} ${url}`}/${oneLine(path)}`,
      hasWiredAuth(trigger) ? paint("dim", "checks callers with its connection") : keyNote(settings),
    ]);
    const others = triggersIn(program.plan).filter((trigger) => !isCalled(trigger));
    routes.push(...others.map(({ id, type }) => [name, oneLine(`${type} ${id}`), paint("dim", "see `weft status`")]));
    return routes.length > 0 ? routes : [[name, paint("dim", `weft run --program ${shellWord(program.name)}`), ""]];
  });
  const have = Object.keys(variables);
  const unset = [...new Map(build.programs.flatMap((program) => variablesRead(program, have)))]
    .filter(([name]) => !have.includes(name))
    .map(([name, reader]) => `  ${paint("yellow", oneLine(`Set ${name} in .env: ${reader} reads it.`))}`);
  return [table(rows), ...unset].join("\n");
}

/** A command that starts a run: a request to the first route that needs no key, with a body that fits it. */
export function showTrial({ programs }: Build, url: string): string {
  const route = programs
    .flatMap(routesOf)
    .find(
      ({ trigger, settings: { auth = "none" } }) =>
        auth === "none" && trigger.type === "Route" && !hasWiredAuth(trigger),
    );
  const words = route ? curlFor(route, url) : ["weft", "run", "--program", ...runFor(programs)];
  return `Try it:\n  ${paint("cyan", words.map(shellWord).join(" "))}`;
}

/** A run by hand skips triggers, so it fires one for which an event can be made up. */
function runFor([program]: Program[]): string[] {
  if (!program) return [""];
  const route = routesOf(program).find(({ trigger }) => trigger.type === "Route");
  if (route) {
    const captures = capturesOf(route);
    const params = captures.length > 0 ? Object.fromEntries(captures.map((name) => [name, "1"])) : undefined;
    return [program.name, "--fire", `${route.trigger.id}=${JSON.stringify({ params, body: sampleBody(route) })}`];
  }
  const schedule = triggersIn(program.plan).find(({ type }) => type === "Cron");
  return schedule ? [program.name, "--fire", schedule.id] : [program.name];
}

const capturesOf = ({ segments }: RouteEntry): string[] =>
  segments.flatMap(({ text, capture }) => (capture ? text : []));

function sampleBody(route: RouteEntry): Value | undefined {
  const { method, trigger, settings } = route;
  const fields = trigger.outputs.filter(({ added, name }) => added && !capturesOf(route).includes(name));
  if (fields.length === 0 || method === "GET" || method === "HEAD") return undefined;
  if (settings.dataType !== "json") return "Hello";
  return sampleOf(fields.find(({ name }) => name === "body")?.type ?? { kind: "record", fields }, "body");
}

function curlFor(route: RouteEntry, url: string): string[] {
  const { method, segments, settings } = route;
  const path = segments.map(({ text, capture }) => (capture ? "1" : encodeURIComponent(text))).join("/");
  const body = sampleBody(route);
  const hasBody = body !== undefined;
  const verb = method && method !== (hasBody ? "POST" : "GET") ? ["-X", method] : [];
  const request = ["curl", ...(method === "HEAD" ? ["-I"] : verb), `${url}/${path}`];
  if (!hasBody) return request;
  if (settings.dataType !== "json") return [...request, "-H", "content-type: text/plain", "-d", `${body}`];
  return [...request, "-H", "content-type: application/json", "-d", JSON.stringify(body)];
}

function sampleOf(named: Type, name: string): Value {
  const type = unnamed(named);
  switch (type.kind) {
    case "String":
      return /email/i.test(name) ? "you@example.com" : `Your ${name}`;
    case "Number":
      return 1;
    case "Boolean":
      return true;
    case "Null":
      return null;
    case "List":
      return [sampleOf(type.of, name)];
    case "union":
      return sampleOf(type.members[0] as Type, name);
    case "record":
      return Object.fromEntries(type.fields.map((field) => [field.name, sampleOf(field.type, field.name)]));
    default:
      return {};
  }
}
