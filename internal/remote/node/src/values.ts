// Reads the values that plugins supply, whatever their declared types say, and copies them as JSON.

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

const maxDepth = 64;
// Shared references can make a small graph expand without end.
const maxValues = 1_000_000;

/**
 * Copies any value as JSON, and never throws. Dates become RFC 3339, BigInts
 * digits, bytes base64, Errors `{name, message}`, Maps objects and Sets lists.
 * What has no JSON form is left out, or is null in a list or on its own:
 * functions, live objects, cycles, and whatever lies beyond the bounds.
 */
export function plain(value: unknown): Json {
  return new Copier().copy(value) ?? null;
}

/** Is `plain` for a place where Go takes only an object. */
export function plainObject(value: unknown): JsonObject | undefined {
  const copy = plain(value);
  return isPlainObject(copy) ? copy : undefined;
}

class Copier {
  readonly #path: object[] = [];
  #budget = maxValues;

  copy(value: unknown): Json | undefined {
    this.#budget--;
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
    if (this.#budget < 0 || this.#path.length >= maxDepth || this.#path.includes(value)) return undefined;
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
    if (!isPlainObject(value)) return this.#instance(value);
    // The runtime rides along in events and states, and holds every secret.
    if ("getSetting" in value && typeof value.getSetting === "function") return undefined;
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
    return hasBehaviour(Object.getPrototypeOf(value)) ? undefined : this.#fields(value);
  }

  #list(items: Iterable<unknown>): Json[] {
    const copy: Json[] = [];
    for (const item of items) {
      if (this.#budget < 0) break;
      copy.push(this.copy(item) ?? null);
    }
    return copy;
  }

  #fields(value: object): JsonObject {
    const copy: JsonObject = {};
    for (const key of Object.keys(value)) {
      if (this.#budget < 0) break;
      const field = key === "__proto__" ? undefined : this.copy(Reflect.get(value, key));
      if (field !== undefined) copy[key] = field;
    }
    return copy;
  }
}

function hasToJSON(value: object): value is { toJSON(): unknown } {
  return "toJSON" in value && typeof value.toJSON === "function";
}

/** Distinguishes a client, a stream or a service from an instance that only carries data. */
function hasBehaviour(prototype: object | null): boolean {
  if (prototype === null || prototype === Object.prototype) return false;
  return Reflect.ownKeys(prototype).length > 1 || hasBehaviour(Object.getPrototypeOf(prototype));
}
