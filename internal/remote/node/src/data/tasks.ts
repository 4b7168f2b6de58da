import { randomUUID } from "node:crypto";
import type { Task, UUID } from "@elizaos/core";
import type * as Wire from "../wire.ts";
import { type TimedTask, taskFromWire, taskToWire } from "./convert.ts";
import { patched, text, texts } from "./fields.ts";
import { page, type Query, type Store } from "./store.ts";

export function taskMethods(store: Store) {
  const fromWire = (wire: Wire.Task) => taskFromWire(wire, store.agentId);

  return {
    /** Leaves a task that already has the id as it is. */
    async createTask(task: TimedTask): Promise<UUID> {
      const id = task.id ?? randomUUID();
      await store.create("Task", taskToWire({ ...task, id, updatedAt: Date.now() }));
      return id;
    },

    async getTask(id: UUID): Promise<Task | null> {
      const wire = await store.find("Task", id);
      return wire ? fromWire(wire) : null;
    },

    /** Selects the tasks that have all of the tags. */
    async getTasks({ roomId, entityId, tags, limit, offset }: Query<"getTasks"> = {}): Promise<Task[]> {
      const wires = await store.list("Tasks", { roomId: text(roomId), tags: texts(tags) });
      // Plugins ask by the agent's id for tasks that they created without any entity.
      const selected = wires.filter((wire) => !entityId || !wire.entityId || wire.entityId === entityId);
      return page(selected, limit, offset).map(fromWire);
    },

    async getTasksByName(name: string): Promise<Task[]> {
      return name ? (await store.list("Tasks", { name })).map(fromWire) : [];
    },

    updateTask(id: UUID, patch: Partial<TimedTask>): Promise<void> {
      return store.update("Task", id, (stored) => {
        const task = { ...patched(fromWire(stored), patch), id, updatedAt: Date.now() };
        // Over the stored task, to keep the parts of Go's schedule that plugins cannot see.
        return { ...stored, ...taskToWire(task) };
      });
    },

    deleteTask: (id: UUID) => store.exclusively(id, () => store.write("DeleteTask", id)),
  };
}
