import { Misfit } from "../../engine/conform.ts";
import type { CheckedNode, Report } from "../../engine/declaration.ts";
import type { Type } from "../../engine/types.ts";
import type { FileRef } from "../../engine/values.ts";
import { howToReconnect } from "../../protocol/connections.ts";
import { defineNode, NodeFailure, t } from "../define.ts";
import { checkWrittenUrl } from "../written-url.ts";
import { NotText, parseBody, readText } from "./answer.ts";
import { buildRequest, type Call, carriesNoBody } from "./request.ts";

const isRepeatable = ({ method, idempotent }: Call): boolean =>
  idempotent || carriesNoBody(method) || method === "OPTIONS";

function checkCall(node: CheckedNode, report: Report): void {
  const url = node.written("url");
  const isPath = typeof url === "string" && url.startsWith("/") && node.isDriven("account");
  if (!isPath) checkWrittenUrl(node, report);
  const [first, second] = ["body", "form", "text"].filter((input) => node.isDriven(input));
  if (second) {
    const message = `A request has one body, but "${node.id}" has both "${first}" and "${second}".`;
    report({ message, hint: "Keep one: body for JSON, form for form fields, text for anything else.", input: second });
  }
  const method = node.isDriven("method") ? node.written("method") : "GET";
  if (first && carriesNoBody(method)) {
    const hint = 'Add method: "POST", or send the values in "query".';
    report({ message: `A ${method} request cannot carry "${first}".`, hint, input: first });
  }
}

export const httpRequest = defineNode({
  name: "HttpRequest",
  doc: "Calls a web address and gives its answer.",
  effect: "effect",
  inputs: {
    url: t.string.doc("Where to call. A private or local address must be written in the source, or be allowed."),
    method: t
      .oneOf("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
      .default("GET")
      .doc("GET, HEAD and OPTIONS are tried again after a crash or a passing fault."),
    query: t.dict(t.string).optional().doc("Parameters to encode and add to the address."),
    headers: t
      .dict(t.union(t.string, t.secret(t.string)))
      .optional()
      .doc("Headers to send. Secret ones stay out of the run's record."),
    body: t.jsonDict.optional().doc("An object to send as JSON."),
    form: t.dict(t.string).optional().doc("Form fields to send, in place of `body`."),
    text: t.string.widget("text").optional().doc("Text to send as it is, in place of `body`."),
    account: t
      .access()
      .only("wire")
      .optional()
      .doc("A connection to sign the call with. `url` may then be a path, such as `/user`."),
    failOnStatus: t.boolean
      .optional()
      .doc("Whether an answer outside 2xx fails the node. Unset, it does unless `status` or `ok` is wired."),
    idempotent: t.boolean
      .default(false)
      .doc("Sends an `Idempotency-Key` header and lets the call be repeated. Only for services that honour it."),
  },
  outputs: {
    status: t.number.doc("The HTTP status."),
    ok: t.boolean.doc("Whether the status is 2xx."),
    body: t
      .union(t.jsonDict, t.string)
      .restatable(t.json)
      .doc("A JSON object parsed, any other text raw. Restate its type to parse and check the answer."),
    file: t.file.doc("The answer, stored, if it is not text, is too long for `body`, or is wanted only as a file."),
  },
  check: checkCall,
  repeatableWhen(call) {
    return isRepeatable(call);
  },
  async run(call, ctx) {
    if (!call.account && ctx.node.inputs.some(({ name, driver }) => name === "account" && driver)) {
      return ctx.skip("its account closed, and the call must not go unsigned");
    }
    const connection = call.account && (await ctx.open(call.account));
    const { url, init } = buildRequest(call, ctx, connection?.baseUrl);
    // Paths and queries often hold keys, so messages name only the host.
    const what = `${call.method} ${url.host}`;
    const response = await (connection ?? ctx).fetch(url, init);
    const { status, ok } = response;
    const brokeOff = (error: Error): never => {
      const kind = isRepeatable(call) ? "passing" : "interrupted";
      throw new NodeFailure(kind, `${what} answered ${status}, but the answer broke off: ${error.message}`);
    };
    const store = (answer: Response): Promise<FileRef> =>
      ctx.storage().put(answer, { source: url.href }).catch(brokeOff);
    if (ok && ctx.isWired("file") && !ctx.isWired("body")) return { status, ok, file: await store(response) };

    let text = await readText(response).catch((error: Error) =>
      error instanceof RangeError || !ok ? new Misfit(`could not be read (${error.message})`) : brokeOff(error),
    );
    if (text instanceof NotText) {
      const mayStore = ctx.isWired("file") || !(text.isOversized || ctx.isWired("body"));
      if (ok && mayStore) return { status, ok, file: await store(text.response) };
      await text.response.body?.cancel();
      text = new Misfit(`${text.why}. Wire \`file\` to store it`);
    }

    if (!ok && (call.failOnStatus ?? !(ctx.isWired("status") || ctx.isWired("ok")))) {
      const quote = typeof text === "string" && text.trim() ? `: ${text.trim()}` : ".";
      const advice = status === 401 && connection ? ` (${howToReconnect(connection.ref.$access)})` : "";
      throw NodeFailure.fromStatus(status, `${what} answered ${status}${advice}${quote}`, response.headers);
    }
    const body = text instanceof Misfit ? text : parseBody(text, ctx.outputType("body") as Type);
    if (!(body instanceof Misfit)) return { status, ok, body };
    // A restated body describes a success with content, so other answers only close it.
    if (!ok || status === 204 || status === 205 || call.method === "HEAD") return { status, ok };
    throw new NodeFailure("work", `${what} answered ${status}, but its ${body.describe("body")}.`);
  },
});
