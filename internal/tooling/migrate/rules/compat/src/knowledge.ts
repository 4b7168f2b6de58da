import {
  type Content,
  type IAgentRuntime,
  type Memory,
  MemoryType,
  ModelType,
  splitChunks,
  stringToUuid,
  type UUID,
} from "@elizaos/core";

export interface KnowledgeItem {
  id: UUID;
  content: Content;
}

/** Documents and their fragments, in the tables that 1.x's knowledge plugin searches. */
export const knowledge = {
  /** Stores a document, unless its id is taken. The sizes count characters. */
  async set(runtime: IAgentRuntime, { id, content }: KnowledgeItem, chunkSize = 512, bleed = 20): Promise<void> {
    if (await runtime.getMemoryById(id)) return;
    const { agentId } = runtime;
    const place = { agentId, entityId: agentId, roomId: agentId, worldId: agentId };
    const timestamp = Date.now();
    const charactersPerToken = 3.5;
    const texts = await splitChunks(content.text ?? "", chunkSize / charactersPerToken, bleed / charactersPerToken);
    // A document counts as stored only when the model has embedded all of it.
    const fragments: Memory[] = [];
    for (const text of texts) {
      const position = fragments.length;
      fragments.push({
        ...place,
        id: stringToUuid(`${id} ${position}`),
        content: { text, source: id },
        metadata: { type: MemoryType.FRAGMENT, documentId: id, position, timestamp },
        embedding: await runtime.useModel(ModelType.TEXT_EMBEDDING, { text }),
      });
    }
    await runtime.createMemory(
      { ...place, id, content, metadata: { type: MemoryType.DOCUMENT, timestamp } },
      "documents",
    );
    for (const fragment of fragments) await runtime.createMemory(fragment, "knowledge");
  },

  /** The documents that have the five fragments nearest to a message. */
  async get(runtime: IAgentRuntime, message: Memory): Promise<KnowledgeItem[]> {
    const { text } = message.content;
    if (!text?.trim()) return [];
    const embedding = await runtime.useModel(ModelType.TEXT_EMBEDDING, { text });
    const items: KnowledgeItem[] = [];
    const nearest = await runtime.searchMemories({ tableName: "knowledge", embedding, count: 5, match_threshold: 0.1 });
    for (const { metadata } of nearest) {
      const id = metadata && "documentId" in metadata ? (metadata.documentId as UUID) : undefined;
      const stored = id && !items.some((item) => item.id === id) && (await runtime.getMemoryById(id));
      if (id && stored) items.push({ id, content: stored.content });
    }
    return items;
  },
};
