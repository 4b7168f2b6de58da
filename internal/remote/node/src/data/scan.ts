import type * as Wire from "../wire.ts";
import { page, type Store } from "./store.ts";

// Keeps a whole table from arriving as one message, which has a size limit.
export const pageSize = 500;

/** A condition that Go's queries do not have. */
export interface Filter {
  keep(memory: Wire.Memory): boolean;
  /** An entry that every memory to keep has in its metadata or content, so that Go can leave out the rest. */
  entry?: [key: string, value: unknown];
}

/** Runs a query, with a filter applied before its limit and offset. */
export async function scan(store: Store, query: Wire.MemoryQuery, filter?: Filter): Promise<Wire.Memory[]> {
  const { limit = 0, offset = 0 } = query;
  if (!filter && limit > 0 && limit <= pageSize) return store.list("Memories", query);

  // By id, as a memory that arrives between two pages repeats another.
  const kept = new Map<string, Wire.Memory>();
  const hint = filter?.entry && hintOf(...filter.entry);
  // Without a filter, Go can skip the offset itself.
  const first = filter ? 0 : offset;
  const wanted = limit ? offset - first + limit : Number.POSITIVE_INFINITY;
  for (let read = first, size = Math.min(wanted, pageSize); kept.size < wanted; read += size, size = pageSize) {
    const memories = await store.list("Memories", { ...query, hint, limit: size, offset: read });
    for (const memory of memories) if (!filter || filter.keep(memory)) kept.set(memory.id, memory);
    if (memories.length < size) break;
  }
  return page([...kept.values()], limit, offset - first);
}

/** Gives a hint only for as much as JavaScript and Go are sure to write alike. */
function hintOf(key: string, value: unknown): string | undefined {
  const isPlain = (item: unknown) => typeof item === "string" && /^[\w .:/@-]*$/.test(item);
  if (!isPlain(key)) return undefined;
  return `"${key}":${isPlain(value) || typeof value === "boolean" ? JSON.stringify(value) : ""}`;
}
