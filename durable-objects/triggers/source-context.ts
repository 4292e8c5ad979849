import { NodeFailure } from "../../catalog/failure.ts";
import type { SourceContext } from "../../catalog/trigger.ts";
import { writtenValue } from "../../engine/plan.ts";
import { own, type Value } from "../../engine/values.ts";
import { triggerKey } from "../../protocol/triggers.ts";
import { outsideRuns } from "../connections/index.ts";
import { openIn } from "../connections/open.ts";
import { serviceNamed } from "../connections/services.ts";
import { Concealer } from "../execution/concealer.ts";
import { guardedFetch } from "../execution/network.ts";
import { variable } from "../variables.ts";
import { messageOf } from "./host.ts";
import type { Registration } from "./records.ts";
import type { Registry } from "./registry.ts";

export interface Outside extends SourceContext {
  /** An error's message, without the secrets that were opened. */
  describe(error: unknown): string;
}

/** `ctx` for a trigger's source. All that it has under way ends with `signal`. */
export function sourceContext(registry: Registry, live: Registration, signal: AbortSignal): Outside {
  const { host } = registry;
  const concealer = new Concealer();
  const node = registry.deployed.get(triggerKey(live.program, live.node))?.node;
  const written = node?.inputs.map(({ name }) => writtenValue(node, name)) ?? [];

  const fetch: SourceContext["fetch"] = async (url, init = {}) => {
    const trusted = init.trusted || written.includes(String(url));
    const either = init.signal ? AbortSignal.any([init.signal, signal]) : signal;
    // The platform opens a WebSocket with an HTTP request.
    const address = String(url).replace(/^ws(s?):/i, "http$1:");
    try {
      return await guardedFetch(address, { ...init, trusted, signal: either }, registry.build.allowHosts, host.fetch);
    } catch (error) {
      if (error instanceof NodeFailure) throw error;
      throw new NodeFailure("passing", `${new URL(url).host} did not answer (${messageOf(error)}).`);
    }
  };
  const env: SourceContext["env"] = (name) => variable(host.env, name);
  return {
    now: host.now,
    fetch,
    env,
    async open(ref, expectation = {}) {
      const conceal = (text: string): void => concealer.add(text);
      const around = { ...(await outsideRuns(host.env)), fetch, env, conceal, signal };
      return openIn(around, host.env, ref, await serviceNamed(ref.service), expectation);
    },
    reveal({ $secret: id }): Value {
      const value = own(registry.secretsOf(live), id);
      if (value === undefined) throw new Error("This secret is not among the trigger's inputs.");
      concealer.add(value);
      return value;
    },
    describe: (error) => concealer.text(error instanceof Error ? error.message : String(error)).slice(0, 1000),
  };
}
