// `runtime.messageService`, by which connectors hand their messages to the engine.

import { randomUUID } from "node:crypto";
import type { HandlerCallback, IMessageService, Memory, MessageProcessingResult, UUID } from "@elizaos/core";
import type { Context } from "../context.ts";
import { memoryFromWire, memoryToWire } from "../data/convert.ts";
import { messageOf, RemoteError } from "../errors.ts";
import type { Inbound } from "../peer.ts";
import type * as Wire from "../wire.ts";
import type { Turns } from "./turns.ts";

interface SubmitPiece {
  update?: { kind: string; text?: string; replyId?: UUID };
}

const unanswered: Wire.Outcome = { status: "ignored" };
const directRooms = new Set<string | undefined>(["DM", "VOICE_DM", "SELF", "API"]);

export function createMessageService({ peer, registry, runtime }: Context, turns: Turns) {
  const callbacks = new Map<number, HandlerCallback>();
  const deliveries = new WeakMap<Inbound, Memory>();
  let lastHandle = 0;

  peer.handle({
    async deliver({ handle, message }: { handle: number; message: Wire.Memory }, request: Inbound) {
      const callback = callbacks.get(handle);
      if (!callback) throw new Error("the plugin that was to deliver this reply has been restarted");
      const reply = memoryFromWire(message, runtime.agentId);
      deliveries.set(request, reply);
      await callback({ ...reply.content, responseMessageId: reply.id });
    },
    release: ({ handle }: { handle: number }) => callbacks.delete(handle),
  });

  /** Connectors store the replies that they deliver. The engine already has, and a copy would be in every prompt. */
  function storedReplyFor(memory: Memory, table: string): UUID | undefined {
    const reply = peer.serving && deliveries.get(peer.serving);
    const isCopy = table === "messages" && memory.entityId === runtime.agentId && memory.roomId === reply?.roomId;
    return isCopy ? reply?.id : undefined;
  }

  async function connectIfUnknown({ entityId, roomId, worldId, content }: Memory): Promise<void> {
    if (await runtime.getRoom(roomId)) return;
    const { source, channelType: type = "DM" } = content;
    await runtime.ensureConnection({ entityId, roomId, worldId: worldId ?? roomId, source, type });
  }

  const service: IMessageService = {
    async handleMessage(_runtime, message, callback, { onStreamChunk } = {}) {
      message.id ??= randomUUID();
      turns.of(message.id).message = message;
      await Promise.all([connectIfUnknown(message), registry.sync()]);

      const deliver = callback ? ++lastHandle : 0;
      if (callback) callbacks.set(deliver, callback);
      let isAccepted = false;
      let streamed: Promise<unknown> = Promise.resolve();
      const onStream = ({ update }: SubmitPiece) => {
        isAccepted = true;
        if (update?.kind !== "text") return;
        streamed = streamed
          .then(() => onStreamChunk?.(update.text ?? "", update.replyId))
          .catch((error) => runtime.logger.warn({ error: messageOf(error) }, "onStreamChunk failed"));
      };
      try {
        const params = { message: memoryToWire(message, "messages"), stream: Boolean(onStreamChunk), deliver };
        const outcome = await peer.call<Wire.Outcome>("submit", params, onStream);
        await streamed;
        return resultOf(outcome, message.id);
      } catch (error) {
        // The person has been told once. A connector would answer each error with an apology.
        if (error instanceof RemoteError && error.kind === "rate_limit") return resultOf(unanswered, message.id);
        throw error;
      } finally {
        // An accepted message may be answered later still, and the host releases its handle.
        if (!isAccepted) callbacks.delete(deliver);
      }
    },

    shouldRespond(_runtime, message, room, mention = message.content.mentionContext) {
      if (directRooms.has(room?.type)) return { shouldRespond: true, skipEvaluation: true, reason: "a direct room" };
      if (mention?.isMention || mention?.isReply) {
        return { shouldRespond: true, skipEvaluation: true, reason: "the agent is mentioned or replied to" };
      }
      return { shouldRespond: false, skipEvaluation: false, reason: "the model has to decide" };
    },

    async deleteMessage(_runtime, message) {
      if (!message.id) throw new Error("deleteMessage needs a message with an id");
      await runtime.deleteMemory(message.id);
    },

    clearChannel: (_runtime, roomId) => runtime.deleteAllMemories(roomId, "messages"),
  };

  function resultOf({ status, error, replies, steps }: Wire.Outcome, messageId: UUID): MessageProcessingResult {
    if (status === "failed" || status === "interrupted") throw new Error(error || `the turn ended as ${status}`);
    const responseMessages = (replies ?? []).map((reply) => memoryFromWire(reply, runtime.agentId));
    const didRespond = responseMessages.length > 0;
    const didAct = steps?.some(({ action }) => action !== "REPLY" && action !== "IGNORE");
    return {
      didRespond,
      responseContent: responseMessages.at(-1)?.content ?? null,
      responseMessages,
      state: turns.of(messageId).stateFrom({ steps }),
      mode: didAct ? "actions" : didRespond ? "simple" : "none",
    };
  }

  return { service, storedReplyFor };
}
