// Converts between the host's one Event type and ElizaOS's many payloads.

import type { Entity, Memory, Room, UUID, World } from "@elizaos/core";
import {
  entityFromWire,
  entityToWire,
  memoryFromWire,
  memoryToWire,
  roomFromWire,
  roomToWire,
  worldFromWire,
  worldToWire,
} from "../data/convert.ts";
import { messageOf } from "../errors.ts";
import { resultFromWire } from "../turn/results.ts";
import { type Fields, isObject, isPlainObject, toFields } from "../values.ts";
import type * as Wire from "../wire.ts";

export function payloadFromWire(event: Wire.Event, agentId: UUID): Fields {
  const message = event.message && memoryFromWire(event.message, agentId);
  const entity = event.entity && entityFromWire(event.entity, agentId);
  const room = event.room && roomFromWire(event.room, agentId);
  const world = event.world && worldFromWire(event.world, agentId);
  const common = {
    source: message?.content.source ?? room?.source ?? "elizago",
    message,
    entity,
    room,
    world,
    messageId: message?.id,
    entityId: entity?.id ?? message?.entityId,
    roomId: room?.id ?? message?.roomId,
    worldId: world?.id ?? room?.worldId ?? message?.worldId,
    channelId: room?.channelId,
    metadata: entity?.metadata,
    name: event.name,
    error: event.error,
  };
  const present = Object.entries(common).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(present), ...keysOfFamily(event, message), ...event.data };
}

function keysOfFamily(event: Wire.Event, message: Memory | undefined): Fields {
  const { type, name, error, usage } = event;
  const now = Date.now();
  const startTime = message?.createdAt ?? now;
  switch (type) {
    case "RUN_STARTED":
      return { runId: message?.id, startTime, status: "started" };
    case "RUN_ENDED":
    case "RUN_TIMEOUT": {
      const status = type === "RUN_TIMEOUT" ? "timeout" : "completed";
      return { runId: message?.id, startTime, endTime: now, duration: now - startTime, status };
    }
    case "ACTION_STARTED":
      return { world: message?.worldId, content: { actions: [name], actionStatus: "executing" } };
    case "ACTION_COMPLETED": {
      const actionResult = resultFromWire(event.result ?? {}, error);
      const actionStatus = error ? "failed" : "completed";
      return {
        world: message?.worldId,
        content: { text: actionResult.text, actions: [name], actionStatus, actionResult },
      };
    }
    case "EVALUATOR_STARTED":
      return { evaluatorId: message?.id, evaluatorName: name, startTime: now };
    case "EVALUATOR_COMPLETED":
      return { evaluatorId: message?.id, evaluatorName: name, completed: !error, error: error && new Error(error) };
    case "MODEL_USED": {
      const { input = 0, output = 0 } = usage ?? {};
      return { type: name, prompt: "", tokens: { prompt: input, completion: output, total: input + output } };
    }
    case "WORLD_JOINED":
    case "WORLD_CONNECTED":
    case "WORLD_LEFT":
      return { rooms: [], entities: [] };
    default:
      return {};
  }
}

export function payloadToWire(type: string, payload: Fields): Wire.Event {
  const event: Wire.Event = { type };
  const data: Fields = {};
  for (const [key, value] of Object.entries(payload)) {
    const isRecord = isPlainObject(value) && typeof value.id === "string";
    if (key === "message" && isMessage(value)) event.message = memoryToWire(value, "messages");
    else if (key === "world" && isRecord) event.world = worldToWire(value as unknown as World);
    else if (key === "room" && isRecord) event.room = roomToWire(value as unknown as Room);
    else if (key === "entity" && isRecord) event.entity = entityToWire(value as unknown as Entity);
    else if (key === "error" && value) event.error = messageOf(value);
    else if (key !== "runtime" && !isLiveObject(value)) data[key] = value;
  }
  if (type === "MODEL_USED") {
    const { usage, model } = reportedUse(payload);
    return { ...event, name: String(payload.type ?? ""), usage, data: toFields({ ...data, model }) };
  }
  return { ...event, data: toFields(data) };
}

/** Reads a MODEL_USED payload. ElizaOS's type has no name of the model, but a plugin may add one. */
export function reportedUse({ tokens, model, modelName }: Fields): { usage: Wire.Usage; model?: string } {
  const count = (key: string) => Math.max(Math.round(Number(isObject(tokens) && tokens[key])) || 0, 0);
  const output = count("completion");
  const input = count("prompt") || Math.max(count("total") - output, 0);
  return {
    usage: { input, output: Math.max(output, count("total") - input) },
    model: [modelName, model].find((name) => typeof name === "string"),
  };
}

export function isMessage(value: unknown): value is Memory {
  return isPlainObject(value) && isObject(value.content) && typeof value.roomId === "string";
}

/** Connectors pass their clients along, which are huge and hold their tokens. */
function isLiveObject(value: unknown): boolean {
  return !(value instanceof Date || Array.isArray(value) || isPlainObject(value)) && isObject(value);
}
