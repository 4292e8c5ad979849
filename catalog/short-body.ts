const SHORT_BYTES = 4096;

/** Whether a body is known to be short. A script's `fetch` reads such a one whole, which is much quicker than a stream. */
export const isShort = ({ headers }: Response): boolean =>
  !headers.has("content-encoding") && Number(headers.get("content-length") ?? Infinity) <= SHORT_BYTES;
