import { createRequire } from "node:module";
import { join } from "node:path";
import type { MiniflareOptions } from "miniflare";
import type { LocalProject } from "../../protocol/local.ts";
import { moduleForWorkerd } from "../nodes/serve.ts";
import { packagePath, runtimeModules, type WranglerConfig, wranglerConfig } from "../package.ts";
import { serveAsset } from "../project/assets.ts";
import { servePython } from "../python/files.ts";
import { showWorkerLog } from "../terminal/worker-log.ts";
import { serveWebApp } from "../web-app.ts";
import { publicNetwork } from "./public-network.ts";
import { reapWorkerdOnDeath } from "./reaper.ts";

export interface WorkerdOptions {
  /** Under `weft dev`, where no command follows the runs. */
  isServing?: boolean;
  stateDir: string;
  secret: string;
  /** 0 takes any free port. */
  port: number;
  project(): LocalProject;
  /** Answers the web editor. Only `weft dev` has it. */
  editor?(action: string, body: unknown): Promise<[status: number, json: unknown]>;
  /** The modules of the project's own nodes, in base64, which workerd asks for as it needs them. */
  nodeModules(): Record<string, string> | undefined;
  /** Makes it a runtime for tests, which keeps no data and whose `url` takes trials. Offline, nothing in it reaches the network. */
  trials?: "offline" | "online";
}

export interface Workerd {
  url: string;
  /** Resolves once the Worker serves the current `project()`. */
  reload(): Promise<void>;
  /** How many runs are at work, or have news that the index lacks. */
  busyRuns(): Promise<number>;
  stop(): Promise<void>;
}

type Worker = MiniflareOptions["workers"][number];
type Bindings = NonNullable<Worker["config"]["env"]>;

/** Stored objects are filed under this name, so it must never change. */
const WORKER = "weft";
const LOOPBACK = "127.0.0.1";

/** Loaded with `require`, because `import` would first scan megabytes of CommonJS for its exports. */
const library = (): typeof import("miniflare") => createRequire(import.meta.url)("miniflare");

reapWorkerdOnDeath();

export async function startWorkerd(options: WorkerdOptions): Promise<Workerd> {
  let origin = "";
  const miniflare = new (library().Miniflare)({
    host: LOOPBACK,
    port: 0,
    cf: false,
    enableDevRegistry: false,
    resourcePersistencePath: options.trials ? undefined : join(options.stateDir, "data"),
    handleStructuredLogs: ({ message }) => showWorkerLog(message, !!options.isServing),
    unsafeModuleFallbackService: (request) => moduleForWorkerd(request, options.nodeModules(), library()),
    workers: [worker(options, () => origin)],
  });
  const control = async (method: string): Promise<number> => {
    const response = await fetch(await miniflare.unsafeGetDirectURL(WORKER, "Control"), { method });
    if (!response.ok) throw new Error(`The local runtime failed: ${await response.text()}`);
    return ((await response.json()) as { busyRuns: number }).busyRuns;
  };
  try {
    ({ origin } = await miniflare.unsafeGetDirectURL(WORKER, options.trials && "Trials"));
    await control("POST");
    return {
      url: origin,
      reload: async () => void (await control("POST")),
      busyRuns: () => control("GET"),
      stop: () => miniflare.dispose(),
    };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}

function worker({ stateDir, secret, port, project, editor, trials }: WorkerdOptions, url: () => string): Worker {
  const { Response } = library();
  const config = wranglerConfig();
  const bindings: Bindings = {
    ...storageBindings(config),
    [config.assets.binding]: {
      type: "node-handler",
      handler: (request, response) =>
        void (
          serveAsset(stateDir, request, response) ||
          servePython(request, response) ||
          serveWebApp(request, response)
        ),
    },
    WEFT_SECRET: { type: "text", value: secret },
    WEFT_PUBLIC: publicNetwork(),
    WEFT_DEV: {
      type: "fetcher",
      async handler(request) {
        if (request.headers.get("authorization") !== secret) return new Response(null, { status: 401 });
        const [, action] = request.url.split("/editor/");
        if (action) {
          const [status, json] = (await editor?.(action, await request.json())) ?? [
            403,
            { error: "Start weft dev to edit." },
          ];
          return Response.json(json, { status });
        }
        const { variables, ...rest } = project();
        const free = Object.entries(variables).filter(([name]) => !(name in bindings));
        return Response.json({ ...rest, variables: { ...Object.fromEntries(free), WEFT_LOCAL_URL: url() } });
      },
    },
  };
  const modules = [...runtimeModules()].map(([name, contents]) => [
    name,
    { type: name.endsWith(".wasm") ? "wasm" : "esm", contents },
  ]);
  return {
    config: {
      name: WORKER,
      compatibilityDate: config.compatibility_date,
      compatibilityFlags: config.compatibility_flags,
      manifest: {
        mainModule: "local.js",
        modulesRoot: packagePath("dist", "runtime"),
        modules: Object.fromEntries(modules),
      },
      exports: config.exports,
      env: bindings,
    },
    // Requests go straight to the Worker. Miniflare's own front would add a hop.
    dev: {
      cacheAPI: false,
      useModuleFallbackService: true,
      outboundService: trials === "offline" ? { type: "worker", worker: WORKER, exportName: "Offline" } : undefined,
      unsafeDirectSockets: [
        { host: LOOPBACK, port, entrypoint: trials && "Trials" },
        { host: LOOPBACK, entrypoint: "Control" },
      ],
    },
  };
}

function storageBindings({ durable_objects, d1_databases, r2_buckets, worker_loaders }: WranglerConfig): Bindings {
  return Object.fromEntries([
    ...durable_objects.bindings.map(({ name, class_name }) => [
      name,
      { type: "durable-object", worker: WORKER, exportName: class_name },
    ]),
    ...d1_databases.map(({ binding }) => [binding, { type: "d1" }]),
    ...worker_loaders.map(({ binding }) => [binding, { type: "worker-loader" }]),
    ...r2_buckets.map(({ binding }) => [binding, { type: "r2" }]),
  ]);
}
