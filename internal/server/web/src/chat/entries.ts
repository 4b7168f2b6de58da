// What a transcript is made of, from the history and from the socket alike.
import type { Approval, Attachment, Call, JsonObject, Result, RunSummary, Source } from "../lib/types";

interface Placed {
  key: string;
  /** In Unix milliseconds. */
  at: number;
  /** The run that it began or belongs to. A message that an agent sent unasked has none. */
  run?: string;
}

/** What comes with a message's text. */
interface Extras {
  attachments?: Attachment[];
  /** The places in documents that a reply draws on. */
  sources?: Source[];
  /** The attachments of the message being answered that were not read whole. */
  unread?: string[];
}

export interface Message extends Placed, Extras {
  kind: "message";
  author: string;
  text: string;
  /** Set if the message asks for an approval. */
  asks?: string;
  /** Set if it says how one was settled. The run that follows has this id. */
  settles?: string;
  draft?: boolean;
}

export interface Step extends Placed, Call {
  kind: "step";
  /** Unset while the action runs. */
  result?: Result;
  error?: string;
}

export interface Ending extends Placed {
  kind: "ending";
  run: string;
  status: string;
  error?: string;
}

export type Entry = Message | Step | Ending;

export interface StoredMessage {
  id: string;
  authorId: string;
  content: string;
  created_at: number;
  sourceType: string;
  inReplyToRootMessageId?: string;
  metadata: Extras & { approval?: Approval };
}

export interface Broadcast extends Extras {
  id: string;
  channelId: string;
  senderId: string;
  text: string;
  createdAt: number;
  source: string;
  inReplyTo?: string;
  approval?: Approval;
  rawMessage?: { runId?: string; actionParameters?: JsonObject; actionResult?: Result & { error?: string } };
  actions?: string[];
}

export function fromStored(stored: StoredMessage): Entry {
  const { id, authorId: senderId, content: text, created_at: createdAt, sourceType: source } = stored;
  const { attachments, sources, unread, approval } = stored.metadata;
  const extras = { attachments, sources, unread };
  const inReplyTo = stored.inReplyToRootMessageId;
  return fromBroadcast({ id, channelId: "", senderId, text, createdAt, source, inReplyTo, approval, ...extras });
}

export function fromBroadcast(message: Broadcast): Entry {
  const {
    id: key,
    createdAt: at,
    senderId: author,
    text,
    attachments,
    sources,
    unread,
    approval,
    rawMessage: raw,
  } = message;
  if (message.source === "agent_action" && raw?.runId) {
    const call = { action: message.actions?.[0] ?? "", args: raw.actionParameters };
    return step(raw.runId, at, call, raw.actionResult, raw.actionResult?.error);
  }
  const run = message.source === "agent_response" ? message.inReplyTo : key;
  const about = approval?.status === "pending" ? { asks: approval.id } : { settles: approval?.id };
  return { kind: "message", key, at, run, author, text, attachments, sources, unread, ...about };
}

/** A turn never repeats a call, so its run, its action and its arguments name it. */
function step(run: string, at: number, { action, args }: Call, result?: Result, error?: string): Step {
  return { kind: "step", key: `${run} ${action} ${JSON.stringify(args ?? {})}`, at, run, action, args, result, error };
}

export const stepsOf = ({ runId, calls = [] }: RunSummary): Step[] =>
  calls.map((call) => step(runId, call.startedAt, call, call.result, call.error));

/** Within one millisecond, a question comes before its actions, and those before the reply. */
function rank(entry: Entry): number {
  if (entry.kind === "message") return entry.run === entry.key ? 0 : 2;
  return entry.kind === "step" ? 1 : 3;
}

/** Sorts entries. What is said after a decision replies to the message that asked, but belongs to the decision's run. */
export function arrange(entries: Entry[]): Entry[] {
  const successors = new Map<string | undefined, string>();
  return entries
    .sort((a, b) => a.at - b.at || rank(a) - rank(b))
    .map((entry) => {
      if (entry.kind !== "message") return entry;
      if (entry.settles) successors.set(entry.run, entry.settles);
      return successors.has(entry.run) ? { ...entry, run: successors.get(entry.run) } : entry;
    });
}
