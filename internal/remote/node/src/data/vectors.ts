// Stores and searches the vectors of memories. Go keeps them under the agent's
// embedding model, and by itself embeds any memory that comes without one.

import type { Memory } from "@elizaos/core";
import { unless } from "../errors.ts";
import type * as Wire from "../wire.ts";
import { memoryFromWire } from "./convert.ts";
import { count, text, unpack } from "./fields.ts";
import type { Query, Store } from "./store.ts";

const defaultCount = 10;
// To ElizaOS, a memory this like an earlier one is not unique.
const duplicateSimilarity = 0.95;

export function isUnique(memory: Wire.Memory): boolean {
  return unpack(memory.metadata).rest?.unique !== false;
}

export async function hasNearDuplicate(store: Store, memory: Wire.Memory, embedding: unknown): Promise<boolean> {
  const { table, roomId, worldId, entityId } = memory;
  const matches = await nearest(store, { table, roomId, worldId, entityId, limit: 1 }, embedding);
  return (matches?.[0]?.similarity ?? 0) >= duplicateSimilarity;
}

/** Stores the vector that a plugin made for a memory, if it made one. */
export async function putVector(store: Store, memory: Wire.Memory, embedding: unknown): Promise<void> {
  const vector = vectorOf(embedding);
  if (!vector) return;
  const embeddings = [{ memoryId: memory.id, text: memory.content.text ?? "", vector }];
  // Without a model the memory itself is still stored, and can be found by its words.
  await unless("no_model", store.host.call("putEmbeddings", embeddings));
}

export function vectorMethods(store: Store) {
  /** Widens the search until it has enough unique memories, or there are no more. */
  async function nearestUnique(query: Wire.MemoryQuery, embedding: unknown, wanted: number) {
    for (let limit = wanted; ; limit *= 4) {
      const matches = await nearest(store, { ...query, limit }, embedding);
      const unique = matches?.filter((match) => isUnique(match.memory));
      if (!matches || !unique || unique.length >= wanted || matches.length < limit) return unique?.slice(0, wanted);
    }
  }

  /** Moves the matches that have the words to the front, in the order of a search by words. */
  async function rerank(matches: Wire.Match[], query: Wire.MemoryQuery, words: string): Promise<Wire.Match[]> {
    const ranked = await store.list("SearchMemories", { ...query, limit: matches.length * 4 }, words);
    const ranks = new Map(ranked.map((memory, rank) => [memory.id, rank]));
    const rankOf = (match: Wire.Match) => ranks.get(match.memory.id) ?? ranked.length;
    return matches.toSorted((a, b) => rankOf(a) - rankOf(b));
  }

  async function search(params: Query<"searchMemories">): Promise<Wire.Match[]> {
    const limit = count(params.limit ?? params.count) || defaultCount;
    const query: Wire.MemoryQuery = {
      table: params.tableName,
      roomId: text(params.roomId),
      worldId: text(params.worldId),
      entityId: text(params.entityId),
      limit,
    };
    const words = text(params.query);
    const near = await (params.unique
      ? nearestUnique(query, params.embedding, limit)
      : nearest(store, query, params.embedding));
    if (near) {
      const threshold = params.match_threshold;
      const matches = threshold ? near.filter((match) => (match.similarity ?? 0) >= threshold) : near;
      return words && matches.length > 1 ? rerank(matches, query, words) : matches;
    }
    if (!words) {
      throw new Error(
        "searchMemories needs an embedding, and an agent with a TEXT_EMBEDDING model; or pass a query to search by words",
      );
    }
    const recalled = (await store.host.call<Wire.Match[] | null>("recall", { query, text: words })) ?? [];
    return params.unique ? recalled.filter((match) => isUnique(match.memory)) : recalled;
  }

  return {
    async searchMemories(params: Query<"searchMemories">): Promise<Memory[]> {
      const matches = await search(params);
      return matches.map(({ memory, similarity = 0 }) => ({ ...memoryFromWire(memory, store.agentId), similarity }));
    },

    /** Always misses, so that the caller asks the model: Go does not hand vectors back. */
    async getCachedEmbeddings(): Promise<{ embedding: number[]; levenshtein_score: number }[]> {
      return [];
    },

    /** Has nothing to prepare, as Go stores vectors of any width. */
    async ensureEmbeddingDimension(): Promise<void> {},
  };
}

/** Resolves to undefined if there is no vector, or no embedding model to compare it under. */
async function nearest(store: Store, query: Wire.MemoryQuery, embedding: unknown): Promise<Wire.Match[] | undefined> {
  const vector = vectorOf(embedding);
  const matches =
    vector && (await unless("no_model", store.host.call<Wire.Match[] | null>("nearest", { query, vector })));
  return matches === null ? [] : matches;
}

function vectorOf(embedding: unknown): number[] | undefined {
  const isList = Array.isArray(embedding) || embedding instanceof Float32Array || embedding instanceof Float64Array;
  if (!isList || embedding.length === 0) return undefined;
  // Go refuses a number that is too large for a float32.
  return Array.from<unknown, number>(embedding, (n) =>
    typeof n === "number" && Number.isFinite(Math.fround(n)) ? n : 0,
  );
}
