import { AsyncResource } from "node:async_hooks";
import type { Content, Memory } from "@elizaos/core";
import type { Context } from "../context.ts";
import { contentToWire } from "../data/content.ts";
import { memoryFromWire } from "../data/convert.ts";
import { messageOf } from "../errors.ts";
import type * as Wire from "../wire.ts";

/** Returns a callback that answers `message` at once, in the order of its calls. */
export function createReplies({ peer, runtime }: Context, message: Memory, action?: string) {
  // A callback may be called from a listener that belongs to another request, or to none.
  const origin = new AsyncResource("Replies");
  let last: Promise<unknown> = Promise.resolve();

  function callback(content: Content): Promise<Memory[]> {
    if (!content?.attachments?.length && !String(content?.text ?? "").trim()) return Promise.resolve([]);
    const reply = contentToWire({ ...(action && { actions: [action] }), ...content, inReplyTo: message.id });
    const send = () => peer.call<Wire.Memory>("send", { room: message.roomId, content: reply });
    const sent = last.then(() => origin.runInAsyncScope(send)).then((wire) => [memoryFromWire(wire, runtime.agentId)]);
    last = sent.catch((error) => runtime.logger.warn({ action, error: messageOf(error) }, "a reply was not delivered"));
    return sent;
  }

  /** Resolves when all that has been said is delivered. Many plugins do not await their callbacks. */
  async function delivered(): Promise<void> {
    // One reply's `then` may send the next.
    for (let awaited: unknown; awaited !== last; ) {
      awaited = last;
      await awaited;
    }
  }

  return { callback, delivered };
}
