import type { FailureKind } from "../engine/facts.ts";
import { NodeFailure } from "./failure.ts";

/** An answer's whole body. It stops reading, and fails, once `what` is over the limit. */
export async function boundedBytes(
  response: Response,
  mostBytes: number,
  what: string,
  ifBroken: FailureKind = "passing",
): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of response.body ?? []) {
      size += chunk.byteLength;
      if (size > mostBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new NodeFailure(ifBroken, `${what} broke off: ${(error as Error).message}`);
  }
  if (size > mostBytes) throw new NodeFailure("work", `${what} is over the limit of ${mostBytes / 2 ** 20} MB.`);
  return Buffer.concat(chunks);
}
