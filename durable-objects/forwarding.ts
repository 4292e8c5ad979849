import { DurableObject } from "cloudflare:workers";
import type { Env } from "./env.ts";

type Forwarder<Service, Method extends keyof Service> = new (
  state: DurableObjectState,
  env: Env,
) => DurableObject<Env> & Pick<Service, Method> & { readonly service: Service };

/**
 * A base class that passes calls of `methods` on to its service. If `make` gives a promise, as when it imports code
 * that the Worker should not load at start-up, calls wait for that.
 */
export function forwarding<Method extends string, Service extends Record<Method, unknown>>(
  make: (state: DurableObjectState, env: Env) => Service | Promise<Service>,
  methods: Method[],
): Forwarder<Service, Method> {
  class Base extends DurableObject<Env> {
    service!: Service;

    constructor(state: DurableObjectState, env: Env) {
      super(state, env);
      const made = make(state, env);
      if (made instanceof Promise)
        void state.blockConcurrencyWhile(async () => Object.assign(this, { service: await made }));
      else this.service = made;
    }
  }
  // RPC reaches only what the prototype has.
  for (const name of methods) {
    Object.assign(Base.prototype, {
      [name](this: Base, ...args: unknown[]): unknown {
        return Reflect.apply(this.service[name] as () => unknown, this.service, args);
      },
    });
  }
  return Base as unknown as Forwarder<Service, Method>;
}
