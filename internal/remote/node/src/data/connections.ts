// How a connector introduces people and places to the agent.

import { createHash } from "node:crypto";
import type { IAgentRuntime, IDatabaseAdapter, Room, UUID } from "@elizaos/core";
import { isPlainObject } from "../values.ts";
import type * as Wire from "../wire.ts";
import { entityToWire, roomToWire, worldToWire } from "./convert.ts";
import { patched } from "./fields.ts";
import type { Store } from "./store.ts";

type Connections = Pick<IAgentRuntime, "ensureConnection" | "ensureConnections">;
type Records = Pick<IDatabaseAdapter, "createWorld" | "createRooms" | "createEntities" | "addParticipantsRoom">;

export function connectionMethods(store: Store, records: Records): Connections {
  const { agentId } = store;
  return {
    async ensureConnection(params) {
      const { entityId, roomId, name, userName, userId, channelId, messageServerId, source = "default" } = params;
      const worldId = params.worldId || (messageServerId && scopedId(agentId, messageServerId));
      const [entity, room, world] = await Promise.all([
        store.find("Entity", entityId),
        store.find("Room", roomId),
        worldId && store.find("World", worldId),
      ]);

      const known = entity?.metadata?.[source];
      const profile = patched<object>(isPlainObject(known) ? known : {}, { id: userId, name, userName });
      const names = [name, userName].filter((name) => name !== undefined);
      const type = (params.type ?? "DM") as Room["type"];
      const newRoom = { id: roomId, name: name ?? "default", source, type, channelId, messageServerId };
      const connection: Wire.Connection = {
        entity: entityToWire({ id: entityId, agentId, names, metadata: { [source]: profile } }),
        // Go would rename a room that exists, here after each speaker. ElizaOS leaves it be.
        room: room ?? roomToWire(newRoom),
      };
      if (worldId && (!room?.worldId || room.worldId === worldId)) {
        const { worldName, metadata } = params;
        connection.world = world || worldToWire({ id: worldId, agentId, name: worldName, messageServerId, metadata });
      }
      await store.host.call("connect", connection);
    },

    /** As in ElizaOS, the entities join only the first room. */
    async ensureConnections(entities, rooms, source, world) {
      const first = rooms?.[0];
      if (!entities || !first) return;
      const worldId = await records.createWorld(world);
      const { messageServerId } = world;
      const group = "GROUP" as Room["type"];
      await records.createRooms(
        rooms.map((room) => ({ ...room, type: room.type || group, source, worldId, messageServerId })),
      );
      await records.createEntities(entities.filter((entity) => entity.id));
      await records.addParticipantsRoom([agentId, ...entities.flatMap((entity) => entity.id ?? [])], first.id);
    },
  };
}

/** Is ElizaOS's createUniqueUuid, and Go's ScopedID. */
function scopedId(agentId: UUID, name: string): UUID {
  if (name === agentId) return agentId;
  const sum = createHash("sha1")
    .update(encodeURIComponent(`${name}:${agentId}`))
    .digest();
  sum.writeUInt8(sum.readUInt8(6) & 0x0f, 6);
  sum.writeUInt8((sum.readUInt8(8) & 0x3f) | 0x80, 8);
  const hex = sum.toString("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20, 32)}`;
}
