// Who is in which room.

import type { Participant, UUID } from "@elizaos/core";
import type * as Wire from "../wire.ts";
import { entityFromWire, pairId } from "./convert.ts";
import { each, type Store } from "./store.ts";

export type Attention = NonNullable<Wire.Participant["attention"]> | null;

export function participantMethods(store: Store) {
  /** Keeps the attention of one who is already there. */
  function addParticipant(entityId: UUID, roomId: UUID): Promise<boolean> {
    return store.exclusively(roomId + entityId, async () => {
      if (!(await store.find("Participant", roomId, entityId)))
        await store.write("PutParticipant", { roomId, entityId });
      return true;
    });
  }

  async function isRoomParticipant(roomId: UUID, entityId: UUID): Promise<boolean> {
    return (await store.find("Participant", roomId, entityId)) !== undefined;
  }

  async function getRoomsForParticipant(entityId: UUID): Promise<UUID[]> {
    // Without an id the query would match every room.
    return entityId ? (await store.list("Rooms", { entityId })).map((room) => room.id as UUID) : [];
  }

  return {
    addParticipant,
    isRoomParticipant,
    getRoomsForParticipant,
    ensureParticipantInRoom: async (entityId: UUID, roomId: UUID) => void (await addParticipant(entityId, roomId)),

    async addParticipantsRoom(entityIds: UUID[], roomId: UUID): Promise<boolean> {
      await each(entityIds, (entityId) => addParticipant(entityId, roomId));
      return true;
    },

    async removeParticipant(entityId: UUID, roomId: UUID): Promise<boolean> {
      const present = await isRoomParticipant(roomId, entityId);
      if (present) await store.write("DeleteParticipant", roomId, entityId);
      return present;
    },

    /** Gives the rooms that any of the entities is in. */
    async getRoomsForParticipants(entityIds: UUID[]): Promise<UUID[]> {
      return [...new Set((await each(entityIds, getRoomsForParticipant)).flat())];
    },

    async getParticipantsForRoom(roomId: UUID): Promise<UUID[]> {
      return (await store.list("Participants", roomId)).map((participant) => participant.entityId as UUID);
    },

    async getParticipantsForEntity(entityId: UUID): Promise<Participant[]> {
      const [wire, roomIds] = await Promise.all([store.find("Entity", entityId), getRoomsForParticipant(entityId)]);
      if (!wire) return [];
      const entity = entityFromWire(wire, store.agentId);
      return roomIds.map((roomId) => ({ id: pairId(roomId, entityId), entity }));
    },

    async getParticipantUserState(roomId: UUID, entityId: UUID): Promise<Attention> {
      return (await store.find("Participant", roomId, entityId))?.attention ?? null;
    },

    setParticipantUserState(roomId: UUID, entityId: UUID, state: Attention): Promise<void> {
      return store.exclusively(roomId + entityId, async () => {
        if (!(await isRoomParticipant(roomId, entityId))) return;
        await store.write("PutParticipant", { roomId, entityId, attention: state ?? undefined });
      });
    },
  };
}
