// Worlds and their rooms.

import { randomUUID } from "node:crypto";
import type { Room, UUID, World } from "@elizaos/core";
import { roomFromWire, roomToWire, worldFromWire, worldToWire } from "./convert.ts";
import { patched } from "./fields.ts";
import { each, found, type Store } from "./store.ts";

export function worldMethods(store: Store) {
  async function getWorld(id: UUID): Promise<World | null> {
    const wire = await store.find("World", id);
    return wire ? worldFromWire(wire, store.agentId) : null;
  }

  /** Leaves a world that already has the id as it is. */
  async function createWorld(world: World): Promise<UUID> {
    const id = world.id || randomUUID();
    await store.create("World", worldToWire({ ...world, id }));
    return id;
  }

  return {
    getWorld,
    createWorld,
    removeWorld: (id: UUID) => store.write("DeleteWorld", id),

    async ensureWorldExists(world: World): Promise<void> {
      await createWorld(world);
    },

    async getAllWorlds(): Promise<World[]> {
      return (await store.list("Worlds")).map((wire) => worldFromWire(wire, store.agentId));
    },

    updateWorld(world: World): Promise<void> {
      return store.update("World", world.id, (wire) => worldToWire(patched(worldFromWire(wire, store.agentId), world)));
    },
  };
}

export function roomMethods(store: Store) {
  async function getRoom(id: UUID): Promise<Room | null> {
    const wire = await store.find("Room", id);
    return wire ? roomFromWire(wire, store.agentId) : null;
  }

  /** Leaves a room that already has the id as it is. */
  async function createRoom(room: Room): Promise<UUID> {
    const id = room.id || randomUUID();
    await store.create("Room", roomToWire({ ...room, id }));
    return id;
  }

  async function getRoomsByWorld(worldId: UUID): Promise<Room[]> {
    // Without an id the query would match every room.
    if (!worldId) return [];
    return (await store.list("Rooms", { worldId })).map((wire) => roomFromWire(wire, store.agentId));
  }

  const deleteRoom = (id: UUID) => store.write("DeleteRoom", id);

  return {
    getRoom,
    getRoomsByIds: (ids: UUID[]): Promise<Room[]> => found(ids, getRoom),
    getRoomsByWorld,
    getRooms: getRoomsByWorld,
    createRoom,
    createRooms: (rooms: Room[]) => each(rooms, createRoom),
    deleteRoom,

    async ensureRoomExists(room: Room): Promise<void> {
      await createRoom(room);
    },

    updateRoom(room: Room): Promise<void> {
      return store.update("Room", room.id, (wire) => roomToWire(patched(roomFromWire(wire, store.agentId), room)));
    },

    async deleteRoomsByWorldId(worldId: UUID): Promise<void> {
      await each(await getRoomsByWorld(worldId), (room) => deleteRoom(room.id));
    },
  };
}
