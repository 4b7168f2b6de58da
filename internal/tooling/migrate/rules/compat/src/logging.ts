/** Any value as text for the logger. An error keeps its stack. */
export function logText(value: unknown): string {
  if (value instanceof Error) return value.stack ?? String(value);
  if (typeof value !== "object" || value === null) return String(value);
  try {
    return JSON.stringify(value, (_key, inner) =>
      inner instanceof Error || typeof inner === "bigint" ? logText(inner) : inner,
    );
  } catch {
    return String(value); // It refers to itself.
  }
}
