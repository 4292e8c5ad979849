import { loadPackage } from "../../catalog/index.ts";
import { deployment } from "../../durable-objects/deployment.ts";
import type { policyEndpoints } from "../../protocol/api/policy.ts";
import type { Handlers } from "./handlers.ts";
import { programVersion } from "./programs.ts";

export const policyHandlers: Handlers<typeof policyEndpoints> = {
  async "GET /programs/{name}/explanation"({ env, params: { name }, query: { version } }) {
    const program = await programVersion(env, name, version);
    const { explain } = await import("../../compiler/policy/explain.ts");
    const packages = new Set(
      program.plan.members.flatMap((member) => (member.kind === "node" && member.package) || []),
    );
    const catalog = await Promise.all(Array.from(packages, loadPackage));
    const { policy = {}, programs } = await deployment().build(env);
    // An earlier version was proved against the policy of its own day. Only the hosts are checked as it runs.
    const isDeployed = programs.some((each) => each.version === program.version);
    return explain(program.plan, isDeployed ? policy : { allow_hosts: policy.allow_hosts }, [
      ...catalog.flat(),
      ...deployment().nodes,
    ]);
  },
};
