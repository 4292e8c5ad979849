import type { z } from "zod";
import type { Env } from "../../durable-objects/env.ts";
import type { PathParams } from "../../protocol/api/endpoint.ts";
import type { Principal } from "../../protocol/principal.ts";

/** What every answer of the API carries. A handler that makes its own `Response` adds them itself. */
export const HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

/** A request that has passed its endpoint's access rule and schemas. */
export interface Call<Key, Spec> {
  env: Env;
  request: Request;
  principal: Spec extends { access: "public" } ? undefined : Principal;
  params: PathParams<Key>;
  query: Spec extends { query: infer Query } ? z.output<Query> : unknown;
  body: Spec extends { body: infer Body } ? z.output<Body> : unknown;
}

type Result<Spec> = Spec extends { response: infer Body } ? z.output<Body> : Response;

/** A function for each endpoint of a table. It returns the JSON of a 200, and refuses by throwing an `ApiError`. */
export type Handlers<Table> = {
  [Key in keyof Table]: (call: Call<Key, Table[Key]>) => Result<Table[Key]> | Promise<Result<Table[Key]>>;
};
