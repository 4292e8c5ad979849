// fetch, Headers and Response. A large response's body stays with the host until the script asks for it.
{
  const { ask, order, cancel, origins, bytesOf, pairsOf, Lent, Pairs } = kit;

  class Headers extends Pairs {
    #values = new Map();

    constructor(source) {
      super();
      if (source) for (const [name, value] of pairsOf(source)) this.append(name, value);
    }

    append(name, value) {
      const key = `${name}`.toLowerCase();
      if (!this.#values.has(key)) this.#values.set(key, []);
      this.#values.get(key).push(`${value}`.trim());
    }

    set(name, value) {
      this.delete(name);
      this.append(name, value);
    }

    delete(name) {
      this.#values.delete(`${name}`.toLowerCase());
    }

    get(name) {
      return this.#values.get(`${name}`.toLowerCase())?.join(", ") ?? null;
    }

    has(name) {
      return this.get(name) !== null;
    }

    getSetCookie() {
      return [...(this.#values.get("set-cookie") ?? [])];
    }

    entries() {
      const names = [...this.#values.keys()].sort();
      // A cookie may hold a comma, so joined ones could not be told apart.
      const valuesOf = (name) => (name === "set-cookie" ? this.getSetCookie() : [this.get(name)]);
      return names.flatMap((name) => valuesOf(name).map((value) => [name, value])).values();
    }
  }

  /** Aborting gives up the request too, whose number is `request.of` when a body is read. */
  function perform(request, signal, make) {
    // Made now, while the script's own line is on the stack.
    const failure = new TypeError();
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const giveUp = () => {
        cancel(id);
        if (request.of) cancel(request.of);
        reject(signal.reason);
      };
      const id = order(request, (value, error) => {
        signal?.removeEventListener("abort", giveUp);
        if (!error) return resolve(make ? make(value, id) : value);
        failure.message = error.message;
        origins.set(failure, id);
        reject(failure);
      });
      signal?.addEventListener("abort", giveUp);
    });
  }

  /** Text or an ArrayBuffer. */
  function bodyOf(body) {
    if (body === undefined || body === null) return undefined;
    if (typeof body === "string") return body;
    if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) return bytesOf(body);
    const text = `${body}`;
    if (text === "[object Object]") {
      throw new TypeError("A body must be text, bytes or URLSearchParams. For JSON, use JSON.stringify.");
    }
    return text;
  }

  /** The content type of a body that is sent as text. */
  const typeOf = (body) =>
    body instanceof URLSearchParams ? "application/x-www-form-urlencoded;charset=UTF-8" : "text/plain;charset=UTF-8";

  const convert = (body, as) => {
    if (typeof body === "string") return as === "text" ? body : ask("encodeText", body);
    return as === "text" ? ask("decodeText", body, "utf-8", false, false) : body.slice(0);
  };

  let received;

  class Response extends Lent {
    /** As the host gives it. Most scripts never look at the headers, so they stay one JSON text until one does. */
    #head;
    #headers;
    /** Text, bytes, or a function that fetches either from the host. */
    #body;
    #isUsed = false;

    static {
      received = (head, body) => {
        const response = new Response(null, null);
        response.#head = head;
        response.#body = body;
        return response;
      };
    }

    static json(value, options) {
      const headers = new Headers(options?.headers);
      if (!headers.has("content-type")) headers.set("content-type", "application/json");
      return new Response(JSON.stringify(value), { ...options, headers });
    }

    constructor(body, options) {
      super();
      const content = bodyOf(body);
      this.#body = content ?? "";
      this.#head = {
        status: options?.status ?? 200,
        statusText: options?.statusText ?? "",
        url: "",
        redirected: false,
      };
      if (options?.headers) this.#headers = new Headers(options.headers);
      if (typeof content === "string" && !this.headers.has("content-type"))
        this.headers.set("content-type", typeOf(body));
    }

    get status() {
      return this.#head.status;
    }

    get statusText() {
      return this.#head.statusText;
    }

    get ok() {
      return this.status >= 200 && this.status < 300;
    }

    get url() {
      return this.#head.url;
    }

    get redirected() {
      return this.#head.redirected;
    }

    get headers() {
      this.#headers ??= new Headers(JSON.parse(this.#head.headers ?? "[]"));
      return this.#headers;
    }

    get bodyUsed() {
      return this.#isUsed;
    }

    get body() {
      throw new TypeError("A body cannot be streamed here. Use text(), json() or arrayBuffer().");
    }

    /** The body, or a promise of it. */
    #take(as) {
      if (this.#isUsed) throw new TypeError("The body has already been read.");
      this.#isUsed = true;
      return typeof this.#body === "function" ? this.#body(as) : convert(this.#body, as);
    }

    async text() {
      return this.#take("text");
    }

    async json() {
      const text = this.#take("text");
      return JSON.parse(typeof text === "string" ? text : await text);
    }

    async arrayBuffer() {
      return this.#take("bytes");
    }

    async bytes() {
      return new Uint8Array(await this.arrayBuffer());
    }

    clone() {
      if (this.#isUsed) throw new TypeError("The body has already been read.");
      const read = this.#body;
      let bytes;
      if (typeof read === "function") {
        this.#body = async (as) => {
          bytes ??= read("bytes");
          return convert(await bytes, as);
        };
      }
      const copy = received(this.#head, this.#body);
      copy.#headers = new Headers(this.headers);
      return copy;
    }
  }

  function requestOf(url, { method = "GET", headers, body: content, redirect }) {
    const body = bodyOf(content);
    const request = {
      url: `${url}`,
      method: `${method}`.toUpperCase(),
      headers: headers ? pairsOf(headers) : [],
      body,
      redirect,
    };
    if (typeof body === "string") request.type = typeOf(content);
    if (body !== undefined && (request.method === "GET" || request.method === "HEAD")) {
      throw new TypeError(`A ${request.method} request cannot have a body. Set its method.`);
    }
    return request;
  }

  function fetch(url, options) {
    try {
      const signal = options?.signal;
      return perform({ kind: "request", request: requestOf(url, options ?? {}) }, signal, (head, id) =>
        received(head, head.body ?? ((as) => perform({ kind: "body", of: id, as }, signal))),
      );
    } catch (error) {
      return Promise.reject(error);
    }
  }

  Object.assign(globalThis, { fetch, Headers, Response });
}
