import type { EntityPayload, HandlerCallback, WorldPayload } from "@elizaos/core";
import type { Context, Runtime } from "../context.ts";
import { messageOf } from "../errors.ts";
import { type Fields, isObject } from "../values.ts";
import type * as Wire from "../wire.ts";
import { isMessage, payloadFromWire, payloadToWire } from "./payloads.ts";

type Listener = (payload: unknown) => Promise<void>;

/** `claimUsage` takes a MODEL_USED payload, and says whether the host will announce that call itself. */
export function createEvents({ peer, registry, runtime }: Context, claimUsage: (payload: Fields) => boolean) {
  const subscribed = new Set<string>();

  /** One component stands for all of the child's listeners to a type. */
  function subscribe(): void {
    for (const type in runtime.events) {
      if (subscribed.has(type)) continue;
      subscribed.add(type);
      registry.add({ kind: "event", type }, type);
    }
  }
  registry.watch(subscribe);

  /** Runs every listener, and returns what the failed ones threw. */
  async function dispatch(type: string, payload: Fields): Promise<string[]> {
    const outcomes = await Promise.allSettled((runtime.events[type] ?? []).map(async (listener) => listener(payload)));
    return outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [messageOf(outcome.reason)] : []));
  }

  /** Connectors announce worlds and people, and leave it to ElizaOS's bootstrap plugin to store them. */
  async function storeAnnounced(type: string, payload: Fields): Promise<void> {
    if (type === "WORLD_JOINED" || type === "WORLD_CONNECTED") {
      const { world, rooms = [], entities = [], source = "", onComplete } = payload as Partial<WorldPayload>;
      if (world) await runtime.ensureConnections(entities, rooms, source, world);
      onComplete?.();
    } else if (type === "ENTITY_JOINED") {
      const { entityId, roomId, worldId, source, metadata } = payload as Partial<EntityPayload>;
      if (!entityId || !roomId || !worldId) return;
      const names = { userName: metadata?.username, name: metadata?.displayName };
      await runtime.ensureConnection({ entityId, roomId, worldId, source, ...names });
    }
  }

  async function emit(type: string, payload: Fields): Promise<void> {
    if (type === "MODEL_USED" && claimUsage(payload)) return;
    const { message, callback, onComplete } = payload;
    if (type === "MESSAGE_RECEIVED" && isMessage(message) && typeof callback === "function") {
      // This is how connectors for early 1.x ask for an answer. The engine emits the event in its turn.
      try {
        await runtime.messageService?.handleMessage(runtime, message, callback as HandlerCallback);
      } finally {
        if (typeof onComplete === "function") onComplete();
      }
      return;
    }
    await storeAnnounced(type, payload);
    for (const error of await dispatch(type, payload)) runtime.logger.warn({ event: type, error }, "a listener failed");
    await peer.call("emit", { event: payloadToWire(type, payload), handled: true });
  }

  registry.serve("event", async (type: string, { event }: { event: Wire.Event }) => {
    const errors = await dispatch(type, { ...payloadFromWire(event, runtime.agentId), runtime });
    if (errors.length > 0) throw new Error(errors.join("; "));
  });

  return {
    events: {},
    getEvent: ((type: string) => runtime.events[type]) as Runtime["getEvent"],

    registerEvent(type: string, listener: (payload: never) => Promise<void>) {
      runtime.events[type] = [...(runtime.events[type] ?? []), listener as Listener];
      subscribe();
    },

    unregisterEvent(type, listener) {
      const listeners = runtime.events[type];
      if (listeners) runtime.events[type] = listeners.filter((other) => other !== listener);
    },

    async emitEvent(types: string | string[], given: unknown) {
      const payload = { source: "runtime", ...(isObject(given) ? given : {}), runtime };
      for (const type of [types].flat()) {
        // As in ElizaOS, a listener's failure never reaches the emitter.
        await emit(type, payload).catch((error) => {
          runtime.logger.warn({ event: type, error: messageOf(error) }, "an event was not handled");
        });
      }
    },
  } satisfies Partial<Runtime>;
}
