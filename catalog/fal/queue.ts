import { type AccessRef, type FileRef, own, type Values } from "../../engine/values.ts";
import { DAY_SECS } from "../../protocol/time.ts";
import type { NodeContext } from "../context.ts";
import { NodeFailure } from "../failure.ts";
import { runOutsideJob } from "../outside-job.ts";

type Made = { url: string; content_type?: string | null };
type Result = { error?: string; image?: Made; images?: Made[]; video?: Made; has_nsfw_concepts?: boolean[] };

export interface Job {
  account: AccessRef;
  model: string;
  params?: Values;
}

export const MODEL_ID = /^\w[\w.-]*(\/\w[\w.-]*)+$/;
export const MODEL_RULE = "A fal model is named as on its page, such as `fal-ai/flux/dev`.";

/** A job may wait long in the queue before its inputs are fetched. */
const LINK_SECS = DAY_SECS;

/** Where a model's jobs are looked up: its owner and name, without the endpoint below them. */
function appOf(model: string): string {
  const parts = model.split("/");
  return parts.slice(0, parts[0] === "workflows" || parts[0] === "comfy" ? 3 : 2).join("/");
}

/** A link if fal can reach this deployment, or else the bytes. */
async function addressOf(file: FileRef, ctx: NodeContext): Promise<string> {
  const storage = ctx.storage();
  const link = await storage.link(file, LINK_SECS).catch(() => "");
  if (link.startsWith("https://")) return link;
  return `data:${file.mimeType};base64,${Buffer.from(await storage.bytes(file)).toString("base64")}`;
}

/** Runs a model, and stores the pictures or the video that it made. */
export async function generate(
  ctx: NodeContext,
  { account, model, params = {} }: Job,
  wanted: "image" | "video",
  fields: Record<string, string | number | FileRef | undefined>,
): Promise<FileRef[]> {
  if (!MODEL_ID.test(model)) throw new NodeFailure("work", `${JSON.stringify(model)} is not a model. ${MODEL_RULE}`);
  const fal = await ctx.open(account, { service: "fal" });
  const place = (id: string): string => `/${appOf(model)}/requests/${id}`;
  const store = ({ url, content_type }: Made): Promise<FileRef> =>
    url.startsWith("data:")
      ? ctx.storage().internalize(url)
      : ctx.storage().putFromUrl(url, {
          mimeType: content_type?.startsWith(`${wanted}/`) ? content_type : undefined,
          request: { trusted: url.startsWith(`${fal.baseUrl}/`) },
        });

  return runOutsideJob(ctx, {
    title: "The fal job",
    async submit() {
      const json = Object.fromEntries(Object.entries(params).filter(([, value]) => value !== null));
      for (const [name, value] of Object.entries(fields)) {
        if (value === undefined || own(params, name) === null) continue;
        json[name] = typeof value === "object" ? await addressOf(value, ctx) : value;
      }
      return (await fal.json<{ request_id: string }>(`/${model}`, { json })).request_id;
    },
    callOff: (id) => ({ method: "PUT", url: `${place(id)}/cancel`, access: account }),
    async look(id) {
      const failure = (words: string): NodeFailure => new NodeFailure("work", `The fal job ${id} failed: ${words}`);
      const { status, error } = await fal.json<{ status: string; error?: string }>(`${place(id)}/status`);
      if (status !== "COMPLETED") return undefined;
      if (error) throw failure(error);
      const result = await fal.json<Result>(place(id));
      if (result.error) throw failure(result.error);
      const made = [(wanted === "image" ? (result.images ?? result.image) : result.video) ?? []].flat();
      if (!made.length) throw failure(`${model} gave no ${wanted}, but ${Object.keys(result).join(", ")}.`);
      // In place of a picture that its filter refuses, fal sends a black one.
      const kept = made.filter((_, at) => !result.has_nsfw_concepts?.[at]);
      if (!kept.length) throw failure("its safety filter withheld the picture.");
      if (kept.length < made.length) ctx.log(`fal's safety filter withheld ${made.length - kept.length}.`, "warn");
      const files: FileRef[] = [];
      for (const each of kept) files.push(await store(each));
      return files;
    },
  });
}
