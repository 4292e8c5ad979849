import type Anthropic from "@anthropic-ai/sdk";
import { isObject, type Values } from "../../engine/values.ts";
import { parseJson } from "../../protocol/json.ts";
import { NodeFailure } from "../failure.ts";
import type { Attempt } from "./ask.ts";
import { type Call, errorInReply } from "./call.ts";
import type { Endpoint } from "./endpoint.ts";
import { base64Of, fileIn, type MediaUrls } from "./media.ts";
import { cacheMarks, opaqueFor, textOf } from "./messages.ts";
import { effortOf } from "./params.ts";
import type { ReplyAssembler } from "./reply.ts";
import { replySchema } from "./schema.ts";
import type { ChatMessage } from "./types.ts";
import { anthropicTokens } from "./usage.ts";

/** Anthropic demands a cap, and charges only for what is used. */
const DEFAULT_MAX_TOKENS = 32_000;
/** Models before 4.6 think within a budget of tokens. Later ones take an effort. */
const THINKS_ON_A_BUDGET = /^claude-\w+-4(-[0-5]\b|-\d{8}|$)/;
const BUDGETS = { low: 2048, medium: 8192, high: 16_384 };
const SMALLEST_BUDGET = 1024;

type Block = Anthropic.ContentBlockParam;

/** Anthropic's Messages API. It always streams, because the service may drop a long request that does not. */
export async function askAnthropic(
  attempt: Attempt,
  { service }: Endpoint,
  call: Call,
  reply: ReplyAssembler,
): Promise<void> {
  const body = requestBody(attempt, service);
  reply.maxTokens = body.max_tokens;
  const { Anthropic } = await import("@anthropic-ai/sdk");
  const events = await new Anthropic(call.client).messages.create(body, { signal: call.signal });

  const thinking = new Map<number, Values>();
  let started: Anthropic.Usage | undefined;
  for await (const event of events) {
    call.heard();
    if (event.type === "message_start") started = event.message.usage;
    else if (event.type === "content_block_start") startBlock(event, reply, thinking);
    else if (event.type === "content_block_delta") extendBlock(event, reply, thinking.get(event.index));
    else if (event.type === "message_delta") {
      call.spend = { usage: anthropicTokens(started, event.usage), usd: null };
      endReply(event.delta, reply, service);
    }
  }
  if (thinking.size) reply.opaque.thinking = [...thinking.values()];
}

function startBlock(
  { index, content_block: block }: Anthropic.RawContentBlockStartEvent,
  reply: ReplyAssembler,
  thinking: Map<number, Values>,
): void {
  if (block.type === "text") reply.text(block.text);
  else if (block.type === "tool_use") reply.wholeCall({ index, id: block.id, name: block.name });
  else if (block.type === "thinking" || block.type === "redacted_thinking") thinking.set(index, { ...block });
}

function extendBlock(
  { index, delta }: Anthropic.RawContentBlockDeltaEvent,
  reply: ReplyAssembler,
  thought?: Values,
): void {
  if (delta.type === "text_delta") reply.text(delta.text);
  else if (delta.type === "input_json_delta") reply.callPiece({ index, arguments: delta.partial_json });
  else if (delta.type === "signature_delta" && thought) thought.signature = delta.signature;
  else if (delta.type === "thinking_delta" && thought) {
    thought.thinking += delta.thinking;
    reply.reasoning(delta.thinking);
  }
}

function endReply(
  { stop_reason: reason, stop_details }: Anthropic.RawMessageDeltaEvent.Delta,
  reply: ReplyAssembler,
  service: string,
): void {
  if (reason === "schema_enforcement_failed") throw errorInReply(service, "the output did not match its schema");
  if (reason === "refusal") {
    reply.ending = "filtered";
    reply.refusal = stop_details?.explanation ?? "";
  } else if (reason === "max_tokens" || reason === "model_context_window_exceeded") reply.ending = "length";
  else if (reason) reply.ending = "finished";
}

function requestBody(attempt: Attempt, service: string): Anthropic.MessageCreateParamsStreaming {
  const { provider, params = {}, tools = [], toolChoice = "auto" } = attempt;
  const maxTokens = params.maxTokens ?? DEFAULT_MAX_TOKENS;
  const { thinking, effort } = thinkingFor(attempt, maxTokens);
  const wanted = replySchema(attempt.shape);
  const format = wanted?.strict ? ({ type: "json_schema", schema: wanted.schema } as const) : undefined;
  // Only older models take these, and the others say so.
  const sampling = { temperature: params.temperature, top_p: params.topP, top_k: params.topK };
  return {
    model: provider.model,
    max_tokens: maxTokens,
    stream: true,
    ...conversation(attempt, service),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, parameters }) => ({
        name,
        description: description ?? undefined,
        input_schema: parameters as Anthropic.Tool.InputSchema,
      })),
      tool_choice: { type: toolChoice === "required" ? "any" : toolChoice },
    }),
    thinking,
    output_config: effort || format ? { effort, format } : undefined,
    stop_sequences: params.stop?.length ? params.stop : undefined,
    ...sampling,
  };
}

function thinkingFor(
  { provider, params = {} }: Attempt,
  maxTokens: number,
): { thinking?: Anthropic.ThinkingConfigParam; effort?: keyof typeof BUDGETS } {
  const effort = effortOf(params);
  if (!effort) return {};
  if (effort === "none") return { thinking: { type: "disabled" } };
  if (!THINKS_ON_A_BUDGET.test(provider.model))
    return { thinking: { type: "adaptive", display: "summarized" }, effort };
  const budget = Math.max(SMALLEST_BUDGET, Math.min(BUDGETS[effort], Math.floor(maxTokens * 0.6)));
  return { thinking: { type: "enabled", budget_tokens: budget } };
}

/** System messages go apart from the turns, and tool results are blocks of the user's turn. */
function conversation(
  { messages: history, media }: Attempt,
  service: string,
): Pick<Anthropic.MessageCreateParams, "system" | "messages"> {
  const marks = cacheMarks(history);
  const system: Block[] = [];
  const messages: { role: "user" | "assistant"; content: Block[] }[] = [];
  for (const [at, message] of history.entries()) {
    const blocks = blocksOf(message, media);
    const last = blocks.at(-1);
    if (!last) continue;
    if (marks.includes(at)) Object.assign(last, { cache_control: { type: "ephemeral" } });
    const thoughts = opaqueFor(service, message)?.thinking;
    if (Array.isArray(thoughts)) blocks.unshift(...(thoughts as unknown as Block[]));

    const role = message.role === "assistant" ? "assistant" : "user";
    const turn = messages.at(-1);
    if (message.role === "system" || message.role === "developer") system.push(...blocks);
    else if (turn?.role === role) turn.content.push(...blocks);
    else messages.push({ role, content: blocks });
  }
  return { system: system.length ? (system as Anthropic.TextBlockParam[]) : undefined, messages };
}

/** A history may come from a service whose ids hold characters that Anthropic refuses. */
const safeId = (id: string): string => id.replace(/[^\w-]/g, "_");

function imagesOf({ role, content }: ChatMessage, media: MediaUrls): Anthropic.ImageBlockParam[] {
  if (typeof content === "string" || role === "assistant") return [];
  return content.flatMap((part) => {
    const file = fileIn(part);
    if (!file) return [];
    if (!part.image_url)
      throw new NodeFailure("work", `Anthropic takes pictures, and "${file.filename}" is ${file.mimeType}.`);
    const url = media.get(file.$file) as string;
    const inline = { type: "base64", media_type: file.mimeType as "image/png", data: base64Of(url) } as const;
    return { type: "image", source: url.startsWith("data:") ? inline : { type: "url", url } };
  });
}

function blocksOf(message: ChatMessage, media: MediaUrls): Block[] {
  const text = textOf(message);
  const shown = [...imagesOf(message, media), ...(text.trim() ? [{ type: "text", text } as const] : [])];
  if (message.role === "tool") {
    const content = shown[0]?.type === "image" ? shown : text || undefined;
    return [{ type: "tool_result", tool_use_id: safeId(message.tool_call_id ?? ""), content }];
  }
  const calls = (message.tool_calls ?? []).map(({ id, name, arguments: json }): Block => {
    const input = parseJson(json);
    if (!isObject(input))
      throw new NodeFailure("work", `The history's call of "${name}" has arguments that are not a JSON object.`);
    return { type: "tool_use", id: safeId(id), name, input };
  });
  return [...shown, ...calls];
}
