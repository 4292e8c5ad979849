import { type AccessRef, own } from "../../engine/values.ts";
import { parseAddress } from "../address.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import { MODEL_SERVICES } from "./services.ts";
import type { Provider } from "./types.ts";

/** All that a model call needs of a node's context. */
export type ModelContext = Pick<
  NodeContext,
  "env" | "fetch" | "signal" | "conceal" | "isWritten" | "meter" | "log" | "open" | "storage" | "workersAi"
>;

/** Where a call goes, and with what key. */
export interface Endpoint {
  kind: keyof typeof MODEL_SERVICES;
  /** Names the service in costs, errors and a history's opaque fields. */
  service: string;
  baseUrl: string;
  trusted: boolean;
  key: string | undefined;
  /** What to do if the service refuses the key. */
  keyAdvice: string;
  /** Has a stored key tried, so that its connection is marked if the service has revoked it. */
  doubtKey?(): Promise<unknown>;
  /** Takes the place of HTTP. */
  binding?: NodeContext["workersAi"];
}

const DEFAULT_MODEL = "gpt-5.4-mini";
const DEFAULT_WORKERS_AI_MODEL = "@cf/openai/gpt-oss-120b";

const setting = (ctx: Pick<ModelContext, "env">, name: string): string | undefined =>
  ctx.env(name)?.trim() || undefined;
const withoutSlash = (url: string): string => url.replace(/\/$/, "");
const howToSet = (name: string): string => `in .env, or for a deployment with \`wrangler secret put ${name}\``;

/** A key and the one address that it may be sent to. Neither ever comes from a wire. */
function credential(ctx: Pick<ModelContext, "env">, prefix: string): { key?: string; baseUrl?: string } {
  return {
    key: setting(ctx, `${prefix}_API_KEY`),
    baseUrl: setting(ctx, `${prefix}_BASE_URL`) ?? setting(ctx, `${prefix}_API_BASE`),
  };
}

export async function endpointOf(provider: Provider, ctx: ModelContext): Promise<Endpoint> {
  const usual = own(MODEL_SERVICES, provider.kind);
  if (!usual) {
    const kinds = Object.keys(MODEL_SERVICES).join(", ");
    throw new NodeFailure("mistake", `"${provider.kind}" is no kind of provider. Use one of: ${kinds}.`);
  }
  const kind = provider.kind as Endpoint["kind"];
  if (provider.account) return connectedEndpoint(kind, provider, provider.account, ctx);
  if (kind === "custom") return customEndpoint(provider, ctx);
  if (kind === "workers_ai") return boundEndpoint(ctx);
  const variable = `${kind.toUpperCase()}_API_KEY`;
  const { key, baseUrl = usual.baseUrl as string } = credential(ctx, kind.toUpperCase());
  if (key && !/^https?:\/\/\S+$/i.test(baseUrl)) {
    throw new NodeFailure(
      "work",
      `${kind.toUpperCase()}_BASE_URL must be an address that begins with http:// or https://.`,
    );
  }
  if (key) return { kind, service: kind, baseUrl, trusted: true, key, keyAdvice: `Check ${variable}.` };
  throw new NodeFailure(
    "work",
    `${variable} is not set. Set it ${howToSet(variable)}, or store a key with \`weft connect\`.`,
  );
}

async function connectedEndpoint(
  kind: Endpoint["kind"],
  provider: Provider,
  account: AccessRef,
  ctx: ModelContext,
): Promise<Endpoint> {
  const connection = await ctx.open(account, { service: MODEL_SERVICES[kind].name });
  const baseUrl = kind === "custom" ? (provider.baseUrl ?? "") : connection.baseUrl;
  const { origin, host } = parseAddress(baseUrl);
  if (origin !== new URL(connection.baseUrl).origin) {
    throw new NodeFailure(
      "work",
      `The key of "${account.label}" goes only to ${connection.baseUrl}, not to ${origin}.`,
    );
  }
  const service = kind === "custom" ? provider.name || host : kind;
  const keyAdvice = `Replace the key of "${account.label}" with \`weft connect --replace ${account.$access}\`.`;
  const { test } = connection.service;
  const doubtKey = test && (() => connection.json(test.path).catch(() => {}));
  return { kind, service, baseUrl, trusted: true, key: connection.value("apiKey"), keyAdvice, doubtKey };
}

function boundEndpoint({ workersAi: binding }: ModelContext): Endpoint {
  const kind = "workers_ai";
  if (binding)
    return {
      kind,
      service: kind,
      baseUrl: "https://workers-ai.invalid",
      trusted: true,
      key: undefined,
      keyAdvice: "",
      binding,
    };
  const fix = 'Store a token with `weft connect`, or for a deployment add [ai] with binding = "AI" to wrangler.toml.';
  throw new NodeFailure("work", `Workers AI is not set up. ${fix}`);
}

function customEndpoint(provider: Provider, ctx: ModelContext): Endpoint {
  const { name } = provider;
  const baseUrl = provider.baseUrl ?? "";
  const url = parseAddress(baseUrl);
  const prefix = name && !own(MODEL_SERVICES, name.toLowerCase()) ? name.toUpperCase().replace(/\W/g, "_") : "CUSTOM";
  const stored = credential(ctx, prefix);
  const isKeysAddress = stored.baseUrl && withoutSlash(stored.baseUrl) === withoutSlash(baseUrl);
  return {
    kind: "custom",
    service: name || url.host,
    baseUrl,
    trusted: ctx.isWritten(baseUrl),
    key: isKeysAddress ? stored.key : undefined,
    keyAdvice: `Its key is ${prefix}_API_KEY, which is sent only if ${prefix}_BASE_URL is this provider's baseUrl.`,
  };
}

/** The provider for callers that name none: whichever has a key set. */
export function defaultProvider(ctx: Pick<ModelContext, "env"> & { workersAi: unknown }, model?: string): Provider {
  const chosen = model || setting(ctx, "WEFT_MODEL");
  if (credential(ctx, "OPENAI").key) return { kind: "openai", model: chosen ?? DEFAULT_MODEL };
  if (credential(ctx, "OPENROUTER").key) return { kind: "openrouter", model: chosen ?? `openai/${DEFAULT_MODEL}` };
  if (ctx.workersAi) return { kind: "workers_ai", model: chosen ?? DEFAULT_WORKERS_AI_MODEL };
  throw new NodeFailure("work", `No model key is set. Set OPENAI_API_KEY or OPENROUTER_API_KEY ${howToSet("<name>")}.`);
}
