// The data half of IAgentRuntime: ElizaOS's storage calls over Go's store.

import type { Character, UUID } from "@elizaos/core";
import type { Peer } from "../peer.ts";
import { agentMethods } from "./agents.ts";
import { batchMethods } from "./batches.ts";
import { cacheMethods } from "./cache.ts";
import { connectionMethods } from "./connections.ts";
import { entityMethods } from "./entities.ts";
import { logMethods } from "./logs.ts";
import { memoryReaders } from "./memories.ts";
import { memoryWriters } from "./memory-writers.ts";
import { participantMethods } from "./participants.ts";
import { relationshipMethods } from "./relationships.ts";
import { roomMethods } from "./rooms.ts";
import { Store } from "./store.ts";
import { taskMethods } from "./tasks.ts";
import { unsupportedMethods } from "./unsupported.ts";
import { vectorMethods } from "./vectors.ts";

export type SingleMethods = ReturnType<typeof singleMethods>;

/** No method uses `this`, so the result can be assigned onto the runtime. */
export function createDataMethods(host: Peer, agentId: UUID, character: () => Character) {
  const store = new Store(host, agentId);
  const single = singleMethods(store, character);
  return {
    ...lifecycle,
    ...single,
    ...batchMethods(single),
    ...connectionMethods(store, single),
    ...unsupportedMethods,
  };
}

function singleMethods(store: Store, character: () => Character) {
  return {
    ...agentMethods(store.agentId, character),
    ...memoryReaders(store),
    ...memoryWriters(store),
    ...vectorMethods(store),
    ...entityMethods(store),
    ...relationshipMethods(store),
    ...roomMethods(store),
    ...participantMethods(store),
    ...taskMethods(store),
    ...cacheMethods(store),
    ...logMethods(store),
  };
}

// Go opens the store before any plugin loads, and closes it after the last has stopped.
const lifecycle = {
  /** The runtime replaces this, and `getConnection`, once a plugin's schema has opened a database. */
  db: undefined as unknown,
  async getConnection(): Promise<unknown> {
    throw new Error(
      "getConnection: Elizago's store has no SQL connection; give the plugin a drizzle schema and use runtime.db",
    );
  },
  async initialize(): Promise<void> {},
  async init(): Promise<void> {},
  async close(): Promise<void> {},
  isReady: async (): Promise<boolean> => true,
};
