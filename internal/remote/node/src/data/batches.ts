// The batch calls of ElizaOS 2.0, in terms of the single ones. None is atomic.

import { randomUUID } from "node:crypto";
import type { Component, Entity, Memory, Relationship, Room, Task, UUID, World } from "@elizaos/core";
import { pairId } from "./convert.ts";
import type { SingleMethods } from "./index.ts";
import type { NewLog } from "./logs.ts";
import type { MemoryPatch } from "./memory-writers.ts";
import type { Attention } from "./participants.ts";
import type { Pair } from "./relationships.ts";
import { each, found, page } from "./store.ts";

type Member = { roomId: UUID; entityId: UUID };
type TableRow = { memory: Memory; tableName: string; unique?: boolean };
type ComponentKey = { entityId: UUID; type: string; worldId?: UUID; sourceEntityId?: UUID };

export function batchMethods(one: SingleMethods) {
  const getComponent = (key: ComponentKey) => one.getComponent(key.entityId, key.type, key.worldId, key.sourceEntityId);

  async function upsertComponent(component: Component): Promise<void> {
    const stored = await getComponent(component);
    await (stored ? one.updateComponent({ ...component, id: stored.id }) : one.createComponent(component));
  }

  return {
    getAgentsByIds: (ids: UUID[]) => found(ids, one.getAgent),

    createMemories: (rows: TableRow[]) => each(rows, (row) => one.createMemory(row.memory, row.tableName, row.unique)),
    updateMemories: every<MemoryPatch>(one.updateMemory),
    upsertMemories: every((row: TableRow) => one.upsertMemory(row.memory, row.tableName)),
    deleteMemories: one.deleteManyMemories,

    getEntitiesForRooms: (roomIds: UUID[], includeComponents?: boolean) =>
      each(roomIds, async (roomId) => ({ roomId, entities: await one.getEntitiesForRoom(roomId, includeComponents) })),
    updateEntities: every<Entity>(one.updateEntity),
    upsertEntities: upsert<Entity>(one.createEntity, one.updateEntity),
    deleteEntities: every(one.deleteEntity),

    getComponentsByNaturalKeys: (keys: ComponentKey[]) => each(keys, getComponent),
    getComponentsForEntities: async (entityIds: UUID[], worldId?: UUID, sourceEntityId?: UUID) =>
      (await found(entityIds, (id) => one.getComponents(id, worldId, sourceEntityId))).flat(),
    createComponents: (components: Component[]) =>
      found(components, async ({ id = randomUUID(), ...rest }) =>
        (await one.createComponent({ id, ...rest })) ? id : null,
      ),
    updateComponents: every(one.updateComponent),
    upsertComponent,
    upsertComponents: every(upsertComponent),
    deleteComponents: every(one.deleteComponent),

    getRelationshipsByPairs: (pairs: Pair[]) => each(pairs, one.getRelationship),
    updateRelationships: every<Relationship>(one.updateRelationship),

    getWorldsByIds: (ids: UUID[]) => found(ids, one.getWorld),
    createWorlds: (worlds: World[]) => each(worlds, one.createWorld),
    updateWorlds: every(one.updateWorld),
    upsertWorlds: upsert<World>(one.createWorld, one.updateWorld),
    deleteWorld: one.removeWorld,
    deleteWorlds: every(one.removeWorld),

    getRoomsByWorlds: async (worldIds: UUID[], limit?: number, offset?: number) =>
      page((await found(worldIds, one.getRoomsByWorld)).flat(), limit, offset),
    updateRooms: every(one.updateRoom),
    upsertRooms: upsert<Room>(one.createRoom, one.updateRoom),
    deleteRooms: every(one.deleteRoom),
    deleteRoomsByWorldIds: every(one.deleteRoomsByWorldId),

    getParticipantsForEntities: async (ids: UUID[]) => (await found(ids, one.getParticipantsForEntity)).flat(),
    getParticipantsForRooms: (roomIds: UUID[]) =>
      each(roomIds, async (roomId) => ({ roomId, entityIds: await one.getParticipantsForRoom(roomId) })),
    areRoomParticipants: (members: Member[]) =>
      each(members, (member) => one.isRoomParticipant(member.roomId, member.entityId)),
    createRoomParticipants: (entityIds: UUID[], roomId: UUID) =>
      each(entityIds, (entityId) => one.addParticipant(entityId, roomId).then(() => pairId(roomId, entityId))),
    deleteParticipants: allSucceed((member: Member) => one.removeParticipant(member.entityId, member.roomId)),
    getParticipantUserStates: (members: Member[]) =>
      each(members, (member) => one.getParticipantUserState(member.roomId, member.entityId)),
    updateParticipantUserState: one.setParticipantUserState,
    updateParticipantUserStates: every((member: Member & { state: Attention }) =>
      one.setParticipantUserState(member.roomId, member.entityId, member.state),
    ),

    getTasksByIds: (ids: UUID[]) => found(ids, one.getTask),
    createTasks: (tasks: Task[]) => each(tasks, one.createTask),
    updateTasks: every(({ id, task }: { id: UUID; task: Partial<Task> }) => one.updateTask(id, task)),
    deleteTasks: every(one.deleteTask),

    async getCaches<T>(keys: string[]): Promise<Map<string, T>> {
      const entries = await each(keys, async (key) => [key, await one.getCache<T>(key)] as const);
      return new Map(entries.filter((entry): entry is [string, Awaited<T>] => entry[1] !== undefined));
    },
    setCaches: allSucceed(({ key, value }: { key: string; value: unknown }) => one.setCache(key, value)),
    deleteCaches: allSucceed(one.deleteCache),

    createLogs: every<NewLog>(one.log),
    deleteLogs: every(one.deleteLog),
  };
}

function every<T>(call: (item: T) => Promise<unknown>): (items: T[]) => Promise<void> {
  return async (items) => {
    await each(items, call);
  };
}

function allSucceed<T>(call: (item: T) => Promise<boolean>): (items: T[]) => Promise<boolean> {
  return async (items) => (await each(items, call)).every(Boolean);
}

/** Creating leaves a record that exists as it is, so the two calls together upsert. */
function upsert<T>(create: (item: T) => Promise<unknown>, update: (item: T) => Promise<void>) {
  return every((item: T) => create(item).then(() => update(item)));
}
