// The JSON forms of package elizago's records. Times are RFC 3339, and an id
// that is empty or absent means none.

export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json | undefined;
}

export interface WireMemory {
  id: string;
  table: string;
  entityId?: string;
  roomId?: string;
  worldId?: string;
  content: WireContent;
  metadata?: JsonObject;
  createdAt?: string;
}

export interface WireContent {
  text?: string;
  thought?: string;
  actions?: string[];
  source?: string;
  inReplyTo?: string;
  mentionContext?: WireMention;
  attachments?: WireAttachment[];
  [key: string]: unknown;
}

export interface WireMention {
  isMention: boolean;
  isReply: boolean;
  isThread: boolean;
}

export interface WireAttachment {
  id?: string;
  url?: string;
  title?: string;
  contentType?: string;
  source?: string;
  description?: string;
  text?: string;
}

export interface WireMemoryQuery {
  table?: string;
  roomId?: string;
  worldId?: string;
  entityId?: string;
  /** Exclusive, as is `before`. */
  after?: string;
  before?: string;
  hint?: string;
  oldestFirst?: boolean;
  limit?: number;
  offset?: number;
}

export interface WireMatch {
  memory: WireMemory;
  similarity?: number;
}

export interface WireEmbedding {
  memoryId: string;
  text: string;
  vector: number[];
}

export interface WireEntity {
  id: string;
  names: string[] | null;
  metadata?: JsonObject;
}

export interface WireComponent {
  id: string;
  entityId: string;
  type: string;
  sourceEntityId?: string;
  roomId?: string;
  worldId?: string;
  data?: JsonObject;
  createdAt?: string;
}

export interface WireRelationship {
  sourceEntityId: string;
  targetEntityId: string;
  tags?: string[];
  metadata?: JsonObject;
}

export interface WireWorld {
  id: string;
  name?: string;
  serverId?: string;
  metadata?: JsonObject;
}

export interface WireRoom {
  id: string;
  worldId?: string;
  name?: string;
  type: string;
  source?: string;
  channelId?: string;
  metadata?: JsonObject;
}

export interface WireParticipant {
  roomId: string;
  entityId: string;
  attention?: "FOLLOWED" | "MUTED";
}

export interface WireConnection {
  entity: WireEntity;
  room: WireRoom;
  world?: WireWorld;
}

export interface WireTask {
  id: string;
  name: string;
  description?: string;
  roomId?: string;
  worldId?: string;
  entityId?: string;
  tags?: string[];
  metadata?: JsonObject;
  dueAt?: string;
  /** In nanoseconds. */
  every?: number;
  cron?: string;
  attempts?: number;
  lastError?: string;
}
