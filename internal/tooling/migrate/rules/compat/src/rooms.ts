import { ChannelType, createUniqueUuid, type IAgentRuntime, type UUID } from "@elizaos/core";

/** Makes a room, in a world of its own, unless it exists. */
export async function ensureRoom(runtime: IAgentRuntime, id: UUID): Promise<void> {
  if (await runtime.getRoom(id)) return;
  const worldId = createUniqueUuid(runtime, id);
  await runtime.ensureWorldExists({ id: worldId, agentId: runtime.agentId });
  await runtime.ensureRoomExists({ id, worldId, source: "unknown", type: ChannelType.GROUP });
}

/** Makes an entity, unless it exists. */
export async function ensureUser(
  runtime: IAgentRuntime,
  id: UUID,
  userName: string | null,
  name: string | null,
  source?: string | null,
): Promise<void> {
  if (await runtime.getEntityById(id)) return;
  const names = [name, userName].filter(Boolean).map(String);
  const metadata = { [source ?? "unknown"]: { name, userName } };
  await runtime.createEntity({ id, agentId: runtime.agentId, names, metadata });
}
