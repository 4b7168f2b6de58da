// Plugins are untyped at run time, and Go's decoder refuses a whole record for
// one mistyped field. These give each field its type, or leave it out.

import { isEmpty, isPlainObject, type JsonObject, wholeObject } from "../values.ts";

/** Holds, inside a record's metadata or content, the keys that Go has no field for. */
export const restKey = "_elizaos";

// The years that Go's time.Time reads and writes, less its zero value.
const earliest = Date.parse("0001-01-02T00:00:00Z");
const latest = Date.parse("9999-12-31T00:00:00Z");

/** Reads a name or an id, which platforms often give as a number. */
export function text(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "bigint" || typeof value === "boolean"
    ? String(value)
    : undefined;
}

/** Reads a list of names, or a single one. */
export function texts(value: unknown): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  const items: unknown[] = Array.isArray(value) || value instanceof Set ? [...value] : [value];
  return items.map(text).filter((item) => item !== undefined);
}

/** Reads a limit or an offset. Zero means none. */
export function count(value: unknown): number {
  const whole = Math.trunc(Number(value));
  return whole > 0 && Number.isSafeInteger(whole) ? whole : 0;
}

/** Reads milliseconds, a Date or a date in text. */
export function timeToWire(value: unknown): string | undefined {
  if (typeof value !== "number" && typeof value !== "string" && !(value instanceof Date)) return undefined;
  const time = new Date(value);
  return time.getTime() >= earliest && time.getTime() <= latest ? time.toISOString() : undefined;
}

export function timeFromWire(wire: string | undefined): number | undefined {
  const time = wire ? Date.parse(wire) : Number.NaN;
  return time >= earliest ? time : undefined;
}

/** Returns a record's metadata with its other keys, `rest`, tucked inside. */
export function pack(metadata: unknown, rest: object): JsonObject | undefined {
  const packed = wholeObject(metadata);
  const extra = nonEmpty(rest);
  return extra ? { ...packed, [restKey]: extra } : packed;
}

/** Reverses `pack`. */
export function unpack(packed: JsonObject | undefined): { metadata: JsonObject; rest?: JsonObject } {
  if (!packed || !(restKey in packed)) return { metadata: packed ?? {} };
  const { [restKey]: rest, ...metadata } = packed;
  return { metadata, rest: isPlainObject(rest) ? rest : undefined };
}

/** Copies an object as JSON, unless that leaves nothing in it. */
export function nonEmpty(value: object): JsonObject | undefined {
  const copy = wholeObject(value);
  return isEmpty(copy) ? undefined : copy;
}

/** Applies a partial update, in which undefined leaves a field as it is. */
export function patched<T extends object>(record: T, patch: Partial<T>): T {
  return { ...record, ...Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined)) };
}

/** Adds a key that the guides read and ElizaOS's types lack. It is not copied or stored unless a plugin sets it. */
export function withAlias<T extends object>(record: T, key: string, value: unknown): T {
  if (key in record || !Object.isExtensible(record)) return record;
  const set = (given: unknown) =>
    Object.defineProperty(record, key, { value: given, writable: true, enumerable: true });
  return Object.defineProperty(record, key, { get: () => value, set, configurable: true });
}
