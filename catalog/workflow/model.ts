import type { Agent } from "../../engine/workflow.ts";
import type { Message } from "../../protocol/workspaces.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import { askModel } from "../llm/ask.ts";
import { defaultProvider } from "../llm/endpoint.ts";
import { troubleOf } from "../llm/trouble.ts";
import type { ChatMessage } from "../llm/types.ts";
import { sleep } from "../script/quota.ts";
import type { Answer, Speaker } from "./conversation.ts";

const ATTEMPTS = 3;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

type Attempt = Answer | { error: string; againInMs: number };

/** Each attempt is a step, so a turn that starts over is given the same replies and asks for none of them again. */
export function modelSpeaker(agent: Agent, before: ChatMessage[], files: string, ctx: NodeContext): Speaker {
  async function attempt(messages: ChatMessage[], number: number): Promise<Attempt> {
    try {
      const { provider: kind, model } = agent;
      const provider = kind && model ? { kind, model } : defaultProvider(ctx, model);
      const { text, cutOff, usage, usd } = await askModel({ provider, messages }, ctx);
      const tokens = usage && (usage.inputTokens ?? 0) + (usage.outputTokens ?? 0);
      return { text, cutOff, tokens, usd, by: provider.model };
    } catch (error) {
      if (!(error instanceof NodeFailure) || ctx.signal.aborted) throw error;
      // A reply with nothing in it is a reply with no control block, which a repair can mend.
      if (troubleOf(error.message) === "blank") return { text: "", tokens: null, usd: null };
      if (error.kind !== "passing" || number === ATTEMPTS) return { error: error.message };
      const backoff = FIRST_PAUSE_MS * 2 ** (number - 1) * (1 + Math.random() / 4);
      return {
        error: error.message,
        againInMs: Math.min(LONGEST_PAUSE_MS, Math.max(backoff, error.retryAfterMs ?? 0)),
      };
    }
  }

  return async ([prompt, ...repairs]) => {
    const opening: Message = { role: "user", content: `${files}\n\n${prompt?.content}` };
    const messages = [...before, opening, ...repairs];
    let pauseMs = 0;
    for (let number = 1; ; number++) {
      const outcome = await ctx.step("call", async () => {
        if (pauseMs) await sleep(pauseMs);
        return attempt(messages, number);
      });
      if (!("againInMs" in outcome)) return outcome;
      ctx.log(`Trying again: ${outcome.error}`, "warn");
      pauseMs = outcome.againInMs;
    }
  };
}
