import type { Task, TaskWorker, UUID } from "@elizaos/core";
import type { Context, Runtime } from "./context.ts";
import { taskFromWire, taskToWire } from "./data/convert.ts";
import { type Fields, isEmpty, toFields } from "./values.ts";
import type * as Wire from "./wire.ts";

export function createWorkers({ peer, registry, runtime }: Context) {
  const workers = new Map<string, TaskWorker>();

  /** Runs a task that is due as ElizaOS does: if its worker agrees, and with its metadata for options. */
  async function runScheduled(worker: TaskWorker, task: Task): Promise<void> {
    const noMessage = { entityId: runtime.agentId, roomId: (task.roomId ?? runtime.agentId) as UUID, content: {} };
    if (!worker.validate || (await worker.validate(runtime, noMessage, { values: {}, data: {}, text: "" }))) {
      await worker.execute(runtime, task.metadata ?? {}, task);
    } else if (!task.tags.includes("repeat")) {
      // Success would delete a task that has not been done.
      throw new Error(`the validate of the task worker ${worker.name} returned false`);
    }
  }

  registry.serve("work", async (name: string, { task: wire, options }: { task: Wire.Task; options?: Fields }) => {
    const worker = workers.get(name) as TaskWorker;
    const task = taskFromWire(wire);
    await (options && !isEmpty(options) ? worker.execute(runtime, options, task) : runScheduled(worker, task));
  });

  return {
    registerTaskWorker(worker) {
      if (!workers.has(worker.name)) registry.add({ kind: "worker", name: worker.name }, worker.name);
      workers.set(worker.name, worker);
    },

    getTaskWorker(name) {
      if (workers.has(name)) return workers.get(name);
      if (!registry.mirrored("worker").some((worker) => worker.name === name && !worker.id)) return undefined;
      return {
        name,
        execute: (_runtime, options, task) =>
          peer.call("invoke", { method: "work", name, task: taskToWire(task), options: toFields(options) }),
      };
    },
  } satisfies Partial<Runtime>;
}
