import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { NodeVertex } from "../../engine/graph.ts";
import { isWire, type Plan, writtenValue } from "../../engine/plan.ts";
import { isListed, type Policy } from "../../engine/policy.ts";
import { unnamed } from "../../engine/types.ts";
import { Approvals } from "./approvals.ts";
import { isCatalog } from "./conduct.ts";
import { Flow, inletOf } from "./flow.ts";
import { writtenAddresses } from "./hosts.ts";
import { modelCalls, modelsOf } from "./models.ts";

/** One sentence about some nodes. `open` marks what nothing in the program holds back, and `guarded` what something does. */
export type Statement = { text: string; nodes: string[]; mark?: "open" | "guarded" };

type Sentence = Omit<Statement, "nodes">;

export interface Explanation {
  sections: { title: string; statements: Statement[] }[];
  /** Null if there is no bound, or if none can be proved. */
  mostModelCalls: number | null;
}

const READS = ["GET", "HEAD", "OPTIONS"];

/** What a program can do, in plain words. */
export function explain(plan: Plan, policy: Policy, declarations: readonly NodeDeclaration[]): Explanation {
  const flow = new Flow(plan, declarations);
  const approvals = new Approvals(flow);
  const about = (say: (node: NodeVertex) => Sentence[], otherwise: string): Statement[] => {
    const said = flow.nodes.flatMap((node) => say(node).map((statement) => ({ ...statement, id: node.member.id })));
    const merged = Array.from(
      Map.groupBy(said, ({ text }) => text),
      ([text, same]) => ({
        text,
        nodes: same.map(({ id }) => id),
        ...(same[0]?.mark && { mark: same[0].mark }),
      }),
    );
    return merged.length ? merged : [{ text: otherwise, nodes: [] }];
  };
  const { statements, most } = ofModels(flow, policy);
  return {
    sections: [
      { title: "How it starts", statements: about(entryOf, "An operator starts it by hand.") },
      {
        title: "What it reaches",
        statements: about((node) => reachOf(flow, node, policy), "It calls nothing outside."),
      },
      {
        title: "What it changes",
        statements: about((node) => effectOf(flow, approvals, node), "No node is declared to change anything outside."),
      },
      { title: "Model calls", statements },
      { title: "The project's policy", statements: rulesOf(policy) },
    ],
    mostModelCalls: Number.isFinite(most) ? most : null,
  };
}

function entryOf({ member }: NodeVertex): Sentence[] {
  if (member.role !== "trigger") return [];
  const path = writtenValue(member, "path");
  if (!isCatalog(member, "Route", "Socket")) return [{ text: `Its ${member.type} trigger starts a run.` }];
  const method =
    member.type === "Socket" ? "a WebSocket at" : String(writtenValue(member, "method") ?? "any request to");
  const address = `${method.includes(" ") ? method : method.toUpperCase()} /${String(path).replace(/^\//, "")}`;
  const isWired = member.inputs.some(({ name, driver }) => name === "auth" && isWire(driver));
  const auth = isWired ? "a connection's" : (writtenValue(member, "auth") ?? "none");
  if (auth === "none") return [{ text: `Anyone can start it, with ${address}.`, mark: "open" }];
  const proof =
    auth === "api_keys"
      ? "an API key"
      : auth === "oidc"
        ? "an OIDC token"
        : typeof auth === "string"
          ? `${auth} auth`
          : "a signature";
  return [{ text: `A caller with ${proof} can start it, with ${address}.`, mark: "guarded" }];
}

function reachOf(flow: Flow, node: NodeVertex, { allow_hosts: allowed }: Policy): Sentence[] {
  const { type, inputs, package: from } = node.member;
  const { network, models } = flow.conduct(node);
  if (network === "none") return [];
  const services = inputs.flatMap(({ type: port, driver }) => {
    const access = unnamed(port);
    return access.kind === "Access" && access.service && isWire(driver) ? access.service : [];
  });
  const connected = services.map((service) => ({ text: `It uses a connection to ${service}.` }));
  if (network === "unknown") {
    if (from) return connected.length ? connected : [{ text: `It uses the ${from} package.` }];
    return [...connected, { text: `${type} is the project's own code, and can reach anything.`, mark: "open" }];
  }
  const addresses = writtenAddresses(flow, node);
  if (addresses) return [...connected, ...addresses.map(({ host }) => ({ text: `It calls ${host}.` }))];
  if (connected.length) return connected;
  if (models !== "none") return [{ text: "It calls a model provider." }];
  if (from === "storage" && type !== "FetchToStorage") return [{ text: "It uses the project's stored files." }];
  const what = from === "script" ? "Its scripts can fetch from" : "It calls addresses that only a run knows, on";
  if (allowed) return [{ text: `${what} the hosts that the policy allows.`, mark: "guarded" }];
  return [{ text: `${what} any public host.`, mark: "open" }];
}

function effectOf(flow: Flow, approvals: Approvals, node: NodeVertex): Sentence[] {
  const { member } = node;
  const fetches = isCatalog(member, "ExecJs") && String(writtenValue(member, "code")).includes("fetch");
  if (flow.declaration(node)?.effect !== "effect" && !fetches) return [];
  let deed = fetches ? "A script's request" : member.type;
  if (isCatalog(member, "HttpRequest")) {
    const methods = flow.writtenValues(inletOf(node, "method"));
    if (methods?.every((method) => READS.includes(method as string))) return [];
    const hosts = writtenAddresses(flow, node)?.map(({ host }) => host);
    deed = `A ${methods?.join(" or ") ?? "request"}${hosts ? ` to ${hosts.join(" or ")}` : ""}`;
  }
  return approvals.isNeededBy(node)
    ? [{ text: `${deed} happens only after a person approves.`, mark: "guarded" }]
    : [{ text: `${deed} can happen with nobody's approval.`, mark: "open" }];
}

function ofModels(flow: Flow, policy: Policy): { statements: Statement[]; most: number } {
  const calls = modelCalls(flow);
  const statements = calls.map(({ node, loops, most }): Statement => {
    const asks = `It asks ${modelsOf(flow, node)?.join(" or ") ?? "a model that is chosen at run time"}`;
    const endless = loops.find((each) => !Number.isFinite(each.most))?.loop.member.id;
    const nodes = [node.member.id];
    if (Number.isFinite(most)) return { text: `${asks}, at most ${most === 1 ? "once" : `${most} times`}.`, nodes };
    return { text: `${asks} any number of times, as the loop "${endless}" has no bound.`, nodes, mark: "open" };
  });
  const unknown = flow.nodes.filter(
    (node) => flow.conduct(node).models === "unknown" && !isListed(node.member.type, policy.trust_nodes),
  );
  if (unknown.length) {
    const nodes = unknown.map(({ member }) => member.id);
    return {
      statements: [...statements, { text: "Whether these call a model is not known.", nodes }],
      most: Number.NaN,
    };
  }
  const most = calls.reduce((sum, each) => sum + each.most, 0);
  if (!calls.length) statements.push({ text: "It calls no model.", nodes: [] });
  else if (calls.length > 1 && Number.isFinite(most)) {
    statements.unshift({ text: `A run makes at most ${most} model calls.`, nodes: [] });
  }
  return { statements, most };
}

const RULES: Record<keyof Policy, (value: string) => string> = {
  require_approval: (types) => `These run only after a person approves: ${types}.`,
  untrusted_never_reaches: (inputs) => `Untrusted data that nobody approved never reaches ${inputs}.`,
  allow_nodes: (types) => `The only node types allowed: ${types}.`,
  deny_nodes: (types) => `Node types that are forbidden: ${types}.`,
  allow_models: (models) => `The only models allowed: ${models}.`,
  allow_hosts: (hosts) => `The only hosts allowed: ${hosts}.`,
  max_model_calls: (most) => `The most model calls allowed in a run: ${most}.`,
  trust_nodes: (types) => `Taken on trust to keep to the rules for hosts and models: ${types}.`,
};

function rulesOf(policy: Policy): Statement[] {
  const rules = (Object.keys(RULES) as (keyof Policy)[]).filter((rule) => policy[rule] !== undefined);
  if (!rules.length) return [{ text: "None is set. [policy] in weft.toml makes the compiler prove rules.", nodes: [] }];
  return rules.map((rule) => ({
    text: RULES[rule]([policy[rule]].flat().join(", ") || "none"),
    nodes: [],
    ...(rule !== "trust_nodes" && { mark: "guarded" }),
  }));
}
