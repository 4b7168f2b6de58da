import type { Relationship, UUID } from "@elizaos/core";
import { type NewRelationship, pairId, relationshipFromWire, relationshipToWire } from "./convert.ts";
import { each, found, page, type Query, type Store } from "./store.ts";

export type Pair = Pick<Relationship, "sourceEntityId" | "targetEntityId">;

type Selection = Partial<Query<"getRelationships">> & { entityIds?: UUID[] };

// Go finds a relationship by its ends, so the cache remembers the source of each id that a plugin is given.
const sourceKey = (id: UUID) => `elizaos:relationship:${id}`;

export function relationshipMethods(store: Store) {
  async function relationshipsOf(entityId: string): Promise<Relationship[]> {
    return (await store.list("Relationships", entityId)).map((wire) => relationshipFromWire(wire, store.agentId));
  }

  async function noteSource(pair: Pair): Promise<void> {
    const key = sourceKey(idOf(pair));
    if (!(await store.find("Cache", key))) await store.write("PutCache", key, pair.sourceEntityId);
  }

  async function getRelationship(pair: Pair): Promise<Relationship | null> {
    const id = idOf(pair);
    const relationship = (await relationshipsOf(pair.sourceEntityId)).find((stored) => stored.id === id);
    if (relationship) await noteSource(relationship);
    return relationship ?? null;
  }

  async function getRelationshipById(id: UUID): Promise<Relationship | undefined> {
    const source = await store.find("Cache", sourceKey(id));
    if (typeof source !== "string") return undefined;
    return (await relationshipsOf(source)).find((relationship) => relationship.id === id);
  }

  /** Resolves to false if the pair already has one in that direction. */
  function createRelationship(relationship: NewRelationship): Promise<boolean> {
    const id = idOf(relationship);
    return store.exclusively(id, async () => {
      if (await getRelationship(relationship)) return false;
      await noteSource(relationship);
      const createdAt = new Date().toISOString();
      await store.write("PutRelationship", relationshipToWire({ ...relationship, createdAt }));
      return true;
    });
  }

  return {
    getRelationship,
    createRelationship,
    getRelationshipsByIds: (ids: UUID[]) => found(ids, getRelationshipById),

    /** Selects the relationships that have any of the tags. */
    async getRelationships({ entityId, entityIds, tags, limit, offset }: Selection): Promise<Relationship[]> {
      const all = (await each(entityIds ?? (entityId ? [entityId] : []), relationshipsOf)).flat();
      const distinct = [...new Map(all.map((relationship) => [relationship.id, relationship])).values()];
      const tagged = distinct.filter(
        (relationship) => !tags?.length || tags.some((tag) => relationship.tags.includes(tag)),
      );
      const selected = page(tagged, limit, offset);
      await each(selected, noteSource);
      return selected;
    },

    createRelationships(relationships: NewRelationship[]): Promise<UUID[]> {
      return each(relationships, (relationship) => createRelationship(relationship).then(() => idOf(relationship)));
    },

    updateRelationship(relationship: Relationship): Promise<void> {
      return store.exclusively(idOf(relationship), async () => {
        const stored = await getRelationship(relationship);
        const { tags, metadata } = relationship;
        if (stored) await store.write("PutRelationship", relationshipToWire({ ...stored, tags, metadata }));
      });
    },

    async deleteRelationships(ids: UUID[]): Promise<void> {
      await each(await found(ids, getRelationshipById), async ({ id, sourceEntityId, targetEntityId }) => {
        await store.write("DeleteRelationship", sourceEntityId, targetEntityId);
        await store.write("DeleteCache", sourceKey(id));
      });
    },
  };
}

function idOf(pair: Pair): UUID {
  return pairId(pair.sourceEntityId, pair.targetEntityId);
}
