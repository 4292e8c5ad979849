import { hash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { globSync, mkdirSync } from "node:fs";
import { createServer, type IncomingMessage, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { HOST_HEADERS, HostRefusal } from "../protocol/host.ts";
import { readStack } from "../protocol/infra-spec.ts";
import { Engine } from "./engine.ts";
import { relayRequest, relayUpgrade, tunnel } from "./relay.ts";
import { Supervisor } from "./supervisor.ts";

interface DaemonOptions {
  /** Where it keeps what is wanted of each stack. */
  dir: string;
  token: string;
  address: string;
  port: number;
  /** A network of the engine's for every container, in place of one for each stack. */
  network?: string;
}

export interface Daemon {
  url: string;
  /** The containers keep running. */
  close(): void;
}

const ROUTE = /^\/v1\/stacks\/([a-z0-9][a-z0-9-]{0,79})(?:\/(stop|logs)|\/endpoints\/([a-z0-9-]+))?(?:\?lines=(\d+))?$/;
const MOST_BODY_BYTES = 32 * 2 ** 20;

const refusal = (status: number, message: string): Error => Object.assign(new Error(message), { status });

function reply(response: ServerResponse, status: number, body: unknown): void {
  const headers = { "content-type": "application/json", [HOST_HEADERS.answeredBy]: "host" };
  response.writeHead(status, { ...headers, ...(status === 401 && { "www-authenticate": "Bearer" }) });
  response.end(JSON.stringify(body));
}

function refuse(response: ServerResponse, error: Error & { status?: number }): void {
  reply(response, error.status ?? (error instanceof HostRefusal ? 409 : 500), { error: error.message });
}

/** Serves the host adapter's contract on one port, and brings back whatever was running. */
export async function startDaemon({ dir, token, address, port, network }: DaemonOptions): Promise<Daemon> {
  const engine = new Engine(network);
  const stacks = new Map<string, Supervisor>();
  const supervisorOf = (id: string): Supervisor => {
    const supervisor = stacks.get(id) ?? new Supervisor(id, join(dir, "stacks", `${id}.json`), engine);
    stacks.set(id, supervisor);
    return supervisor;
  };
  const expected = hash("sha256", `Bearer ${token}`, "buffer");

  const admit = ({ headers, url = "" }: IncomingMessage) => {
    if (!timingSafeEqual(hash("sha256", headers.authorization ?? "", "buffer"), expected)) {
      throw refusal(401, "The host's token is missing or wrong.");
    }
    const [, id, verb = "", endpoint, lines = "100"] = ROUTE.exec(url) ?? [];
    if (!id) throw refusal(404, "This version of weft host has no such address.");
    return { stack: supervisorOf(id), verb, endpoint, lines: Number(lines) };
  };

  const serve = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { stack, verb, endpoint, lines } = admit(request);
    if (endpoint) {
      const { socket, protocol } = await stack.connect(endpoint);
      if (protocol === "http" && !response.destroyed) return relayRequest(request, response, socket);
      socket.destroy();
      throw refusal(426, `"${endpoint}" is a TCP endpoint, which takes a WebSocket.`);
    }
    const action = `${request.method} ${verb}`.trim();
    if (action !== "GET") await engine.ping();
    if (action === "GET logs") return reply(response, 200, await stack.logs(lines));
    if (action === "PUT") {
      if (Number(request.headers["content-length"]) > MOST_BODY_BYTES) throw refusal(413, "The stack is over 32 MB.");
      const read = json(request).then(readStack);
      stack.apply(await read.catch((error) => Promise.reject(refusal(400, error.message))));
    } else if (action === "POST stop") await stack.stop();
    else if (action === "DELETE") await stack.terminate();
    else if (action !== "GET") throw refusal(405, `${request.method} is not allowed here.`);
    reply(response, 200, stack.status);
  };

  const upgrade = async (request: IncomingMessage, caller: Socket, head: Buffer): Promise<void> => {
    const { stack, endpoint = "" } = admit(request);
    const { socket, protocol } = await stack.connect(endpoint);
    if (caller.destroyed) socket.destroy();
    else (protocol === "tcp" ? tunnel : relayUpgrade)(request, caller, head, socket);
  };

  const server = createServer((request, response) => void serve(request, response).catch((e) => refuse(response, e)));
  // Longer than a client keeps an idle connection, so that it never sends on one that is just being closed.
  server.keepAliveTimeout = 120_000;
  server.on("upgrade", (request, caller: Socket, head) => {
    caller.on("error", () => {});
    upgrade(request, caller, head).catch((error) => {
      const response = new ServerResponse(request).on("finish", () => caller.destroySoon());
      response.shouldKeepAlive = false;
      response.assignSocket(caller);
      refuse(response, error);
    });
  });

  mkdirSync(join(dir, "stacks"), { recursive: true, mode: 0o700 });
  await once(server.listen(port, address), "listening");
  for (const file of globSync("*.json", { cwd: join(dir, "stacks") })) supervisorOf(basename(file, ".json")).resume();
  return {
    url: `http://${address.includes(":") ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`,
    close() {
      for (const supervisor of stacks.values()) supervisor.release();
      server.close().closeAllConnections();
    },
  };
}
