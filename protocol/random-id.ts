/** 32 hex digits that cannot be guessed. */
export const randomId = (): string => crypto.randomUUID().replaceAll("-", "");
