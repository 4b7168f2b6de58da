// Reads the values that plugins supply, whatever their declared types say, and copies them as JSON.

import { EventEmitter } from "node:events";

export type Fields = Record<string, unknown>;
export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

export function isPlainObject(value: unknown): value is Fields {
  if (!isObject(value)) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

export function isEmpty(fields: Fields | undefined): boolean {
  return !fields || Object.keys(fields).length === 0;
}

/** Follows a dotted path. */
export function valueAt(root: unknown, path: string): unknown {
  return path.split(".").reduce((at, key) => (isObject(at) ? at[key] : undefined), root);
}

/** Returns a JSON object for a key that the protocol types as one. Anything else goes under `value`. */
export function toFields(value: unknown): Fields | undefined {
  if (value === undefined || value === null) return undefined;
  const json = plain(value);
  return isPlainObject(json) ? json : { value: json };
}

/** Returns a string for a key that the protocol types as one. */
export function toText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" ? value : JSON.stringify(plain(value));
}

/** Views the bytes of an ArrayBuffer, or of a view of one. */
export function toBuffer(value: unknown): Buffer | undefined {
  if (value instanceof ArrayBuffer) return Buffer.from(value);
  return ArrayBuffer.isView(value) ? Buffer.from(value.buffer, value.byteOffset, value.byteLength) : undefined;
}

interface Rules {
  levels: number;
  /** Shared references can make a small graph expand without end. */
  parts: number;
  /** Tells which instances of classes are left out. */
  isLive(instance: object): boolean;
}

const inPassing: Rules = {
  levels: 64,
  parts: 1_000_000,
  isLive: (instance) => hasMethods(Object.getPrototypeOf(instance)),
};
const inFull: Rules = { levels: 256, parts: 5_000_000, isLive: isHandle };

/**
 * Copies any value as JSON, and never throws. Dates become RFC 3339, BigInts
 * digits, bytes base64, Errors `{name, message}`, Maps objects and Sets lists.
 * What has no JSON form is left out, or is null in a list or on its own:
 * functions, objects with methods, cycles, and whatever lies beyond the bounds.
 */
export function plain(value: unknown): Json {
  return new Copier(inPassing).copy(value) ?? null;
}

/**
 * Is `plain` for a copy that takes the original's place, as a stored one does. An instance
 * of a class keeps its fields, as in JSON.stringify, and a value beyond the bounds throws.
 */
export function whole(value: unknown): Json {
  const copier = new Copier(inFull);
  const copy = copier.copy(value) ?? null;
  if (copier.cutShort) {
    throw new RangeError(
      `a value may have ${inFull.levels} levels and ${inFull.parts} parts: split it, or store it as text`,
    );
  }
  return copy;
}

/** Is `whole` for a place where Go takes only an object. */
export function wholeObject(value: unknown): JsonObject | undefined {
  const copy = whole(value);
  return isPlainObject(copy) ? copy : undefined;
}

class Copier {
  readonly #path: object[] = [];
  #parts = 0;
  #tooDeep = false;

  constructor(private readonly rules: Rules) {}

  get cutShort(): boolean {
    return this.#tooDeep || this.#isSpent();
  }

  #isSpent(): boolean {
    return this.#parts > this.rules.parts;
  }

  copy(value: unknown): Json | undefined {
    this.#parts++;
    switch (typeof value) {
      case "string":
      case "boolean":
        return value;
      case "number":
        return Number.isFinite(value) ? value : null;
      case "bigint":
        return value.toString();
      case "object":
        return value === null ? null : this.#descend(value);
      default:
        return undefined;
    }
  }

  #descend(value: object): Json | undefined {
    if (this.#isSpent() || this.#path.includes(value)) return undefined;
    if (this.#path.length >= this.rules.levels) {
      this.#tooDeep = true;
      return undefined;
    }
    this.#path.push(value);
    try {
      return this.#object(value);
    } catch {
      // A getter, a toJSON or a proxy threw: the value has no JSON form.
      return undefined;
    } finally {
      this.#path.pop();
    }
  }

  #object(value: object): Json | undefined {
    if (Array.isArray(value)) return this.#list(value);
    if (isRuntime(value)) return undefined;
    if (!isPlainObject(value)) return this.#instance(value);
    return hasToJSON(value) ? this.copy(value.toJSON()) : this.#fields(value);
  }

  #instance(value: object): Json | undefined {
    if (value instanceof Error) return { name: String(value.name), message: String(value.message) };
    if (value instanceof Map) return this.#fields(Object.fromEntries(value));
    if (value instanceof Set) return this.#list(value);
    if (value instanceof Float32Array || value instanceof Float64Array) return this.#list(value);
    const bytes = toBuffer(value);
    if (bytes) return bytes.toString("base64");
    if (hasToJSON(value)) return this.copy(value.toJSON());
    return this.rules.isLive(value) ? undefined : this.#fields(value);
  }

  #list(items: Iterable<unknown>): Json[] {
    const copy: Json[] = [];
    for (const item of items) {
      if (this.#isSpent()) break;
      copy.push(this.copy(item) ?? null);
    }
    return copy;
  }

  #fields(value: object): JsonObject {
    const copy: JsonObject = {};
    for (const key of Object.keys(value)) {
      if (this.#isSpent()) break;
      const field = this.copy(Reflect.get(value, key));
      if (field === undefined) continue;
      // Assigning to this key would set the prototype.
      if (key === "__proto__") Object.defineProperty(copy, key, { value: field, enumerable: true });
      else copy[key] = field;
    }
    return copy;
  }
}

function hasToJSON(value: object): value is { toJSON(): unknown } {
  return "toJSON" in value && typeof value.toJSON === "function";
}

/** The runtime rides along in events and states, and holds every secret. */
function isRuntime(value: unknown): boolean {
  return isObject(value) && typeof value.getSetting === "function";
}

/** Tells a client, a stream or a service from data: it shows no fields, or leads to the runtime, to events or to itself. */
function isHandle(instance: object): boolean {
  if (Object.keys(instance).length === 0) return hasMethods(Object.getPrototypeOf(instance));
  try {
    JSON.stringify(instance, (_key, part) => {
      if (isRuntime(part) || part instanceof EventEmitter) throw new TypeError("a live object");
      return typeof part === "bigint" ? null : part;
    });
    return false;
  } catch {
    return true;
  }
}

function hasMethods(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.prototype) return false;
  return Reflect.ownKeys(prototype).length > 1 || hasMethods(Object.getPrototypeOf(prototype));
}
