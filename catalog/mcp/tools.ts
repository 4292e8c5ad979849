import { createHash } from "node:crypto";
import { CallToolResultSchema, type ContentBlock, McpError } from "@modelcontextprotocol/sdk/types.js";
import { type FileRef, isObject, type Value, type Values } from "../../engine/values.ts";
import { parseJson } from "../../protocol/json.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import type { Tool, ToolCall } from "../llm/types.ts";
import type { McpClient } from "./client.ts";

export { McpClient } from "./client.ts";

const RENAMED = /_x[0-9a-f]{8}$/;

/** MCP allows dots and 128 characters in a name, and models allow neither. */
function nameForModels(name: string): string {
  if (/^[\w-]{1,64}$/.test(name)) return name;
  const hash = createHash("sha256").update(name).digest("hex").slice(0, 8);
  return `${name.replace(/[^\w-]/g, "_").slice(0, 54)}_x${hash}`;
}

export async function listTools(client: McpClient, only: string[] | undefined): Promise<Tool[]> {
  const all = await client.tools();
  const names = all.map(({ name }) => name);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new NodeFailure("work", `The server has no tool named "${unknown}". It has: ${names.join(", ") || "none"}.`);
  return all
    .filter(({ name }) => only?.includes(name) ?? true)
    .map(({ name, description, inputSchema: { $schema: _, ...schema } }) => ({
      name: nameForModels(name),
      ...(description && { description }),
      parameters: { ...schema, properties: schema.properties ?? {} } as Values,
    }));
}

/** A `toolError` is one that a model could mend by calling differently. */
export type Outcome = { toolError: string } | { result: string; data?: Value; files?: FileRef[] };

export async function callTool(client: McpClient, call: ToolCall, ctx: NodeContext): Promise<Outcome> {
  const given = parseJson(call.arguments.trim() || "{}");
  if (!isObject(given)) return { toolError: "The arguments must be a JSON object." };
  const renamed = RENAMED.test(call.name) ? await client.tools() : [];
  const name = renamed.find(({ name }) => nameForModels(name) === call.name)?.name ?? call.name;
  let answer: unknown;
  try {
    answer = await client.request("tools/call", { name, arguments: given });
  } catch (error) {
    if (error instanceof McpError) return { toolError: error.message };
    throw error;
  }
  const { content, structuredContent: data, isError } = CallToolResultSchema.parse(answer);
  const text = content.map(textOf).join("\n") || (data ? JSON.stringify(data) : "");
  if (isError) return { toolError: text || "The tool failed, and gave no reason." };
  const files: FileRef[] = [];
  for (const block of ctx.isWired("files") ? content : []) {
    const file = fileIn(block);
    if (file) files.push(await ctx.storage().internalize(`data:${file.mimeType};base64,${file.base64}`));
  }
  return { result: text || "(no output)", data: data as Value | undefined, files: files.length ? files : undefined };
}

function fileIn(block: ContentBlock): { mimeType: string; base64: string } | undefined {
  if ("data" in block) return { mimeType: block.mimeType, base64: block.data };
  if (block.type !== "resource" || !("blob" in block.resource)) return undefined;
  return { mimeType: block.resource.mimeType ?? "application/octet-stream", base64: block.resource.blob };
}

function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `${block.name}: ${block.uri}`;
  if (block.type === "resource" && "text" in block.resource) return block.resource.text;
  return `[a file of type ${fileIn(block)?.mimeType}]`;
}
