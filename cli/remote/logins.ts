import { hostname } from "node:os";
import { rootToken } from "../../protocol/keys.ts";
import { OWNER_ONLY, readJson, replaceFile } from "../disk.ts";
import { CommandError } from "../errors.ts";
import { userConfigPath } from "../user-config.ts";
import { reach } from "./reach.ts";
import type { Target } from "./targets.ts";

interface Login {
  token: string;
  /** Set if `weft login` minted the token, so that `weft logout` revokes it. */
  id?: string;
}

/** By address and not by name, so that an edit to weft.toml cannot send a token elsewhere. */
type Logins = { format: 1; byOrigin: Record<string, Login> };

const path = (): string => userConfigPath("logins.json");
const read = (): Logins => readJson<Logins>(path()) ?? { format: 1, byOrigin: {} };

function keep({ url }: Target, login: Login | undefined): void {
  const { format, byOrigin } = read();
  replaceFile(path(), JSON.stringify({ format, byOrigin: { ...byOrigin, [url]: login } }, null, 2), OWNER_ONLY);
}

export function tokenFor(target: Target): string {
  const token = process.env.WEFT_TOKEN?.trim() || read().byOrigin[target.url]?.token;
  if (token) return token;
  throw new CommandError(
    `You are not logged in to ${target.url}. Run \`weft login ${target.name}\`, or set WEFT_TOKEN.`,
  );
}

/** Takes a token, or `WEFT_SECRET`, which is neither sent nor kept: it mints a token that can be revoked. */
export async function logIn(target: Target, credential: string): Promise<{ name: string; operator: boolean }> {
  let login: Login = { token: credential };
  if (!/^weft_(root_)?[\w-]{43}$/.test(credential)) {
    const body = { name: `weft login on ${hostname()}`, operator: true };
    const { token, id } = await reach(target, rootToken(credential), (api) => api("POST /tokens", { body }));
    login = { token, id };
  }
  const { name, operator } = await reach(target, login.token, (api) => api("GET /me"));
  await revoke(target).catch(() => {});
  keep(target, login);
  return { name, operator };
}

async function revoke(target: Target): Promise<void> {
  const { token = "", id } = read().byOrigin[target.url] ?? {};
  if (id) await reach(target, token, (api) => api("DELETE /tokens/{id}", { params: { id } }));
}

/** Forgets the token. Gives the reason if one that `logIn` minted could not be revoked. */
export async function logOut(target: Target): Promise<string | undefined> {
  if (!read().byOrigin[target.url]) throw new CommandError(`You are not logged in to ${target.url}.`);
  const problem = await revoke(target).catch((error: Error) => error.message);
  keep(target, undefined);
  return problem ?? undefined;
}
