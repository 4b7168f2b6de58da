// Creates, changes and deletes memories.

import { randomUUID } from "node:crypto";
import type { Memory, UUID } from "@elizaos/core";
import type * as Wire from "../wire.ts";
import { memoryFromWire, memoryToWire } from "./convert.ts";
import { agentTables, tableOf } from "./memories.ts";
import { type Filter, pageSize, scan } from "./scan.ts";
import { each, found, type Store } from "./store.ts";
import { hasNearDuplicate, putVector } from "./vectors.ts";

export type MemoryPatch = Partial<Memory> & { id: UUID };

export function memoryWriters(store: Store) {
  async function put(wire: Wire.Memory, embedding: unknown): Promise<void> {
    await store.write("PutMemories", [wire]);
    await putVector(store, wire, embedding);
  }

  /** Leaves a memory that already has the id as it is. */
  function createMemory(memory: Memory, tableName: string, unique = memory.unique): Promise<UUID> {
    const id = memory.id ?? randomUUID();
    return store.exclusively(id, async () => {
      // Converted before any wait, as the caller may go on to change the memory.
      let wire = memoryToWire({ ...memory, id, unique }, tableName);
      if (memory.id && (await store.find("Memory", id))) return id;
      if (unique === undefined && (await hasNearDuplicate(store, wire, memory.embedding))) {
        wire = memoryToWire({ ...memory, id, unique: false }, tableName);
      }
      await put(wire, memory.embedding);
      return id;
    });
  }

  /** Replaces the content, the metadata and the embedding, each only if it is given. */
  function updateMemory({ id, content, metadata, embedding }: MemoryPatch): Promise<boolean> {
    return store.exclusively(id, async () => {
      const stored = await store.find("Memory", id);
      if (!stored) return false;
      if (content || metadata) {
        const old = memoryFromWire(stored, store.agentId);
        const memory = { ...old, content: content ?? old.content, metadata: metadata ?? old.metadata };
        await put(memoryToWire(memory, stored.table), embedding);
      } else {
        await putVector(store, stored, embedding);
      }
      return true;
    });
  }

  /** Deletes memories, and the fragments of those that are documents. */
  async function remove(memories: Wire.Memory[]): Promise<void> {
    const documents = new Set<unknown>(memories.filter(isDocument).map((memory) => memory.id));
    const fragments = documents.size > 0 ? await scan(store, { table: "knowledge" }, fragmentOf(documents)) : [];
    const ids = [...memories, ...fragments].map((memory) => memory.id);
    if (ids.length > 0) await store.write("DeleteMemories", ids);
  }

  /** Deletes a page at a time, so that a large table is never held whole. */
  async function removeAll(query: Wire.MemoryQuery): Promise<void> {
    for (let more = true; more; ) {
      const memories = await store.list("Memories", { ...query, limit: pageSize });
      await remove(memories);
      more = memories.length === pageSize;
    }
  }

  async function deleteManyMemories(ids: UUID[]): Promise<void> {
    await remove(await found(ids, (id) => store.find("Memory", id)));
  }

  return {
    createMemory,
    updateMemory,
    deleteManyMemories,
    deleteMemory: (id: UUID) => deleteManyMemories([id]),

    async upsertMemory(memory: Memory, tableName: string): Promise<void> {
      if (!memory.id || !(await updateMemory({ ...memory, id: memory.id }))) await createMemory(memory, tableName);
    },

    async deleteAllMemories(rooms: UUID | UUID[], tableName: string): Promise<void> {
      const table = tableOf("deleteAllMemories", tableName);
      // Without an id the query would match every room.
      const roomIds = [rooms].flat().filter(Boolean);
      await each(roomIds, (roomId) => removeAll({ table, roomId }));
    },

    async clearAllAgentMemories(): Promise<void> {
      await each(agentTables, (table) => removeAll({ table }));
    },
  };
}

function isDocument(memory: Wire.Memory): boolean {
  return memory.table === "documents" || memory.metadata?.type === "document";
}

function fragmentOf(documents: Set<unknown>): Filter {
  const [only] = documents.size === 1 ? documents : [];
  return { keep: (memory) => documents.has(memory.metadata?.documentId), entry: ["documentId", only] };
}
