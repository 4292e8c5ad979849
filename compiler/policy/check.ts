import type { NodeDeclaration } from "../../engine/declaration.ts";
import type { NodeVertex, Outlet, Vertex } from "../../engine/graph.ts";
import type { Plan } from "../../engine/plan.ts";
import { isHostListed, isListed, type Policy } from "../../engine/policy.ts";
import type { Diagnostic, Location } from "../diagnostic.ts";
import { SOURCE_LIMITS } from "../limits.ts";
import { Approvals } from "./approvals.ts";
import { Flow } from "./flow.ts";
import { writtenAddresses } from "./hosts.ts";
import { modelCalls, modelsOf } from "./models.ts";
import { untrustedWay } from "./taint.ts";

interface Breach {
  node: NodeVertex;
  message: string;
  hint: string;
  related?: { vertex: Vertex; label: string }[];
}

const LONGEST_WAY = 12;

/** Proves that no run of the Plan can break the policy, or says where one might. What it cannot prove, it refuses. */
export function checkPolicy(
  plan: Plan,
  entry: string,
  policy: Policy,
  declarations: readonly NodeDeclaration[],
): Diagnostic[] {
  const flow = new Flow(plan, declarations);
  const placeOf = ({ member }: Vertex): Location => member.at ?? { file: entry, line: 1, column: 1 };
  return breaches(flow, policy)
    .take(SOURCE_LIMITS.diagnostics)
    .map(
      ({ node, message, hint, related }): Diagnostic => ({
        code: "policy",
        severity: "error",
        message,
        hint,
        ...placeOf(node),
        ...(related?.length && { related: related.map(({ vertex, label }) => ({ ...placeOf(vertex), label })) }),
      }),
    )
    .toArray();
}

function* breaches(flow: Flow, policy: Policy): Generator<Breach> {
  const approvals = new Approvals(flow);
  for (const node of flow.nodes) {
    yield* ofType(flow, node, policy);
    yield* ofApproval(flow, approvals, node, policy);
    yield* ofData(flow, approvals, node, policy);
    yield* ofHosts(flow, node, policy);
    yield* ofModels(flow, node, policy);
  }
  yield* ofModelCalls(flow, policy);
}

const named = ({ member }: NodeVertex): string => `"${member.id}" (${member.type})`;

function showWay(flow: Flow, way: Outlet[], end: string): string {
  const names = way.map((outlet) => (outlet.vertex?.kind === "gate" ? outlet.vertex.member.id : flow.nameOf(outlet)));
  if (names.length > LONGEST_WAY) names.splice(LONGEST_WAY / 2, names.length - LONGEST_WAY, "…");
  return [...names, end].join(" → ");
}

function* ofType(flow: Flow, node: NodeVertex, policy: Policy): Generator<Breach> {
  const { type } = node.member;
  const hint = "Remove the node, or change [policy] in weft.toml.";
  if (isListed(type, policy.deny_nodes)) yield { node, message: `deny_nodes forbids ${named(node)}.`, hint };
  else if (policy.allow_nodes && !isListed(type, policy.allow_nodes)) {
    yield { node, message: `allow_nodes does not list ${named(node)}.`, hint };
  }
  const { network, models } = flow.conduct(node);
  const unproven = [
    network === "unknown" && policy.allow_hosts && "allow_hosts",
    models === "unknown" && policy.allow_models && "allow_models",
    models === "unknown" && policy.max_model_calls !== undefined && "max_model_calls",
  ].filter(Boolean);
  if (!unproven.length || isListed(type, policy.trust_nodes)) return;
  yield {
    node,
    message: `What ${named(node)} calls is not known, so ${unproven.join(" and ")} cannot be proved.`,
    hint: `If its code calls no model and no host that the policy forbids, add "${type}" to trust_nodes.`,
  };
}

function* ofApproval(flow: Flow, approvals: Approvals, node: NodeVertex, policy: Policy): Generator<Breach> {
  if (!isListed(node.member.type, policy.require_approval) || approvals.isNeededBy(node)) return;
  const way = approvals.wayAround(node);
  const how = way.length ? showWay(flow, way, node.member.id) : "nothing holds it back";
  yield {
    node,
    message: `${named(node)} can run with nobody's approval, which require_approval forbids: ${how}.`,
    hint: node.member.gate?.negated
      ? "_should_not_flow also opens when a question is skipped. Use _should_flow with the question's _approved output."
      : "Ask a HumanQuery with an approve_reject field, and wire its _approved output to _should_flow.",
  };
}

function* ofData(flow: Flow, approvals: Approvals, node: NodeVertex, policy: Policy): Generator<Breach> {
  const { id, type } = node.member;
  for (const inlet of node.inlets) {
    const isProtected = isListed(`${type}.${inlet.name}`, policy.untrusted_never_reaches);
    const way = isProtected ? untrustedWay(flow, approvals, node, inlet) : undefined;
    if (!way) continue;
    const [source] = way as [Outlet];
    yield {
      node,
      message: `Untrusted data can reach ${type}.${inlet.name}, which untrusted_never_reaches forbids: ${showWay(flow, way, `${id}.${inlet.name}`)}.`,
      hint: "Write the value in the source, or show it in a HumanQuery whose approval gates this node.",
      related: [{ vertex: flow.ownerOf(source), label: "it enters the run here" }],
    };
  }
}

function* ofHosts(flow: Flow, node: NodeVertex, { allow_hosts: hosts }: Policy): Generator<Breach> {
  const forbidden = hosts && writtenAddresses(flow, node)?.find((address) => !isHostListed(address, hosts));
  if (!forbidden) return;
  const hint = `Call another address, or add "${forbidden.hostname}" to allow_hosts.`;
  yield { node, message: `${named(node)} calls ${forbidden.host}, which allow_hosts does not list.`, hint };
}

function* ofModels(flow: Flow, node: NodeVertex, { allow_models: allowed }: Policy): Generator<Breach> {
  if (!allowed || flow.conduct(node).models !== "counted") return;
  const models = modelsOf(flow, node);
  const forbidden = models?.find((model) => !isListed(model, allowed));
  if (!models) {
    const message = `The model that ${named(node)} asks is known only at run time, so allow_models cannot be proved.`;
    yield { node, message, hint: "Write the model's name on its provider, or in a workflow on each agent." };
  } else if (forbidden !== undefined) {
    const message = `${named(node)} can ask ${forbidden}, which allow_models does not list.`;
    yield { node, message, hint: `It lists ${allowed.join(", ") || "none"}.` };
  }
}

function* ofModelCalls(flow: Flow, { max_model_calls: limit }: Policy): Generator<Breach> {
  if (limit === undefined) return;
  const calls = modelCalls(flow);
  const total = calls.reduce((sum, { most }) => sum + most, 0);
  if (total <= limit) return;
  const { node, loops, atOnce, most } = calls.reduce((worst, each) => (each.most > worst.most ? each : worst));
  const endless = loops.find((each) => !Number.isFinite(each.most))?.loop;
  if (endless) {
    yield {
      node,
      message: `${named(node)} is in the loop "${endless.member.id}", which has no bound, so max_model_calls cannot be proved.`,
      hint: "Give the loop max_iters.",
      related: [{ vertex: endless, label: "this loop" }],
    };
    return;
  }
  const factors = loops.map(({ loop, most: iterations }) => `${iterations} iterations of "${loop.member.id}"`);
  if (atOnce > 1) factors.push(`${atOnce} calls a turn`);
  if (node.member.retry) factors.push(`${node.member.retry} attempts`);
  const share = `${named(node)} makes ${most} of them${factors.length ? `: ${factors.join(" × ")}` : ""}`;
  yield {
    node,
    message: `A run can make ${total} model calls, but max_model_calls is ${limit}. ${share}.`,
    hint: "Lower a loop's max_iters, a node's _retry or a workflow's max_turns, or raise the limit.",
  };
}
