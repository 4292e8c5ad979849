// On the SDK's transport, without its `Client`: that numbers its requests from 0, so two nodes could not share a session.
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  ErrorCode,
  InitializeResultSchema,
  type JSONRPCMessage,
  LATEST_PROTOCOL_VERSION,
  ListToolsResultSchema,
  McpError,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { LIMITS } from "../../engine/limits.ts";
import type { AccessRef } from "../../engine/values.ts";
import { MINUTE_MS } from "../../protocol/time.ts";
import type { Connection } from "../connection.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import type { Session } from "./session.ts";

const SILENCE_MINUTES = 10;
const MOST_PAGES = 100;

/** The protocol says 404 for a session that has ended, and many servers say 400. */
const SESSION_GONE = /^MCP server answered 40[04]\b/;

function withinLimit(response: Response): Response {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.byteLength;
      if (size <= LIMITS.valueBytes) controller.enqueue(chunk);
      else controller.error(new Error(`it is over the limit of ${LIMITS.valueBytes / 2 ** 20} MB`));
    },
  });
  return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
}

/** One node's talk with a server: in the session that it was given, or else in one of its own. */
export class McpClient {
  /** Whether a session that this client begins is to outlast its node. */
  keepsSession = false;
  readonly #server: Connection;
  readonly #url: string;
  readonly #ctx: NodeContext;
  #session: Session | undefined;
  #isOwn = false;

  private constructor(server: Connection, ctx: NodeContext, session: Session | undefined) {
    this.#server = server;
    this.#url = server.value("url") as string;
    this.#ctx = ctx;
    this.#session = session;
  }

  static async open(ctx: NodeContext, account: AccessRef, session?: Session): Promise<McpClient> {
    return new McpClient(await ctx.open(account, { service: "mcp" }), ctx, session);
  }

  get session(): Session | undefined {
    return this.#session;
  }

  /** Rejects with an `McpError` if the server answers with an error of its own. */
  async request(method: string, params: Record<string, unknown>): Promise<unknown> {
    if (!this.#session) await this.#initialize();
    try {
      return (await this.#exchange(method, params)).result;
    } catch (error) {
      if (this.#isOwn || !this.#session?.id || !SESSION_GONE.test((error as Error).message)) throw error;
      this.#ctx.log("The server has ended the session, so this call is made in a new one.", "warn");
      this.#session = undefined;
      return this.request(method, params);
    }
  }

  async tools(): Promise<Tool[]> {
    const all: Tool[] = [];
    for (let pages = 0, cursor: string | undefined; pages < MOST_PAGES; pages++) {
      const page = ListToolsResultSchema.parse(await this.request("tools/list", { cursor }));
      all.push(...page.tools);
      cursor = page.nextCursor;
      if (!cursor) return all;
    }
    throw new NodeFailure("work", `The MCP server sent over ${MOST_PAGES} pages of tools.`);
  }

  /** Has the session ended once the node has. */
  endSession({ unlessCompleted }: { unlessCompleted?: true } = {}): void {
    if (!this.#session?.id) return;
    const headers = { "mcp-session-id": this.#session.id, "mcp-protocol-version": this.#session.version };
    this.#ctx.afterNode({ method: "DELETE", url: this.#url, headers, access: this.#server.ref, unlessCompleted });
  }

  async #initialize(): Promise<void> {
    const clientInfo = { name: "weft-edge", version: "1" };
    const hello = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo };
    const { result, sessionId } = await this.#exchange("initialize", hello).catch((error: Error) => {
      throw error instanceof McpError ? new NodeFailure("work", error.message) : error;
    });
    const { protocolVersion: version } = InitializeResultSchema.parse(result);
    this.#session = { version, ...(sessionId && { id: sessionId }) };
    this.#isOwn = true;
    this.endSession(this.keepsSession ? { unlessCompleted: true } : {});
    if (!SUPPORTED_PROTOCOL_VERSIONS.includes(version))
      throw new NodeFailure("work", `The server speaks version ${version} of MCP, which is not supported.`);
    await this.#transport().send({ jsonrpc: "2.0", method: "notifications/initialized" });
  }

  #transport(): StreamableHTTPClientTransport {
    const transport = new StreamableHTTPClientTransport(new URL(this.#url), {
      sessionId: this.#session?.id ?? undefined,
      redirectPolicy: "follow",
      fetch: async (url, { method, headers, body, signal } = {}) => {
        // Nothing here listens for what a server sends unasked.
        if (method === "GET" && !new Headers(headers).has("last-event-id")) return new Response(null, { status: 405 });
        return withinLimit(await this.#server.send(url, { method, headers, body, signal }));
      },
    });
    if (this.#session) transport.setProtocolVersion(this.#session.version);
    return transport;
  }

  async #exchange(method: string, params: Record<string, unknown>): Promise<{ result: unknown; sessionId?: string }> {
    const transport = this.#transport();
    const id = crypto.randomUUID();
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const lose = (why: string): void => {
      const lost = `The MCP server's answer was lost (${why})`;
      if (method !== "tools/call") reject(new NodeFailure("passing", `${lost}.`));
      else reject(new NodeFailure("interrupted", `${lost}, so the call's outcome is unknown and it was not repeated.`));
    };
    transport.onerror = (error) => (error instanceof NodeFailure ? reject(error) : lose(error.message.slice(0, 300)));
    transport.onmessage = (message: JSONRPCMessage) => {
      if (!("id" in message) || message.id === undefined) return;
      if ("method" in message) {
        const refusal = { error: { code: ErrorCode.MethodNotFound, message: "This client only calls tools." } };
        const reply = message.method === "ping" ? { result: {} } : refusal;
        transport.send({ jsonrpc: "2.0", id: message.id, ...reply }).catch(reject);
      } else if (message.id !== id) return;
      else if ("error" in message) reject(new McpError(message.error.code, message.error.message));
      else resolve(message.result);
    };
    const timer = setTimeout(() => lose(`none came in ${SILENCE_MINUTES} minutes`), SILENCE_MINUTES * MINUTE_MS);
    const abort = (): void => lose("the node was stopped");
    this.#ctx.signal.addEventListener("abort", abort);
    try {
      await transport.start();
      // A failure to send reaches `onerror` too.
      transport.send({ jsonrpc: "2.0", id, method, params }).catch(() => {});
      return { result: await promise, sessionId: transport.sessionId };
    } finally {
      clearTimeout(timer);
      this.#ctx.signal.removeEventListener("abort", abort);
      await transport.close();
    }
  }
}
