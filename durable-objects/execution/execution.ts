import type { Resealed } from "../../protocol/backup.ts";
import type { ExecutionApi } from "../../protocol/execution.ts";
import { forwarding } from "../forwarding.ts";
import { announceWatchers, platformHost, viewerOn } from "./platform.ts";
import { resealRun } from "./reseal.ts";
import { RunService } from "./service.ts";

export { busyRuns } from "./platform.ts";

const Forwarder = forwarding(
  (state, env) => new RunService(platformHost(state, env)),
  [
    "start",
    "call",
    "settled",
    "launch",
    "view",
    "events",
    "task",
    "answer",
    "deliver",
    "wake",
    "cancel",
    "resume",
    "erase",
    "ring",
    "reindex",
  ],
);

/** One object for each run, holding its journal and its alarm. */
export class Execution extends Forwarder implements ExecutionApi {
  isBlank(): boolean {
    return !this.service.isLoaded;
  }

  onUnpause(): Promise<void> {
    return this.service.unpause();
  }

  async onReseal(): Promise<Resealed> {
    return resealRun(this.ctx, this.env);
  }

  override alarm(): Promise<void> {
    return this.service.alarm();
  }

  override async fetch(request: Request): Promise<Response> {
    const { pathname, searchParams: query } = new URL(request.url);
    const { 0: client, 1: server } = new WebSocketPair();
    if (pathname === "/caller") {
      this.ctx.acceptWebSocket(server, ["caller"]);
      return new Response(null, { status: 101, webSocket: client });
    }
    const found = await this.service.watch(() => {
      this.ctx.acceptWebSocket(server, ["viewer"]);
      server.serializeAttachment({
        after: Number(query.get("after")) || 0,
        full: query.get("full") === "true",
        name: query.get("name") ?? "",
      });
      return viewerOn(server);
    });
    if (found) announceWatchers(this.ctx.getWebSockets("viewer"));
    return found ? new Response(null, { status: 101, webSocket: client }) : new Response(null, { status: 404 });
  }

  /** Viewers only listen. */
  override webSocketMessage(): void {}

  override webSocketClose(socket: WebSocket): void {
    announceWatchers(this.ctx.getWebSockets("viewer").filter((other) => other !== socket));
  }
}
