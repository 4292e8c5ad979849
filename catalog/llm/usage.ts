import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";

/** What a call used. Null is unknown. */
export type Spend = { usage: Record<string, number> | null; usd: number | null };

/** Keeps the counts that were reported. Servers that do not count send zeros, and no real call uses nothing. */
function usageOf(counts: Record<string, unknown>): Spend["usage"] {
  const reported = Object.entries(counts).filter((entry): entry is [string, number] => Number.isFinite(entry[1]));
  return reported.some(([, count]) => count > 0) ? Object.fromEntries(reported) : null;
}

export interface ReportedUsage extends Partial<OpenAI.CompletionUsage> {
  search_units?: number;
  cost?: unknown;
  is_byok?: boolean;
  cost_details?: { upstream_inference_cost?: number | null };
}

/** Reads the `usage` of OpenAI's protocol, with OpenRouter's additions. */
export function spendOf(reported: ReportedUsage): Spend {
  const usage = usageOf({
    inputTokens:
      reported.prompt_tokens ?? (reported.completion_tokens === undefined ? reported.total_tokens : undefined),
    outputTokens: reported.completion_tokens,
    cacheReadTokens: reported.prompt_tokens_details?.cached_tokens,
    cacheWriteTokens: reported.prompt_tokens_details?.cache_write_tokens,
    reasoningTokens: reported.completion_tokens_details?.reasoning_tokens,
    searchUnits: reported.search_units,
  });
  // With the user's own key at the host, `cost` is only OpenRouter's fee.
  const atHost = reported.is_byok ? reported.cost_details?.upstream_inference_cost : 0;
  return {
    usage,
    usd: typeof reported.cost === "number" && typeof atHost === "number" ? reported.cost + atHost : null,
  };
}

/** Anthropic leaves cached tokens out of its input count, where OpenAI includes them. */
export function anthropicTokens(
  first: Anthropic.Usage | undefined,
  last: Anthropic.MessageDeltaUsage | undefined,
): Record<string, number> | null {
  const fresh = last?.input_tokens ?? first?.input_tokens ?? Number.NaN;
  const cacheReadTokens = last?.cache_read_input_tokens ?? first?.cache_read_input_tokens;
  const cacheWriteTokens = last?.cache_creation_input_tokens ?? first?.cache_creation_input_tokens;
  return usageOf({
    inputTokens: fresh + (cacheReadTokens ?? 0) + (cacheWriteTokens ?? 0),
    outputTokens: last?.output_tokens,
    cacheReadTokens,
    cacheWriteTokens,
    reasoningTokens: last?.output_tokens_details?.thinking_tokens,
  });
}
