import { generateKeyPairSync } from "node:crypto";
import { jwtVerify } from "jose";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { account, defineAccess, OAUTH_APP } from "../../catalog/access.ts";
import { defineNode, t } from "../../catalog/define.ts";
import { connected, memoryKv, SECRET } from "../../test/fake-storage.ts";
import { runWeft } from "../../test/rig.ts";
import { CLIENT, refuse, startServiceServer } from "../../test/service-server.ts";
import { Resealer } from "../maintenance/reseal.ts";
import { Reach } from "./address.ts";
import { dropCache } from "./cache.ts";
import { ConnectionStore } from "./store.ts";

const [home, other] = await Promise.all([startServiceServer(), startServiceServer()]);
beforeEach(() => [home, other].forEach((server) => void server.reset()));
afterAll(() => [home, other].forEach((server) => void server.stop()));

const KEY = "key/5f2a+91c7";
const bearer = { kind: "header", name: "authorization", value: "Bearer {token}" };
const fields = [{ name: "token", label: "Token" }];
const acme = (more = {}) => ({
  name: "acme",
  title: "Acme",
  baseUrl: home.url,
  acquisition: [{ kind: "static", fields }],
  auth: [bearer],
  ...more,
});
const withKey = (options?) => connected("acme", { token: KEY }, ["acme"], options);

/** Runs `work` as the body of a node that has opened the connection. */
async function use(work, { service = acme(), bindings, expectation, effect = "effect", ...options } = {}) {
  const node = defineNode({
    name: "Use",
    doc: "",
    effect,
    inputs: { account },
    outputs: { result: t.json },
    run: async (given, ctx) => ({ result: (await work(await ctx.open(given.account, expectation), ctx)) ?? null }),
  });
  const run = await runWeft("acme = AcmeAccess {}\nn = Use { account: acme.access }", {
    nodes: [defineAccess("AcmeAccess", service), node],
    bindings: bindings ?? (await withKey()),
    ...options,
  });
  const { acme: access, n } = run.view().nodes;
  const costs = () => run.events().flatMap(({ kind, data }) => (kind === "cost" ? [data] : []));
  return { run, costs, access, result: n?.outputs?.result, error: access?.error ?? n?.error };
}

describe("signing", () => {
  test.each([
    [bearer, { headers: { authorization: `Bearer ${KEY}` } }],
    [{ kind: "query", name: "key", value: "{token}" }, { url: `/a?x=%7E&key=${encodeURIComponent(KEY)}` }],
    [
      { kind: "basic", user: "api", password: "{token}" },
      { headers: { authorization: `Basic ${btoa(`api:${KEY}`)}` } },
    ],
    [{ kind: "path_prefix", value: "/bot{token}" }, { url: `/bot${KEY}/a?x=%7E` }],
    [
      { kind: "sign", service: "s3", region: "auto", accessKeyId: "ID", secretAccessKey: "{token}" },
      { headers: { authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=ID\/\d{8}\/auto\/s3\//) } },
    ],
  ])("applies %j, and what the service echoes is recorded nowhere", async (step, seen) => {
    home.routes["/a"] = home.routes[`/bot${KEY}/a`] = (request) => request;
    const { run, result, access } = await use(
      async (connection, ctx) => {
        const echo = await connection.json("/a?x=%7E");
        ctx.log(JSON.stringify(echo));
        return echo;
      },
      { service: acme({ auth: [step] }) },
    );
    expect(home.requests).toMatchObject([seen]);
    expect(result.method).toBe("GET");
    expect(access.outputs).toEqual({ access: { $access: "c1", service: "acme", label: "Work" } });
    const record = JSON.stringify([...run.object.rows, run.events()]);
    expect(record).not.toContain("5f2a");
    expect(record).not.toContain(btoa(`api:${KEY}`));
  });

  test("a variable moves the service", async () => {
    other.routes["/v2/a"] = () => ({ ok: 1 });
    const { result } = await use((connection) => connection.json("a"), {
      env: { WEFT_ACME_BASE_URL: `${other.url}/v2/` },
    });
    expect(result).toEqual({ ok: 1 });
  });
});

describe("where a credential goes", () => {
  const reach = new Reach(
    acme({ baseUrl: "https://api.acme.example/v1", hosts: ["*.files.example"] }),
    {},
    () => undefined,
  );

  test.each([
    "https://api.acme.example.evil.example/",
    "https://api.acme.example@evil.example/",
    "http://api.acme.example/",
    "https://api.acme.example:8443/",
    "https://evilfiles.example/",
    "http://a.files.example/",
  ])("not to %s", (address) => expect(() => reach.resolve(address, "Acme")).toThrow("goes only to"));

  test.each(["//evil.example/a", "@evil.example", ".evil.example", "\\\\evil.example", "../../a"])(
    "the path %s stays home",
    (path) => expect(reach.resolve(path, "Acme").origin).toBe("https://api.acme.example"),
  );

  test("to a listed host", () =>
    expect(reach.resolve("https://a.files.example/x", "Acme").host).toBe("a.files.example"));

  test("along a redirect at home, but not abroad, nor back again", async () => {
    home.routes["/a"] = () => Response.redirect(`${home.url}/b`, 307);
    home.routes["/b"] = () => Response.redirect(`${other.url}/c`, 307);
    other.routes["/c"] = () => Response.redirect(`${home.url}/d`, 307);
    home.routes["/d"] = () => ({});
    await use((connection) => connection.json("/a"), { allowHosts: ["127.0.0.1"] });
    const sent = [...home.requests, ...other.requests].map(({ path, headers }) => [path, "authorization" in headers]);
    expect(Object.fromEntries(sent)).toEqual({ "/a": true, "/b": true, "/c": false, "/d": false });
  });

  test("not in the address of a redirect that repeats the query", async () => {
    home.routes["/a"] = ({ url }) => Response.redirect(other.url + url);
    const service = acme({ auth: [{ kind: "query", name: "key", value: "{token}" }] });
    const { error } = await use((connection) => connection.json("/a"), { service, allowHosts: ["127.0.0.1"] });
    expect(error).toContain("Refused a redirect");
    expect(other.requests).toEqual([]);
  });
});

describe("a node is told how to mend", () => {
  test("no pick", async () => {
    expect((await use(() => 1, { bindings: {} })).error).toContain("Run `weft connect acme`");
  });

  test("a refused key", async () => {
    const { error } = await use((connection) => connection.json("/me"));
    expect(error).toMatch(/Acme answered 401: Bearer \[secret\] is not valid .*weft connect --replace c1/);
    expect(home.requests).toHaveLength(1);
  });

  test.each([
    ["refused", "/me", "401"],
    ["answered", "/fine", undefined],
    ["down", "/down", undefined],
  ])("a refused key is marked as revoked only if the test call is refused too: %s", async (_, path, problem) => {
    home.routes["/fine"] = () => ({});
    home.routes["/down"] = () => refuse("down", 503);
    const bindings = await withKey();
    const { error } = await use((connection) => connection.json("/me"), {
      bindings,
      service: acme({ test: { path } }),
    });
    const { info } = await bindings.connections.read("c1");
    expect(error).toMatch(/401.*weft connect --replace c1/);
    expect(info.problem?.match(/\d+/)[0]).toBe(problem);
    expect(error + info.problem).not.toContain(KEY);
  });

  test("a permission known to be missing, though an unknown one passes", async () => {
    const expectation = { needs: ["write"] };
    const bindings = await withKey({ info: { permissions: ["read"] } });
    expect((await use(() => 1, { bindings, expectation })).error).toContain("--permissions read,write");
    expect((await use(() => 1, { expectation })).result).toBe(1);
  });

  test("another service's connection", async () => {
    expect((await use(() => 1, { expectation: { service: "slack" } })).error).toContain("needs one to slack");
  });
});

test("a key that was replaced elsewhere is fetched when the cached one is refused", async () => {
  const bindings = await withKey();
  await use(() => 1, { bindings });
  const { info } = await bindings.connections.read("c1");
  await bindings.connections.save({ info, credential: { fields: { token: home.grant().access_token } } });
  expect((await use((connection) => connection.json("/me"), { bindings })).result).toEqual({ name: "demo" });
  expect(home.requests).toHaveLength(2);
});

describe("tokens", () => {
  const oauth = acme({
    acquisition: [{ kind: "oauth2", fields: OAUTH_APP, authorizeUrl: "", tokenUrl: `${home.url}/token` }],
  });
  const signedIn = (leftMs) => {
    const { access_token: token, refresh_token: refreshToken } = home.grant();
    const credential = { refreshToken, expiresAt: Date.now() + leftMs };
    return connected("acme", { ...CLIENT, token }, ["acme"], { info: { kind: "oauth2" }, credential });
  };
  const me = (bindings, service = oauth) => use((connection) => connection.json("/me"), { service, bindings });

  test("one about to run out is renewed once, however many runs open it", async () => {
    const bindings = await signedIn(30_000);
    const runs = await Promise.all(Array.from({ length: 20 }, () => me(bindings)));
    expect(runs.map(({ result }) => result?.name)).toEqual(Array(20).fill("demo"));
    expect(home.calls("/token")).toHaveLength(1);
  });

  test("one that is refused early is renewed, and the call made again", async () => {
    const bindings = await signedIn(3_600_000);
    home.tokens.clear();
    expect((await me(bindings)).result).toEqual({ name: "demo" });
  });

  test("fields are kept from a token's answer, and only the secret ones are blanked", async () => {
    home.routes["/token"] = () => ({ ...home.grant(), team: { id: "T123456" }, user: { token: "user-token" } });
    const keep = [
      { name: "team", path: "team.id", public: true },
      { name: "user", path: "user.token" },
    ];
    const service = acme({ acquisition: [{ ...oauth.acquisition[0], keep }] });
    const { result } = await use(({ value }) => [value("team"), value("user")], {
      service,
      bindings: await signedIn(0),
    });
    expect(result).toEqual(["T123456", "[secret]"]);
  });

  test("a revoked grant asks for a reconnect, and is not tried again", async () => {
    const bindings = await signedIn(0);
    home.revokeAll();
    for (const _ of [1, 2]) expect((await me(bindings)).error).toMatch(/invalid_grant.*--replace c1/);
    expect(home.calls("/token")).toHaveLength(1);
  });

  test.each([() => refuse("busy", 503), () => new Response("<h1>Forbidden</h1>", { status: 403 })])(
    "an outage of the token endpoint ends no connection",
    async (outage) => {
      home.routes["/token"] = outage;
      expect((await me(await signedIn(30_000))).result).toEqual({ name: "demo" });
      const bindings = await signedIn(0);
      expect((await me(bindings)).error).toContain("could not be renewed");
      home.reset();
      expect((await me(bindings)).result).toEqual({ name: "demo" });
    },
  );

  test("a renewal does not undo a replacement made meanwhile", async () => {
    const bindings = await signedIn(0);
    const { info } = await bindings.connections.read("c1");
    const replaced = { info: { ...info, updatedAt: 2 }, credential: { fields: { token: home.grant().access_token } } };
    home.routes["/token"] = () => bindings.connections.save(replaced).then(home.grant);
    await me(bindings);
    expect(await bindings.connections.read("c1")).toEqual(replaced);
  });

  test.each(["assertion", "bearer"])("a JWT is minted from a PKCS #1 key and traded as a %s", async (as) => {
    const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    home.routes["/apps/7/token"] = async ({ headers, body }) => {
      const jwt = as === "bearer" ? headers.authorization.slice(7) : new URLSearchParams(body).get("assertion");
      await jwtVerify(jwt, publicKey, { issuer: "7", maxTokenAge: "10m" });
      return { token: home.grant().access_token, expires_at: "2100-01-01T00:00:00Z" };
    };
    const exchange = { url: `${home.url}/apps/{app}/token`, as };
    const service = acme({
      acquisition: [
        { kind: "mint_jwt", fields: [], algorithm: "RS256", key: "{pem}", claims: { iss: "{app}" }, exchange },
      ],
    });
    const pem = privateKey.export({ type: "pkcs1", format: "pem" }).replaceAll("\n", "\\n");
    const bindings = await connected("acme", { app: "7", pem }, ["acme"], {
      info: { kind: "mint_jwt" },
      credential: { expiresAt: 1 },
    });
    expect((await me(bindings, service)).result).toEqual({ name: "demo" });
    expect((await bindings.connections.read("c1")).credential.expiresAt).toBe(Date.UTC(2100, 0));
  });
});

describe("requests", () => {
  test("a rate limit is waited out, even for an effect", async () => {
    home.routes["/a"] = ({ body }) =>
      home.requests.length === 1 ? refuse("slow down", 429, { "retry-after": "1" }) : JSON.parse(body);
    expect((await use((connection) => connection.json("/a", { json: { n: 1 } }))).result).toEqual({ n: 1 });
  });

  test("a failing server is asked again for a read, but not for an effect", async () => {
    home.routes["/a"] = () => refuse({ message: "down" }, 503);
    await use((connection) => connection.json("/a"), { effect: "repeatable" });
    expect(home.requests.splice(0)).toHaveLength(3);
    expect((await use((connection) => connection.json("/a", { form: { a: 1 } }))).error).toBe(
      "Acme answered 503: down",
    );
    expect(home.requests).toMatchObject([{ method: "POST", body: "a=1" }]);
  });

  test("a refusal inside a 200 fails the node", async () => {
    home.routes["/a"] = () => ({ ok: false, error: "no_channel" });
    const service = acme({ refusal: (body) => (body.ok ? undefined : { message: body.error, status: 400 }) });
    expect((await use((connection) => connection.json("/a"), { service })).error).toContain("no_channel");
  });

  test.each([
    ["cursor", { next: (page) => ({ at: page.next }) }, [0, 1, 2]],
    ["Link header", {}, [0, 1, 2]],
    ["limit", { limit: 2 }, [0, 1]],
  ])("pages are followed by %s", async (_, paging, all) => {
    home.routes["/a"] = ({ query: { at = 0 } }) => {
      const next = at < 2 ? Number(at) + 1 : "";
      const link = `</a?at=0>; rel="first"${next && `, </a?at=${next}>; rel="next"`}`;
      return Response.json({ items: [Number(at)], next }, { headers: { link } });
    };
    const { result } = await use((connection) => connection.list("/a", { items: (page) => page.items, ...paging }));
    expect(result).toEqual(all);
    expect(home.requests).toHaveLength(all.length);
  });
});

describe("meters", () => {
  const meter = {
    "POST /speak/:voice": ({ request, answer }) =>
      answer?.chars && { model: request.model, usage: { chars: answer.chars }, usd: 0.5 },
    "POST /broken": () => undefined.usd,
    "GET /voices": "free",
  };
  const service = acme({ meter });
  const priced = { service: "acme", model: "m", usage: { chars: 9 }, usd: 0.5 };
  const unknown = { service: "acme", usage: null, usd: null };
  const post = (connection, path) => connection.fetch(path, { json: { model: "m" } });

  test("each kind of request has its cost, whether or not the node reads the answer", async () => {
    for (const path of ["/speak/ann", "/broken", "/voices", "/new"]) home.routes[path] = () => ({ chars: 9 });
    const { costs } = await use(
      async (connection) => {
        for (const path of ["/speak/ann", "/broken", "/new", "/speak/missing"]) await post(connection, path);
        await connection.fetch("/voices");
      },
      { service },
    );
    expect(costs()).toEqual([priced, unknown, unknown]);
  });

  test("a stream is read as it passes", async () => {
    const events = 'data: {}\n\ndata: {"chars":9}\n\ndata: [DONE]\n\n';
    home.routes["/speak/ann"] = () => new Response(events, { headers: { "content-type": "text/event-stream" } });
    const { costs, result } = await use(async (connection) => (await post(connection, "/speak/ann")).text(), {
      service,
    });
    expect([result, costs()]).toEqual([events, [priced]]);
  });

  test("a call that is cancelled leaves an unknown cost", async () => {
    home.routes["/speak/ann"] = () => {};
    const { run, costs } = await use((connection) => post(connection, "/speak/ann"), { service, settle: false });
    await expect.poll(() => home.requests.length).toBe(1);
    await run.act((object) => object.cancel("enough"));
    expect(costs()).toEqual([unknown]);
  });
});

describe("the store", () => {
  test("is asked once for many runs", async () => {
    const bindings = await withKey();
    const reached = vi.spyOn(bindings.CONNECTIONS, "getByName");
    for (const _ of [1, 2, 3]) await use(() => 1, { bindings });
    expect(reached).toHaveBeenCalledTimes(2);
    await bindings.connections.forget("c1");
    dropCache(bindings);
    expect((await use(() => 1, { bindings })).error).toContain("No Acme connection is picked");
  });

  test("holds nothing in the clear, and survives a rotation of the root secret", async () => {
    const { connectionRows: rows } = await withKey();
    expect(JSON.stringify([...rows])).not.toContain("5f2a");
    const under = (WEFT_SECRET_PREVIOUS?) =>
      new ConnectionStore(memoryKv(rows), { WEFT_SECRET: "new", WEFT_SECRET_PREVIOUS });
    expect((await under().read("c1")).info.problem).toContain("WEFT_SECRET_PREVIOUS");
    const reseal = (WEFT_SECRET_PREVIOUS?) =>
      under().reseal(new Resealer({ WEFT_SECRET: "new", WEFT_SECRET_PREVIOUS }));
    expect(reseal()).toEqual({ resealed: 0, unreadable: 1 });
    expect(reseal(SECRET)).toEqual({ resealed: 1, unreadable: 0 });
    expect((await under().read("c1")).credential.fields).toEqual({ token: KEY });
  });
});
