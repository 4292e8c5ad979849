// What production refuses and the local runtime does not, so that a fault would first show after a deploy.
import { AsyncLocalStorage } from "node:async_hooks";
import { Buffer } from "node:buffer";
import { Recent } from "../engine/recent.ts";

const ROW_BYTES = 2_000_000;
const QUERIES = 1000;
const guarded = new WeakSet<object>();

function bytesIn(value: unknown): number {
  if (typeof value === "string") return value.length < ROW_BYTES / 100 ? value.length : Buffer.byteLength(value);
  if (typeof value !== "object" || value === null) return 8;
  if ("byteLength" in value) return value.byteLength as number;
  return Object.values(value).reduce((total: number, part) => total + bytesIn(part), 0);
}

/** V8 stores a string at one or two bytes a character, not as UTF-8. */
const storedBytes = (value: unknown): number =>
  typeof value === "string"
    ? value.length * (value.length > ROW_BYTES / 2 && /[^\0-\xff]/.test(value) ? 2 : 1)
    : bytesIn(value);

function guard(instance: object, method: string, size: (...args: unknown[]) => number): void {
  const prototype = Object.getPrototypeOf(instance);
  if (guarded.has(prototype)) return;
  guarded.add(prototype);
  const original = prototype[method];
  prototype[method] = function (...args: unknown[]): unknown {
    const bytes = size(...args);
    if (bytes > ROW_BYTES) throw new Error(`SQLITE_TOOBIG: a row of ${bytes} bytes, where Cloudflare takes 2 MB.`);
    return original.apply(this, args);
  };
}

/** Each guard holds for every object of the isolate. */
export function limitObjectRows({ sql, kv }: DurableObjectStorage): void {
  guard(sql, "exec", (_query, ...values) => bytesIn(values));
  guard(kv, "put", (_key, value) => storedBytes(value));
}

export function limitDatabaseRows(d1: D1Database): void {
  guard(d1.prepare("SELECT 1"), "bind", (...values) => bytesIn(values));
}

const invocation = new AsyncLocalStorage<{ queries: number }>();

/** Runs the handler of a request, which may make only so many queries of D1. A batch counts as one. */
export function limitQueries<T>(d1: D1Database, handle: () => T): T {
  if (!guarded.has(d1)) {
    guarded.add(d1);
    countCalls(Object.getPrototypeOf(d1), ["batch", "exec"]);
    countCalls(Object.getPrototypeOf(d1.prepare("SELECT 1")), ["run", "all", "first", "raw"]);
  }
  return invocation.run({ queries: 0 }, handle);
}

function countCalls(prototype: Record<string, (...args: unknown[]) => unknown>, methods: string[]): void {
  for (const method of methods) {
    const original = prototype[method] as () => unknown;
    prototype[method] = async function (...args): Promise<unknown> {
      const used = invocation.getStore();
      if (used && ++used.queries > QUERIES) throw new Error(`D1_ERROR: Cloudflare takes ${QUERIES} queries a request.`);
      return Reflect.apply(original, this, args);
    };
  }
}

/** R2 takes one write a second to a key. */
export function limitWrites(bucket: R2Bucket): void {
  const prototype = Object.getPrototypeOf(bucket);
  if (guarded.has(prototype)) return;
  guarded.add(prototype);
  const { put } = prototype;
  const written = new Recent<string, number>(1000);
  prototype.put = async function (key: string, ...rest: unknown[]): Promise<unknown> {
    if (Date.now() - (written.get(key) ?? 0) < 1000)
      throw new Error(`put: Cloudflare takes one write a second to ${key}.`);
    written.set(key, Date.now(), 1);
    return put.call(this, key, ...rest);
  };
}
