/** Whether a body is known to be at most this long. Then it can be read whole, which is much quicker than streaming it. */
export const isShort = ({ headers }: Response, mostBytes: number): boolean =>
  !headers.has("content-encoding") && Number(headers.get("content-length") ?? Infinity) <= mostBytes;
