import type { Env } from "../../durable-objects/env.ts";
import type { exampleEndpoints } from "../../protocol/api/examples.ts";
import { diffExamples, type ExampleRequest, type FrozenExample } from "../../protocol/example.ts";
import { admitToRun } from "../boards/access.ts";
import { freeze } from "../pieces/freeze.ts";
import { latestByHand, readRun } from "../pieces/stored-run.ts";
import { askDesk } from "./dev-desk.ts";
import { noRunByHand } from "./executions.ts";
import type { Handlers } from "./handlers.ts";

const askFiles = <T>(env: Env, request: ExampleRequest): Promise<T> =>
  askDesk(env, "examples", request, "A deployment holds no examples. They are files of the project.");

async function exampleOf(env: Env, given: string, program: string | undefined): Promise<FrozenExample> {
  // One that still waits counts, or the run before it would be frozen or compared in its place.
  const id = given === "latest" ? await latestByHand(env, program, "all") : given;
  if (!id) throw noRunByHand();
  return freeze(env, await readRun(env, id));
}

export const exampleHandlers: Handlers<typeof exampleEndpoints> = {
  "GET /runs/{id}/example": ({ env, params, query }) => exampleOf(env, params.id, query.program),

  async "POST /runs/diff"({ env, principal, body: { a, b, program } }) {
    for (const id of [a, b]) await admitToRun(env, principal, id);
    const side = (given: string): Promise<FrozenExample> =>
      given.startsWith("example:")
        ? askFiles(env, { kind: "read", program, name: given.slice("example:".length) })
        : exampleOf(env, given, program);
    return { differences: diffExamples(await side(a), await side(b)) };
  },

  "GET /programs/{name}/examples": async ({ env, params }) => ({
    examples: env.WEFT_DEV ? await askFiles(env, { kind: "list", program: params.name }) : [],
  }),

  async "PUT /programs/{name}/examples/{example}"({ env, principal, params: { name: program, example: name }, body }) {
    if ("params" in body) return askFiles(env, { kind: "save", program, name, params: body.params });
    await admitToRun(env, principal, body.run);
    const example = await exampleOf(env, body.run, program);
    return askFiles(env, { kind: "freeze", program, name, example, expect: body.expect });
  },
};
