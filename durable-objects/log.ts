// A line of JSON each, so that Workers Logs can filter by its fields. docs/operating.md explains the events.

type Fields = Record<string, unknown>;

const line = (event: string, error: unknown, more?: Fields): string =>
  JSON.stringify({ event, ...more, error: String(error) });

export const logError = (event: string, error: unknown, more?: Fields): void => console.error(line(event, error, more));

export const logWarning = (event: string, error: unknown, more?: Fields): void =>
  console.warn(line(event, error, more));
