import { randomUUID } from "node:crypto";
import type { SendHandlerFunction, TargetInfo, UUID } from "@elizaos/core";
import type { Context, Runtime } from "./context.ts";
import { contentFromWire } from "./data/content.ts";
import { memoryToWire, roomFromWire, roomToWire } from "./data/convert.ts";
import type * as Wire from "./wire.ts";

export function createSenders({ peer, registry, runtime }: Context) {
  const handlers = new Map<string, SendHandlerFunction>();
  /** The targets of messages on their way to a handler of this process, by the message's id. */
  const targets = new Map<string | undefined, TargetInfo>();

  registry.serve("send", async (source: string, params: { room: Wire.Room; message: Wire.Memory }) => {
    const room = roomFromWire(params.room, runtime.agentId);
    const target: TargetInfo = { source, roomId: room.id, channelId: room.channelId, serverId: room.serverId };
    await handlers.get(source)?.(
      runtime,
      targets.get(params.message.id) ?? target,
      contentFromWire(params.message.content),
    );
  });

  return {
    registerSendHandler(source, handler) {
      if (!handlers.has(source)) registry.add({ kind: "sender", name: source }, source);
      handlers.set(source, handler);
    },

    async sendMessageToTarget(target, content) {
      const { source, channelId } = target;
      // A handler of this process is reached through the engine too, which masks secrets and limits the size.
      if (handlers.has(source)) await registry.sync();
      else if (!registry.mirrored("sender").some((sender) => sender.name === source)) {
        throw new Error(`no send handler is registered for the source ${source}: add that platform's plugin`);
      }
      const stored = target.roomId && (await runtime.getRoom(target.roomId));
      const room = {
        ...(stored ? roomToWire(stored) : { id: target.roomId }),
        source,
        ...(channelId && { channelId }),
      };
      const message = { id: randomUUID(), entityId: runtime.agentId, roomId: target.roomId as UUID, content };
      targets.set(message.id, target);
      await peer
        .call("invoke", { method: "send", name: source, room, message: memoryToWire(message, "messages") })
        .finally(() => targets.delete(message.id));
    },
  } satisfies Partial<Runtime>;
}
