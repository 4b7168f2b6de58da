// The JSON forms of docs/protocol.md. Those of stored records are in data/records.ts.

import type { WireEntity, WireMemory, WireRoom, WireWorld } from "./data/records.ts";

export type Fields = Record<string, unknown>;

export interface WireResult {
  text?: string;
  values?: Fields;
  data?: Fields;
  chain?: "continue" | "stop";
}

export interface WireStep {
  action: string;
  args?: Fields;
  result?: WireResult;
  error?: string;
}

export interface WireProviderResult {
  text?: string;
  values?: Fields;
  data?: Fields;
}

export interface WireState {
  text: string;
  values: Fields | null;
  providers: Record<string, WireProviderResult> | null;
}

export interface WireTurn {
  message: WireMemory;
  room?: WireRoom;
  state?: WireState;
  offered?: string[] | null;
  steps?: WireStep[] | null;
  replies?: WireMemory[] | null;
  /** The shared state over which `state` is to be laid. */
  base?: number;
}

export interface WireUsage {
  input: number;
  output: number;
}

export interface WireOutcome {
  status: "queued" | "completed" | "ignored" | "failed" | "cancelled" | "interrupted" | "awaiting_approval";
  error?: string;
  replies?: WireMemory[] | null;
  steps?: WireStep[] | null;
}

export interface WireMedia {
  type?: string;
  /** Base64. */
  data?: string;
  url?: string;
}

export interface WireModelRequest {
  provider?: string;
  system?: string;
  prompt?: string;
  schema?: Fields;
  inputs?: string[];
  media?: WireMedia;
  sampling?: Fields;
  options?: Fields;
}

export interface WireModelResponse {
  text?: string;
  vectors?: number[][];
  media?: WireMedia[];
  truncated?: boolean;
  usage?: WireUsage;
}

export interface WireEvent {
  type: string;
  message?: WireMemory;
  entity?: WireEntity;
  room?: WireRoom;
  world?: WireWorld;
  name?: string;
  result?: WireResult;
  status?: string;
  usage?: WireUsage;
  error?: string;
  data?: Fields;
}

/** A component's keys, which are those of its kind. */
export interface WireComponent {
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

export interface WireParameter {
  name: string;
  description?: string;
  required: boolean;
  sensitive: boolean;
}

export interface WirePlugin {
  name: string;
  package?: string;
  source?: string;
  description?: string;
  dependencies: string[];
  priority?: number;
  parameters: WireParameter[];
  config: Record<string, string>;
  models: string[];
  tests: string[];
  singleton: boolean;
}

export interface WireSource {
  path: string;
  /** The bundle that the host has made of `path`, to be imported in its place. */
  entry?: string;
  /** The index of one agent of a project. */
  agent?: number;
}

/** What the host says of the agent, whenever that has changed. */
export interface WireMirror {
  components: WireComponent[];
  /** Without its settings and secrets. */
  character: Fields;
  /** Only those that plugins have set. */
  settings?: Fields;
}
