import * as z from "zod";

const name = z.string().regex(/^[a-z][a-z0-9-]{0,29}$/, "use up to 30 lower-case letters, digits and dashes");
const port = z.number().int().min(1).max(65_535);
const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string());

/** Whatever is not listed is refused, so nothing can ask for privileges, devices or the host's own folders. */
const unit = z.strictObject({
  /** An image to pull. */
  image: z.string().min(1).optional(),
  /** In its place: the folder beside `node.ts` that holds a Dockerfile. */
  build: z.string().min(1).optional(),
  buildArgs: variables.optional(),
  /** Replaces the image's entry point and command. */
  command: z.array(z.string()).min(1).optional(),
  env: variables.optional(),
  cpus: z.number().min(0.01).optional(),
  memoryMb: z.number().int().min(16).optional(),
  /** Where each volume appears. */
  mounts: z
    .record(z.string(), z.string().regex(/^\/[^:,]+$/, "give a path in the container, such as /data"))
    .optional(),
  /** It is ready once a GET here gives 2xx. Without it, once its endpoints answer at all. */
  ready: z.strictObject({ port, path: z.string().regex(/^\/[!-~]*$/) }).optional(),
});

const endpoint = z.strictObject({
  /** Needed if there are several units. */
  unit: name.optional(),
  port,
  protocol: z.enum(["http", "tcp"]).default("http"),
});

const infraSpec = z
  .strictObject({
    units: z.record(name, unit),
    volumes: z.array(name).max(16).default([]),
    endpoints: z.record(name, endpoint).default({}),
    /** Volumes that `terminate` leaves. */
    keepOnTerminate: z.array(name).default([]),
    /** The endpoint whose `GET /live` fills the node's live panel. */
    liveEndpoint: name.optional(),
  })
  .superRefine(({ units, volumes, endpoints, keepOnTerminate, liveEndpoint }, context) => {
    const insist = (holds: unknown, message: string, ...path: string[]): void => {
      if (!holds) context.addIssue({ code: "custom", message, path });
    };
    const names = Object.keys(units);
    insist(names.length >= 1 && names.length <= 8, "give from one to eight units", "units");
    for (const [key, { image, build, mounts = {} }] of Object.entries(units)) {
      insist(!image !== !build, "give either image or build", "units", key);
      for (const volume of Object.keys(mounts)) {
        const message = `"${volume}" is not among the volumes, and the host's own folders cannot be mounted`;
        insist(volumes.includes(volume), message, "units", key, "mounts");
      }
    }
    for (const [key, { unit }] of Object.entries(endpoints)) {
      insist(unit ? names.includes(unit) : names.length === 1, "name one of the units", "endpoints", key, "unit");
    }
    for (const volume of keepOnTerminate)
      insist(volumes.includes(volume), `"${volume}" is no volume`, "keepOnTerminate");
    insist(!liveEndpoint || endpoints[liveEndpoint]?.protocol === "http", "name an HTTP endpoint", "liveEndpoint");
  });

const relativePath = z.string().refine((path) => path.split("/").every((part) => !/^\.{0,2}$|[\\:\0]/.test(part)));

/** The files that an image is built from. */
const buildContext = z.record(relativePath, z.strictObject({ base64: z.string(), executable: z.boolean() }));

/** All that a host needs to run one node's containers. */
export const stack = z
  .strictObject({
    /** The node's type. */
    type: z.string(),
    spec: infraSpec,
    /** By the name that a unit's `build` gives. */
    contexts: z.record(z.string(), buildContext),
  })
  .superRefine(({ spec, contexts }, context) => {
    for (const [key, { build }] of Object.entries(spec.units)) {
      if (!build || contexts[build]?.Dockerfile) continue;
      const message = `the node has no folder "${build}" with a Dockerfile`;
      context.addIssue({ code: "custom", message, path: ["spec", "units", key, "build"] });
    }
  });

export type Stack = z.output<typeof stack>;
export type Unit = z.output<typeof unit>;
export type BuildContext = z.output<typeof buildContext>;
export type WrittenSpec = z.input<typeof infraSpec>;

/** Throws an error that names each fault. */
export function readStack(given: unknown): Stack {
  const { data, error } = stack.safeParse(given);
  if (data) return data;
  const faults = error.issues.map((issue) => {
    const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
    return `${issue.path.join(".")}: ${message}`;
  });
  throw new Error(`The containers are refused. ${faults.join("; ")}.`);
}
