// Worlds and their rooms.

import type { Room, UUID, World } from "@elizaos/core";
import { roomFromWire, roomToWire, worldFromWire, worldToWire } from "./convert.ts";
import { each, found, type Store } from "./store.ts";

export function roomMethods(store: Store) {
  const worlds = store.table("World", worldToWire, worldFromWire);
  const rooms = store.table("Room", roomToWire, roomFromWire);
  const deleteRoom = (id: UUID) => store.write("DeleteRoom", id);

  async function getRoomsByWorld(worldId: UUID): Promise<Room[]> {
    // Without an id the query would match every room.
    return worldId ? (await store.list("Rooms", { worldId })).map(rooms.read) : [];
  }

  return {
    getWorld: worlds.get,
    getAllWorlds: async () => (await store.list("Worlds")).map(worlds.read),
    createWorld: worlds.create,
    ensureWorldExists: async (world: World) => void (await worlds.create(world)),
    updateWorld: worlds.update,
    removeWorld: (id: UUID) => store.write("DeleteWorld", id),

    getRoom: rooms.get,
    getRoomsByIds: (ids: UUID[]) => found(ids, rooms.get),
    getRoomsByWorld,
    getRooms: getRoomsByWorld,
    createRoom: rooms.create,
    createRooms: (all: Room[]) => each(all, rooms.create),
    ensureRoomExists: async (room: Room) => void (await rooms.create(room)),
    updateRoom: rooms.update,
    deleteRoom,

    async deleteRoomsByWorldId(worldId: UUID): Promise<void> {
      await each(await getRoomsByWorld(worldId), (room) => deleteRoom(room.id));
    },
  };
}
