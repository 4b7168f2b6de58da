// Reads memories.

import { isDeepStrictEqual } from "node:util";
import type { Memory, UUID } from "@elizaos/core";
import type * as Wire from "../wire.ts";
import { memoryFromWire } from "./convert.ts";
import { count, text, timeToWire } from "./fields.ts";
import { type Filter, scan } from "./scan.ts";
import { each, found, page, type Query, type Store } from "./store.ts";
import { isUnique } from "./vectors.ts";

/** The tables that ElizaOS counts as all of an agent's memories. */
export const agentTables = ["memories", "messages", "facts", "documents"];

interface Conditions {
  unique?: boolean;
  metadata?: Record<string, unknown>;
}

type Selection = Query<"getMemories"> & Conditions & { orderDirection?: "asc" | "desc" };

/** What ElizaOS 2.0 passes to countMemories. */
interface Census extends Conditions {
  tableName?: string;
  roomId?: UUID;
  roomIds?: UUID[];
  entityId?: UUID;
}

type WorldSelection = Partial<Query<"getMemoriesByWorldId">> & { worldIds?: UUID[] };

export function memoryReaders(store: Store) {
  const fromWire = (wire: Wire.Memory) => memoryFromWire(wire, store.agentId);

  /** Ignores `entityId`. In ElizaOS it names who is asking, and plugins pass it without meaning to filter. */
  async function getMemories(params: Selection): Promise<Memory[]> {
    if (Number(params.offset) < 0) throw new RangeError("getMemories: offset must not be negative");
    const query: Wire.MemoryQuery = {
      table: tableOf("getMemories", params.tableName),
      roomId: text(params.roomId),
      worldId: text(params.worldId),
      // ElizaOS's bounds are inclusive, and Go's are not.
      after: params.start ? timeToWire(new Date(params.start).getTime() - 1) : undefined,
      before: params.end ? timeToWire(new Date(params.end).getTime() + 1) : undefined,
      oldestFirst: params.orderDirection === "asc",
      limit: count(params.limit ?? params.count),
      offset: count(params.offset),
    };
    if (params.agentId && params.agentId !== store.agentId) return [];
    return (await scan(store, query, filterOf(params))).map(fromWire);
  }

  async function getMemoriesByRoomIds(params: { tableName: string; roomIds: UUID[]; limit?: number }) {
    const { tableName, limit } = params;
    // Without an id the query would match every room.
    const rooms = await found(params.roomIds.filter(Boolean), (roomId) => getMemories({ tableName, roomId, limit }));
    return page(newestFirst(rooms.flat()), limit);
  }

  async function countIn(query: Wire.MemoryQuery, conditions: Conditions): Promise<number> {
    if (Object.keys(conditions.metadata ?? {}).length > 0)
      return (await scan(store, query, filterOf(conditions))).length;
    // Only a duplicate is marked, and those are few.
    const duplicates = conditions.unique ? await scan(store, query, isDuplicate) : [];
    return Math.max((await store.countMemories(query)) - duplicates.length, 0);
  }

  return {
    getMemories,
    getMemoriesByRoomIds,

    async getMemoryById(id: UUID): Promise<Memory | null> {
      const wire = await store.find("Memory", id);
      return wire ? fromWire(wire) : null;
    },

    async getMemoriesByIds(ids: UUID[], tableName?: string): Promise<Memory[]> {
      const wires = await found(ids, (id) => store.find("Memory", id));
      return newestFirst(wires.filter((wire) => !tableName || wire.table === tableName).map(fromWire));
    },

    /** Goes by the world's rooms, as a memory need not name its world. */
    async getMemoriesByWorldId(params: WorldSelection): Promise<Memory[]> {
      const worldIds = (params.worldIds ?? [params.worldId]).filter(Boolean);
      const rooms = await each(worldIds, (worldId) => store.list("Rooms", { worldId }));
      return getMemoriesByRoomIds({
        tableName: params.tableName ?? "messages",
        roomIds: rooms.flat().map((room) => room.id as UUID),
        limit: params.limit ?? params.count,
      });
    },

    async getAllMemories(): Promise<Memory[]> {
      return (await each(agentTables, (tableName) => getMemories({ tableName }))).flat();
    },

    async countMemories(where: UUID | Census, unique = true, tableName?: string): Promise<number> {
      const params: Census = typeof where === "object" ? where : { roomId: where, unique, tableName };
      const query = { table: tableOf("countMemories", params.tableName), entityId: text(params.entityId) };
      const counts = await found(params.roomIds ?? [params.roomId], (roomId) => countIn({ ...query, roomId }, params));
      return counts.reduce((sum, n) => sum + n, 0);
    },
  };
}

export function tableOf(method: string, tableName: string | undefined): string {
  if (!tableName) throw new TypeError(`${method} needs a tableName, such as "messages"`);
  return tableName;
}

const isDuplicate: Filter = { keep: (memory) => !isUnique(memory), entry: ["unique", false] };

function filterOf({ unique, metadata }: Conditions): Filter | undefined {
  if (!unique && !metadata) return undefined;
  const entries = Object.entries(metadata ?? {});
  return {
    keep: (memory) =>
      (!unique || isUnique(memory)) &&
      entries.every(([key, value]) => isDeepStrictEqual(memory.metadata?.[key], value)),
    entry: entries.find(([, value]) => value !== undefined),
  };
}

function newestFirst(memories: Memory[]): Memory[] {
  return memories.sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0));
}
