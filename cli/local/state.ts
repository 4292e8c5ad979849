import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { OWNER_ONLY, readJson, replaceFile, stampOf } from "../disk.ts";
import { tryLock } from "../lock.ts";
import { makeIgnoredFolder } from "../project/project.ts";

/** How other commands find the one that runs a state folder's runtime. */
export interface HostRecord {
  format: 1;
  /** The port of the host's control socket. */
  port: number;
  token: string;
}

/** The sole right to run a runtime on a state folder. */
export interface Claim {
  secret: string;
  announce(record: HostRecord): void;
  /** False once the folder has been deleted or replaced. */
  isIntact(): boolean;
  release(): void;
}

const recordPath = (stateDir: string): string => join(stateDir, "host.json");

/** Undefined while another command holds it. A folder with no secret gets `newSecret`. */
export function claimState(stateDir: string, newSecret = randomBytes(32).toString("base64url")): Claim | undefined {
  makeIgnoredFolder(stateDir);
  const lockPath = join(stateDir, "host.lock");
  const unlock = tryLock(lockPath);
  if (!unlock) return undefined;
  rmSync(recordPath(stateDir), { force: true });
  const secretPath = join(stateDir, "secret");
  if (!existsSync(secretPath)) replaceFile(secretPath, newSecret, OWNER_ONLY);
  const stamp = stampOf(secretPath);
  const isIntact = (): boolean => stampOf(secretPath) === stamp && existsSync(lockPath);
  return {
    secret: readFileSync(secretPath, "utf8").trim(),
    announce: (record) => replaceFile(recordPath(stateDir), JSON.stringify(record), OWNER_ONLY),
    isIntact,
    release(): void {
      if (isIntact()) rmSync(recordPath(stateDir), { force: true });
      unlock();
    },
  };
}

export function hostRecord(stateDir: string): HostRecord | undefined {
  return readJson(recordPath(stateDir));
}
