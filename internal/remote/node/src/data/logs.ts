// ElizaOS's database log. An entry is a memory without text, so no search finds it and no model embeds it.

import { randomUUID } from "node:crypto";
import type { Log, LogBody, UUID } from "@elizaos/core";
import { whole } from "../values.ts";
import type * as Wire from "../wire.ts";
import { count, text } from "./fields.ts";
import { type Filter, scan } from "./scan.ts";
import { found, type Query, type Store } from "./store.ts";

const table = "logs";
const defaultCount = 10;

export type NewLog = Pick<Log, "body" | "entityId" | "roomId" | "type">;

export function logMethods(store: Store) {
  async function getLogsByIds(ids: UUID[]): Promise<Log[]> {
    const wires = await found(ids, (id) => store.find("Memory", id));
    return wires.filter((wire) => wire.table === table).map(logFromWire);
  }

  return {
    getLogsByIds,

    log({ body, entityId, roomId, type }: NewLog): Promise<void> {
      const content = { type: text(type), body: whole(body) };
      return store.write("PutMemories", [
        { id: randomUUID(), table, entityId: text(entityId), roomId: text(roomId), content },
      ]);
    },

    /** Ignores `entityId`, as getMemories does. */
    async getLogs({ roomId, type, ...params }: Query<"getLogs">): Promise<Log[]> {
      const limit = count(params.limit ?? params.count) || defaultCount;
      const query = { table, roomId: text(roomId), limit, offset: count(params.offset) };
      const ofType: Filter = { keep: (wire) => wire.content.type === type, entry: ["type", type] };
      return (await scan(store, query, type ? ofType : undefined)).map(logFromWire);
    },

    async deleteLog(id: UUID): Promise<void> {
      if ((await getLogsByIds([id])).length > 0) await store.write("DeleteMemories", [id]);
    },
  };
}

function logFromWire(wire: Wire.Memory): Log {
  return {
    id: wire.id as UUID,
    entityId: wire.entityId as UUID,
    roomId: wire.roomId as UUID | undefined,
    type: text(wire.content.type) ?? "",
    body: wire.content.body as LogBody,
    createdAt: new Date(wire.createdAt ?? 0),
  };
}
