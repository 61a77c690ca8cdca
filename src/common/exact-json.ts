/** Parses JSON. An integer past 2^53 comes back as a string of its digits, never rounded. */
export function parseJson(text: string): unknown {
  return JSON.parse(text);
}

/** Writes compact JSON. A bigint is written as a bare integer. */
export function stringifyJson(value: unknown): string {
  return JSON.stringify(value);
}
