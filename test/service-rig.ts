// What the tests of outside services share: a fake on loopback, and programs in which `acc` is connected to it.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { defineNode, t } from "../catalog/define.ts";
import { connected } from "./fake-storage.ts";
import { runWeft } from "./rig.ts";
import { TriggerRig } from "./trigger-rig.ts";

/** Serves `answer(request)`, which gives JSON or a `Response`. Setting `intercept` answers the next request instead. */
export async function serveFake(answer) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const { pathname: path, searchParams } = new URL(incoming.url, fake.url);
    const bytes = await buffer(incoming);
    const type = headers["content-type"] ?? "";
    const body = type.includes("form")
      ? Object.fromEntries(await new Response(bytes, { headers: { "content-type": type } }).formData())
      : type.includes("json") && bytes.length
        ? JSON.parse(bytes.toString())
        : {};
    const request = { method, path, headers, query: Object.fromEntries(searchParams), body, bytes };
    fake.requests.push(request);
    const { intercept } = fake;
    fake.intercept = undefined;
    const result = await (intercept ?? answer)(request);
    const response = result instanceof Response ? result : Response.json(result);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers)).end(await response.bytes());
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const fake = {
    server,
    answer,
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    intercept: undefined,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  return fake;
}

const MakeFile = defineNode({
  name: "MakeFile",
  doc: "Stores a text.",
  effect: "repeatable",
  inputs: { text: t.string, filename: t.string },
  outputs: { file: t.file },
  run: async ({ text, filename }, ctx) => ({ file: await ctx.storage().put(text, { filename }) }),
});

/** `url` is asked for at each use, as the fake starts later. An input given as `wire("a.b")` is wired. */
export function serviceRig({ access, service, fields, url, stored = {} }) {
  const options = async (more = {}) => ({
    bindings: await connected(service, { ...fields, ...more.fields }, ["acc"], { ...stored, ...more.stored }),
    env: url ? { [`WEFT_${service.toUpperCase()}_BASE_URL`]: url(), ...more.env } : {},
    nodes: [MakeFile],
    settle: more.settle,
  });
  const source = (type, inputs, rest = "") => `acc = ${access}\n${nodeSource("it", type, inputs)}\n${rest}`;
  const start = async (type, inputs = {}, more = {}) => runWeft(source(type, inputs, more.rest), await options(more));
  return {
    start,
    /** The node's outputs, or its `error`. */
    async call(type, inputs = {}, more = {}) {
      const { outputs, error } = (await start(type, inputs, more)).view().nodes.it;
      return error ? { error } : outputs;
    },
    /** A deployed trigger. `heard()` gives its outputs in each run so far. */
    async listen(type, inputs = {}, more = {}) {
      const given = await options(more);
      const rig = new TriggerRig(given);
      if (more.isLocal) rig.env.WEFT_DEV = {};
      await rig.deploy(source(type, inputs, more.rest));
      const heard = async (node = "it") =>
        (await rig.fired())
          .filter(({ trigger }) => trigger.node === node)
          .map(({ view }) => view.nodes[node].error ?? view.nodes[node].outputs);
      /** Moves the clock to the next poll, and waits for its end. */
      const poll = async () => {
        await rig.idle();
        await rig.advance((await rig.status("it")).next[0] - rig.now);
        await rig.idle();
      };
      rig.idle = async () => {
        while (!((await rig.status("it")).next?.[0] > rig.now)) await rig.settle();
        await rig.settle();
      };
      /** What `weft connect --replace` does. */
      const reconnect = async () => {
        const { info, credential } = await rig.env.connections.read("c1");
        await rig.env.connections.save({ info: { ...info, problem: undefined, updatedAt: Date.now() }, credential });
        await rig.service.connectionsChanged();
      };
      return Object.assign(rig, { heard, poll, reconnect });
    },
  };
}

export const wire = (source) => new String(source);
export const fileOf = (text, filename) => wire(`${nodeSource("", "MakeFile", { text, filename }, false)}.file`);

export function nodeSource(id, type, inputs, withAccount = true) {
  const all = Object.entries({ ...(withAccount && { account: wire("acc.access") }), ...inputs });
  const lines = all.flatMap(([name, value]) =>
    value === undefined ? [] : `${name}: ${value instanceof String ? value : JSON.stringify(value)}`,
  );
  return `${id && `${id} = `}${type} {\n${lines.join("\n")}\n}`;
}

/** Crashes a run once the fake has carried out its request, and before the answer is read. */
export async function crashAfterRequest(fake, start) {
  const arrived = Promise.withResolvers();
  fake.intercept = async (request) => {
    arrived.resolve(await fake.answer(request));
    await new Promise(() => {});
  };
  const run = await start({ settle: false });
  await arrived.promise;
  await run.crash();
  return run.view().nodes.it;
}
