// The parts of the API's replies that the console reads. /api/openapi.json has the rest.

export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

export interface Agent {
  id: string;
  name: string;
  bio: string;
  status: "active" | "inactive";
}

export interface Channel {
  id: string;
  name: string;
  metadata: { participantCentralUserIds: string[] };
}

export interface Source {
  title: string;
  url?: string;
  heading?: string;
  page?: number;
  slide?: number;
  sheet?: string;
}

export interface Attachment {
  url?: string;
  title?: string;
  contentType?: string;
}

export interface Call {
  action: string;
  args?: JsonObject;
}

export interface Result {
  text?: string;
  values?: JsonObject;
  data?: JsonObject;
}

export interface Approval extends Call {
  id: string;
  messageId: string;
  /** What an action without a schema may read instead. */
  messageText?: string;
  status: "pending" | "approved" | "denied" | "expired";
  expiresAt: string;
  reason?: string;
}

export interface Usage {
  input: number;
  cachedInput?: number;
  output: number;
}

export interface RunSummary {
  runId: string;
  outcome: string;
  startedAt: number;
  endedAt: number | null;
  durationMs: number | null;
  counts: { modelCalls: number };
  error?: string;
  calls?: (Call & { startedAt: number; result: Result; error?: string })[];
}

export interface RunList {
  runs: RunSummary[];
  hasMore: boolean;
}

export interface ToolCall {
  name: string;
  arguments: string;
}

/** A memory that a provider put in the prompt. Its text is cut short. */
export interface Quote {
  label: string;
  text: string;
  reason: string;
}

/** Its times are in nanoseconds. */
export interface Span {
  kind: string;
  name?: string;
  at: number;
  took: number;
  note?: string;
  error?: string;
  offered?: string[];
  unlisted?: string[];
  withheld?: Record<string, string>;
  quotes?: Quote[];
  request?: {
    system?: string;
    prompt?: string;
    inputs?: string[];
    messages?: { role: string; text?: string; toolCalls?: ToolCall[] }[];
    tools?: JsonObject[];
  };
  response?: { text?: string; toolCalls?: ToolCall[]; truncated?: boolean; usage?: Usage };
  args?: JsonObject;
  result?: Result;
}

export interface Run {
  summary: RunSummary;
  trace: { spans: Span[] | null } | null;
  usage: Usage;
  error?: string;
}

export interface Schema {
  type?: string | string[];
  description?: string;
  enum?: Json[];
  default?: Json;
  minimum?: number;
  maximum?: number;
  properties?: Record<string, Schema>;
  required?: string[];
}

export interface Component {
  kind: string;
  name: string;
  description?: string;
  schema?: Schema;
  provider?: string;
  error?: string;
}

export interface Parameter {
  name: string;
  plugin: string;
  description: string;
  required: boolean;
  sensitive: boolean;
  set: boolean;
}

export interface Plugin {
  name: string;
  description: string;
  kind: "linked" | "program" | "typescript";
  health: "ok" | "degraded" | "down";
  process?: { name: string; restarts: number; lastFailure?: string };
  parameters: Parameter[];
  components: Component[];
}

export interface PluginReport {
  running: boolean;
  plugins: Plugin[];
  notFound: string[];
  startError?: string;
  missing: Parameter[];
}

/** What every view is given. */
export interface ViewProps {
  agent: Agent;
  report: PluginReport;
  /** The conversation or the plugin that the address names. */
  item: string;
  /** Reads the agents, the plugins and the conversations again. */
  refresh: () => void;
}

export const componentsOf = (report: PluginReport, kind: string): Component[] =>
  report.plugins.flatMap((plugin) => plugin.components.filter((component) => component.kind === kind));
