import type { Entity, IAgentRuntime, Memory, UUID } from "@elizaos/core";
import { isRecord } from "./json";

export interface MemoryQuery {
  roomId: UUID;
  count?: number;
  unique?: boolean;
}

/** The runtime's memories in one table. */
export class MemoryManager {
  readonly runtime: IAgentRuntime;
  readonly tableName: string;

  constructor({ runtime, tableName }: { runtime: IAgentRuntime; tableName: string }) {
    this.runtime = runtime;
    this.tableName = tableName;
  }

  async createMemory(memory: Memory, unique = false): Promise<void> {
    await this.runtime.createMemory(memory, this.tableName, unique);
  }

  getMemories(query: MemoryQuery & { start?: number; end?: number }): Promise<Memory[]> {
    return this.runtime.getMemories({ count: 10, ...query, tableName: this.tableName });
  }

  getMemoriesByRoomIds(query: { roomIds: UUID[]; limit?: number }): Promise<Memory[]> {
    return this.runtime.getMemoriesByRoomIds({ ...query, tableName: this.tableName });
  }

  searchMemoriesByEmbedding(embedding: number[], query: MemoryQuery & { match_threshold?: number }): Promise<Memory[]> {
    return this.runtime.searchMemories({ count: 10, ...query, embedding, tableName: this.tableName });
  }

  getMemoryById(id: UUID): Promise<Memory | null> {
    return this.runtime.getMemoryById(id);
  }

  addEmbeddingToMemory(memory: Memory): Promise<Memory> {
    return this.runtime.addEmbeddingToMemory(memory);
  }

  removeMemory(id: UUID): Promise<void> {
    return this.runtime.deleteMemory(id);
  }

  removeAllMemories(roomId: UUID): Promise<void> {
    return this.runtime.deleteAllMemories(roomId, this.tableName);
  }

  countMemories(roomId: UUID, unique = true): Promise<number> {
    return this.runtime.countMemories(roomId, unique, this.tableName);
  }
}

export type IMemoryManager = MemoryManager;

export type Account = Entity & { id: UUID; name: string; username: string };

/** An entity, with the two names that an account had. */
export async function getAccount(runtime: IAgentRuntime, id: UUID): Promise<Account | null> {
  const entity = await runtime.getEntityById(id);
  if (!entity) return null;
  const name = entity.names[0] ?? "";
  const profile = Object.values(entity.metadata ?? {}).find((source) => isRecord(source) && source.userName);
  return { ...entity, id, name, username: isRecord(profile) ? String(profile.userName) : (entity.names[1] ?? name) };
}
