// The JSON forms of docs/protocol.md, as far as this side reads or writes them.
// Times are RFC 3339, and an id that is empty or absent means none.

import type { Fields, JsonObject } from "./values.ts";

export interface Memory {
  id: string;
  table: string;
  entityId?: string;
  roomId?: string;
  worldId?: string;
  content: Content;
  metadata?: JsonObject;
  createdAt?: string;
}

export interface Content {
  text?: string;
  thought?: string;
  actions?: string[];
  source?: string;
  inReplyTo?: string;
  mentionContext?: { isMention: boolean; isReply: boolean; isThread: boolean };
  attachments?: Attachment[];
  [key: string]: unknown;
}

export interface Attachment {
  id?: string;
  url?: string;
  title?: string;
  contentType?: string;
  source?: string;
  description?: string;
  text?: string;
  unread?: string;
}

export interface MemoryQuery {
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

export interface Match {
  memory: Memory;
  similarity?: number;
}

export interface Entity {
  id: string;
  names: string[] | null;
  metadata?: JsonObject;
}

export interface Component {
  id: string;
  entityId: string;
  type: string;
  sourceEntityId?: string;
  roomId?: string;
  worldId?: string;
  data?: JsonObject;
  createdAt?: string;
}

export interface Relationship {
  sourceEntityId: string;
  targetEntityId: string;
  tags?: string[];
  metadata?: JsonObject;
}

export interface World {
  id: string;
  name?: string;
  serverId?: string;
  metadata?: JsonObject;
}

export interface Room {
  id: string;
  worldId?: string;
  name?: string;
  type: string;
  source?: string;
  channelId?: string;
  metadata?: JsonObject;
}

export interface Participant {
  roomId: string;
  entityId: string;
  attention?: "FOLLOWED" | "MUTED";
}

export interface Connection {
  entity: Entity;
  room: Room;
  world?: World;
}

export interface Task {
  id: string;
  name: string;
  description?: string;
  roomId?: string;
  worldId?: string;
  entityId?: string;
  tags?: string[];
  metadata?: JsonObject;
  dueAt?: string;
}

export interface Result extends ProviderResult {
  chain?: "continue" | "stop";
}

export interface Step {
  action: string;
  result?: Result;
  error?: string;
}

export interface ProviderResult {
  text?: string;
  values?: Fields;
  data?: Fields;
}

export interface State {
  text: string;
  values: Fields | null;
  providers: Record<string, ProviderResult> | null;
}

export interface Turn {
  message: Memory;
  room?: Room;
  state?: State;
  steps?: Step[] | null;
  replies?: Memory[] | null;
  /** The shared state over which `state` is to be laid. */
  base?: number;
}

export interface Usage {
  input: number;
  output: number;
}

export interface Outcome {
  status: "queued" | "completed" | "ignored" | "failed" | "cancelled" | "interrupted" | "awaiting_approval";
  error?: string;
  replies?: Memory[] | null;
  steps?: Step[] | null;
}

export interface Media {
  type?: string;
  /** Base64. */
  data?: string;
  url?: string;
}

export interface ModelRequest {
  provider?: string;
  system?: string;
  prompt?: string;
  schema?: Fields;
  inputs?: string[];
  media?: Media;
  sampling?: Fields;
  options?: Fields;
}

export interface ModelResponse {
  text?: string;
  vectors?: number[][];
  media?: Media[];
  truncated?: boolean;
  usage?: Usage;
  model?: string;
}

export interface Event {
  type: string;
  message?: Memory;
  entity?: Entity;
  room?: Room;
  world?: World;
  name?: string;
  result?: Result;
  usage?: Usage;
  error?: string;
  data?: Fields;
}

export type Role = "NONE" | "ADMIN" | "OWNER" | "OPERATOR";

/** A component's keys, which are those of its kind. */
export interface Registration {
  kind: "action" | "provider" | "evaluator" | "model" | "event" | "sender" | "worker" | "route" | "service";
  /** In a mirror, only this child's components have one. */
  id?: string;
  plugin?: string;
  name?: string;
  type?: string;
  description?: string;
  similes?: string[];
  examples?: unknown[][];
  schema?: Fields;
  validates?: boolean;
  role?: Role;
  approvalBelow?: Role;
  needsApproval?: boolean;
  terminal?: boolean;
  suppressInitialMessage?: boolean;
  position?: number;
  dynamic?: boolean;
  private?: boolean;
  alwaysRun?: boolean;
  provider?: string;
  priority?: number;
  chat?: boolean;
  method?: string;
  path?: string;
  public?: boolean;
  error?: string;
}

export interface Source {
  path: string;
  /** The bundle that the host has made of `path`, to be imported in its place. */
  entry?: string;
  /** The index of one agent of a project. */
  agent?: number;
}

/** What the host says of the agent, whenever that has changed. */
export interface Mirror {
  components: Registration[];
  /** Without its settings and secrets. */
  character: Fields;
  /** Only those that plugins have set. */
  settings?: Fields;
}
