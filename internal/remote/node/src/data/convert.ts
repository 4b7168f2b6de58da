// Converts between ElizaOS's records and Go's. A record's `agentId` is implied
// by the store that holds it, and its unknown keys travel in its metadata.

import { createHash } from "node:crypto";
import type { Component, Entity, Memory, Relationship, Room, Task, UUID, World } from "@elizaos/core";
import { wholeObject } from "../values.ts";
import type * as Wire from "../wire.ts";
import { contentFromWire, contentToWire } from "./content.ts";
import { pack, text, texts, timeFromWire, timeToWire, unpack } from "./fields.ts";

/** Leaves out the embedding, which Go keeps apart from the memory. */
export function memoryToWire(memory: Memory, table = "messages"): Wire.Memory {
  const { id, entityId, roomId, worldId, content, metadata, createdAt, unique, ...others } = memory;
  const { agentId: _agent, embedding: _embedding, similarity: _similarity, ...rest } = others;
  return {
    id: text(id) ?? "",
    table,
    entityId: text(entityId),
    roomId: text(roomId),
    worldId: text(worldId),
    content: contentToWire(content),
    metadata: pack(metadata, unique === false ? { ...rest, unique } : rest),
    createdAt: createdAt ? timeToWire(createdAt) : undefined,
  };
}

export function memoryFromWire(wire: Wire.Memory, agentId: UUID): Memory {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    unique: true,
    ...rest,
    id: (wire.id || undefined) as UUID | undefined,
    agentId,
    entityId: wire.entityId as UUID,
    roomId: wire.roomId as UUID,
    worldId: wire.worldId as UUID | undefined,
    content: contentFromWire(wire.content),
    metadata: metadata as Memory["metadata"],
    createdAt: timeFromWire(wire.createdAt),
  };
}

export function entityToWire(entity: Entity): Wire.Entity {
  const { id, names, metadata, agentId: _agent, components: _components, ...rest } = entity;
  return { id: text(id) ?? "", names: texts(names) ?? [], metadata: pack(metadata, rest) };
}

export function entityFromWire(wire: Wire.Entity, agentId: UUID): Entity {
  const { metadata, rest } = unpack(wire.metadata);
  // Plugins take names[0] for granted, and the API's users need give none.
  return { ...rest, id: wire.id as UUID, agentId, names: wire.names?.length ? wire.names : ["User"], metadata };
}

export function componentToWire(component: Component): Wire.Component {
  const data = wholeObject(component.data);
  return {
    id: text(component.id) ?? "",
    entityId: text(component.entityId) ?? "",
    type: text(component.type) ?? "",
    sourceEntityId: text(component.sourceEntityId),
    roomId: text(component.roomId),
    worldId: text(component.worldId),
    // ElizaOS stores any JSON here, and Go only an object.
    data: data ?? pack(undefined, { data: component.data }),
    createdAt: timeToWire(component.createdAt),
  };
}

export function componentFromWire(wire: Wire.Component, agentId: UUID): Component {
  const { metadata: data, rest } = unpack(wire.data);
  return {
    id: wire.id as UUID,
    agentId,
    entityId: wire.entityId as UUID,
    type: wire.type,
    sourceEntityId: (wire.sourceEntityId ?? "") as UUID,
    roomId: (wire.roomId ?? "") as UUID,
    worldId: (wire.worldId ?? "") as UUID,
    data,
    createdAt: timeFromWire(wire.createdAt) ?? 0,
    ...rest,
  };
}

export type NewRelationship = Pick<Relationship, "sourceEntityId" | "targetEntityId"> & Partial<Relationship>;

export function relationshipToWire(relationship: NewRelationship): Wire.Relationship {
  const { sourceEntityId, targetEntityId, tags, metadata, id: _id, agentId: _agent, ...rest } = relationship;
  return {
    sourceEntityId: text(sourceEntityId) ?? "",
    targetEntityId: text(targetEntityId) ?? "",
    tags: texts(tags),
    metadata: pack(metadata, rest),
  };
}

export function relationshipFromWire(wire: Wire.Relationship, agentId: UUID): Relationship {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    ...rest,
    id: pairId(wire.sourceEntityId, wire.targetEntityId),
    agentId,
    sourceEntityId: wire.sourceEntityId as UUID,
    targetEntityId: wire.targetEntityId as UUID,
    tags: wire.tags ?? [],
    metadata,
  };
}

/** Gives a lasting id to a record that Go knows only by a pair of ids. */
export function pairId(first: string, second: string): UUID {
  const hex = createHash("sha256").update(`${first}:${second}`).digest("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

export function worldToWire(world: World): Wire.World {
  const { id, name, messageServerId, serverId, metadata, agentId: _agent, ...rest } = world;
  const server = text(messageServerId ?? serverId);
  // The older `serverId` is an alias, unless the plugin gave the two different values.
  const alias = text(serverId) === server ? undefined : serverId;
  return {
    id: text(id) ?? "",
    name: text(name),
    serverId: server,
    metadata: pack(metadata, { ...rest, serverId: alias }),
  };
}

export function worldFromWire(wire: Wire.World, agentId: UUID): World {
  const { metadata, rest } = unpack(wire.metadata);
  const serverId = wire.serverId as UUID | undefined;
  return { serverId, ...rest, id: wire.id as UUID, agentId, name: wire.name, messageServerId: serverId, metadata };
}

export function roomToWire(room: Room): Wire.Room {
  const { id, worldId, name, type, source, channelId, metadata, agentId: _agent, ...rest } = room;
  return {
    id: text(id) ?? "",
    worldId: text(worldId),
    name: text(name),
    type: text(type) ?? "",
    source: text(source),
    channelId: text(channelId),
    metadata: pack(metadata, rest),
  };
}

export function roomFromWire(wire: Wire.Room, agentId: UUID): Room {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    serverId: rest?.messageServerId as UUID | undefined,
    ...rest,
    id: wire.id as UUID,
    agentId,
    worldId: wire.worldId as UUID | undefined,
    name: wire.name,
    type: wire.type as Room["type"],
    source: wire.source ?? "",
    channelId: wire.channelId,
    metadata,
  };
}

/** A task as plugins see it. ElizaOS 2.0 added `dueAt`, in milliseconds. */
export type TimedTask = Task & { agentId?: UUID; dueAt?: number };

/** Tags and metadata pass as they are: Go's task service reads ElizaOS's schedule from them. */
export function taskToWire(task: TimedTask): Wire.Task {
  const { id, name, description, roomId, worldId, entityId, tags, metadata, dueAt, agentId: _agent, ...rest } = task;
  return {
    id: text(id) ?? "",
    name: text(name) ?? "",
    description: text(description),
    roomId: text(roomId),
    worldId: text(worldId),
    entityId: text(entityId),
    tags: texts(tags),
    metadata: pack(metadata, rest),
    dueAt: timeToWire(dueAt),
  };
}

export function taskFromWire(wire: Wire.Task, agentId?: UUID): TimedTask {
  const { metadata, rest } = unpack(wire.metadata);
  return {
    ...rest,
    id: wire.id as UUID,
    agentId,
    name: wire.name,
    description: wire.description ?? "",
    roomId: wire.roomId as UUID | undefined,
    worldId: wire.worldId as UUID | undefined,
    entityId: wire.entityId as UUID | undefined,
    tags: wire.tags ?? [],
    metadata,
    dueAt: timeFromWire(wire.dueAt),
  };
}
