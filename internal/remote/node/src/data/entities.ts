// Entities and their components.

import { randomUUID } from "node:crypto";
import type { Component, Entity, UUID } from "@elizaos/core";
import { componentFromWire, componentToWire, entityFromWire, entityToWire } from "./convert.ts";
import { patched, withAlias } from "./fields.ts";
import { each, found, type Store } from "./store.ts";

export function entityMethods(store: Store) {
  const entities = store.table("Entity", entityToWire, entityFromWire);

  /** Leaves an entity that already has the id as it is. */
  async function createEntity(entity: Entity): Promise<boolean> {
    await store.create("Entity", entityToWire({ ...entity, id: entity.id ?? randomUUID() }));
    return true;
  }

  async function getComponents(entityId: UUID, worldId?: UUID, sourceEntityId?: UUID): Promise<Component[]> {
    return (await store.list("Components", entityId))
      .filter((wire) => !worldId || wire.worldId === worldId)
      .filter((wire) => !sourceEntityId || wire.sourceEntityId === sourceEntityId)
      .map((wire) => componentFromWire(wire, store.agentId));
  }

  async function getEntityWithComponents(id: UUID): Promise<Entity | null> {
    const [entity, components] = await Promise.all([entities.get(id), getComponents(id)]);
    return entity && withAlias({ ...entity, components }, "name", entity.names[0] ?? "User");
  }

  async function storedComponent({ id, entityId }: Component): Promise<Component | undefined> {
    if (!entityId) throw new TypeError(`component ${id} needs the entityId of its entity`);
    return (await getComponents(entityId)).find((component) => component.id === id);
  }

  return {
    getEntityById: getEntityWithComponents,
    getEntitiesByIds: (ids: UUID[]): Promise<Entity[]> => found(ids, getEntityWithComponents),
    createEntity,
    getComponents,

    async getEntitiesForRoom(roomId: UUID, includeComponents = false): Promise<Entity[]> {
      const ids = (await store.list("Participants", roomId)).map((participant) => participant.entityId as UUID);
      return found(ids, includeComponents ? getEntityWithComponents : entities.get);
    },

    async createEntities(all: Entity[]): Promise<boolean> {
      await each(all, createEntity);
      return true;
    },

    async updateEntity(entity: Entity): Promise<void> {
      const { id } = entity;
      if (!id) throw new TypeError("updateEntity needs the entity's id");
      await entities.update({ ...entity, id });
    },

    deleteEntity: (id: UUID) => store.write("DeleteEntity", id),

    async getComponent(entityId: UUID, type: string, worldId?: UUID, sourceEntityId?: UUID) {
      const components = await getComponents(entityId, worldId, sourceEntityId);
      return components.find((component) => component.type === type) ?? null;
    },

    /** Resolves to false if the entity already has a component with the id. */
    createComponent(component: Component): Promise<boolean> {
      const created = { ...component, id: component.id ?? randomUUID(), createdAt: Date.now() };
      return store.exclusively(created.id, async () => {
        if (await storedComponent(created)) return false;
        await store.write("PutComponent", componentToWire(created));
        return true;
      });
    },

    updateComponent(component: Component): Promise<void> {
      return store.exclusively(component.id, async () => {
        const stored = await storedComponent(component);
        if (!stored) return;
        const updated = { ...patched(stored, component), createdAt: stored.createdAt };
        await store.write("PutComponent", componentToWire(updated));
      });
    },

    deleteComponent: (id: UUID) => store.write("DeleteComponent", id),
  };
}
