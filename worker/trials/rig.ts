import type { Cleanup, FetchOptions, NodeContext } from "../../catalog/context.ts";
import { type NodeDefinition, NodeFailure } from "../../catalog/define.ts";
import { endpointAt } from "../../catalog/infra.ts";
import type { NodeOutcome, Rig, RigRunOptions, ScriptedReply, SentRequest } from "../../catalog/node-tests.ts";
import type { Env } from "../../durable-objects/env.ts";
import { never } from "../../durable-objects/execution/attempt.ts";
import { loadProgram } from "../../durable-objects/execution/program.ts";
import { filesOf } from "../../durable-objects/files/index.ts";
import { variable } from "../../durable-objects/variables.ts";
import type { Start } from "../../engine/facts.ts";
import { Past, type PastFiring } from "../../engine/pieces/past.ts";
import type { Wait } from "../../engine/run.ts";
import type { Resolution } from "../../engine/signals.ts";
import {
  type AccessRef,
  type BusRef,
  equal,
  type FileRef,
  own,
  type SecretRef,
  type Value,
  type Values,
} from "../../engine/values.ts";
import { checkAnswers } from "../../protocol/forms.ts";
import { newRunId } from "../start.ts";
import { facilityOn, withMembers } from "./members.ts";
import { answeredBy, MemoryRun } from "./memory-run.ts";
import { opening } from "./opening.ts";
import { rigPlan, SUBJECT } from "./rig-plan.ts";

type Ending = { answers: Values | null } | { value: Value };
const TESTER = "tester";

/** What one test of a node gets. */
export class NodeRig implements Rig {
  readonly #bindings: Env;
  readonly #node: NodeDefinition;
  readonly #isLive: boolean;
  readonly #id = newRunId();
  readonly #replies: { method?: string; url: URL; replies: ScriptedReply[] }[] = [];
  readonly #endings = new Map<string, Ending[]>();
  readonly #variables = new Map<string, string>();
  readonly #secrets: Values = {};
  readonly #buses = new Map<string, Value[]>();
  readonly #connections = new Map<string, { ref: AccessRef; fields: Record<string, string> }>();

  constructor(bindings: Env, node: NodeDefinition, isLive: boolean) {
    this.#bindings = bindings;
    this.#node = node;
    this.#isLive = isLive;
  }

  reply(request: string, ...replies: ScriptedReply[]): void {
    const [, method, address = ""] = /^(?:([A-Za-z]+) +)?(\S+)$/.exec(request.trim()) ?? [];
    if (!URL.canParse(address))
      throw new Error(`"${request}" is not a request. Write one like "GET https://example.com/items".`);
    this.#replies.push({
      method: method?.toUpperCase(),
      url: new URL(address),
      replies: replies.length ? replies : [{}],
    });
  }

  answer(wait: string, answers: Values | null): void {
    this.#endings.set(wait, [...(this.#endings.get(wait) ?? []), { answers }]);
  }

  event(wait: string, value: Value): void {
    this.#endings.set(wait, [...(this.#endings.get(wait) ?? []), { value }]);
  }

  env(name: string, value: string): void {
    this.#variables.set(name, value);
  }

  secret(value: Value): SecretRef {
    const id = crypto.randomUUID();
    this.#secrets[id] = value;
    return { $secret: id };
  }

  bus(...messages: Value[]): BusRef {
    const id = crypto.randomUUID();
    this.#buses.set(id, messages);
    return { $bus: id };
  }

  file(content: string | Uint8Array, filename: string): Promise<FileRef> {
    return filesOf(this.#bindings, this.#id).put(content, { filename });
  }

  async read(file: Value | undefined): Promise<string> {
    return new TextDecoder().decode(await filesOf(this.#bindings, this.#id).bytes(file as FileRef));
  }

  connection(service: string, fields: Record<string, string> = {}): AccessRef {
    const ref = { $access: crypto.randomUUID(), service, label: "test" };
    this.#connections.set(ref.$access, { ref, fields });
    return ref;
  }

  async run(inputs?: Values, options?: RigRunOptions): Promise<NodeOutcome> {
    const outcome = await this.#play(inputs, options);
    if (outcome.status === "failed") throw new Error(`${this.#node.name} failed: ${outcome.error}`);
    return outcome;
  }

  async fails(inputs?: Values, options?: RigRunOptions): Promise<NodeOutcome & { error: string }> {
    const { error, ...outcome } = await this.#play(inputs, options);
    if (error === undefined)
      throw new Error(`${this.#node.name} should have failed, but gave ${JSON.stringify(outcome.outputs)}.`);
    return { ...outcome, error };
  }

  #variable(name: string): string | undefined {
    return this.#variables.get(name) ?? (this.#isLive ? variable(this.#bindings, name) : undefined);
  }

  #field({ $access, service }: AccessRef, name: string, usual: string | undefined): string | undefined {
    const setting = `WEFT_NODE_TEST_${service}_${name}`
      .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
      .replaceAll("-", "_")
      .toUpperCase();
    return (
      own(this.#connections.get($access)?.fields ?? {}, name) ??
      (this.#isLive ? (this.#variable(setting) ?? usual) : (usual ?? `test-${name}`))
    );
  }

  async #play(inputs: Values = {}, options: RigRunOptions = {}): Promise<NodeOutcome> {
    const requests: SentRequest[] = [];
    const cleanups: Cleanup[] = [];
    const unscripted: string[] = [];
    let { restartAfterStep, restartDuringRequest } = options;
    const restart = (): Promise<never> => {
      restartAfterStep = restartDuringRequest = undefined;
      run.crash();
      return never();
    };
    const network = async (url: string, init: RequestInit): Promise<Response> => {
      const request = new Request(url, init);
      const { method, headers } = request;
      requests.push({ method, url, headers: Object.fromEntries(headers), body: await request.clone().text() });
      if (requests.length === restartDuringRequest) return restart();
      const scripted = this.#scripted(request);
      if (scripted || (this.#isLive && url.startsWith("http"))) return scripted ?? fetch(request);
      unscripted.push(`${method} ${url}`);
      throw new NodeFailure("mistake", "No reply is scripted.");
    };
    const scripted = <T extends object>(name: string): T =>
      facilityOn(name, ({ url, method, body }) => network(url, { method, body: (body as { text: string }).text }));
    const context = (ctx: NodeContext): NodeContext => {
      const fetch = (url: string | URL, init?: FetchOptions): Promise<Response> =>
        ctx.fetch(url, answeredBy(init, network));
      const step: NodeContext["step"] = async (name, work) => {
        const value = await ctx.step(name, work);
        return name === restartAfterStep ? scheduler.wait(0).then(restart) : value;
      };
      const afterNode: NodeContext["afterNode"] = (request) => {
        if (!cleanups.some((other) => equal(other, request))) cleanups.push(request);
      };
      const picked = async (): Promise<AccessRef | undefined> => [...this.#connections.values()].at(-1)?.ref;
      return withMembers(ctx, {
        fetch,
        step,
        afterNode,
        boards: scripted("boards"),
        runs: scripted("runs"),
        ...opening(ctx, { fetch, env: ctx.env }, (...field) => this.#field(...field), [this.#node]),
        picked,
        endpoint: (name) => endpointAt({ fetch }, `http://${name}.test`),
        publishAccess: async (service, fields) => this.connection(service, fields),
      });
    };

    const { plan, nodes } = rigPlan(this.#node, inputs, options.outputs ?? {}, this.#buses);
    const subject: NodeDefinition = { ...this.#node, run: (given, ctx) => this.#node.run(given, context(ctx)) };
    const program = await loadProgram(plan, [subject, ...nodes]);
    const env = (name: string): string | undefined => this.#variable(name);
    const run = new MemoryRun({
      bindings: this.#bindings,
      program,
      startedAt: Date.now(),
      env,
      resolve: this.#resolve,
    });
    const start: Start = { id: this.#id, program: plan.program, version: "test", keepForMs: null };
    if (this.#node.role === "trigger") start.trigger = { node: SUBJECT, event: options.wake ?? {} };
    const events = await run.finish({ start, secrets: this.#secrets });

    if (unscripted.length)
      throw new Error(
        `No reply is scripted for ${unscripted[0]}. Add rig.reply(${JSON.stringify(unscripted[0])}, { json: … }).`,
      );
    if (restartAfterStep ?? restartDuringRequest)
      throw new Error("The node ended before the point at which it was to be restarted.");
    const past = new Past();
    for (const event of events) past.take(event);
    const { status, outputs, error, dealings } = past.firings.get(SUBJECT) as PastFiring;
    if (status === "waiting") {
      throw new Error(
        `Nothing ends the wait "${labelOf(dealings.waits.at(-1)?.name)}". Add rig.answer(…) or rig.event(…) for it.`,
      );
    }
    const logs = events.flatMap((event) => (event.kind === "log" && event.node === SUBJECT ? event.data.message : []));
    return {
      status,
      outputs,
      error,
      requests,
      cleanups,
      logs,
      messages: Object.values(dealings.buses).flatMap((bus) => bus.map(({ data }) => data)),
    };
  }

  #scripted(request: Request): Response | undefined {
    const asked = new URL(request.url);
    const { replies } =
      this.#replies.findLast(({ method = request.method, url }) => {
        const hasQuery = [...url.searchParams].every(([name, value]) => asked.searchParams.has(name, value));
        return (
          method === request.method &&
          url.protocol === asked.protocol &&
          url.host === asked.host &&
          url.pathname === asked.pathname &&
          hasQuery
        );
      }) ?? {};
    const reply = replies && replies.length > 1 ? replies.shift() : replies?.[0];
    if (reply === "no answer") throw new Error("the connection was lost");
    return reply && (reply.json === undefined ? new Response(reply.body, reply) : Response.json(reply.json, reply));
  }

  readonly #resolve = ({ name, signal }: Wait, at: number): Resolution | undefined => {
    const ending = this.#endings.get(labelOf(name))?.shift();
    if (!ending) return signal.until === undefined ? undefined : { kind: "time", at: signal.until };
    if ("value" in ending) return { kind: "event", at, value: ending.value };
    if (!ending.answers) return { kind: "skip", at, by: TESTER };
    const checked = checkAnswers(signal.kind === "form" ? signal.form.fields : [], ending.answers);
    if (!checked.ok)
      throw new Error(`The answers to "${labelOf(name)}" do not fit its form: ${JSON.stringify(checked.problems)}`);
    return { kind: "answer", at, answers: checked.answers, by: TESTER };
  };
}

/** A wait's name in the journal ends with its occurrence. */
const labelOf = (name: string | null | undefined): string => name?.replace(/#\d+$/, "") ?? "";
